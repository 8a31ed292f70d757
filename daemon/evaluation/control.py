"""EchoFoley's TempCtl and VolCtl, from the rendered audio alone."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from foleyd.bridge.spans import Span, intersection_over_union, union
from foleyd.bridge.timecode import samples
from foleyd.daemon.evaluation.cases import Label, Volume
from foleyd.daemon.media.audio import Audio

_STEP = 0.005
_AUDIBLE_UNDER_NEARBY_DB, _NEARBY = 20, 0.15
_AUDIBLE_UNDER_TRACK_DB = 45
_SHORTEST_SILENCE = 0.06
LOW_DB, HIGH_DB = -3, 3


class Hearing:
    """Finds where a mix sounds, without being told where to look."""

    def __init__(self, mix: Audio) -> None:
        hop = samples(_STEP)
        self._power: NDArray[np.floating] = (
            (mix[: len(mix) // hop * hop] ** 2).reshape(len(mix) // hop, -1).mean(axis=1)
        )
        nearby = maximum_filter1d(self._power, round(2 * _NEARBY / _STEP))
        self._sounds = (self._power > nearby * 10 ** (-_AUDIBLE_UNDER_NEARBY_DB / 10)) & (
            self._power > self._power.max() * 10 ** (-_AUDIBLE_UNDER_TRACK_DB / 10) + 1e-12
        )
        times = np.flatnonzero(self._sounds) * _STEP
        bridged = union((time, time + _STEP + _SHORTEST_SILENCE) for time in times.tolist())
        self.spans = [(start, end - _SHORTEST_SILENCE) for start, end in bridged]

    def detected(self, wanted: Span) -> Span:
        return max(self.spans, key=lambda span: intersection_over_union(span, wanted), default=(0, 0))

    def temporal_control(self, label: Label) -> float:
        wanted = (label.start, label.end)
        return intersection_over_union(self.detected(wanted), wanted)

    def volume_class(self, label: Label) -> Volume | None:
        """Its mean power against that of all the track's sounding time. None if it is silent."""
        first = round(label.start / _STEP)
        power = self._power[first : max(round(label.end / _STEP), first + 1)]
        if not (power.any() and self._sounds.any()):
            return None
        relative = 10 * np.log10(power.mean() / self._power[self._sounds].mean())
        return "low" if relative < LOW_DB else "high" if relative > HIGH_DB else "medium"
