"""The three-way merge: what a host did to the items it was given becomes edits to the present plan."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

from foleyd.bridge import edits
from foleyd.bridge.draft import Draft
from foleyd.bridge.items import Item, items_of
from foleyd.bridge.lanes import Layout, is_lane_of
from foleyd.bridge.plan import Event, Placement
from foleyd.bridge.sync.matching import Matching, Piece, differences, match
from foleyd.bridge.sync.recognise import Sighting
from foleyd.bridge.timecode import SAME_TIME

_LEVELS = {"gain_db", "pan", "pitch", "muted"}
_OF_EVENT = {"name", "take", *_LEVELS}
_TIMES = {"anchor", "head", "tail"}

# Every item that the host has, under the event that it now belongs to.
Held = dict[str, list[Sighting]]


def merge_items(draft: Draft, base: Layout, seen: Sequence[Sighting]) -> Held:
    return Merge(draft).take_in(base, match(base, seen))


def retimed(matching: Matching) -> frozenset[str]:
    """Events whose items the host itself moved, as a ripple edit does."""
    return frozenset(
        event
        for event, pieces in matching.pieces.items()
        if any("anchor" in piece.changed for piece in _own_pieces(pieces)[0])
    )


class Merge:
    def __init__(self, draft: Draft, carry: Callable[[float], float] = lambda time: time) -> None:
        """`carry` turns a time in the host's cut into a time in the plan's."""
        self._draft, self._carry = draft, carry
        self._held: Held = {}
        self._unclaimed_twins: dict[tuple[str, int], list[str]] = defaultdict(list)

    def take_in(self, base: Layout, matching: Matching, unreadable: Collection[str] = ()) -> Held:
        strangers = {sighting.item.event for sighting in matching.strangers}
        for event in self._draft.events.values():
            if event.id not in matching.pieces and event.id not in strangers and event.take:
                self._unclaimed_twins[_twin_key(event.take.id, event.hit)].append(event.id)
        for event_id, pieces in matching.pieces.items():
            if event_id not in unreadable:
                self._merge_event(event_id, pieces, len(base[event_id]))
        self._welcome_back(matching.strangers)
        return self._held

    def _welcome_back(self, strangers: Sequence[Sighting]) -> None:
        """The host's undo, or a file dragged in from the events folder, brings an event back."""
        base: Layout = {}
        for event_id in dict.fromkeys(sighting.item.event for sighting in strangers):
            if event_id not in self._draft.events and (former := self._draft.archive.last_state(event_id)):
                self._draft.add(former)
            if event_id in self._draft.events:
                base[event_id] = items_of(self._draft.events[event_id])
        for event_id, pieces in match(base, strangers).pieces.items():
            for piece in pieces:
                if is_lane_of(piece.item.track, piece.base.track):
                    piece.changed.discard("track")
            self._merge_event(event_id, pieces, len(base[event_id]))

    def _merge_event(self, event_id: str, pieces: list[Piece], given: int) -> None:
        event = self._draft.events.get(event_id)
        if not pieces:
            if event:
                self._draft.apply(edits.Delete(id=event_id))
            return
        own, others = _own_pieces(pieces)
        self._hold(event_id, own)
        if len(own) == given and not others and not any(piece.changed for piece in own):
            return
        for piece in others:
            self._detach(event or self._draft.archive.last_state(event_id), piece, given)
        if event:
            self._apply(event, own, given)
        elif any(piece.changed for piece in own):
            self._draft.notes.append(
                f"{event_id} was changed here but is no longer in the plan; it stays out"
            )

    def _hold(self, event_id: str, pieces: list[Piece]) -> None:
        self._held[event_id] = [
            piece.sighting
            if piece.sighting.item is piece.item and piece.item.event == event_id
            else piece.sighting._replace(item=piece.item._replace(event=event_id))
            for piece in pieces
        ]

    def _detach(self, original: Event | None, piece: Piece, given: int) -> None:
        """A copy, or a piece with levels or words of its own, is a new event that shares the take."""
        # A recut may have made this very copy already, for a shot that was repeated with its sounds.
        if twins := self._unclaimed_twins[_twin_key(piece.item.take, self._carry(piece.item.anchor))]:
            event_id = twins.pop()
        elif original:
            event_id = self._draft.add(original.but(id=None))
        else:
            return
        self._hold(event_id, [piece])
        self._apply(self._draft.events[event_id], [piece._replace(changed=piece.changed | {"anchor"})], given)

    def _apply(self, event: Event, pieces: list[Piece], given: int) -> None:
        first = pieces[0]
        changed = set().union(*(piece.changed for piece in pieces))
        if changed - _OF_EVENT or len(pieces) != given:
            self._place(event, pieces, given)
        if levels := changed & _LEVELS:
            values: dict[str, Any] = {field: round(getattr(first.item, field), 4) for field in levels}
            self._draft.apply(edits.Adjust(id=event.id, **values))
        if "name" in changed:
            self._draft.apply(edits.Rename(id=event.id, name=first.item.name))
        if "take" in changed:
            # A lock holds against foleyd, not against the editor's own choice in the host.
            self._draft.apply(edits.Adjust(id=event.id, locked=False))
            self._draft.apply(edits.UseTake(id=event.id, take=first.item.take))
            self._draft.apply(edits.Adjust(id=event.id, locked=event.locked))

    def _place(self, event: Event, pieces: list[Piece], given: int) -> None:
        placed: list[tuple[float, Placement]] = []
        if len(event.placements) == given:
            placed = [
                self._updated(event, event.placements[piece.position], piece, piece.changed)
                for piece in pieces
            ]
        elif len(pieces) == given == 1 and not pieces[0].changed & {"head", "tail", "rate"}:
            # It was split elsewhere since this host saw it, and here only moved or faded as a whole.
            moved, _ = self._updated(event, Placement(), pieces[0], pieces[0].changed)
            for index, placement in enumerate(event.placements):
                inner = (
                    {"fade_in"} if index else set(),
                    {"fade_out"} if index < len(event.placements) - 1 else set(),
                )
                changed = pieces[0].changed - inner[0] - inner[1]
                placed.append(
                    (moved + placement.shift, self._updated(event, placement, pieces[0], changed)[1])
                )
        else:
            everything = {*_TIMES, "rate", "fade_in", "fade_out"}
            placed = [
                self._updated(event, Placement(), piece, piece.changed | everything) for piece in pieces
            ]
        hit = placed[0][0]
        placements = [
            placement.but(shift=0 if abs(at - hit) < 2 * SAME_TIME else at - hit) for at, placement in placed
        ]
        self._draft.apply(edits.Place(id=event.id, hit=hit, placements=tuple(placements)))

    def _updated(
        self, event: Event, placement: Placement, piece: Piece, changed: set[str]
    ) -> tuple[float, Placement]:
        fields = changed & {"head", "tail", "rate", "fade_in", "fade_out", "track"}
        anchor = self._carry(piece.item.anchor) if "anchor" in changed else event.hit + placement.shift
        values = {field: getattr(piece.item, field) for field in fields}
        if (take := self._draft.archive.take(piece.item.take)) and not take.sustained:
            # An edge pulled out to the end of the file is no longer a trim, and must not cut a later take.
            ends = {"head": -take.attack, "tail": take.seconds - take.attack}
            values |= {
                edge: None for edge in ends.keys() & fields if abs(values[edge] - ends[edge]) < 2 * SAME_TIME
            }
        return anchor, placement.but(**values)


def _twin_key(take: str, hit: float) -> tuple[str, int]:
    return take, round(hit * 500)


def _own_pieces(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Those that stay one event, in the take's order, and those that become events of their own."""
    if len(pieces) <= 1:
        return pieces, []
    keeper, *rest = sorted(pieces, key=lambda piece: (piece.is_extra, len(piece.changed & _OF_EVENT)))
    own = [keeper]
    others: list[Piece] = []
    for piece in rest:
        is_copy = piece.is_extra and any(_replays(piece.item, other.item) for other in own)
        (others if is_copy or differences(piece.item, keeper.item) & _OF_EVENT else own).append(piece)
    return sorted(own, key=lambda piece: (piece.position, piece.item.head)), others


def _replays(first: Item, second: Item) -> bool:
    """Pieces of a split may overlap by a crossfade. A copy plays the same part of the take somewhere else."""
    shared = min(first.tail, second.tail) - max(first.head, second.head)
    return shared > 0.5 * min(first.tail - first.head, second.tail - second.head)
