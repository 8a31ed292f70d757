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


class Reverberation:
    def __init__(self) -> None:
        self._ringing = np.zeros((0, 2), np.float32)

    def next_block(self, sends: dict[str, Audio], length: int) -> Audio | None:
        """What the rooms give back, with what still rings from earlier blocks."""
        for room, audio in sends.items():
            wet = oaconvolve(audio.mean(axis=1, keepdims=True), _response(room), axes=0).astype(np.float32)
            self._ringing = np.pad(self._ringing, ((0, max(len(wet) - len(self._ringing), 0)), (0, 0)))
            self._ringing[: len(wet)] += wet
        block, self._ringing = self._ringing[:length], self._ringing[length:]
        return np.pad(block, ((0, length - len(block)), (0, 0))) if len(block) else None
