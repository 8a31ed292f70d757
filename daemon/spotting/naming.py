"""Naming what a few frames show, with SigLIP 2."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from huggingface_hub import snapshot_download
from transformers import SiglipVisionModel
from transformers.utils import logging

from foleyd.bridge.errors import FoleydError
from foleyd.daemon.media.movie import Image
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting.vocabulary import MODEL, Phrase, embeddings, phrases

IMAGE_SIZE = 224
_FILES = ["config.json", "model.safetensors"]


def fetch_model(report: Report) -> None:
    """Ask the hub only if the model is not on disk, so that later runs work offline."""
    try:
        _model()
    except OSError:
        report(f"Downloading {MODEL} (1.5 GB, once)", 0)
        try:
            snapshot_download(MODEL, allow_patterns=_FILES)
        except OSError as error:
            raise FoleydError(f"the spotter's model {MODEL} could not be downloaded: {error}") from error


@cache
def _model() -> Any:
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model: Any = SiglipVisionModel.from_pretrained(MODEL, local_files_only=True)
    if torch.cuda.is_available():
        return model.to("cuda", torch.float16)
    # bfloat16 is three times faster where the processor has it, and far slower where it is emulated.
    return model.to(torch.bfloat16) if torch.cpu._is_avx512_bf16_supported() else model


def name_of(images: Sequence[Image]) -> Phrase:
    model = _model()
    pixels = torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 127.5 - 1
    with torch.inference_mode():
        seen = model(pixel_values=pixels.to(model.device, model.dtype)).pooler_output
    direction = torch.nn.functional.normalize(seen.float()).mean(dim=0).cpu().numpy()
    return max(phrases(), key=lambda phrase: float(embeddings()[phrase.caption] @ direction))
