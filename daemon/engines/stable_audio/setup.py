"""Installing stable-audio-tools and fetching weights, with the user's own token."""

import importlib.util
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from foleyd.bridge.errors import FoleydError, Refused

SETUP = "`foleyd setup stable-audio`"
CONFIG = "model_config.json"
MODELS = {
    "small-sfx": "stabilityai/stable-audio-3-small-sfx",
    "open-small": "stabilityai/stable-audio-open-small",
    "open-1.0": "stabilityai/stable-audio-open-1.0",
}
LICENCE = """\
Stable Audio's weights are under the Stability AI Community License (https://stability.ai/license).
Commercial use needs registration, and the licence ends above US$1 million of yearly revenue, affiliates
included. You own what it generates, but may not train foundation models on it. Stable Audio 3's text
encoder adds Google's Gemma terms. The weights are gated: you accept the terms on the model's Hugging Face
page, and download them with your own token. Powered by Stability AI.
"""

_VERSION = "0.0.20"
# It pins Python 3.10 and one torch, yet works beside ours, so it is installed without its requirements.
_REAL_NEEDS = {
    "alias_free_torch": "alias-free-torch",
    "einops": "einops",
    "einops_exts": "einops-exts",
    "pytorch_lightning": "pytorch-lightning",
    "pywt": "PyWavelets",
    "torchsde": "torchsde",
}


def install_library() -> None:
    has_pip = importlib.util.find_spec("pip") is not None
    installer = (
        [sys.executable, "-m", "pip", "install"]
        if has_pip
        else [shutil.which("uv") or "uv", "pip", "install", "--python", sys.executable]
    )
    commands = []
    if missing := [
        package for module, package in _REAL_NEEDS.items() if not importlib.util.find_spec(module)
    ]:
        commands.append([*installer, *missing])
    if not any(found.version == _VERSION for found in metadata.distributions(name="stable-audio-tools")):
        commands.append(
            [
                *installer,
                "--no-deps",
                *["--ignore-requires-python"] * has_pip,
                f"stable-audio-tools=={_VERSION}",
            ]
        )
    for command in commands:
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            raise FoleydError(f"this failed: {' '.join(command)}")


def weights_in(folder: Path) -> Path:
    weights = next(
        (path for name in ("model.safetensors", "model.ckpt") if (path := folder / name).is_file()), None
    )
    if not (weights and (folder / CONFIG).is_file()):
        raise Refused(
            f"{folder} is not a Stable Audio model: it needs {CONFIG} and model.safetensors or model.ckpt. "
            f"Give {SETUP} the folder that holds them, or leave out --folder to download them"
        )
    return weights


def download(model: str) -> Path:
    from huggingface_hub import get_token, hf_hub_download, snapshot_download
    from huggingface_hub.errors import GatedRepoError

    name = MODELS[model]
    page = f"https://huggingface.co/{name}"
    if not get_token():
        raise Refused(
            f"{name} is gated, and no Hugging Face token was found. Accept its licence at {page}, then run "
            "`hf auth login` or set HF_TOKEN. If you have the weights already, name their --folder"
        )
    try:
        hf_hub_download(name, CONFIG)
        return Path(snapshot_download(name, allow_patterns=[CONFIG, "model.safetensors", "t5gemma*/*"]))
    except GatedRepoError:
        raise Refused(
            f"the gate of {name} is closed to your token; accept its licence at {page} with that account"
        ) from None
    except OSError as error:
        raise FoleydError(
            f"{name} could not be downloaded ({error}); check that your token may read it, at {page}"
        ) from error
