"""The picture's own sound as a guide to timing. It is only read on request, and never sent anywhere."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from foleyd.bridge.plan import Event
from foleyd.bridge.spans import Span
from foleyd.daemon.media.movie import Movie, sound_of
from foleyd.daemon.progress import Report

_RATE, _HOP = 16_000, 32
_RISE_DB = 9
_RISE_HOPS, _BEFORE_HOPS = 5, 15
_REACH = 0.15
_LONGEST_HIT = 1.0


def onsets(movie: Movie, span: Span, report: Report) -> NDArray[np.float64]:
    powers, spare, began = [np.zeros(_BEFORE_HOPS + _RISE_HOPS)], np.zeros(0), None
    for time, block in sound_of(movie, span, _RATE):
        report("Reading the guide track", (time - span[0]) / (span[1] - span[0]))
        began = time if began is None else began
        hops, spare = np.split(joined := np.concatenate([spare, block]), [len(joined) // _HOP * _HOP])
        # The difference favours the high frequencies, in which an attack stands out.
        powers.append((np.diff(hops.reshape(-1, _HOP)) ** 2).mean(axis=1))
    total = np.concatenate([[0], *powers]).cumsum()
    at = np.arange(_BEFORE_HOPS + _RISE_HOPS, len(total) - _RISE_HOPS)
    after = (total[at + _RISE_HOPS] - total[at]) / _RISE_HOPS
    before = (total[at] - total[at - _BEFORE_HOPS]) / _BEFORE_HOPS
    floor = after.max(initial=0) * 1e-3 + 1e-9
    peaks, _ = find_peaks(10 * np.log10((after + floor) / (before + floor)), _RISE_DB, distance=50)
    return np.asarray((began or 0) + peaks * _HOP / _RATE, np.float64)


def retimed(events: Sequence[Event], heard: NDArray[np.float64]) -> list[Event]:
    """Each hit goes to the nearest onset. One that has none nearby is doubtful."""

    def guided(event: Event) -> Event:
        if event.end - event.start > _LONGEST_HIT:
            return event
        by = float(min(heard - event.hit, key=abs, default=np.inf))
        if abs(by) > _REACH or event.start + by < 0:
            return event.but(confidence=min(event.confidence, 0.2))
        return event.but(start=event.start + by, end=event.end + by, hit=event.hit + by, confidence=1)

    return list(map(guided, events))
