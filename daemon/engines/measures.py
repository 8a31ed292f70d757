"""Judging raw audio: whether it is usable, and where its hits are."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks, welch

from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.media.audio import Audio, amplitude

_ATTACK_SHARE_OF_PEAK = 0.2
_SILENT_DB = -60
_HOP = samples(0.005)
_HITS_APART = 0.16
_HIT_RISE_DB = 15
_HIT_UNDER_LOUDEST_DB = 14


def magnitude(audio: Audio) -> Audio:
    left, right = abs(audio[:, 0]), abs(audio[:, -1])
    louder: Audio = np.maximum(left, right)
    return louder


def attack_of(audio: Audio) -> int:
    level = magnitude(audio)
    return int(np.argmax(level >= _ATTACK_SHARE_OF_PEAK * level.max()))


def peak_of_swell(audio: Audio) -> int:
    return int(np.argmax(uniform_filter1d(magnitude(audio) ** 2, samples(0.03))))


def audible_part(audio: Audio, under_peak_db: float) -> slice:
    level = magnitude(audio)
    loud = np.flatnonzero(level >= amplitude(-under_peak_db) * level.max())
    return slice(int(loud[0]), int(loud[-1]) + 1)


def envelope_db(audio: Audio) -> NDArray[np.float64]:
    hops = np.pad(magnitude(audio), (0, -len(audio) % _HOP)).reshape(-1, _HOP).astype(np.float64)
    return np.asarray(10 * np.log10(uniform_filter1d((hops**2).mean(axis=1), 5).clip(1e-12)))


def is_steady(audio: Audio) -> bool:
    level = envelope_db(audio[audible_part(audio, 50)])
    return bool(np.percentile(level, 95) - np.percentile(level, 30) < 14)


def fault_in(audio: Audio) -> str | None:
    if not np.isfinite(audio).all():
        return "not a number"
    if not len(audio) or np.abs(audio).max() < amplitude(_SILENT_DB):
        return "silent"
    if len(audio) > samples(0.25) and np.std(envelope_db(audio[audible_part(audio, 30)])) < 1:
        frequencies, power = welch(audio[:, 0], SAMPLE_RATE, nperseg=512)
        power = power[(frequencies > 200) & (frequencies < 16_000)] + 1e-20
        # Even rain and hiss have a slope.
        if np.exp(np.log(power).mean()) / power.mean() > 0.9:
            return "plain noise"
    return None


def hit_starts(audio: Audio) -> list[int]:
    """The quiet moment just before each separate hit."""
    level = np.pad(envelope_db(audio), 1, constant_values=-120)
    peaks, _ = find_peaks(
        level,
        level.max() - _HIT_UNDER_LOUDEST_DB,
        distance=samples(_HITS_APART) // _HOP,
        prominence=_HIT_RISE_DB,
    )
    starts = []
    for earlier, peak in zip([0, *peaks], peaks, strict=False):
        floor = max(level[earlier:peak].min() + 3, level[peak] - 40)
        starts.append(max(earlier + int(np.flatnonzero(level[earlier:peak] <= floor)[-1]) - 1, 0) * _HOP)
    return starts or [0]
