"""Audio that plays the part of an editor's recordings."""

import numpy as np
from scipy.signal import lfilter

RATE = 48000


def hits(times, seconds, pitch=400):
    time = np.arange(round(seconds * RATE))[:, None] / RATE
    rings = (
        np.sin(2 * np.pi * pitch * (1 + index / 5) * (time - at))
        * np.exp(-40 * np.abs(time - at))
        * (time > at)
        for index, at in enumerate(times)
    )
    return (0.5 * sum(rings)).astype(np.float32)


def texture(seconds, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.03, (round(seconds * RATE), 1))
    return lfilter([1], [1, -0.9], noise, axis=0).astype(np.float32)


def guide(manner):
    time = np.arange(3 * RATE)[:, None] / RATE
    taps = sum(np.exp(-18 * np.abs(time - at)) * (time > at) for at in (0.3, 0.7, 1.6, 2.3))
    return (texture(3) * (0.01 + (taps if manner == "taps" else np.sin(time**1.5 * 2) ** 4))).astype(
        np.float32
    )
