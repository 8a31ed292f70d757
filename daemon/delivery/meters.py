"""Loudness and true peak, measured block by block."""

import numpy as np
import pyloudnorm
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import firwin, sosfilt

from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.media.audio import Audio, amplitude

_HOP = samples(0.1)
_HOPS_IN_A_GATE = 4
_ABSOLUTE_GATE_LUFS = -70
_OFFSET_LUFS = -0.691

_OVERSAMPLING = 4
_TAPS = 24
_PHASES = (_OVERSAMPLING * firwin(_OVERSAMPLING * _TAPS + 1, 1 / _OVERSAMPLING, window=("kaiser", 5)))[:-1]
_LARGEST_OVERSHOOT = amplitude(6)


class LoudnessMeter:
    """ITU-R BS.1770 with pyloudnorm's filters. Its own meter needs the whole mix in memory."""

    def __init__(self) -> None:
        stages = (
            pyloudnorm.IIRfilter(4.0, 0.5**0.5, 1500.0, SAMPLE_RATE, "high_shelf"),
            pyloudnorm.IIRfilter(0.0, 0.5, 38.0, SAMPLE_RATE, "high_pass"),
        )
        self._sections = np.array([[*stage.b, *stage.a] for stage in stages])
        self._state = np.zeros((2, 2, 2))
        self._powers: list[float] = []

    def add(self, block: Audio) -> None:
        """Every block but the last must be a whole number of tenths of a second."""
        # The hum keeps a decay into digital silence clear of denormal numbers, which are very slow.
        hum = 1e-12 * (-1.0) ** np.arange(2)
        padded = np.pad(block.T, ((0, 0), (0, -len(block) % _HOP))) + np.tile(
            hum, -(-len(block) // _HOP) * _HOP // 2
        )
        weighted, self._state = sosfilt(self._sections, padded, zi=self._state)
        hops = weighted.reshape(2, -1, _HOP)
        self._powers += (np.einsum("chs,chs->h", hops, hops) / _HOP).tolist()

    def skip(self, length: int) -> None:
        self._state[:] = 0
        self._powers += [0.0] * (length // _HOP)

    def lufs(self) -> float | None:
        powers = np.pad(self._powers, (0, max(_HOPS_IN_A_GATE - len(self._powers), 0)))
        gates = sliding_window_view(powers, _HOPS_IN_A_GATE).mean(axis=1)
        gates = gates[gates > 10 ** ((_ABSOLUTE_GATE_LUFS - _OFFSET_LUFS) / 10)]
        return (
            float(_OFFSET_LUFS + 10 * np.log10(gates[gates > gates.mean() / 10].mean()))
            if len(gates)
            else None
        )


class TruePeakMeter:
    """Oversamples only around the samples that could lie beside a new peak."""

    def __init__(self) -> None:
        self.peak = 0.0
        self._tail = np.zeros((_TAPS, 2), np.float32)

    def add(self, block: Audio) -> None:
        audio = np.concatenate([self._tail, block])
        self._tail = audio[-_TAPS:]
        magnitude = np.abs(audio)
        self.peak = max(self.peak, float(magnitude.max()))
        middle = magnitude[_TAPS // 2 - 1 : -_TAPS // 2].ravel()
        loud = np.flatnonzero(middle > self.peak / _LARGEST_OVERSHOOT)
        if len(loud):
            windows = sliding_window_view(audio, _TAPS, axis=0)
            for shift in (0, -1):
                around = windows[np.maximum(loud // 2 + shift, 0), loud % 2]
                between = around @ _PHASES.reshape(_TAPS, _OVERSAMPLING)[::-1].astype(np.float32)
                self.peak = max(self.peak, float(np.abs(between).max()))
