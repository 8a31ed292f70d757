"""Overlapping windows over a shot, and joining what was seen in them with nothing lost or doubled."""

import math
from collections.abc import Iterator, Sequence

from foleyd.bridge.spans import Span
from foleyd.bridge.words import description
from foleyd.daemon.language.stems import stems_of
from foleyd.daemon.spotting.views import Sighting

OVERLAP = 1.5
_SAME_HIT = 0.2
_EDGE = 0.15


def windows(shot: Span, longest: float) -> list[Span]:
    start, end = shot
    count = max(math.ceil((end - start - OVERLAP) / (longest - OVERLAP)), 1)
    step = (end - start - OVERLAP) / count
    return [(start + index * step, end - (count - 1 - index) * step) for index in range(count)]


def joined(spans: Sequence[Span], seen: Iterator[Sequence[Sighting]]) -> list[Sighting]:
    """Takes one entry of `seen` for each window."""
    whole = list(next(seen))
    for (start, _), later in zip(spans[1:], seen, strict=False):
        near = [index for index, (_, event) in enumerate(whole) if event.end > start - _SAME_HIT]
        pairs = sorted(
            (gap, index, place)
            for index in near
            for place, sighting in enumerate(later)
            if (gap := _unlikeness(whole[index], sighting)) is not None
        )
        taken: dict[int, int] = {}
        for _, index, place in pairs:
            if place not in taken and index not in taken.values():
                taken[place] = index
                whole[index] = _one_of(whole[index], later[place], start + OVERLAP / 2)
        # A hit on a window's first frames is the tail of one that the window before saw whole.
        whole += [
            sighting
            for place, sighting in enumerate(later)
            if place not in taken and (sighting.kind != "hit" or sighting.event.hit > start + _EDGE)
        ]
    return whole


def _unlikeness(earlier: Sighting, later: Sighting) -> float | None:
    """None if they cannot be the same event. Windows may name one event differently."""
    first, second = earlier.event, later.event
    apart = abs(first.hit - second.hit) if earlier.kind == "hit" else max(second.start - first.end, 0)
    if earlier.kind != later.kind or apart > _SAME_HIT:
        return None
    words = [set(stems_of(description(event))) for event in (first, second)]
    return apart + 0.1 * len(words[0] ^ words[1]) / (len(words[0] | words[1]) or 1)


def _one_of(earlier: Sighting, later: Sighting, middle: float) -> Sighting:
    if earlier.kind == "hit":
        return earlier if earlier.event.hit < middle else later
    return earlier._replace(event=earlier.event.but(end=max(earlier.event.end, later.event.end)))
