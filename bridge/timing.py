"""Moving, trimming and placing an event, with its span kept true to its items."""

from collections.abc import Sequence

from foleyd.bridge.errors import Refused
from foleyd.bridge.items import items_of, take_of, wanted_edges
from foleyd.bridge.plan import Contour, Event, Placement
from foleyd.bridge.timecode import SAME_TIME, same_time


def moved(event: Event, by: float) -> Event:
    if event.start + by < -SAME_TIME:
        raise Refused(f"{event.id} would start {-(event.start + by):.3f} s before the picture")
    return event.but(start=max(event.start + by, 0), end=max(event.end + by, 0), hit=event.hit + by)


def fills_its_span(event: Event) -> bool:
    """True if `start` and `end` alone say where the sound begins and stops."""
    only, *others = event.placements
    return take_of(event).sustained and not others and only.head is None and only.tail is None


def trimmed(event: Event, start: float, end: float) -> Event:
    """The event with other edges, and its hit where it was. Lengthening never cuts a sound that rings out."""
    resized = event.but(start=start, end=end)
    if fills_its_span(event):
        return resized
    new_start, new_end = not same_time(start, event.start), not same_time(end, event.end)
    pieces = [
        (item, placement)
        for item, placement in zip(items_of(event), event.placements, strict=True)
        if (item.end > start or not new_start) and (item.start < end or not new_end)
    ]
    if not pieces:
        raise Refused(f"{event.id} has no sound between {start} s and {end} s; move it instead")
    first, last = min(item.start for item, _ in pieces), max(item.end for item, _ in pieces)
    placements = []
    for item, placement in pieces:
        keeps_lead_in = placement.head is None and start < event.start
        rings_out = placement.tail is None and end > event.end
        if new_start and item.start <= max(start, first) and not keeps_lead_in:
            placement = placement.but(head=(start - item.anchor) * item.rate)
        if new_end and item.end >= min(end, last) and not rings_out:
            placement = placement.but(tail=(end - item.anchor) * item.rate)
        placements.append(placement)
    return resized.but(placements=placements)


def placed(event: Event, hit: float, placements: Sequence[Placement]) -> Event:
    take = take_of(event)
    lead, length = min(event.start - event.hit, 0), event.end - event.hit
    if take.sustained:
        natural = wanted_edges(event, Placement(rate=event.placements[0].rate), take)
        placements = [
            piece.but(
                head=natural[0] if piece.head is None else piece.head,
                tail=natural[1] if piece.tail is None else piece.tail,
            )
            for piece in placements
        ]
    starts, ends = [], []
    for piece in placements:
        anchor = hit + piece.shift
        head = lead if piece.head is None else piece.head / piece.rate
        starts.append(anchor + (head if take.sustained else max(head, lead)))
        ends.append(anchor + (length if piece.tail is None else piece.tail / piece.rate))
    only, *others = placements
    if take.sustained and not others and only.rate == 1 and only.shift == 0:
        placements = [only.but(head=None, tail=None)]
    start = max(min(starts), 0)
    return event.but(hit=hit, start=start, end=max(start, *ends), placements=placements)


def shaped(event: Event, contour: Contour | None) -> Event:
    if not contour:
        return event.but(contour=None)
    start, whole = event.hit - contour.lead, event.placements[0].but(head=None, tail=None, shift=0)
    return event.but(
        contour=contour, start=max(start, 0), end=max(start + contour.seconds, 0), placements=[whole]
    )


def travelling(event: Event, to: float | None) -> Event:
    """The whole journey is in the path, so the item's own pan is left in the centre."""
    if to is None:
        return event.but(pan_path=())
    first = event.pan or (min(event.pan_path)[1] if event.pan_path else 0)
    return event.but(pan=0, pan_path=[(event.start - event.hit, first), (event.end - event.hit, to)])
