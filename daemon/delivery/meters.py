"""Loudness and true peak, measured on each block alone."""

from collections.abc import Sequence

import numpy as np
import pyloudnorm
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import firwin, sosfilt

from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.media.audio import Audio, amplitude

HOP = samples(0.1)
_HOPS_IN_A_GATE = 4
_ABSOLUTE_GATE_LUFS = -70
_OFFSET_LUFS = -0.691
_WEIGHTING = np.array(
    [
        [*stage.b, *stage.a]
        for stage in (
            pyloudnorm.IIRfilter(4.0, 0.5**0.5, 1500.0, SAMPLE_RATE, "high_shelf"),
            pyloudnorm.IIRfilter(0.0, 0.5, 38.0, SAMPLE_RATE, "high_pass"),
        )
    ]
)

_OVERSAMPLING = 4
_TAPS = 24
_PHASES = (_OVERSAMPLING * firwin(_OVERSAMPLING * _TAPS + 1, 1 / _OVERSAMPLING, window=("kaiser", 5)))[:-1]
_LARGEST_OVERSHOOT = amplitude(6)

# A block is measured with this many of its neighbours' samples on each side.
MARGIN = _TAPS


def hop_powers(block: Audio) -> list[float]:
    """ITU-R BS.1770 with pyloudnorm's filters. Its own meter needs the whole mix in memory."""
    audio = np.pad(block[:-MARGIN].T, ((0, 0), (0, -(len(block) - 2 * MARGIN) % HOP)))
    # The hum keeps a decay into digital silence clear of denormal numbers, which are very slow.
    hum = np.tile([1e-12, -1e-12], audio.shape[1] // 2)
    hops = sosfilt(_WEIGHTING, audio + hum)[:, MARGIN:].reshape(2, -1, HOP)
    powers: list[float] = (np.einsum("chs,chs->h", hops, hops) / HOP).tolist()
    return powers


def lufs(hops: Sequence[float], gain: float) -> float | None:
    powers = np.pad(hops, (0, max(_HOPS_IN_A_GATE - len(hops), 0))) * gain**2
    gates = sliding_window_view(powers, _HOPS_IN_A_GATE).mean(axis=1)
    gates = gates[gates > 10 ** ((_ABSOLUTE_GATE_LUFS - _OFFSET_LUFS) / 10)]
    return (
        float(_OFFSET_LUFS + 10 * np.log10(gates[gates > gates.mean() / 10].mean())) if len(gates) else None
    )


def true_peak(block: Audio) -> float:
    """Oversamples only around the samples that could lie beside the peak."""
    magnitude = np.abs(block)
    peak = float(magnitude.max())
    loud = np.flatnonzero(magnitude[_TAPS // 2 - 1 : -_TAPS // 2].ravel() > peak / _LARGEST_OVERSHOOT)
    windows = sliding_window_view(block, _TAPS, axis=0)
    for shift in (0, -1):
        around = windows[np.maximum(loud // 2 + shift, 0), loud % 2]
        between = around @ _PHASES.reshape(_TAPS, _OVERSAMPLING)[::-1].astype(np.float32)
        peak = float(np.abs(between).max(initial=peak))
    return peak
