"""A small silent copy of the cut, made once and reused by every preview."""

import math
from collections.abc import Generator, Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from foleyd.bridge.picture import Picture, Shot
from foleyd.bridge.spans import SLIVER
from foleyd.daemon.media.movie import Frame, Movie, frames
from foleyd.daemon.progress import Report

_SHORT_SIDE = 360
# Every usual frame length is a whole number of these.
_TICK = Fraction(1, 120_000)
_REVERSED_AT_ONCE = 1.0


class Shown(NamedTuple):
    time: float
    shot: Shot | None = None  # None for black
    frame: Frame | None = None


def _even(length: float) -> int:
    return max(round(length / 2) * 2, 2)


def write_proxy(picture: Picture, movies: dict[str, Movie], path: Path, report: Report) -> None:
    for index, shown in enumerate(proxied(picture, movies, path)):
        if index % 50 == 0:
            report("Copying the picture", shown.time / picture.duration)


def proxied(picture: Picture, movies: dict[str, Movie], path: Path) -> Generator[Shown]:
    """Each frame, as it is added. Gaps, and sources that are not among `movies`, are black."""
    aspect = next((movie.aspect for movie in movies.values()), 16 / 9)
    side = min(max((movie.short_side for movie in movies.values()), default=_SHORT_SIDE), _SHORT_SIDE)
    width, height = _even(side * max(aspect, 1)), _even(side / min(aspect, 1))
    black = av.VideoFrame.from_ndarray(np.zeros((height, width, 3), np.uint8)).reformat(format="yuv420p")
    with av.open(str(path), "w", format="mp4") as container:
        stream = container.add_stream("libx264", picture.rate, {"preset": "ultrafast", "crf": "24"})
        stream.codec_context.width, stream.codec_context.height, stream.time_base = width, height, _TICK
        stream.codec_context.time_base = _TICK
        stream.codec_context.gop_size = math.ceil(picture.rate)
        lengths: dict[int, int] = {}

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = lengths.pop(packet.pts or 0)
                container.mux(packet)

        for shown, following in pairwise(_timeline(picture, movies)):
            time, shot, frame = shown
            small = _fitted(frame, movies[shot.source].aspect, width, height) if frame and shot else black
            small.pts, small.time_base = round(time / _TICK), _TICK
            small.pict_type = av.video.frame.PictureType.NONE
            lengths[small.pts] = round(following.time / _TICK) - small.pts
            encode(small)
            yield shown
        encode(None)


def _fitted(frame: Frame, aspect: float, width: int, height: int) -> av.VideoFrame:
    inner = min(_even(height * aspect), width), min(_even(width / aspect), height)
    if inner == (width, height) and not frame.raw.rotation:
        return frame.raw.reformat(width, height, "yuv420p", interpolation="AREA", threads=1)
    canvas = np.zeros((height, width, 3), np.uint8)
    left, top = (width - inner[0]) // 2, (height - inner[1]) // 2
    canvas[top : top + inner[1], left : left + inner[0]] = frame.image(*inner)
    return av.VideoFrame.from_ndarray(canvas).reformat(format="yuv420p")


def _timeline(picture: Picture, movies: dict[str, Movie]) -> Iterator[Shown]:
    """Each frame with the time at which it appears, and lastly the picture's end."""
    step = float(1 / picture.rate)

    def black(start: float, end: float) -> Iterator[Shown]:
        return (Shown(start + second) for second in range(math.ceil(end - start - SLIVER)))

    reached = 0.0
    for shot in picture.shots:
        if movie := movies.get(shot.source):
            yield from black(reached, shot.start)
            last = -math.inf
            for time, frame in _shown(shot, movie):
                # A shot that is sped up has more frames than the timeline can show.
                if (
                    time - last > (0.75 * step if abs(shot.speed) > 1 else SLIVER)
                    and time < shot.end - SLIVER
                ):
                    yield Shown(last := max(time, shot.start), shot, frame)
            reached = shot.end
    yield from black(reached, picture.duration)
    yield Shown(picture.duration)


def _shown(shot: Shot, movie: Movie) -> Iterator[tuple[float, Frame]]:
    first, last = shot.source_span
    if shot.speed >= 0:
        yield from ((shot.to_timeline(frame.time), frame) for frame in frames(movie, (first, last)))
        return
    while last > first + SLIVER:
        batch = list(frames(movie, (max(last - _REVERSED_AT_ONCE, first), last)))
        for frame in reversed(batch):
            yield shot.to_timeline(last), frame
            last = frame.time
        if not batch:
            return
