"""Rooms. Their sound is a stem of its own, so that the events stay dry."""

import zlib
from functools import cache

import numpy as np
from scipy.signal import butter, oaconvolve, sosfilt

from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.media.audio import Audio, amplitude

STEM = "room"

# Seconds to fall 60 dB, seconds before the first reflection, and dB against the direct sound.
_ROOMS = {
    "small": (0.35, 0.004, -13),
    "medium": (0.7, 0.010, -11),
    "large": (1.3, 0.020, -9),
    "hall": (2.4, 0.030, -7),
    "cave": (4.0, 0.045, -5),
    "street": (0.6, 0.035, -19),
}
# Walls and air absorb high notes sooner.
_BANDS = (((40, 500), 1.1), ((500, 3000), 1.0), ((3000, 12_000), 0.55))


@cache
def _response(room: str) -> Audio:
    decay, delay, level_db = _ROOMS[room]
    time = np.arange(samples(decay * 1.2))[:, None] / SAMPLE_RATE
    noise = np.random.default_rng(zlib.crc32(room.encode())).standard_normal((len(time), 2))
    bands = (
        sosfilt(butter(2, band, "bandpass", fs=SAMPLE_RATE, output="sos"), noise, axis=0)
        * 1000 ** (-time / decay / share)
        for band, share in _BANDS
    )
    response = np.sum(list(bands), axis=0) * np.minimum(time / delay, 1)
    # Scaled for the middle of the spectrum, where most sounds have their energy.
    spectrum = np.abs(np.fft.rfft(response, axis=0))[: len(time) // 12]
    return np.pad(
        response * amplitude(level_db) / np.sqrt(np.mean(spectrum**2)), ((samples(delay), 0), (0, 0))
    ).astype(np.float32)


def ring(room: str) -> int:
    """For how many samples a sound goes on in the room."""
    return len(_response(room)) - 1


def reverberated(room: str, sent: Audio) -> Audio:
    """What the room gives back, after the first `ring(room)` samples, which only fill it."""
    return np.asarray(oaconvolve(sent.mean(axis=1, keepdims=True), _response(room), "valid", 0), np.float32)
