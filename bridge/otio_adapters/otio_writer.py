"""A snapshot as an OpenTimelineIO timeline, in Resolve's dialect."""

from collections import defaultdict
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from foleyd.bridge.lanes import Lanes
from foleyd.bridge.otio_adapters import resolve_dialect
from foleyd.bridge.snapshot import HostItem, Snapshot
from foleyd.bridge.timecode import SAMPLE_RATE, samples

METADATA_KEY = "foleyd"
DEFAULT_RATE = 24


def to_timeline(snapshot: Snapshot) -> Any:
    rate = float(snapshot.rate or DEFAULT_RATE)
    timeline = otio.schema.Timeline(
        # Hosts drop metadata, but keep a timeline's name or its markers.
        name=f"{snapshot.name} [{snapshot.stamp}]".strip() if snapshot.stamp else snapshot.name,
        global_start_time=RationalTime(snapshot.start_frame, rate),
        metadata=resolve_dialect.TIMELINE_METADATA,
    )
    if snapshot.stamp:
        timeline.tracks.markers.append(_marker(snapshot.stamp, 0, rate, otio.schema.MarkerColor.BLUE))
    lanes = {"video": Lanes(), "audio": Lanes()}
    tracks: dict[tuple[str, str], list[HostItem]] = defaultdict(list)
    for item in sorted(snapshot.items, key=lambda item: (0, item.layer) if item.kind == "video" else (1, 0)):
        if item.kind in lanes:
            tracks[item.kind, lanes[item.kind].claim(item.track, item.start, item.end, None)].append(item)
    timeline.tracks.extend([_track(kind, name, items, rate) for (kind, name), items in tracks.items()])
    return timeline


def _frames(seconds: float, rate: float) -> float:
    """A whole frame where that is the same sample; otherwise the fraction that gives the sample."""
    whole = round(seconds * rate)
    if abs(whole / rate - seconds) * SAMPLE_RATE < 0.6:
        return float(whole)
    return samples(seconds) * rate / SAMPLE_RATE


def _range(first: float, count: float, rate: float) -> Any:
    return TimeRange(RationalTime(first, rate), RationalTime(count, rate))


def _marker(name: str, frame: float, rate: float, color: str) -> Any:
    return otio.schema.Marker(name=name, marked_range=_range(frame, 1, rate), color=color)


def _track(kind: str, name: str, items: list[HostItem], rate: float) -> Any:
    channels = max(item.channels for item in items)
    track = otio.schema.Track(
        name=name,
        kind=kind.capitalize(),
        metadata=resolve_dialect.track_metadata(channels) if kind == "audio" else {},
    )
    children = []
    reached = 0.0
    for item in sorted(items, key=lambda item: item.start):
        start, end = max(_frames(item.start, rate), reached), _frames(item.end, rate)
        if start > reached:
            children.append(otio.schema.Gap(source_range=_range(0, start - reached, rate)))
        children.append(_clip(item, end - start, rate))
        reached = end
    track.extend(children)
    return track


def _clip(item: HostItem, frames: float, rate: float) -> Any:
    media_start = _frames(item.media_start, rate)
    first = media_start + _frames(item.offset, rate)
    available = _range(media_start, _frames(item.media_seconds, rate), rate) if item.media_seconds else None
    clip = otio.schema.Clip(
        name=item.name,
        media_reference=otio.schema.ExternalReference(item.path, available) if item.path else None,
        source_range=_range(first, frames, rate),
    )
    clip.enabled = not item.muted
    if item.rate != 1:
        clip.effects.append(otio.schema.LinearTimeWarp(time_scalar=item.rate))
    if item.kind == "audio":
        clip.effects.extend(resolve_dialect.level_effects(item, rate))
        clip.metadata.update(resolve_dialect.clip_metadata(item.channels))
    if item.tag:
        clip.metadata[METADATA_KEY] = {"tag": item.tag}
    if item.remark:
        clip.markers.append(_marker(item.remark, first, rate, otio.schema.MarkerColor.RED))
    return clip
