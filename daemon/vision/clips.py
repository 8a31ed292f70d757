"""Footage as a model is shown it: small, silent and nameless, one frame for each second."""

import math
from typing import NamedTuple

from foleyd.bridge.spans import SLIVER, Span
from foleyd.daemon.media.movie import Image, Movie, frames

_LONG_SIDE = 512
# Models have invented answers for shorter videos.
_FEWEST_IMAGES = 2


class Clip(NamedTuple):
    times: list[float]  # when each image's frame begins, in the movie
    images: list[Image]

    def padded(self) -> Clip:
        spare = max(_FEWEST_IMAGES - len(self.times), 0)
        return Clip(self.times + self.times[-1:] * spare, self.images + self.images[-1:] * spare)

    def part(self, seconds: slice) -> Clip:
        return Clip(self.times[seconds], self.images[seconds]).padded()


def sample(movie: Movie, span: Span, rate: float, shape: float | None = None) -> Clip:
    """The frame on show at each 1/`rate` of a second. `shape` overrides the movie's aspect ratio."""
    aspect = shape or movie.aspect
    size = [max(round(_LONG_SIDE * min(share, 1) / 2) * 2, 2) for share in (aspect, 1 / aspect)]
    clip, count = Clip([], []), math.ceil((span[1] - span[0] - SLIVER) * rate)
    following = frames(movie, span)
    showing, coming = next(following, None), next(following, None)
    for index in range(count if showing else 0):
        while coming and coming.time <= span[0] + index / rate + SLIVER:
            showing, coming = coming, next(following, None)
        if showing:
            clip.times.append(max(showing.time, span[0]))
            clip.images.append(showing.image(size[0], size[1]))
    return clip
