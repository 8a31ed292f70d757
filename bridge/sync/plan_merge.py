"""The same three-way merge for an edited or hand-written plan."""

from typing import Any

from foleyd.bridge import edits
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.plan import Event, Plan
from foleyd.bridge.timecode import same_time
from foleyd.bridge.words import WORD_FIELDS, description

_PLAIN_FIELDS = (
    *WORD_FIELDS,
    "cue",
    "gain_db",
    "pan",
    "pitch",
    "intensity",
    "muted",
    "seed",
    "width",
    "pan_path",
    "room",
    "contour",
    "engine",
    "locked",
)


def plan_distance(base: Plan, given: Plan) -> int:
    known = {event.id: event for event in base.events}
    distance = 2 * len(known.keys() ^ {event.id for event in given.events}) + (base.style != given.style)
    for event in given.events:
        if (former := known.get(event.id)) and former != event:
            distance += sum(
                getattr(event, field) != getattr(former, field) for field in ("hit", "end", *_PLAIN_FIELDS)
            )
    return distance


def merge_plan(draft: Draft, base: Plan, given: Plan) -> Plan:
    """Apply what `given` changes in `base`. Returns `given` with an id on every event."""
    former = {event.id: event for event in base.events}
    draft.reserved_ids |= {event.id for event in given.events}
    unnamed = {_content(event): event.id for event in base.events if event.id not in draft.reserved_ids}
    events = [
        event.but(id=event.id or unnamed.pop(_content(event), None) or draft.fresh_id())
        for event in given.events
    ]
    if given.style != base.style:
        draft.apply(edits.Restyle(style=given.style))
    for gone in former.keys() - {event.id for event in events}:
        draft.events.pop(gone, None)
    for event in events:
        before = former.get(event.id)
        if before and before.start == event.start and before == event:
            continue
        if (
            draft.picture
            and event.start >= draft.picture.duration
            and (not before or before.start != event.start)
        ):
            raise Refused(
                f"{event.id} starts at {event.start} s, but the picture ends at {draft.picture.duration} s"
            )
        if event.id in draft.events:
            with refusing_invalid(f"the change to {event.id}"):
                _merge_event(draft, before or draft.events[event.id], event)
        elif not before:
            draft.add(event)
    return given.but(events=events)


def _content(event: Event) -> tuple[float, str]:
    return event.start, description(event)


def _merge_event(draft: Draft, before: Event, after: Event) -> None:
    by = after.hit - before.hit
    start_by, end_by = after.start - before.start, after.end - before.end
    # Someone who moves both edges and leaves a hit that was on the start means it to come along.
    if not by and start_by and end_by and (same_time(start_by, end_by) or before.hit == before.start):
        by = start_by
    current = draft.events[after.id]
    if after.placements != before.placements and "placements" in after.model_fields_set:
        draft.apply(edits.Place(id=after.id, placements=after.placements))
    if by:
        draft.apply(edits.Move(id=after.id, to=before.hit + by))
    stayed = (start_by, end_by) == (0, 0)
    shift = current.hit - before.hit if not by else 0
    start = None if stayed or same_time(start_by, by) else after.start + shift
    end = None if stayed or same_time(end_by, by) else after.end + shift
    if start is not None or end is not None:
        draft.apply(edits.Trim(id=after.id, start=start, end=end))
    fields: dict[str, Any] = {
        field: getattr(after, field)
        for field in _PLAIN_FIELDS
        if getattr(after, field) != getattr(before, field)
    }
    draft.events[after.id] = draft.events[after.id].but(**fields)
    if after.take and before.take and after.take.id != before.take.id:
        draft.apply(edits.UseTake(id=after.id, take=after.take.id))
