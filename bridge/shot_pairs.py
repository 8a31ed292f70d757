"""Which stretch of one cut became which stretch of another."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from foleyd.bridge.picture import Shot
from foleyd.bridge.spans import SLIVER, Span, overlap


class Passage(NamedTuple):
    """Frames of an old shot, and the new shot that shows them, if any."""

    old: int
    new: int | None
    frames: Span
    is_repeat: bool


def pair_shots(old: Sequence[Shot], new: Sequence[Shot], in_use: int) -> list[Passage]:
    """Pair every use of each source frame. Old shots past `in_use` are parked, and are used last."""
    uses: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, shots in enumerate((old, new)):
        for index, shot in enumerate(shots):
            uses[shot.source][side].append(index)
    passages: dict[tuple[int, int | None, bool], list[Span]] = defaultdict(list)
    for old_uses, new_uses in uses.values():
        edges = _edges([old[index] for index in old_uses] + [new[index] for index in new_uses])
        olds, news = _showing(edges, old, old_uses), _showing(edges, new, new_uses)
        for step, frames in enumerate(pairwise(edges)):
            for key in _pair_uses(olds[step], news[step], old, new, in_use):
                runs = passages[key]
                if runs and runs[-1][1] == frames[0]:
                    runs[-1] = (runs[-1][0], frames[1])
                else:
                    runs.append(frames)
    return [
        Passage(old_index, new_index, frames, is_repeat)
        for (old_index, new_index, is_repeat), runs in passages.items()
        for frames in runs
    ]


def _edges(shots: Sequence[Shot]) -> list[float]:
    edges: list[float] = []
    for edge in sorted(edge for shot in shots for edge in shot.source_span):
        if not edges or edge - edges[-1] > SLIVER:
            edges.append(edge)
    return edges


def _showing(edges: list[float], shots: Sequence[Shot], indices: list[int]) -> list[list[int]]:
    """For each step between edges, the shots that show it."""
    steps: list[list[int]] = [[] for _ in edges]
    for index in indices:
        first, last = shots[index].source_span
        for step in range(bisect_left(edges, first - SLIVER), bisect_right(edges, last) - 1):
            steps[step].append(index)
    return steps


def _pair_uses(
    olds: list[int], news: list[int], old: Sequence[Shot], new: Sequence[Shot], in_use: int
) -> list[tuple[int, int | None, bool]]:
    def unlikeness(pair: tuple[int, int]) -> tuple[bool, float, bool]:
        before, after = old[pair[0]], new[pair[1]]
        first, last = overlap(before.source_span, after.source_span) or (0, 0)
        lengths = sum(end - start for start, end in (before.source_span, after.source_span))
        has_moved = abs(before.to_timeline(first) - after.to_timeline(first)) > SLIVER
        # Staying put tells uses apart only if some were added or removed; otherwise order does.
        return pair[0] >= in_use, round(lengths - 2 * (last - first), 2), has_moved and len(olds) != len(news)

    paired: dict[int, int] = {}
    waiting = set(news)
    for before, after in sorted(((before, after) for before in olds for after in news), key=unlikeness):
        if before not in paired and after in waiting:
            paired[before] = after
            waiting.remove(after)
    repeats = [(olds[0], after, True) for after in sorted(waiting) if olds]
    return [(before, paired.get(before), False) for before in olds] + repeats


def follow(time: float, old: Sequence[Shot], new: Sequence[Shot]) -> float | None:
    """Where the frame at a time of one cut is in another. None if it was cut out."""
    for passage in pair_shots(old, new, len(old)):
        part = old[passage.old].showing(passage.frames)
        if part.start - SLIVER <= time < part.end - SLIVER and not passage.is_repeat:
            return None if passage.new is None else new[passage.new].to_timeline(part.to_source(time))
    return time
