"""Event file names. They carry identity, since hosts drop metadata but keep a file's name."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from foleyd.bridge.plan import Take

EVENTS_FOLDER = "events"

_NAME = re.compile(
    r"([a-z0-9-]+)_([A-Za-z0-9_-]+)_([0-9a-f]{12})_([0-9a-f]{6})(?:_baked((?:_[a-z]+-?\d+)+))?"
)


class Baked(NamedTuple):
    """What a variant has in its audio because a host cannot put it on the item. Times are take seconds."""

    lead: float = 0
    gain: float = 0
    pan: float = 0
    pitch: float = 0
    rate: float = 1
    head: float = 0
    fadein: float = 0
    tail: float = 0
    fadeout: float = 0


# Names hold whole numbers: samples, thousandths of a level, millionths of a rate.
_UNITS = Baked(48_000, 1000, 1000, 1000, 1_000_000, 48_000, 48_000, 48_000, 48_000)
DRY = Baked()


class FileName(NamedTuple):
    label: str
    event: str
    take: str
    project: str
    baked: Baked = DRY

    def __str__(self) -> str:
        values = "".join(
            f"_{field}{round(value * unit)}"
            for field, value, dry, unit in zip(Baked._fields, self.baked, DRY, _UNITS, strict=True)
            if round(value * unit) != dry * unit
        )
        return f"{self.label}_{self.event}_{self.take}_{self.project}{values and '_baked'}{values}.wav"


def event_file(project: str, event: str, take: Take) -> str:
    return f"{EVENTS_FOLDER}/{take.label}_{event}_{take.id}_{project}.wav"


def base_name(path: str) -> str:
    """The last part of a path written on any system."""
    return path.replace("\\", "/").rpartition("/")[2]


@lru_cache(maxsize=1 << 14)
def parse_file_name(path: str) -> FileName | None:
    """Our name, exactly. A glued or rendered file has a suffix after it, and other audio in it."""
    name = base_name(path)
    found = _NAME.fullmatch(name[:-4] if name.lower().endswith(".wav") else name)
    if not found:
        return None
    values = re.findall(r"_([a-z]+)(-?\d+)", found[5] or "")
    if any(field not in Baked._fields for field, _ in values):
        return None
    baked = Baked(**{field: int(value) / getattr(_UNITS, field) for field, value in values})
    return FileName(found[1], found[2], found[3], found[4], baked) if baked.rate > 0 else None


def derived_from(text: str) -> FileName | None:
    """Our name at the start of one that a host made from it."""
    found = _NAME.match(base_name(text))
    return parse_file_name(found[0]) if found else None


def label_for(words: str) -> str:
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:40].strip("-") or "sound"
