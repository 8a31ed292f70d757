"""Plans, and ways to look at results."""

import numpy as np
import opentimelineio as otio
import soundfile
from opentimelineio.opentime import RationalTime, TimeRange

THREE_EVENTS = [
    {
        "id": "knock",
        "start": 1.0,
        "end": 1.2,
        "subject": "knuckles",
        "action": "knock",
        "object": "on a door",
    },
    {"id": "cup", "start": 3.01, "end": 3.2, "subject": "cup", "action": "hits", "object": "table"},
    {"id": "rain", "start": 6.0, "end": 9.0, "subject": "rain", "action": "falls"},
]


def knock(name, at, **fields):
    return {"id": name, "start": at, "end": at + 0.2, "subject": "knuckles", "action": "knock", **fields}


def by_id(result):
    return {event.id: event for event in result.plan.events}


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def listen(path, start=0.0, end=None):
    audio, _ = soundfile.read(
        path, start=round(start * 48000), stop=end and round(end * 48000), always_2d=True
    )
    return audio


def attack_near(path, time):
    """Where the sound around a time first reaches a fifth of its peak."""
    start = max(time - 0.1, 0)
    level = np.abs(listen(path, start, time + 0.15)).max(axis=1)
    assert level.max() > 1e-3, f"silence at {time}"
    return (round(start * 48000) + int(np.argmax(level >= 0.2 * level.max()))) / 48000


def rms(path, start, end):
    return float(np.sqrt(np.mean(listen(path, start, end) ** 2)))


def seconds(value, rate=24):
    return RationalTime(value * rate, rate)


def span(start, length, rate=24):
    return TimeRange(seconds(start, rate), seconds(length, rate))


class Editor:
    """Edits an .otio file with OpenTimelineIO alone, as another program would."""

    def __init__(self, path):
        self.timeline = otio.adapters.read_from_file(str(path))

    def clip(self, words, index=0):
        return [clip for clip in self.timeline.find_clips() if words in clip.name][index]

    def start_of(self, clip):
        return clip.range_in_parent().start_time.to_seconds()

    def put(self, clip, track, start):
        """Into a gap, or past the end."""
        placed = [(self.start_of(other), other) for other in track.find_clips()] + [(start, clip)]
        del track[:]
        reached = 0
        for at, other in sorted(placed, key=lambda pair: pair[0]):
            assert at > reached - 1e-9
            track.extend([otio.schema.Gap(source_range=span(0, max(at - reached, 0))), other])
            reached = at + other.duration().to_seconds()

    def lift(self, clip):
        track = clip.parent()
        track[track.index(clip)] = otio.schema.Gap(source_range=TimeRange(duration=clip.duration()))
        return track

    def move(self, clip, by):
        start = self.start_of(clip)
        self.put(clip, self.lift(clip), start + by)

    def trim(self, clip, head=0.0, tail=0.0):
        start, used, track = self.start_of(clip), clip.source_range, self.lift(clip)
        clip.source_range = TimeRange(used.start_time + seconds(head), used.duration - seconds(head + tail))
        self.put(clip, track, start + head)

    def copy(self, clip, by):
        twin = clip.clone()
        self.put(twin, clip.parent(), self.start_of(clip) + by)
        return twin

    def split(self, clip, after):
        second, start, used = clip.clone(), self.start_of(clip), clip.source_range
        self.trim(clip, tail=used.duration.to_seconds() - after)
        second.source_range = TimeRange(used.start_time + seconds(after), used.duration - seconds(after))
        self.put(second, clip.parent(), start + after)
        return second

    def level(self, clip, effect, parameter, value):
        data = next(
            e.metadata["Resolve_OTIO"] for e in clip.effects if e.metadata["Resolve_OTIO"]["Name"] == effect
        )
        data["Parameters"].append({"Parameter ID": parameter, "Parameter Value": value})

    def strip(self, name=False):
        for node in (self.timeline, *self.timeline.find_children()):
            node.metadata.clear()
            if isinstance(node, otio.schema.Clip):
                del node.effects[:]
        if name:
            self.timeline.name = ""
            del self.timeline.tracks.markers[:]

    def save(self, path):
        otio.adapters.write_to_file(self.timeline, str(path))
        return path


def write_cut(path, shots, rate=24):
    """A one-track timeline from (movie, first second, seconds[, speed]). A movie of None is a gap."""
    track = otio.schema.Track("V1")
    for source, first, length, *speed in shots:
        if source is None:
            track.append(otio.schema.Gap(source_range=span(0, length, rate)))
            continue
        clip = otio.schema.Clip(
            str(source), otio.schema.ExternalReference(str(source)), span(first, length, rate)
        )
        clip.effects.extend([otio.schema.LinearTimeWarp(time_scalar=scalar) for scalar in speed])
        track.append(clip)
    otio.adapters.write_to_file(otio.schema.Timeline("cut", [track], seconds(3600, rate)), str(path))
    return path
