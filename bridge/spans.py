"""Sets of time ranges."""

from collections.abc import Iterable

Span = tuple[float, float]

# Shorter than any frame, longer than any rounding.
SLIVER = 0.001


def union(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + SLIVER:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    ordered_holes = union(holes)
    left: list[Span] = []
    for start, end in union(spans):
        for hole_start, hole_end in ordered_holes:
            if hole_start < end and hole_end > start:
                left.append((start, hole_start))
                start = hole_end
        left.append((start, end))
    return [(start, end) for start, end in left if end - start > SLIVER]


def overlap(first: Span, second: Span) -> Span | None:
    start, end = max(first[0], second[0]), min(first[1], second[1])
    return (start, end) if end - start > SLIVER else None


def intersection_over_union(first: Span, second: Span) -> float:
    shared = overlap(first, second)
    return (shared[1] - shared[0]) / (max(first[1], second[1]) - min(first[0], second[0])) if shared else 0
