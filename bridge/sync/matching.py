"""Which of a host's items is which of those that it was given."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from foleyd.bridge.items import Item
from foleyd.bridge.lanes import Layout
from foleyd.bridge.sync.recognise import Sighting
from foleyd.bridge.timecode import SAME_TIME

# Wide enough for float32 levels and for times rounded to a sample at both ends of an item.
_TOLERANCES = {
    **dict.fromkeys(("anchor", "head", "tail"), 2 * SAME_TIME),
    **dict.fromkeys(("fade_in", "fade_out"), 1e-4),
    "rate": 2e-6,
    "gain_db": 0.005,
    "pan": 0.002,
    "pitch": 0.002,
}
_FIELDS = [
    (Item._fields.index(field), field, _TOLERANCES.get(field))
    for field in ("take", "name", "track", "muted", *_TOLERANCES)
]
_COST_OF_PRESENCE = 2


def differences(first: Item, second: Item) -> set[str]:
    if first == second:
        return set()
    a: Sequence[object] = first
    b: Sequence[object] = second
    stretch = max(first.rate, 1 / first.rate)
    return {
        field
        for index, field, tolerance in _FIELDS
        if a[index] != b[index]
        and (tolerance is None or abs(getattr(first, field) - getattr(second, field)) > tolerance * stretch)
    }


class Piece(NamedTuple):
    """A host's item and the given one that it comes from. Several may come from one, by split or copy."""

    base: Item
    position: int  # of `base` among its event's items
    item: Item
    changed: set[str]
    is_extra: bool
    sighting: Sighting


class Matching(NamedTuple):
    pieces: dict[str, list[Piece]]  # by event, with an empty list if all its items are gone
    strangers: list[Sighting]  # of events that the base did not have
    distance: int


def match(base: Layout, seen: Sequence[Sighting]) -> Matching:
    families: dict[str, list[tuple[Item, int]]] = defaultdict(list)
    for items in base.values():
        for position, item in enumerate(items):
            families[item.family].append((item, position))
    sightings: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in seen:
        sightings[sighting.item.family].append(sighting)
    # An item may be known by its own event's file in one document and by its original's in another.
    for family in sightings.keys() - families.keys():
        for position, item in enumerate(base.get(family, ())):
            families[item.family].remove((item, position))
            families[family].append((item, position))
    pieces: dict[str, list[Piece]] = {event: [] for event, items in base.items() if items}
    strangers: list[Sighting] = []
    unclaimed = sum(map(len, base.values()))
    distance = 0
    for family, found in sightings.items():
        if not families.get(family):
            strangers += found
            continue
        for piece in _match_family(families[family], found):
            pieces[piece.base.event].append(piece)
            distance += _COST_OF_PRESENCE if piece.is_extra else len(piece.changed)
            unclaimed -= not piece.is_extra
    return Matching(pieces, strangers, distance + _COST_OF_PRESENCE * (unclaimed + len(strangers)))


def _piece(base: Item, position: int, sighting: Sighting) -> Piece:
    item = sighting.given(base)
    return Piece(base, position, item, differences(base, item), False, sighting)


def _match_family(given: list[tuple[Item, int]], found: list[Sighting]) -> list[Piece]:
    if len(given) == len(found) == 1:
        return [_piece(*given[0], found[0])]
    matched: dict[int, Piece] = {}
    free = dict(enumerate(given))
    # Untouched items pair off first, so that a thousand copies of one sound are not compared with each other.
    by_time: dict[int, list[int]] = defaultdict(list)
    for index, (item, _) in free.items():
        by_time[round(item.start * 100)].append(index)
    for number, sighting in enumerate(found):
        for index in by_time[round(sighting.item.start * 100)]:
            if index in free and not (piece := _piece(*free[index], sighting)).changed:
                matched[number] = piece
                del free[index]
                break

    def unlikeness(piece: Piece) -> tuple[int, float, float]:
        return (
            len(piece.changed),
            abs(piece.item.anchor - piece.base.anchor),
            abs(piece.item.start - piece.base.start),
        )

    rest = [(number, sighting) for number, sighting in enumerate(found) if number not in matched]
    options = [(_piece(*free[index], sighting), number, index) for number, sighting in rest for index in free]
    for piece, number, index in sorted(options, key=lambda option: unlikeness(option[0])):
        if number not in matched and index in free:
            matched[number] = piece
            del free[index]
    for number, sighting in rest:
        if number not in matched:
            nearest = min((_piece(*base, sighting) for base in given), key=unlikeness)
            matched[number] = nearest._replace(is_extra=True)
    return list(matched.values())
