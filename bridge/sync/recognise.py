"""Finding our items among a host's, and reading them as pieces of takes."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from foleyd.bridge.draft import Archive
from foleyd.bridge.filenames import DRY, Baked, base_name, derived_from, parse_file_name
from foleyd.bridge.items import Item, take_of
from foleyd.bridge.plan import FASTEST_RATE, LOUDEST_DB, QUIETEST_DB, SLOWEST_RATE, WIDEST_PITCH, Event, Take
from foleyd.bridge.snapshot import HostItem

_HOST_SUFFIX = re.compile(
    r"([-_ ]+(glued|render(ed)?|reversed|copy|bounced?|consolidated)([-_ ]*\d+)?)+(\.wav)?$|\.wav$",
    re.IGNORECASE,
)
_RANGES = {"gain_db": (QUIETEST_DB, LOUDEST_DB), "pan": (-1, 1), "pitch": (-WIDEST_PITCH, WIDEST_PITCH)}

# Makes a take of a file that the editor put in an event's place, given when in it the hit should be.
Adopt = Callable[[HostItem, Event], Take | None]


class Sighting(NamedTuple):
    """One of our items in a host. Its `unknown` fields are those of which the host said nothing."""

    item: Item
    unknown: tuple[str, ...]
    host: HostItem

    def given(self, base: Item) -> Item:
        """The item as a later state of `base`."""
        if not self.unknown and self.item.event == base.event:
            return self.item
        known: dict[str, Any] = {field: getattr(base, field) for field in self.unknown}
        return self.item._replace(event=base.event, **known)


class Recogniser:
    def __init__(self, project: str, archive: Archive, adopt: Adopt | None = None) -> None:
        self._project, self._archive, self._adopt = project, archive, adopt
        self.other_projects: set[str] = set()
        # Items of these events are there, but cannot be read as pieces of a take.
        self.unreadable: set[str] = set()

    def sightings(self, items: Iterable[HostItem]) -> list[Sighting]:
        found = (self._sighting(item) for item in items if item.kind == "audio")
        return [sighting for sighting in found if sighting]

    def _sighting(self, host: HostItem) -> Sighting | None:
        file = host.path or host.name
        name = parse_file_name(file)
        owner = name or derived_from(file)
        project, _, event_id = host.tag.partition(" ")
        if owner and (name or not event_id):
            project, event_id = owner.project, owner.event
        if not event_id:
            return None
        if project != self._project:
            self.other_projects.add(project)
            return None
        take = self._archive.take(name.take) if name else None
        if not name and (event := self._archive.last_state(event_id)):
            take = self._adopt and self._adopt(host, event) if host.path else take_of(event)
        if take and SLOWEST_RATE <= host.rate <= FASTEST_RATE and host.end > host.start:
            return read_item(host, event_id, take, name.baked if name else DRY)
        self.unreadable.add(event_id)
        return None


def read_item(host: HostItem, event_id: str, take: Take, baked: Baked) -> Sighting:
    rate = host.rate * baked.rate
    head = (host.offset - baked.lead) * baked.rate - take.attack
    tail = head + (host.end - host.start) * rate
    name = _typed_name(host)
    unknown = [] if name else ["name"]
    levels = {}
    for field, on_item, in_file in (
        ("gain_db", host.gain_db, baked.gain),
        ("pan", host.pan, baked.pan),
        ("pitch", host.pitch, baked.pitch),
    ):
        lowest, highest = _RANGES[field]
        levels[field] = min(max((on_item or 0) + in_file, lowest), highest)
        unknown += [field] if on_item is None and not in_file else []
    fades = []
    for field, on_item, in_file in (
        ("fade_in", host.fade_in, baked.fadein),
        ("fade_out", host.fade_out, baked.fadeout),
    ):
        fades.append(max(on_item or 0, in_file))
        unknown += [field] if on_item is None and not in_file else []
    item = Item(
        event_id, event_id, take.id, take.attack, name, " ".join(host.track.split()),
        host.start - head / rate, head, tail, rate, fades[0], fades[1],
        levels["gain_db"], levels["pan"], levels["pitch"], host.muted, baked,
    )  # fmt: skip
    return Sighting(item, tuple(unknown), host)


def _typed_name(host: HostItem) -> str:
    """The item's name, unless the host made it from a file's."""
    name = " ".join(host.name.split())
    file = base_name(host.path or "")
    if ("_" in name and derived_from(name)) or name in (file, file.rpartition(".")[0]):
        return ""
    return _HOST_SUFFIX.sub("", name)[:1000]
