"""What a live host must change to show the plan. Only fields that differ are touched."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from foleyd.bridge.arrangement import host_item
from foleyd.bridge.filenames import DRY, Baked, FileName, parse_file_name
from foleyd.bridge.items import Item, items_of, take_of
from foleyd.bridge.lanes import Lanes, Layout, is_lane_of, pass_of
from foleyd.bridge.plan import Event, Placement, Plan
from foleyd.bridge.protocol import Abilities
from foleyd.bridge.results import Change, Step
from foleyd.bridge.snapshot import HostItem, Snapshot
from foleyd.bridge.sync.matching import differences
from foleyd.bridge.sync.merge import Held
from foleyd.bridge.sync.recognise import Sighting, read_item
from foleyd.bridge.sync.whole_frames import as_near_as_frames_allow, can_set, fit

_LEVELS = ("gain_db", "pan", "pitch", "fade_in", "fade_out")
_GEOMETRY = ("start", "end", "offset", "rate", "sync_point")
_FILE = ("path", "tag", "remark", "channels")
_BAKED_AS = {"gain_db": "gain", "pan": "pan", "pitch": "pitch", "fade_in": "fadein", "fade_out": "fadeout"}


class Changes(NamedTuple):
    changes: list[Change]
    after: Layout  # what the host will hold
    before: Layout  # what it holds now, for the events that change
    unlike_plan: set[str]  # events for which `after` is not simply `items_of`
    locked: list[str]


class _Need(NamedTuple):
    held: Sighting | None
    wanted: Item | None
    changed: set[str]


class ChangePlanner:
    def __init__(
        self, plan: Plan, snapshot: Snapshot, abilities: Abilities, file_for: Callable[[FileName], str]
    ) -> None:
        """`file_for` gives the absolute path of an event file or variant, making it if need be."""
        self._plan, self._snapshot, self._abilities, self._file_for = plan, snapshot, abilities, file_for
        self._frame_rate = float(snapshot.rate or 24)
        self._lanes = Lanes()

    def changes(self, held: Held, leave: Collection[str], retaken: Collection[str]) -> Changes:
        result = Changes([], {}, {}, set(), [])
        events = {event.id: event for event in self._plan.events}
        needs: dict[str, list[_Need]] = {}
        for event_id in events | held:
            if event_id in leave:
                continue
            event, have = events.get(event_id), held.get(event_id, [])
            wanted = items_of(event) if event else []
            pending = self._needs(event, have, wanted)
            if pending and not any(sighting.host.locked for sighting in have):
                needs[event_id] = pending
            elif not pending and is_plain(have, wanted):
                result.after[event_id] = wanted
            else:
                result.after[event_id] = [sighting.item for sighting in have]
                result.unlike_plan.add(event_id)
                result.locked.extend([event_id] if pending else [])
        if needs:
            self._note_what_stays(needs)
        for event_id, pending in needs.items():
            outcomes = [self._meet(need, events.get(event_id), event_id in retaken) for need in pending]
            result.changes.append(Change(event=event_id, steps=tuple(step for step, _ in outcomes if step)))
            result.before[event_id] = [need.held.item for need in pending if need.held]
            result.after[event_id] = [item for _, item in outcomes if item]
            result.unlike_plan.add(event_id)
        return result

    def _needs(self, event: Event | None, have: list[Sighting], wanted: list[Item]) -> list[_Need]:
        """One for each piece, or none if all is as it should be."""
        needs = [
            _Need(
                held,
                item,
                self._changed(held, item, event, placement) if held and item and event else {"all"},
            )
            for held, item, placement in zip_longest(have, wanted, event.placements if event else ())
        ]
        return needs if any(need.changed for need in needs) else []

    def _changed(self, held: Sighting, wanted: Item, event: Event, placement: Placement) -> set[str]:
        changed = differences(held.item, wanted)
        if "track" in changed and _may_stay(held.item.track, placement):
            changed.remove("track")
        if changed and not self._abilities.names:
            changed.discard("name")
        if self._abilities.edits_in_place:
            name = parse_file_name(held.host.path or "")
            if name and (name.event != event.id or name.baked != DRY):
                changed.add("file")
            elif not name and held.item.family != event.id:
                changed.add("tag")
        elif changed:
            changed -= as_near_as_frames_allow(held.item, wanted, take_of(event).seconds, self._frame_rate)
        baked, reach = held.item.baked, wanted.rate / self._frame_rate
        if (baked.fadein and abs(baked.head - wanted.head) > reach) or (
            baked.fadeout and abs(baked.tail - wanted.tail) > reach
        ):
            changed.add("file")
        return changed

    def _note_what_stays(self, needs: dict[str, list[_Need]]) -> None:
        leaving = {
            need.held.host.key
            for pending in needs.values()
            for need in pending
            if need.held and not self._abilities.edits_in_place and not self._settable(need)
        }
        for item in self._snapshot.items:
            if item.kind == "audio" and item.key not in leaving:
                self._lanes.occupy(item.track, item.start, item.end)
        for track in self._snapshot.tracks:
            self._lanes.channels.setdefault(track.name, track.channels)
            self._lanes.closed |= {track.name} if track.locked else set()

    def _settable(self, need: _Need) -> bool:
        held, wanted = need.held, need.wanted
        return bool(held and wanted) and all(
            field in ("name", "muted")
            or (
                field in _LEVELS
                and held is not None
                and not getattr(held.item.baked, _BAKED_AS[field])
                and can_set(self._abilities, field, getattr(wanted, field))
            )
            for field in need.changed
        )

    def _meet(self, need: _Need, event: Event | None, as_take: bool) -> tuple[Step | None, Item | None]:
        """The step to take, and the item that the host will then hold."""
        held, wanted, changed = need
        if not (wanted and event):
            return Step(do="remove", key=held.host.key if held else ""), None
        if held and not changed:
            return None, held.item
        track = held.item.track if held and "track" not in changed else wanted.track
        exact = host_item(wanted._replace(track=track), event, self._plan.project or "", str)
        if held and not self._abilities.edits_in_place and self._settable(need):
            values = {field: self._rounded(field, getattr(exact, field)) for field in changed}
            return Step(do="set", key=held.host.key, values=values), held.item._replace(**values)
        shown, baked = self._as_shown(wanted, exact, event, is_new=held is None)
        expected = read_item(shown, event.id, take_of(event), baked).item._replace(name=wanted.name)
        fields = [*_GEOMETRY, *_FILE, "track", "name", "muted", *self._abilities.levels]
        if not held:
            return Step(do="add", values=_values(shown, fields)), expected
        if not self._abilities.edits_in_place:
            fields = [field for field in fields if field != "muted" or field in changed]
            return Step(do="replace", key=held.host.key, values=_values(shown, fields)), expected
        fields = [*(changed & {"track", "name", "muted", "tag", *_LEVELS})]
        fields += _GEOMETRY if changed & {"anchor", "head", "tail", "rate", "take", "file"} else ()
        fields += _FILE if changed & {"take", "file"} else ()
        fields += _LEVELS if held.item.baked != DRY else ()
        do: Any = "add_take" if as_take and "take" in changed else "set"
        trim = {"trim": wanted.head - held.item.head} if "head" in changed else {}
        return Step(do=do, key=held.host.key, values=_values(shown, fields) | trim), expected

    def _rounded(self, field: str, value: Any) -> Any:
        return round(value * self._frame_rate) / self._frame_rate if field.startswith("fade") else value

    def _as_shown(self, wanted: Item, exact: HostItem, event: Event, is_new: bool) -> tuple[HostItem, Baked]:
        in_place = self._abilities.edits_in_place
        shown, baked = (exact, DRY) if in_place else fit(wanted, exact, self._abilities, self._frame_rate)
        take = take_of(event)
        path = self._file_for(FileName(take.label, event.id, take.id, self._plan.project or "", baked))
        track = shown.track
        if is_new or not in_place:
            track = self._lanes.claim(track, shown.start, shown.end, None if in_place else shown.channels)
        return replace(shown, path=path, track=track), baked


def _may_stay(track: str, placement: Placement) -> bool:
    """An item does not jump to another pass under the editor's hands just because its words changed."""
    if placement.track is None:
        return pass_of(track) is not None or not track
    return is_lane_of(track, pass_of(placement.track) or placement.track)


def is_plain(held: list[Sighting], wanted: list[Item]) -> bool:
    """True if the plan alone says what the host holds."""
    return len(held) == len(wanted) and all(
        item.family == other.family and item.baked == DRY and not differences(item, other)
        for (item, _, _), other in zip(held, wanted, strict=True)
    )


def _values(item: HostItem, fields: Collection[str]) -> dict[str, Any]:
    return {field: getattr(item, field) for field in fields}
