"""Footage read once, as stretches of motion that each lie within one shot."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foleyd.bridge.spans import Span
from foleyd.daemon.media.movie import Image
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting.interface import Brief, Footage
from foleyd.daemon.spotting.motion import Motion, moments

_STILL_SIZE = (384, 224)
_STILL_EVERY = 0.4
_STRETCH_SECONDS = 20


class Stretch(NamedTuple):
    span: Span
    starts_shot: bool
    times: NDArray[np.float64]
    motion: Motion
    stills: dict[float, Image]

    def during(self, span: Span) -> Stretch:
        inside = (self.times >= span[0]) & (self.times <= span[1])
        return self._replace(span=span, times=self.times[inside], motion=self.motion[inside])

    def still_near(self, time: float) -> float:
        return min(self.stills, key=lambda shown: abs(shown - time))


def stretches(piece: Footage, brief: Brief, report: Report) -> Iterator[Stretch]:
    movie, span = piece
    start, starts_shot = span[0], True
    times: list[float] = []
    motions: list[Motion] = []
    stills: dict[float, Image] = {}
    for frame, motion in moments(brief.decode(movie, span), movie.aspect):
        if motion is None or _should_end(times, motions):
            if times:
                yield Stretch((start, frame.time), starts_shot, np.array(times), np.array(motions), stills)
            start, starts_shot, times, motions, stills = frame.time, motion is None, [], [], {}
        if motion is not None:
            times.append(frame.time)
            motions.append(motion)
            if not stills or frame.time - next(reversed(stills)) >= _STILL_EVERY:
                report("Spotting", (frame.time - span[0]) / (span[1] - span[0]))
                stills[frame.time] = frame.image(*_STILL_SIZE)
    if times:
        yield Stretch((start, span[1]), starts_shot, np.array(times), np.array(motions), stills)


def _should_end(times: list[float], motions: list[Motion]) -> bool:
    """A long shot is taken in parts, to bound memory. Each ends at a lull, not on a contact."""
    if not times or times[-1] - times[0] < _STRETCH_SECONDS:
        return False
    activity = [float(motion[2].max()) for motion in motions[-30:]]
    return activity[-1] <= min(activity) or times[-1] - times[0] > 1.25 * _STRETCH_SECONDS
