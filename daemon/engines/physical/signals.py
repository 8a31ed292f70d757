"""Raw material for the models: noise, decays, modes, bubbles and grains. All mono."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from foleyd.bridge.timecode import SAMPLE_RATE, samples

Signal = NDArray[np.floating]
Numbers = NDArray[np.float64]
Random = np.random.Generator

_DECAYS_TO_SILENCE = 8.0
_LONGEST_RING = 4.0


def clock(seconds: float) -> Signal:
    return np.arange(max(samples(seconds), 1), dtype=np.float32) / np.float32(SAMPLE_RATE)


def normalised(signal: Signal) -> Signal:
    return signal / np.float32(np.abs(signal).max() or 1)


def band(signal: Signal, low: float, high: float, order: int = 2) -> Signal:
    size = fft.next_fast_len(len(signal), real=True)
    frequencies = np.maximum(fft.rfftfreq(size, 1 / SAMPLE_RATE), 1).astype(np.float32)
    response = 1 / np.sqrt(
        (1 + (low / frequencies) ** (2 * order)) * (1 + (frequencies / high) ** (2 * order))
    )
    return np.asarray(fft.irfft(fft.rfft(signal, size) * response, size)[: len(signal)], np.float32)


def noise(random: Random, seconds: float, low: float, high: float, order: int = 2) -> Signal:
    """With an RMS of one."""
    filtered = band(random.standard_normal(len(clock(seconds)), np.float32), low, high, order)
    return filtered / np.float32(np.sqrt(np.mean(filtered**2)))


def burst(random: Random, decay: float, low: float, high: float) -> Signal:
    time = clock(decay * _DECAYS_TO_SILENCE)
    return normalised(
        noise(random, decay * _DECAYS_TO_SILENCE, low, high) * np.exp(-time / np.float32(decay))
    )


def drift(random: Random, seconds: float, per_second: float) -> Signal:
    """A smooth random curve from 0 to 1."""
    position = np.arange(len(clock(seconds))) * (per_second / SAMPLE_RATE)
    knots = random.random(int(position[-1]) + 2)
    whole = position.astype(int)
    blend = (position - whole) ** 2 * (3 - 2 * (position - whole))
    return np.asarray(knots[whole] * (1 - blend) + knots[whole + 1] * blend, np.float32)


def swept(random: Random, centre: Signal, width: float = 0.6) -> Signal:
    """Noise whose band follows a curve of frequencies, by crossfading fixed bands `width` octaves apart."""
    octaves = np.log2(centre)
    total = np.zeros_like(centre)
    for octave in np.arange(octaves.min(), octaves.max() + width, width):
        weight = np.sqrt(np.maximum(1 - np.abs(octaves - np.float32(octave)) / np.float32(width), 0))
        total += weight * noise(
            random, len(centre) / SAMPLE_RATE, 2 ** (octave - width / 2), 2 ** (octave + width / 2)
        )
    return total


def modes(frequencies: Numbers, gains: Numbers, decay_rates: Numbers) -> Signal:
    """Decaying sines, each computed only for as long as it can be heard."""
    lengths = np.minimum(_DECAYS_TO_SILENCE / decay_rates, _LONGEST_RING)
    time = clock(float(lengths.max()))
    total = np.zeros_like(time)
    for frequency, gain, rate, length in zip(
        *(row.tolist() for row in (frequencies, gains, decay_rates, lengths)), strict=True
    ):
        if frequency < 0.45 * SAMPLE_RATE:
            part = time[: samples(length)]
            total[: len(part)] += gain * np.exp(-rate * part) * np.sin(2 * np.pi * frequency * part)
    return total


def bubble(frequency: float, rise: float = 0.1) -> Signal:
    """van den Doel's model (2005): a damped sine that rises as the bubble nears the surface."""
    rate = 0.043 * frequency + 0.0014 * frequency**1.5
    time = clock(6 / rate)
    return np.asarray(
        np.exp(-rate * time) * np.sin(2 * np.pi * frequency * time * (1 + rise * rate * time / 2)), np.float32
    )


def layered(*layers: tuple[float, float, Signal]) -> Signal:
    """Mix (delay, gain, signal) layers."""
    total = np.zeros(max(samples(delay) + len(signal) for delay, _, signal in layers), np.float32)
    for delay, gain, signal in layers:
        total[samples(delay) : samples(delay) + len(signal)] += np.float32(gain) * signal
    return total


def scattered(
    random: Random, grains: Sequence[Signal], times: Numbers, gains: Numbers, seconds: float
) -> Signal:
    total = np.zeros(len(clock(seconds)), np.float32)
    choices = random.integers(len(grains), size=len(times)).tolist()
    for start, gain, choice in zip(
        (times * SAMPLE_RATE).astype(int).tolist(), gains.tolist(), choices, strict=True
    ):
        stretch = total[start : start + len(grains[choice])]
        stretch += gain * grains[choice][: len(stretch)]
    return total


def crackle(random: Random, density: Signal, low: float, high: float) -> Signal:
    """Sparse clicks of widely varying size, at a number a second that follows a curve."""
    clicks = np.zeros_like(density)
    at = np.flatnonzero(random.random(len(density), np.float32) < density / SAMPLE_RATE)
    clicks[at] = random.standard_normal(len(at)) * random.random(len(at)) ** 2
    return normalised(band(clicks, low, high))
