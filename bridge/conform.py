"""Re-conform: events follow their source frames from one cut into another."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from foleyd.bridge.errors import Refused
from foleyd.bridge.items import take_of
from foleyd.bridge.picture import Shot
from foleyd.bridge.plan import Event, Parked, in_order
from foleyd.bridge.shot_pairs import pair_shots
from foleyd.bridge.spans import SLIVER, Span, overlap, subtract
from foleyd.bridge.timecode import same_time
from foleyd.bridge.timing import fills_its_span, trimmed


class Conformed(NamedTuple):
    events: list[Event]
    parked: tuple[Parked, ...]
    report: list[str]


class _Under:
    """Finds what lies under a stretch of picture: a one-shot by its hit, a sustained sound by its part."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._sustained = [event for event in events if _is_span(event)]
        self._hits = sorted((event for event in events if not _is_span(event)), key=_sync_point)

    def within(self, span: Span) -> list[Event]:
        first, last = (bisect_left(self._hits, edge - SLIVER, key=_sync_point) for edge in span)
        found = self._hits[first:last]
        for event in self._sustained:
            if part := overlap(span, (event.start, event.end)):
                start = event.start if part[0] - event.start <= SLIVER else part[0]
                # A split sound may have a hole here.
                with suppress(Refused):
                    found.append(
                        trimmed(event, start, event.end if event.end - part[1] <= SLIVER else part[1])
                    )
        return found


def _is_span(event: Event) -> bool:
    return take_of(event).sustained and event.end - event.start > 2 * SLIVER


def _sync_point(event: Event) -> float:
    return max(event.hit, event.start)


def carried(event: Event, old: Shot, new: Shot) -> Event:
    """The event over the same frames in another shot. Only a sustained sound's length follows the speed."""

    def carry(time: float) -> float:
        return new.to_timeline(old.to_source(time))

    if old.speed != new.speed and fills_its_span(event):
        start, end = sorted((carry(event.start), carry(event.end)))
        return event.but(start=max(start, 0), end=max(end, 0), hit=start + event.hit - event.start)
    by = carry(_sync_point(event)) - _sync_point(event)
    if same_time(by, 0):
        return event
    return event.but(start=max(event.start + by, 0), end=max(event.end + by, 0), hit=event.hit + by)


def conform(
    events: Sequence[Event],
    kept: Sequence[Event],
    parked: Sequence[Parked],
    old: Sequence[Shot],
    new: Sequence[Shot],
    fresh_id: Callable[[], str],
) -> Conformed:
    """Carry `events` into the new cut. Those `kept` are there already; those over no picture stay put."""
    shots = [*old, *(entry.shot for entry in parked)]
    under = [_Under(events)] * len(old) + [_Under(entry.events) for entry in parked]
    no_picture = subtract([(-1, float("inf"))], [shot.span for shot in old if shot.speed])
    over_nothing = _Under(events)
    arrived = [event for span in no_picture for event in over_nothing.within(span)]
    repeats: list[Event] = []
    left: list[Parked] = []
    for passage in pair_shots(shots, new, len(old)):
        part = shots[passage.old].showing(passage.frames)
        found = under[passage.old].within(part.span)
        if passage.new is None:
            left.append(Parked(shot=part, events=tuple(found)))
        else:
            destination = repeats if passage.is_repeat else arrived
            destination += [carried(event, part, new[passage.new]) for event in found]

    present = {event.id for event in events}
    taken = {event.id for event in kept}

    def uniquely_named(event: Event) -> Event:
        if not event.id or event.id in taken:
            event = event.but(id=fresh_id())
        taken.add(event.id)
        return event

    copies = [event.but(id=None) for event in repeats]
    # Of a sound that is cut in parts, the part that came first keeps the id.
    whole = sorted(_rejoined(arrived, present), key=lambda event: event.start - event.hit)
    conformed = [uniquely_named(event) for event in (*whole, *_rejoined(copies, present))]
    parked = [entry.but(events=[uniquely_named(event) for event in entry.events]) for entry in left]
    return Conformed(conformed, tuple(parked), _report(events, conformed))


def _rejoined(events: Sequence[Event], present: set[str]) -> list[Event]:
    """Join the parts of a sustained sound that are side by side again."""
    joined: list[Event] = []
    parts: dict[tuple[str, float], list[int]] = defaultdict(list)
    for event in in_order(events):
        siblings = parts[take_of(event).id, round(event.hit, 3)] if _is_span(event) else []
        for index in siblings:
            if whole := _joined(joined[index], event):
                joined[index] = whole if whole.id in present else whole.but(id=event.id)
                break
        else:
            siblings.append(len(joined))
            joined.append(event)
    return joined


def _joined(first: Event, second: Event) -> Event | None:
    span_and_name = {"id", "start", "end", "hit", "audio", "placements"}
    if abs(first.end - second.start) > SLIVER:
        return None
    if first.model_dump(exclude=span_and_name) != second.model_dump(exclude=span_and_name):
        return None
    *before, last = first.placements
    following, *after = second.placements
    if last.but(head=None, tail=None) != following.but(head=None, tail=None):
        return (
            first.but(end=second.end, placements=first.placements + second.placements) if last.tail else None
        )
    return first.but(end=second.end, placements=[*before, last.but(tail=following.tail), *after])


def _report(before: Sequence[Event], after: Sequence[Event]) -> list[str]:
    old, new = ({event.id: event for event in in_order(events)} for events in (before, after))
    lists = {
        "moved with their shots": [name for name in new if name in old and new[name] != old[name]],
        "went with their shots": [name for name in old if name not in new],
        "came with their shots": [name for name in new if name not in old],
    }
    return [f"{len(names)} {what}: {listed(names)}" for what, names in lists.items() if names]


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
