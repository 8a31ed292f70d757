"""Motion with known contact times, from labelled footage and from rendered scenes."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foleyd.daemon.media.movie import Image, frames, probe
from foleyd.daemon.spotting.motion import Motion, MotionMeter, moments
from foleyd.daemon.spotting.training.actors import HEIGHT, WIDTH
from foleyd.daemon.spotting.training.rendering import render_scene


class Example(NamedTuple):
    group: str  # examples of one group are held out together
    times: NDArray[np.float64]
    motion: Motion
    contacts: list[float]


def _example(group: str, steps: Iterable[tuple[float, Motion | None]], contacts: list[float]) -> Example:
    times, motion = zip(*((time, motion) for time, motion in steps if motion is not None), strict=True)
    return Example(group, np.array(times), np.array(motion), contacts)


def recording(path: Path) -> Example:
    """A movie beside a JSON file with its recording `day` and its `onsets`."""
    labels, movie = json.loads(path.with_suffix(".json").read_text("utf-8")), probe(path)
    found = moments(frames(movie, (0, movie.duration)), WIDTH / HEIGHT)
    return _example(labels["day"], ((frame.time, motion) for frame, motion in found), labels["onsets"])


def still_from(path: Path) -> Image:
    return next(frames(probe(path), (1, 2))).image(2 * WIDTH, 2 * HEIGHT, "gray")


def rendered(stills: Sequence[Image], seed: int) -> Example:
    scene = render_scene(np.random.default_rng(seed), stills)
    motion = starmap(MotionMeter(WIDTH, HEIGHT).between, pairwise(scene.images))
    return _example("", zip(scene.times[1:], motion, strict=True), scene.contacts)
