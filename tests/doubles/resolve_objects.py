"""Resolve's scripting objects, with their reported quirks. Lower-case methods are the editor's."""

import copy
import json
import math
import uuid
from pathlib import Path

import soundfile

CLIP_COLOURS = (
    "Orange Apricot Yellow Lime Olive Green Teal Navy Blue Purple Violet Pink Tan Beige Brown Chocolate"
)


def since(*version):
    def mark(method):
        method.since = version
        return method

    return mark


class Marked:
    def __init__(self):
        self.id, self.markers = str(uuid.uuid4()), {}

    def GetUniqueId(self):
        return self.id

    def AddMarker(self, frame, colour, name, note, duration, data):
        marker = {"color": colour, "name": name, "note": note, "duration": duration, "customData": data}
        return self.markers.setdefault(frame, marker) is marker

    def GetMarkers(self):
        return copy.deepcopy(self.markers)

    def DeleteMarkerAtFrame(self, frame):
        return self.markers.pop(frame, None) is not None


class MediaPoolItem:
    def __init__(self, path, rate):
        self.path, self.rate = str(path), rate

    def GetClipProperty(self, name):
        return {"File Path": self.path, "FPS": round(self.rate, 3)}[name]


class Folder:
    def __init__(self, name):
        self.name, self.clips, self.folders = name, [], []

    def GetName(self):
        return self.name

    def GetClipList(self):
        return self.clips

    def GetSubFolderList(self):
        return self.folders


class TimelineItem(Marked):
    def __init__(self, timeline, media, frame, frames, left):
        super().__init__()
        self.timeline, self.media, self.frame, self.frames, self.left = timeline, media, frame, frames, left
        self.name, self.colour, self.enabled, self.speed, self.semitones = (
            Path(media.path).name,
            "",
            True,
            1,
            0,
        )
        self.properties, self.fades = {"AudioVolume": 0.0, "AudioPan": 0.0}, {"FadeIn": 0, "FadeOut": 0}

    path = property(lambda self: self.media.path)
    start = property(lambda self: (self.frame - self.timeline.first_frame) / self.timeline.rate)
    length = property(lambda self: self.frames / self.timeline.rate)
    offset = property(lambda self: self.left / self.timeline.rate)
    track = property(lambda self: next(track for track in self.timeline.all_tracks() if self in track.items))

    def GetMediaPoolItem(self):
        return self.media

    def GetName(self):
        return self.name

    def GetStart(self, subframes):
        return self.frame

    def GetEnd(self, subframes):
        return self.frame + self.frames

    def GetDuration(self, subframes):
        return self.frames

    def GetLeftOffset(self, subframes):
        return self.left if self.speed == 1 else self.left / self.speed

    def GetClipEnabled(self):
        return self.enabled

    def SetClipEnabled(self, enabled):
        self.enabled = enabled
        return True

    def GetClipColor(self):
        return self.colour

    def SetClipColor(self, colour):
        assert colour in CLIP_COLOURS.split()
        self.colour = colour
        return True

    @since(20, 2)
    def SetName(self, name):
        self.name = name
        return True

    @since(21, 1)
    def GetSpeed(self):
        return {"Percentage": self.speed * 100}

    @since(21, 1)
    def GetProperties(self):
        return dict(self.properties)

    @since(21, 1)
    def SetProperties(self, changes):
        assert changes.keys() <= {"AudioVolume", "AudioPan", "AudioVolumeEnabled", "AudioPanEnabled"}
        assert -100 <= changes.get("AudioVolume", 0) <= 30
        self.properties |= changes
        return True

    @since(21, 1)
    def GetFades(self):
        return dict(self.fades)

    @since(21, 1)
    def SetFades(self, fades):
        assert all(type(fades[key]) is int for key in self.fades)
        self.fades = fades
        return True

    def exported(self):
        def effect(name, **values):
            given = [
                {"Parameter ID": key, "Parameter Value": value} for key, value in values.items() if value
            ]
            data = {"Effect Name": f"Fairlight Clip {name}", "Enabled": True, "Parameters": given}
            return {
                "OTIO_SCHEMA": "Effect.1",
                "name": "",
                "effect_name": "Resolve Effect",
                "metadata": {"Resolve_OTIO": data},
            }

        effects = [
            effect(
                "Volume and Fades",
                volume=self.properties["AudioVolume"],
                faderIn=self.fades["FadeIn"],
                faderOut=self.fades["FadeOut"],
            ),
            effect("Pan", pan=self.properties["AudioPan"]),
            effect("Pitch", semiTones=self.semitones),
            {"OTIO_SCHEMA": "LinearTimeWarp.1", "name": "", "effect_name": "", "time_scalar": self.speed},
        ]
        media = {
            "OTIO_SCHEMA": "ExternalReference.1",
            "target_url": self.path,
            "available_range": self.timeline.range(0, 9999),
        }
        fields = {"name": self.name, "enabled": self.enabled, "effects": effects, "media_reference": media}
        return {
            "OTIO_SCHEMA": "Clip.1",
            "source_range": self.timeline.range(self.left, self.frames),
            **fields,
        }


class Track:
    def __init__(self, name, kind="mono"):
        self.name, self.kind, self.items, self.locked = name, kind, [], False

    def has_room(self, frame, frames, but=None):
        return all(
            item is but or item.frame >= frame + frames or item.frame + item.frames <= frame
            for item in self.items
        )


class Timeline(Marked):
    def __init__(self, app, name):
        super().__init__()
        self.app, self.name, self.rate, self.first_frame = app, name, app.rate, 3600 * round(app.rate)
        self.tracks = {"video": [Track("Video 1")], "audio": [Track("Audio 1", "stereo")]}
        self.playhead, self.marks, self.selected = 0, {}, []

    def all_tracks(self):
        return self.tracks["video"] + self.tracks["audio"]

    items = property(lambda self: [item for track in self.all_tracks() for item in track.items])

    def GetName(self):
        return self.name

    def GetSetting(self, name):
        assert name == "timelineFrameRate"
        return round(self.rate, 3) if self.app.version >= (21, 1) else f"{round(self.rate, 3):g}"

    def GetStartFrame(self):
        return self.first_frame

    def GetStartTimecode(self):
        return "01:00:00:00"

    def GetCurrentTimecode(self):
        return "01:00:{:02}:{:02}".format(*divmod(self.playhead, round(self.rate)))

    def GetCurrentVideoItem(self):
        return next(
            (
                item
                for item in self.tracks["video"][0].items
                if 0 <= self.first_frame + self.playhead - item.frame < item.frames
            ),
            None,
        )

    def GetMarkInOut(self):
        return self.marks

    @since(21, 0, 4)
    def GetSelectedClips(self):
        return self.selected

    def GetTrackCount(self, kind):
        return len(self.tracks[kind])

    def _track(self, kind, index):
        assert index >= 1
        return self.tracks[kind][index - 1]

    def GetTrackName(self, kind, index):
        return self._track(kind, index).name

    def SetTrackName(self, kind, index, name):
        self._track(kind, index).name = name
        return True

    def GetTrackSubType(self, kind, index):
        return self._track(kind, index).kind

    def GetIsTrackEnabled(self, kind, index):
        return True

    def GetIsTrackLocked(self, kind, index):
        return self._track(kind, index).locked

    def GetItemListInTrack(self, kind, index):
        return sorted(self._track(kind, index).items, key=lambda item: item.frame)

    def AddTrack(self, kind, audio_kind):
        self.tracks[kind].append(Track(f"Audio {len(self.tracks[kind]) + 1}", audio_kind))
        return True

    def DeleteTrack(self, kind, index):
        assert not self.tracks[kind].pop(index - 1).items, "a track was deleted with items on it"
        return True

    def DeleteClips(self, items, ripple):
        assert not ripple
        if self.app.page == "fairlight" or any(item.track.locked for item in items):
            return False
        for item in items:
            self.delete(item)
        return True

    def range(self, first, frames):
        times = (
            {"OTIO_SCHEMA": "RationalTime.1", "rate": self.rate, "value": value} for value in (first, frames)
        )
        return dict(zip(("start_time", "duration"), times, strict=True), OTIO_SCHEMA="TimeRange.1")

    def Export(self, path, export_type, subtype):
        if (export_type, subtype) != (self.app.EXPORT_OTIO, self.app.EXPORT_NONE) or not self.app.can_export:
            return False
        tracks = []
        for kind, index in ((of, at) for of in self.tracks for at in range(1, len(self.tracks[of]) + 1)):
            reached, children = self.first_frame, []
            for item in self.GetItemListInTrack(kind, index):
                children += [
                    {"OTIO_SCHEMA": "Gap.1", "source_range": self.range(0, item.frame - reached)},
                    item.exported(),
                ]
                reached = item.frame + item.frames
            tracks.append(
                {
                    "OTIO_SCHEMA": "Track.1",
                    "name": self.GetTrackName(kind, index),
                    "kind": kind.title(),
                    "children": children,
                }
            )
        start = self.range(self.first_frame, 0)["start_time"]
        stack = {"OTIO_SCHEMA": "Stack.1", "children": tracks}
        Path(path).write_text(
            json.dumps({"OTIO_SCHEMA": "Timeline.1", "name": "", "global_start_time": start, "tracks": stack})
        )
        return True

    def frames(self, seconds):
        return round(seconds * self.rate)

    def insert(self, path, start, length, offset=0.0, track="Video 1"):
        item = TimelineItem(
            self,
            MediaPoolItem(path, self.rate),
            self.first_frame + self.frames(start),
            self.frames(length),
            self.frames(offset),
        )
        self._put(item, track)
        return item

    def _put(self, item, name):
        """On a track of that name with room, which the editor adds if need be."""
        track = next(
            (
                track
                for track in self.all_tracks()
                if track.name == name and track.has_room(item.frame, item.frames)
            ),
            None,
        )
        if not track:
            track = Track(
                name
                if all(track.name != name for track in self.all_tracks())
                else f"Audio {len(self.all_tracks())}"
            )
            self.tracks["audio"].append(track)
        track.items.append(item)

    def to_track(self, item, name):
        self.delete(item)
        self._put(item, name)

    def move(self, item, by):
        item.frame += self.frames(by)
        self.to_track(item, item.track.name)

    def trim(self, item, head=0.0, tail=0.0):
        item.frame, item.left = item.frame + self.frames(head), item.left + self.frames(head)
        item.frames -= self.frames(head) + self.frames(tail)

    def copy(self, item, by):
        twin = copy.deepcopy(item, {id(self): self, id(item.media): item.media})
        twin.id, twin.frame = str(uuid.uuid4()), item.frame + self.frames(by)
        self._put(twin, item.track.name)
        return twin

    def split(self, item, after):
        second, length = self.copy(item, 0), item.frames
        item.frames = self.frames(after)
        second.frame, second.left, second.frames = (
            item.frame + item.frames,
            item.left + item.frames,
            length - item.frames,
        )
        self.to_track(second, item.track.name)
        return second

    def delete(self, item):
        item.track.items.remove(item)

    def rename(self, item, name):
        item.name = name

    def set_gain(self, item, gain_db):
        item.properties["AudioVolume"] = gain_db

    def mute(self, item, muted):
        item.enabled = not muted


class MediaPool:
    def __init__(self, app):
        self.app, self.root = app, Folder("Master")
        self.current = self.root

    def GetRootFolder(self):
        return self.root

    def GetCurrentFolder(self):
        return self.current

    def SetCurrentFolder(self, folder):
        self.current = folder
        return True

    def AddSubFolder(self, parent, name):
        """Allows a name twice, and becomes the current bin."""
        parent.folders.append(Folder(name))
        self.current = parent.folders[-1]
        return self.current

    def ImportMedia(self, paths):
        imported = [MediaPoolItem(path, self.app.rate) for path in reversed(paths) if Path(path).is_file()]
        self.current.clips += imported
        return imported

    def CreateEmptyTimeline(self, name):
        return Timeline(self.app, name)

    def AppendToTimeline(self, clips):
        return [self._append(self.app.project.timeline, **clip) for clip in clips]

    def _append(self, timeline, mediaPoolItem, startFrame, endFrame, mediaType, trackIndex, recordFrame):
        assert all(type(frame) is int for frame in (startFrame, endFrame, recordFrame)), (
            "fractions do not land"
        )
        assert mediaType == 2 and recordFrame >= timeline.first_frame and startFrame >= 0
        available = math.floor(soundfile.info(mediaPoolItem.path).duration * mediaPoolItem.rate + 1e-6)
        end = min(endFrame + (self.app.version < (20,)), available)
        item, track = (
            TimelineItem(timeline, mediaPoolItem, recordFrame, end - startFrame, startFrame),
            timeline._track("audio", trackIndex),
        )
        if (
            track.has_room(item.frame, item.frames)
            and not track.locked
            and not self.app.rejects(mediaPoolItem.path)
        ):
            track.items.append(item)
        else:
            # It never overwrites, and yet may return an object.
            item.id = ""
        return item


class Project(Marked):
    def __init__(self, app):
        super().__init__()
        self.pool, self.timeline = MediaPool(app), Timeline(app, "Reel 1/A")

    def GetMediaPool(self):
        return self.pool

    def GetCurrentTimeline(self):
        return self.timeline

    def SetCurrentTimeline(self, timeline):
        self.timeline = timeline
        return True


class ProjectManager:
    def __init__(self, app):
        self.app = app

    def GetCurrentProject(self):
        return self.app.project


class Resolve:
    EXPORT_OTIO, EXPORT_NONE = 15, 0

    def __init__(self, version, rate):
        self.version, self.rate, self.page, self.can_export = version, rate, "fairlight", True
        self.rejects = lambda path: False
        self.project = Project(self)

    def GetProjectManager(self):
        return ProjectManager(self)

    def GetVersion(self):
        return [*self.version, 1, ""]

    def GetVersionString(self):
        return ".".join(map(str, self.version))

    def GetProductName(self):
        return "DaVinci Resolve"

    def GetCurrentPage(self):
        return self.page

    def OpenPage(self, page):
        self.page = page
        return True
