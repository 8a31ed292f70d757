"""Naming what a few frames show, with SigLIP 2."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from foleyd.daemon.hub import NAMING
from foleyd.daemon.media.movie import Image
from foleyd.daemon.spotting.vocabulary import Phrase, embeddings, phrases

_IMAGE_SIZE = 224


@cache
def load_model() -> Any:
    # This import takes seconds, in which the picture can already be read.
    from transformers import SiglipVisionModel
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model: Any = SiglipVisionModel.from_pretrained(NAMING.folder())
    if torch.cuda.is_available():
        return model.to("cuda", torch.float16)
    if torch.backends.mps.is_available():
        return model.to("mps")
    # bfloat16 is three times faster where the processor has it, and far slower where it is emulated.
    return model.to(torch.bfloat16) if torch.cpu._is_avx512_bf16_supported() else model


def look_at(images: Sequence[Image]) -> NDArray[np.float32]:
    """The images' mean direction in the model's space."""
    model = load_model()
    fitted = [cv2.resize(image, (_IMAGE_SIZE, _IMAGE_SIZE), interpolation=cv2.INTER_AREA) for image in images]
    pixels = torch.from_numpy(np.stack(fitted)).permute(0, 3, 1, 2) / 127.5 - 1
    with torch.inference_mode():
        seen = model(pixel_values=pixels.to(model.device, model.dtype)).pooler_output
    return torch.nn.functional.normalize(seen.float()).mean(dim=0).cpu().numpy()


def ranked(look: NDArray[np.float32], leanings: Mapping[str, float]) -> list[Phrase]:
    """The phrases of the kinds in `leanings`, best first. Each kind's leaning is added to the cosine."""
    return sorted(
        (phrase for phrase in phrases() if phrase.kind in leanings),
        key=lambda phrase: -float(embeddings()[phrase.caption] @ look) - leanings[phrase.kind],
    )
