"""From raw audio to a take, for every engine: its attack, its tail and its level."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from foleyd.bridge.timecode import samples
from foleyd.daemon.media.audio import Audio, amplitude

_ATTACK_SHARE_OF_PEAK = 0.2
_INAUDIBLE_UNDER_PEAK_DB = -66
_INTENSITY_RANGE_DB = 16


def _magnitude(audio: Audio) -> Audio:
    return np.asarray(np.abs(audio).max(axis=1), np.float32)


def attack_of(audio: Audio) -> int:
    magnitude = _magnitude(audio)
    return int(np.argmax(magnitude >= _ATTACK_SHARE_OF_PEAK * magnitude.max()))


def peak_of_swell(audio: Audio) -> int:
    return int(np.argmax(uniform_filter1d(_magnitude(audio) ** 2, samples(0.03))))


def faded_out(audio: Audio, seconds: float) -> Audio:
    length = min(samples(seconds), len(audio))
    audio[len(audio) - length :] *= np.linspace(1, 0, length, dtype=np.float32)[:, None]
    return audio


def without_silent_tail(audio: Audio) -> Audio:
    magnitude = _magnitude(audio)
    last = int(np.flatnonzero(magnitude >= amplitude(_INAUDIBLE_UNDER_PEAK_DB) * magnitude.max())[-1])
    return faded_out(audio[: last + 1], min(0.05, last / 48_000 / 4))


def level_for(natural_db: float, intensity: float) -> float:
    return amplitude(natural_db + (intensity - 0.5) * _INTENSITY_RANGE_DB)


def at_peak(audio: Audio, level: float) -> Audio:
    return audio * np.float32(min(level, amplitude(-1.5)) / np.abs(audio).max())


def at_rms(audio: Audio, level: float) -> Audio:
    """Rare spikes, such as a fire's, are rounded off so that they cannot clip."""
    ceiling = np.float32(amplitude(-3))
    return np.asarray(
        ceiling * np.tanh(audio * np.float32(level / np.sqrt(np.mean(audio**2))) / ceiling), np.float32
    )
