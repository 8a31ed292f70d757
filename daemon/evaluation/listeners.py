"""TimbCtl and audio quality. Without its model a figure is not measured, and nothing stands in for it."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from foleyd.bridge.timecode import SAMPLE_RATE
from foleyd.daemon.media.audio import Audio, resampled

_AESTHETICS = "facebook/audiobox-aesthetics"
_AESTHETICS_RATE = 16_000
_WINDOW_SECONDS = 10


def _unavailable(name: str, error: Exception) -> None:
    print(f"{name} is not available: {str(error).splitlines()[0][:200]}", file=sys.stderr)


def timbre_judge(name: str) -> Callable[[Audio, str], float] | None:
    from transformers import ClapModel, ClapProcessor

    try:
        processor: Any = ClapProcessor.from_pretrained(name)
        model: Any = ClapModel.from_pretrained(name)
    except (OSError, ValueError) as error:
        _unavailable(name, error)
        return None

    def cosine(audio: Audio, description: str) -> float:
        sound = audio[: _WINDOW_SECONDS * SAMPLE_RATE].mean(axis=1)
        inputs = processor(text=[description], audio=[sound], sampling_rate=SAMPLE_RATE, return_tensors="pt")
        with torch.inference_mode():
            both = model(**inputs)
        return float(torch.cosine_similarity(both.audio_embeds, both.text_embeds))

    return cosine


def quality_judge() -> Callable[[Audio], dict[str, float]] | None:
    """Gives production quality and complexity, content enjoyment and usefulness, each from 1 to 10."""
    try:
        from audiobox_aesthetics.model.aes import AesMultiOutput

        model = AesMultiOutput.from_pretrained(_AESTHETICS).eval()
    except (ImportError, OSError) as error:
        _unavailable(_AESTHETICS, error)
        return None

    def scores(audio: Audio) -> dict[str, float]:
        mono = torch.from_numpy(resampled(audio, SAMPLE_RATE / _AESTHETICS_RATE).mean(axis=1))
        size, windows = _WINDOW_SECONDS * _AESTHETICS_RATE, []
        for part in torch.split(mono, size):
            padded = torch.nn.functional.pad(part, (0, size - len(part)))[None, None]
            with torch.inference_mode():
                windows.append(
                    (len(part), model({"wav": padded, "mask": (torch.arange(size) < len(part))[None, None]}))
                )
        return {
            axis: float(np.average([float(one[axis]) for _, one in windows], weights=[n for n, _ in windows]))
            * scale["std"]
            + scale["mean"]
            for axis, scale in model.target_transform.items()
        }

    return scores
