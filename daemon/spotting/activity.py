"""Sustained actions: when something moves, and how a sound should swell and travel with it."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from foleyd.bridge.plan import CONTOUR_STEP, Contour, Event
from foleyd.bridge.spans import Span, union
from foleyd.daemon.spotting.contacts import place_of
from foleyd.daemon.spotting.interface import pan_at
from foleyd.daemon.spotting.motion import BUSIEST_SHARE, own_change
from foleyd.daemon.spotting.stretches import Stretch

_SMOOTHING = 0.12
_ACTIVE_SHARE = 0.4
_LONGEST_PAUSE = 0.6
_SHORTEST_ACTION = 0.4
_DEEPEST_DIP_DB = 18
# A source that crosses this much of the frame, steadily, is followed.
_TRAVEL = 0.25


def activity_of(stretch: Stretch) -> NDArray[np.float64]:
    return np.asarray(gaussian_filter1d(own_change(stretch.motion), _SMOOTHING / _step(stretch)), np.float64)


def top_speed(stretch: Stretch) -> float:
    """Of the fastest part of the frame, in its faster moments."""
    flow = np.sinh(stretch.motion[:, :2].astype(np.float32))
    speeds = np.linalg.norm(flow, axis=1).reshape(len(flow), -1)
    return float(np.percentile(np.quantile(speeds, 1 - BUSIEST_SHARE, axis=1), 90))


def _step(stretch: Stretch) -> float:
    return (stretch.span[1] - stretch.span[0]) / len(stretch.times)


def active_spans(stretch: Stretch, activity: NDArray[np.float64]) -> list[Span]:
    times = stretch.times[activity > _ACTIVE_SHARE * np.percentile(activity, 75)].tolist()
    spans = [(start, end - _LONGEST_PAUSE) for start, end in union((at, at + _LONGEST_PAUSE) for at in times)]
    first, last = stretch.span
    return [
        (first if start - first < 0.2 else start, last if last - end < 0.2 else end)
        for start, end in spans
        if end - start > _SHORTEST_ACTION
    ]


def moving_with(event: Event, stretch: Stretch, activity: NDArray[np.float64]) -> Event:
    level = np.interp(np.arange(event.start, event.end, CONTOUR_STEP), stretch.times, activity) + 1e-6
    energy = np.clip(20 * np.log10(level / np.percentile(level, 85)), -_DEEPEST_DIP_DB, 0).round(1) + 0.0
    inside = np.flatnonzero((stretch.times >= event.start) & (stretch.times <= event.end))
    parts = [
        part for part in np.array_split(inside, max(round((event.end - event.start) * 2), 1)) if len(part)
    ]
    times, places = np.array(
        [(stretch.times[part].mean(), place_of(stretch.motion[part])) for part in parts]
    ).T
    event = event.but(contour=Contour(energy=energy.tolist()))
    if len(parts) < 3 or np.ptp(places) < _TRAVEL or abs(np.corrcoef(times, places)[0, 1]) < 0.8:
        return event.but(pan=pan_at(places.mean()))
    return event.but(pan_path=list(zip(times - event.hit, map(pan_at, places), strict=True)))
