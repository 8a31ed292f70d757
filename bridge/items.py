"""Events as track items: the one place that turns placements into times."""

from typing import NamedTuple

from foleyd.bridge.filenames import DRY, Baked
from foleyd.bridge.plan import Event, Placement, Take
from foleyd.bridge.words import item_name

SHORTEST_ITEM = 0.002

# Stands in while an event has no take, as in a plan that was only spotted.
_NO_TAKE = Take(
    id="0" * 12, label="none", origin="none", source="", recipe="",
    seconds=0, attack=0, sustained=True, channels=1, track="props",
)  # fmt: skip


class Item(NamedTuple):
    """A piece of a take on a track. A move changes only `anchor`, and a trim only `head` or `tail`."""

    event: str
    family: str  # the event named in the file: a host's copies keep their original's
    take: str
    attack: float
    name: str
    track: str
    anchor: float  # when the take's attack sounds
    head: float  # take seconds from the attack
    tail: float
    rate: float
    fade_in: float
    fade_out: float
    gain_db: float
    pan: float
    pitch: float
    muted: bool
    baked: Baked = DRY

    @property
    def start(self) -> float:
        return self.anchor + self.head / self.rate

    @property
    def end(self) -> float:
        return self.anchor + self.tail / self.rate

    @property
    def offset(self) -> float:
        return self.attack + self.head


def take_of(event: Event) -> Take:
    return event.take or _NO_TAKE


def wanted_edges(event: Event, placement: Placement, take: Take) -> tuple[float, float]:
    """A placement's head and tail. Untrimmed, a one-shot plays whole and a sustained sound fills its span."""
    head, tail = -take.attack, take.seconds - take.attack
    if take.sustained:
        anchor = event.hit + placement.shift
        head, tail = (event.start - anchor) * placement.rate, (event.end - anchor) * placement.rate
    return (
        head if placement.head is None else placement.head,
        tail if placement.tail is None else placement.tail,
    )


def items_of(event: Event) -> list[Item]:
    """One item for each placement, in the same order. None starts before its file or before the picture."""
    take, name = take_of(event), item_name(event)
    items = []
    for placement in event.placements:
        anchor = event.hit + placement.shift
        head, tail = wanted_edges(event, placement, take)
        head = max(head, -anchor * placement.rate, -take.attack if event.take else head)
        items.append(
            Item(
                event.id, event.id, take.id, take.attack, name, placement.track or take.track,
                anchor, head, max(tail, head + SHORTEST_ITEM), placement.rate,
                placement.fade_in, placement.fade_out, event.gain_db, event.pan, event.pitch, event.muted,
            )
        )  # fmt: skip
    return items
