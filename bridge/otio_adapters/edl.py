"""CMX 3600 edit lists, through OpenTimelineIO's adapter."""

import re
from fractions import Fraction
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from foleyd.bridge.timecode import exact_rate

_TIMECODE = re.compile(r"\b(\d\d:\d\d:\d\d)[:;](\d\d)\b")
_RETIMED_SOURCE = re.compile(r"([\d:;]{11}) +[\d:;]{11}(?=(?: +[\d:;]{11}){2}\s*\n(?:\s*\*.*\n)*\s*M2\s)")


def read_edl(text: str, rate: Fraction | None) -> Any:
    """An EDL states no rate. Without one, take the slowest usual rate that its frame numbers allow."""
    if re.search(r"^FCM:\s*DROP", text, re.MULTILINE | re.IGNORECASE):
        rate = rate or exact_rate(29.97)
        text = _TIMECODE.sub(r"\1;\2", text) if rate.denominator == 1001 else text
    # The adapter ignores a speed line if source and record lengths agree, which many editors' lists do.
    text = _RETIMED_SOURCE.sub(r"\1 \1", text)
    highest = max((int(frames) for _, frames in _TIMECODE.findall(text)), default=0)
    per_second = float(rate or next((usual for usual in (24, 25, 30, 50) if highest < usual), 60))
    timeline = otio.adapters.read_from_string(text, "cmx_3600", rate=per_second)
    # The adapter puts each track's first record timecode, negated, in the track's range.
    starts = [-track.source_range.start_time.value if track.source_range else 0 for track in timeline.tracks]
    first = min(starts, default=0)
    timeline.global_start_time = RationalTime(first, per_second)
    for track, start in zip(timeline.tracks, starts, strict=True):
        track.source_range = None
        lead = TimeRange(RationalTime(0, per_second), RationalTime(start - first, per_second))
        track.insert(0, otio.schema.Gap(source_range=lead))
    for clip in timeline.find_clips():
        for warp in clip.effects:
            if isinstance(warp, otio.schema.LinearTimeWarp) and warp.time_scalar < 0:
                # In reverse, an EDL's source in is the first frame shown, which is the latest one used.
                used = clip.source_range
                earliest = used.start_time.value + 1 + used.duration.value * warp.time_scalar
                clip.source_range = TimeRange(RationalTime(earliest, per_second), used.duration)
    return timeline
