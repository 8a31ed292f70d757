"""Building a Stable Audio model from a folder of weights."""

import importlib.util
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import torch

from foleyd.bridge.errors import FoleydError
from foleyd.daemon.engines.stable_audio.setup import CONFIG, SETUP, weights_in


def import_library() -> Any:
    # transformers looks for torchaudio once, and must not find the placeholder.
    from transformers import AutoTokenizer, T5EncoderModel, T5GemmaEncoderModel  # noqa: F401

    # The library imports torchaudio but does not use it to generate, and no build of it suits every torch.
    if "torchaudio" not in sys.modules and not importlib.util.find_spec("torchaudio"):
        sys.modules["torchaudio"] = sys.modules["torchaudio.transforms"] = MagicMock(
            __spec__=importlib.util.spec_from_loader("torchaudio", None)
        )
    try:
        with redirect_stdout(sys.stderr):
            return importlib.import_module("stable_audio_tools")
    except ImportError as error:
        raise FoleydError(f"stable-audio-tools cannot be imported ({error}); run {SETUP}") from error


def best_device() -> torch.device:
    return torch.device(
        "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    )


def on_device(model: Any, device: torch.device) -> Any:
    """Half precision only on CUDA: elsewhere it turns the output to noise, as bfloat16 does everywhere."""
    return (
        model.to(device, torch.float16 if device.type == "cuda" else torch.float32)
        .eval()
        .requires_grad_(False)
    )


def load(folder: Path, device: torch.device) -> tuple[Any, dict[str, Any]]:
    weights, library = weights_in(folder), import_library()
    from stable_audio_tools.models.utils import load_ckpt_state_dict

    try:
        config = json.loads((folder / CONFIG).read_text("utf-8-sig"))
        for conditioner in config["model"]["conditioning"]["configs"]:
            if subfolder := conditioner["config"].get("subfolder"):
                (folder / subfolder).stat()
                conditioner["config"]["model_path"] = str(folder)
        model = library.create_model_from_config(config)
        model.load_state_dict(load_ckpt_state_dict(str(weights)))
    except torch.OutOfMemoryError:
        raise
    # The library checks a config with bare assertions and lookups.
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        raise FoleydError(
            f"{folder} does not hold a whole Stable Audio model ({cause}); run {SETUP} again"
        ) from error
    return on_device(model, device), config
