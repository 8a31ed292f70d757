"""Motion with known contact times, from labelled footage and from rendered scenes."""

import json
from collections.abc import Sequence
from itertools import pairwise, starmap
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foleyd.daemon.media.movie import Image, frames, probe
from foleyd.daemon.spotting.motion import Motion, MotionMeter
from foleyd.daemon.spotting.training.actors import HEIGHT, WIDTH
from foleyd.daemon.spotting.training.rendering import render_scene

# Zoom, degrees of turn, and frames advanced at each step.
_VIEWS = ((1, 0, 1), (0.6, 15, 1), (1.25, -20, 1), (0.85, -50, 1), (0.9, 5, 1.3))


class Example(NamedTuple):
    group: str  # examples of one group are held out together
    times: NDArray[np.float64]
    motion: Motion
    contacts: list[float]


def _example(group: str, times: Sequence[float], images: Sequence[Image], contacts: list[float]) -> Example:
    steps = zip(times[1:], starmap(MotionMeter(WIDTH, HEIGHT).between, pairwise(images)), strict=True)
    kept, motion = zip(*((time, motion) for time, motion in steps if motion is not None), strict=True)
    return Example(group, np.array(kept), np.array(motion), contacts)


def recording(path: Path) -> list[Example]:
    """A movie beside a JSON file with its `day` and `onsets`: as it is, and reframed at other speeds."""
    labels, movie = json.loads(path.with_suffix(".json").read_text("utf-8")), probe(path)
    shown = [
        (frame.time, frame.image(2 * WIDTH, 2 * HEIGHT, "gray"))
        for frame in frames(movie, (0, movie.duration))
    ]
    examples = []
    for zoom, turn, every in _VIEWS:
        view = cv2.getRotationMatrix2D((WIDTH, HEIGHT), turn, zoom)
        # Dropping frames makes the action faster, as a lower frame rate does.
        kept = [shown[round(at)] for at in np.arange(0, len(shown) - 1, every)]
        images = [
            np.asarray(
                cv2.resize(
                    cv2.warpAffine(image, view, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE),
                    (WIDTH, HEIGHT),
                    interpolation=cv2.INTER_AREA,
                ),
                np.uint8,
            )
            for _, image in kept
        ]
        examples.append(_example(labels["day"], [time for time, _ in kept], images, labels["onsets"]))
    return examples


def still_from(path: Path) -> Image:
    return next(frames(probe(path), (1, 2))).image(2 * WIDTH, 2 * HEIGHT, "gray")


def rendered(stills: Sequence[Image], seed: int) -> Example:
    return _example("", *render_scene(np.random.default_rng(seed), stills))
