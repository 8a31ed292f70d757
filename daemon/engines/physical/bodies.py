"""Solid things and what striking them does."""

from typing import NamedTuple

import numpy as np

from foleyd.daemon.engines.physical.design import Design
from foleyd.daemon.engines.physical.signals import (
    Numbers,
    Random,
    Signal,
    burst,
    clock,
    crackle,
    layered,
    modes,
    normalised,
)


class Play(NamedTuple):
    """One performance. `voice` decides what the thing is, and `contact` how it is touched this time."""

    design: Design
    voice_seed: int
    contact: Random
    seconds: float

    def voice(self, part: int = 0) -> Random:
        return np.random.default_rng([self.voice_seed, part])

    def of(self, **changes: str | float) -> Play:
        return self._replace(design=self.design._replace(**changes))  # type: ignore[arg-type]


class Material(NamedTuple):
    lowest_mode: tuple[float, float]
    mode_count: int
    spread: float  # the highest mode over the lowest
    loss: float  # damping that grows with frequency
    decay_rate: float
    contact_seconds: float
    noise_band: tuple[float, float]
    noise_gain: float
    noise_decay: float
    grains_per_second: float = 0


MATERIALS = {
    "wood": Material((140, 300), 28, 24, 0.036, 20, 0.0007, (500, 6000), 0.3, 0.004),
    "metal": Material((380, 800), 30, 22, 0.0007, 4, 0.00015, (2000, 14000), 0.4, 0.003),
    "glass": Material((1500, 2600), 7, 6, 0.0012, 6, 0.0001, (3000, 15000), 0.2, 0.002),
    "ceramic": Material((900, 1700), 10, 8, 0.004, 18, 0.00012, (2000, 12000), 0.3, 0.002),
    "stone": Material((500, 900), 24, 14, 0.03, 90, 0.0002, (900, 10000), 0.9, 0.006),
    "plastic": Material((280, 600), 20, 14, 0.03, 45, 0.0004, (900, 8000), 0.5, 0.004),
    "rubber": Material((130, 260), 10, 8, 0.04, 28, 0.002, (400, 3000), 0.3, 0.005),
    "soft": Material((55, 85), 10, 8, 0.12, 22, 0.004, (200, 2200), 0.35, 0.018),
    "paper": Material((110, 190), 14, 12, 0.09, 35, 0.0015, (600, 7000), 0.7, 0.014, 900),
    "leaves": Material((70, 110), 6, 6, 0.14, 45, 0.004, (1500, 10000), 1.2, 0.03, 2500),
    "gravel": Material((60, 100), 6, 6, 0.14, 45, 0.004, (700, 7000), 1.2, 0.022, 3500),
    "snow": Material((55, 80), 5, 5, 0.16, 50, 0.006, (350, 2800), 1.2, 0.035, 1800),
    "water": Material((70, 110), 5, 5, 0.14, 50, 0.004, (600, 7000), 1.4, 0.03, 1200),
}


def resonances(play: Play) -> tuple[Numbers, Numbers]:
    """The body's frequencies and their decay rates."""
    material, voice = MATERIALS[play.design.material], play.voice()
    steps = (
        np.arange(material.mode_count) + voice.uniform(-0.4, 0.4, material.mode_count)
    ) / material.mode_count
    frequencies = (
        voice.uniform(*material.lowest_mode) / play.design.size * material.spread ** np.abs(steps) ** 0.8
    )
    rates = (material.decay_rate + np.pi * material.loss * frequencies) / play.design.ring
    return frequencies, rates * voice.uniform(0.8, 1.25, material.mode_count)


def strike(play: Play) -> Signal:
    """Modal synthesis. Where the blow lands sets each mode's share, and a shorter contact is brighter."""
    material, contact = MATERIALS[play.design.material], play.contact
    frequencies, rates = resonances(play)
    softness = material.contact_seconds / play.design.hardness * contact.uniform(0.85, 1.15)
    gains = (
        contact.uniform(0.25, 1, len(rates))
        * contact.choice([-1, 1], len(rates))
        / (1 + (frequencies * softness) ** 2)
    )
    body = normalised(modes(frequencies * contact.uniform(0.994, 1.006), gains, rates))
    low, high = material.noise_band
    high = min(high * play.design.hardness**0.5, 18000)
    layers = [(0.0, 1.0, body), (0.0, material.noise_gain, burst(contact, material.noise_decay, low, high))]
    if material.grains_per_second:
        settling = np.exp(-clock(material.noise_decay * 14) / np.float32(material.noise_decay * 2.5))
        layers.append(
            (0.002, 1.0, crackle(contact, material.grains_per_second * settling, low, high) * settling**0.5)
        )
    return normalised(layered(*layers))
