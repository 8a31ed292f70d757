"""What a host holds, in no host's dialect. Every reader makes one and every writer takes one."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import ConfigDict, with_config

from foleyd.bridge.model import FrameRate, Model

_STAMP = re.compile(r"foleyd ([0-9a-f]{6}) ([rv])(\d{1,15})")


class Stamp(NamedTuple):
    """What a document was last given: a revision (`r`), or the view (`v`) sent to a live host."""

    project: str
    kind: str
    number: int

    def __str__(self) -> str:
        return f"foleyd {self.project} {self.kind}{self.number}"


def find_stamp(text: str) -> Stamp | None:
    found = _STAMP.search(text)
    return Stamp(found[1], found[2], int(found[3])) if found else None


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(slots=True)
class HostItem:
    """Times are seconds from the timeline's first frame. A level of None is not known."""

    kind: Literal["audio", "video", "other"]
    track: str
    name: str
    start: float
    end: float
    path: str | None = None
    offset: float = 0  # the earliest second of the file that is used
    offset_has_timecode: bool = False  # as in an EDL, which does not know where the file starts
    rate: float = 1  # negative in reverse
    ramp: tuple[tuple[float, float], ...] = ()  # (timeline, file) seconds, where the rate varies
    gain_db: float | None = None
    pan: float | None = None
    pitch: float | None = None
    fade_in: float | None = None
    fade_out: float | None = None
    muted: bool = False
    layer: int = 0  # the highest video layer is the one seen
    key: str = ""  # a live host's handle
    tag: str = ""  # "project event", where the host keeps what we wrote on the item
    locked: bool = False
    unheard: tuple[str, ...] = ()  # what the host does to the item and our mix does not
    # Only writers use these.
    sync_point: float = 0
    media_start: float = 0
    media_seconds: float = 0
    channels: int = 1
    remark: str = ""


class HostTrack(Model):
    name: str
    channels: int = 1
    locked: bool = False


class Snapshot(Model):
    name: str = ""
    stamp: str = ""
    rate: FrameRate | None = None
    start_frame: int = 0
    drop_frame: bool = False
    items: list[HostItem]
    tracks: tuple[HostTrack, ...] = ()
