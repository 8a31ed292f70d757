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
_CLEAR_LEAD = 0.02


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


def _look_at(image: Image) -> NDArray[np.float32]:
    """The image's direction in the model's space."""
    model, fitted = load_model(), cv2.resize(image, (_IMAGE_SIZE, _IMAGE_SIZE), interpolation=cv2.INTER_AREA)
    pixels = torch.from_numpy(fitted)[None].permute(0, 3, 1, 2) / 127.5 - 1
    with torch.inference_mode():
        seen = model(pixel_values=pixels.to(model.device, model.dtype)).pooler_output
    return torch.nn.functional.normalize(seen.float())[0].cpu().numpy()


def ranked(stills: Sequence[Image], leanings: Mapping[str, float]) -> list[Phrase]:
    """The phrases of the kinds in `leanings`, best first. Each kind's leaning is added to the cosine.

    A look is the spotter's dearest step, so the next still is used only while the answer is close.
    """
    looks, best_first = [], [phrase for phrase in phrases() if phrase.kind in leanings]
    for still in stills:
        looks.append(_look_at(still))
        look = np.mean(looks, axis=0)
        scores = {one: float(embeddings()[one.caption] @ look) + leanings[one.kind] for one in best_first}
        best_first.sort(key=scores.__getitem__, reverse=True)
        rival = next(one for one in best_first if one[1:] != best_first[0][1:])
        if scores[best_first[0]] - scores[rival] >= _CLEAR_LEAD:
            break
    return best_first
