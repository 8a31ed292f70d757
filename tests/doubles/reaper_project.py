"""A REAPER project, and what an editor can do to it."""

import copy
import math
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile


def guid():
    return f"{{{str(uuid.uuid4()).upper()}}}"


def values(**defaults):
    return field(default_factory=lambda: dict(defaults))


@dataclass(eq=False)
class PCM_source:
    path: str
    peak_steps: list = field(default_factory=list)
    destroyed: bool = False


@dataclass(eq=False)
class MediaItem_Take:
    source: PCM_source | None = None
    values: dict = values(
        D_VOL=1.0, D_PAN=0.0, D_PITCH=0.0, D_PLAYRATE=1.0, B_PPITCH=1.0, D_STARTOFFS=0.0, P_NAME=""
    )


@dataclass(eq=False)
class MediaTrack:
    values: dict = values(P_NAME="", B_MUTE=0.0, D_VOL=1.0, D_PAN=0.0)


@dataclass(eq=False)
class MediaItem:
    track: MediaTrack
    takes: list = field(default_factory=list)
    take: MediaItem_Take | None = None
    guid: str = field(default_factory=guid)
    selected: bool = False
    # New items loop and have short fades, as REAPER's preferences have it.
    values: dict = values(
        D_POSITION=0.0, D_LENGTH=0.0, D_SNAPOFFSET=0.0, D_VOL=1.0, D_FADEINLEN=0.01, D_FADEOUTLEN=0.01,
        B_MUTE_ACTUAL=0.0, B_LOOPSRC=1.0, C_LOCK=0.0, I_CUSTOMCOLOR=0.0, P_NOTES="",
    )  # fmt: skip

    name = property(lambda self: self.take.values["P_NAME"])
    path = property(lambda self: self.take.source.path)
    start = property(lambda self: self.values["D_POSITION"])
    length = property(lambda self: self.values["D_LENGTH"])
    offset = property(lambda self: self.take.values["D_STARTOFFS"])
    rate = property(lambda self: self.take.values["D_PLAYRATE"])
    gain_db = property(lambda self: 20 * math.log10(abs(self.values["D_VOL"] * self.take.values["D_VOL"])))
    muted = property(lambda self: bool(self.values["B_MUTE_ACTUAL"]))


class ReaProject:
    """Each editing method is one undoable action. Extended state is saved, but is not undone."""

    def __init__(self, path=""):
        self.path, self.tracks, self.items, self.extended = str(path), [], [], {}
        self.time_selection, self.cursor, self.change_count = (0.0, 0.0), 0.0, 0
        self.history, self.position = [("", ([], []))], 0

    def add_undo_point(self, label="edit"):
        self.history[self.position + 1 :] = [(label, copy.deepcopy((self.tracks, self.items)))]
        self.position += 1
        self.change_count += 1

    def undo(self, steps=1):
        """Every handle is stale afterwards."""
        self.position -= steps
        self.tracks, self.items = copy.deepcopy(self.history[self.position][1])
        self.change_count += 1

    def track(self, name):
        if not any(track.values["P_NAME"] == name for track in self.tracks):
            self.tracks.append(MediaTrack())
            self.tracks[-1].values["P_NAME"] = name
        return next(track for track in self.tracks if track.values["P_NAME"] == name)

    def insert(self, path, start, length, offset=0.0, track="video"):
        take = MediaItem_Take(PCM_source(str(path)))
        take.values.update(P_NAME=Path(path).name, D_STARTOFFS=offset)
        self.items.append(MediaItem(self.track(track), [take], take))
        self.set(self.items[-1], D_POSITION=start, D_LENGTH=length)
        return self.items[-1]

    def set(self, item, on_take=None, **changes):
        item.values.update(changes)
        item.take.values.update(on_take or {})
        self.add_undo_point()

    def move(self, item, by):
        self.set(item, D_POSITION=item.start + by)

    def trim(self, item, head=0.0, tail=0.0):
        for take in item.takes:
            take.values["D_STARTOFFS"] += head * take.values["D_PLAYRATE"]
        # A mere trim can change the GUID.
        item.guid = guid()
        self.set(item, D_POSITION=item.start + head, D_LENGTH=item.length - head - tail)

    def copy(self, item, by):
        """Tags are copied too."""
        twin = copy.deepcopy(item, {id(item.track): item.track})
        twin.guid = guid()
        self.items.append(twin)
        self.move(twin, by)
        return twin

    def split(self, item, after):
        second = self.copy(item, 0)
        self.trim(item, tail=item.length - after)
        self.trim(second, head=after)
        return second

    def delete(self, item):
        self.items.remove(item)
        self.add_undo_point()

    def rename(self, item, name):
        self.set(item, {"P_NAME": name})

    def set_gain(self, item, gain_db):
        self.set(item, D_VOL=10 ** (gain_db / 20))

    def mute(self, item, muted):
        self.set(item, B_MUTE_ACTUAL=float(muted))

    def to_track(self, item, name):
        item.track = self.track(name)
        self.add_undo_point()

    def glue(self, items, folder):
        """One new file under the first item's tag, with the levels rendered in."""
        first, end = items[0], max(item.start + item.length for item in items)
        audio = np.zeros(round((end - first.start) * 48000) + 1)
        for item in items:
            part, _ = soundfile.read(
                item.path, round(item.length * 48000), round(item.offset * 48000), always_2d=True
            )
            at = round((item.start - first.start) * 48000)
            audio[at : at + len(part)] += part[:, 0] * 10 ** (item.gain_db / 20)
        path = Path(folder, f"{first.name}-glued-{self.change_count:02}.wav")
        soundfile.write(path, audio, 48000, "FLOAT")
        self.items = [item for item in self.items if item not in items]
        glued = self.insert(path, first.start, end - first.start, track=first.track.values["P_NAME"])
        self.set(glued, **{"P_EXT:foleyd": first.values["P_EXT:foleyd"]})
        return glued

    def select(self, *items):
        for item in self.items:
            item.selected = item in items
