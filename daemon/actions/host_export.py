"""Filling in what Resolve's scripting calls do not tell, from its own OTIO export."""

from pathlib import Path

from foleyd.bridge.errors import Refused
from foleyd.bridge.filenames import base_name
from foleyd.bridge.otio_adapters.timeline_files import read_timeline
from foleyd.bridge.snapshot import HostItem, Snapshot

_LEVELS = ("gain_db", "pan", "pitch", "fade_in", "fade_out")


def with_export(snapshot: Snapshot, export: Path) -> Snapshot:
    """Levels before 21.1, pitch, speed ramps and the insides of compound clips are only in the export."""
    try:
        exported = read_timeline(export).items
    except Refused:
        return snapshot
    finally:
        export.unlink(missing_ok=True)

    def place(item: HostItem) -> tuple[str, str, int]:
        return item.track, base_name(item.path or ""), round(item.start * (snapshot.rate or 24))

    sounds = {place(item): item for item in exported if item.kind == "audio"}
    items = [item for item in snapshot.items if item.kind == "audio"]
    for item in items:
        if twin := sounds.get(place(item)):
            for field in _LEVELS:
                if getattr(item, field) is None:
                    setattr(item, field, getattr(twin, field))
            item.unheard = twin.unheard
            if twin.rate != 1:
                item.rate, item.offset = twin.rate, twin.offset
    return snapshot.model_copy(update={"items": [item for item in exported if item.kind == "video"] + items})
