"""Audio in memory: float32 at 48 kHz, shaped (samples, channels)."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import ArrayLike, NDArray
from scipy.signal import resample_poly

from foleyd.bridge.timecode import SAMPLE_RATE

Audio = NDArray[np.float32]

BLOCK = 10 * SAMPLE_RATE


def amplitude(db: float) -> float:
    return math.pow(10, db / 20)


def decibels(level: float) -> float:
    return 20 * math.log10(level)


def pan_law(pan: ArrayLike, channels: int) -> NDArray[np.float64]:
    """Left and right gains. Mono has constant power, 3 dB down in the centre. Stereo is balanced."""
    angle = (np.asarray(pan) + 1) * np.pi / 4
    gains = np.stack([np.cos(angle), np.sin(angle)], axis=-1)
    return gains if channels == 1 else np.minimum(gains * np.sqrt(2), 1)


def silence(length: int, channels: int) -> Iterator[Audio]:
    for start in range(0, length, BLOCK):
        yield np.zeros((min(BLOCK, length - start), channels), np.float32)


def resampled(audio: Audio, speed: float) -> Audio:
    ratio = Fraction(1 / speed).limit_denominator(1000)
    return np.asarray(resample_poly(audio, ratio.numerator, ratio.denominator, axis=0), np.float32)


def read_range(path: Path, first: int, length: int) -> Audio:
    """Samples of one of our own files, with silence wherever the range lies outside it."""
    with soundfile.SoundFile(path) as file:
        audio = np.zeros((length, file.channels), np.float32)
        start, end = max(first, 0), min(first + length, file.frames)
        if end > start:
            file.seek(start)
            file.read(out=audio[start - first : end - first])
    return audio


def crossfaded(chunks: Iterable[Audio], overlap: int) -> Iterator[Audio]:
    """Join chunks of unrelated phase, each overlapping the last, at equal power."""
    rise = np.sin(np.linspace(0, np.pi / 2, overlap, dtype=np.float32))[:, None]
    held: Audio | None = None
    for chunk in chunks:
        if held is not None:
            chunk = np.concatenate([held * rise[::-1] + chunk[:overlap] * rise, chunk[overlap:]])
        held = chunk[-overlap:]
        yield chunk[:-overlap]
    if held is not None:
        yield held


def excerpt(blocks: Iterable[Audio], first: int, length: int, channels: int) -> Iterator[Audio]:
    """Exactly `length` samples of a stream from `first` on, padded with silence at either end."""
    lead = min(max(-first, 0), length)
    yield from silence(lead, channels)
    skip, left = max(first, 0), length - lead
    for block in blocks:
        part = block[skip : skip + left]
        skip, left = max(skip - len(block), 0), left - len(part)
        yield part
        if not left:
            return
    yield from silence(left, channels)
