"""The picture that a plan belongs to: a cut of shots from source movies."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Self

from foleyd.bridge.model import Model, Offset, Seconds
from foleyd.bridge.spans import SLIVER, Span, overlap

# Source seconds that have had an event, and whether it was ambience.
Heard = tuple[float, float, bool]


class Shot(Model):
    """A stretch of one source on the timeline. `offset` is the earliest source time used, even in reverse."""

    source: str
    start: Seconds
    end: Seconds
    offset: Offset = 0
    speed: float = 1

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def source_span(self) -> Span:
        return self.offset, self.offset + (self.end - self.start) * abs(self.speed)

    def to_source(self, time: float) -> float:
        return self.offset + (time - (self.start if self.speed >= 0 else self.end)) * self.speed

    def to_timeline(self, source_time: float) -> float:
        return (self.start if self.speed >= 0 else self.end) + (source_time - self.offset) / (self.speed or 1)

    def cropped(self, start: float, end: float) -> Self:
        return self.but(start=start, end=end, offset=min(self.to_source(start), self.to_source(end)))

    def showing(self, source_span: Span) -> Self:
        """The part of this shot that shows a range of its source."""
        start, end = sorted(map(self.to_timeline, source_span))
        return self.cropped(max(start, self.start), min(end, self.end))


class Source(Model):
    """A movie, known by its content so that it can move or be renamed."""

    id: str
    path: str
    duration: Seconds
    timecode: float = 0
    spotted: tuple[Span, ...] = ()
    heard: tuple[Heard, ...] = ()
    # Where a flattened movie shows earlier sources, with this movie as the timeline.
    repeats: tuple[Shot, ...] = ()


class Picture(Model):
    name: str
    rate: Fraction
    duration: Seconds
    start_frame: int = 0
    drop_frame: bool = False
    shots: tuple[Shot, ...] = ()
    # Includes the sources of earlier cuts, which a later cut may bring back.
    sources: tuple[Source, ...] = ()

    def original_shots(self, shots: Iterable[Shot]) -> list[Shot]:
        """Shots in terms of the sources in which their frames were first seen."""
        repeats = {source.id: source.repeats for source in self.sources}
        return [part for shot in shots for part in _traced(shot, repeats.get(shot.source, ()))]


def _traced(shot: Shot, repeats: Sequence[Shot]) -> list[Shot]:
    parts: list[Shot] = []
    reached, last = shot.source_span
    for repeat in repeats:
        if shared := overlap(repeat.span, shot.source_span):
            if shared[0] - reached > SLIVER:
                parts.append(shot.showing((reached, shared[0])))
            offset, speed = repeat.cropped(*shared).offset, shot.speed * repeat.speed
            parts.append(shot.showing(shared).but(source=repeat.source, offset=offset, speed=speed))
            reached = shared[1]
    if not parts:
        return [shot]
    return [*parts, shot.showing((reached, last))] if last - reached > SLIVER else parts


def ramp_shots(points: Iterable[tuple[float, float]], source: str = "") -> list[Shot]:
    """A shot at constant speed between each two (timeline, source) times, from the timeline's start on."""
    shots = []
    for (start, first), (end, last) in pairwise(points):
        if min(end, end - start) > SLIVER:
            speed = round((last - first) / (end - start), 9)
            offset = min(first - min(start, 0) * speed, last)
            shots.append(Shot(source=source, start=max(start, 0), end=end, offset=offset, speed=speed))
    return shots


def continuous(shots: Iterable[Shot]) -> list[Shot]:
    """Shots in order, with through edits healed."""
    healed: list[Shot] = []
    for shot in sorted(shots, key=lambda shot: shot.start):
        last = healed[-1] if healed else None
        if (
            last
            and (last.source, last.speed) == (shot.source, shot.speed)
            and abs(last.end - shot.start) < SLIVER
            and abs(last.to_source(shot.start) - shot.to_source(shot.start)) < SLIVER
        ):
            healed[-1] = last.but(end=shot.end, offset=min(last.offset, shot.offset))
        else:
            healed.append(shot)
    return healed


def same_cut(first: Sequence[Shot], second: Sequence[Shot]) -> bool:
    return len(first) == len(second) and all(
        a.source == b.source
        and max(abs(a.start - b.start), abs(a.end - b.end), abs(a.offset - b.offset)) < SLIVER
        and abs(a.speed - b.speed) < 1e-6
        for a, b in zip(first, second, strict=True)
    )
