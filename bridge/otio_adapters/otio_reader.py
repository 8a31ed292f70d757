"""An OpenTimelineIO timeline as a flat snapshot."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

import opentimelineio as otio

from foleyd.bridge.errors import Refused
from foleyd.bridge.model import LONGEST_SECONDS
from foleyd.bridge.otio_adapters import resolve_dialect
from foleyd.bridge.otio_adapters.otio_writer import METADATA_KEY
from foleyd.bridge.picture import Shot, ramp_shots
from foleyd.bridge.snapshot import HostItem, Snapshot, find_stamp
from foleyd.bridge.spans import overlap
from foleyd.bridge.timecode import SAME_TIME, exact_rate

DEEPEST_NESTING = 64


class _Place(NamedTuple):
    window: Shot  # the part of the timeline that shows the parent, whose own time is the "source"
    track: str
    kind: str
    muted: bool
    depth: int
    unheard: frozenset[str]


def from_timeline(timeline: Any) -> Snapshot:
    whole = _Place(Shot(source="", start=0, end=LONGEST_SECONDS), "", "", False, 0, frozenset())
    items = list(_items(timeline.tracks, 0, LONGEST_SECONDS, whole, count()))
    start = timeline.global_start_time
    if start is None:
        start = next((clip.duration() for clip in timeline.find_clips()), None)
    rate = exact_rate(start.rate) if start is not None and 1 <= start.rate <= 1000 else None
    stamps = map(find_stamp, (timeline.name, *(marker.name for marker in timeline.tracks.markers)))
    return Snapshot(
        name=timeline.name,
        stamp=str(next(filter(None, stamps), "")),
        rate=rate,
        start_frame=round(start.value) if rate and timeline.global_start_time is not None else 0,
        items=items,
    )


def seconds(time: Any) -> float:
    if not time.rate > 0:
        raise Refused(f"the timeline has a time at a rate of {time.rate} frames a second")
    return float(time.value / (time.rate if time.rate % 1 == 0 else exact_rate(time.rate)))


def local_path(url: str) -> str:
    """Hosts write bare paths, which are literal, or `file:` URLs, which are decoded once."""
    if not url.lower().startswith("file:"):
        return url
    path = re.sub(r"^//(localhost)?(?=/)", "", unquote(url[5:]))
    return re.sub(r"^/*(?=[A-Za-z]:)", "", path)


def _items(node: Any, start: float, end: float, place: _Place, layers: Iterator[int]) -> Iterator[HostItem]:
    """Everything in a node that lies from `start` to `end` of its parent's time."""
    if place.depth > DEEPEST_NESTING:
        raise Refused(f"the timeline is nested more than {DEEPEST_NESTING} deep")
    if isinstance(node, otio.schema.Gap) or not (shown := overlap((start, end), place.window.source_span)):
        return
    is_clip = isinstance(node, otio.schema.Clip)
    own_range = node.trimmed_range() if is_clip else node.source_range
    speed = 1.0
    for effect in node.effects:
        speed *= effect.time_scalar if isinstance(effect, otio.schema.LinearTimeWarp) else 1
    first = seconds(own_range.start_time) if own_range else 0
    hidden = shown[0] - start if speed >= 0 else end - shown[1]
    window = place.window.showing(shown).but(
        offset=first + hidden * abs(speed) - (_media_start(node) if is_clip else 0),
        speed=place.window.speed * speed,
    )
    place = place._replace(window=window, muted=place.muted or not node.enabled, depth=place.depth + 1)
    if is_clip:
        yield _clip_item(node, place, next(layers))
    elif isinstance(node, otio.schema.Track):
        yield from _track_items(node, place._replace(track=place.track or node.name, kind=node.kind), layers)
    elif isinstance(node, otio.schema.Stack):
        ramps = [points for effect in node.effects if len(points := resolve_dialect.ramp_points(effect)) > 1]
        for part in ramp_shots(_ramp(window, ramps[0])) if ramps else [window]:
            for child in node:
                yield from _items(child, 0, _length(child), place._replace(window=part), layers)


def _length(node: Any) -> float:
    if isinstance(node, otio.core.Composition) and node.source_range is None:
        lengths = [_length(child) for child in node if not isinstance(child, otio.schema.Transition)]
        return sum(lengths) if isinstance(node, otio.schema.Track) else max(lengths, default=0)
    length = seconds(node.duration())
    if not -SAME_TIME <= length <= LONGEST_SECONDS:
        raise Refused(f"the timeline's item {node.name!r} has an impossible length of {length:g} s")
    return length


def _track_items(track: Any, place: _Place, layers: Iterator[int]) -> Iterator[HostItem]:
    reached = 0.0
    unheard = place.unheard
    for child in track:
        if isinstance(child, otio.schema.Transition):
            unheard = place.unheard | {"transitions"}
            continue
        start, reached = reached, reached + _length(child)
        if reached > LONGEST_SECONDS:
            raise Refused(f"the timeline is longer than the limit of {LONGEST_SECONDS // 3600} hours")
        yield from _items(child, start, reached, place._replace(unheard=unheard), layers)
        unheard = place.unheard


def _media_start(clip: Any) -> float:
    available = clip.media_reference.available_range
    return seconds(available.start_time) if available else 0


def _clip_item(clip: Any, place: _Place, layer: int) -> HostItem:
    reference, window = clip.media_reference, place.window
    url = reference.target_url if isinstance(reference, otio.schema.ExternalReference) else None
    kind: Literal["audio", "video", "other"] = "audio" if place.kind == "Audio" else "video"
    if isinstance(reference, otio.schema.GeneratorReference | otio.schema.ImageSequenceReference):
        kind = "other"
    levels, unheard = resolve_dialect.read_levels(clip.effects, clip.duration().rate)
    item = HostItem(
        kind=kind,
        track=place.track,
        name=clip.name,
        start=window.start,
        end=window.end,
        path=local_path(url) if url else None,
        offset=window.offset,
        offset_has_timecode=reference.available_range is None,
        rate=window.speed,
        muted=place.muted,
        layer=layer,
        tag=str(clip.metadata.get(METADATA_KEY, {}).get("tag", "")),
        unheard=tuple(sorted(unheard | place.unheard)),
    )
    for field, value in levels.items():
        setattr(item, field, value)
    for effect in clip.effects:
        if len(points := resolve_dialect.ramp_points(effect)) > 1:
            item.ramp = _ramp(window, points)
            item.offset = min(source for _, source in item.ramp)
            item.rate = (item.ramp[-1][1] - item.ramp[0][1]) / (item.end - item.start)
    return item


def _ramp(window: Shot, points: list[tuple[float, float]]) -> tuple[tuple[float, float], ...]:
    """The clip's own range counts retimed seconds, and the ramp says which source time each shows."""

    def source_time(retimed: float) -> float:
        after = min(max(bisect_right(points, (retimed, float("inf"))), 1), len(points) - 1)
        (start, first), (end, last) = points[after - 1], points[after]
        return first + (retimed - start) * (last - first) / (end - start or 1)

    first, last = window.source_span
    knots = [first, *(retimed for retimed, _ in points if first < retimed < last), last]
    return tuple(sorted((window.to_timeline(knot), source_time(knot)) for knot in knots))
