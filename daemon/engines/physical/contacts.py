"""Models of sounds that happen once and ring out."""

import numpy as np

from foleyd.daemon.engines.physical.bodies import MATERIALS, Play, strike
from foleyd.daemon.engines.physical.signals import (
    Signal,
    bubble,
    burst,
    clock,
    crackle,
    drift,
    layered,
    modes,
    noise,
    normalised,
    scattered,
    swept,
)

# Hardness of the heel, and the weight behind it.
_SHOES = {"hard": (3.0, 0.25), "heavy": (0.9, 1.0), "plain": (1.0, 0.55), "soft": (0.35, 0.6)}
_BELL_PARTIALS = np.array([0.5, 1, 1.2, 1.5, 2, 2.5, 2.67, 3, 4, 5.33])


def knock(play: Play) -> Signal:
    return strike(play.of(size=play.design.size * 1.5, hardness=play.design.hardness * 0.7))


def chop(play: Play) -> Signal:
    cut = strike(play.of(hardness=play.design.hardness * 2, ring=0.7))
    return layered((0, 1, cut), (0.004, 0.6, strike(play.of(material="wood"))), (0.002, 0.4, crack(play)))


def crack(play: Play) -> Signal:
    fading = np.exp(-clock(0.35) / np.float32(0.05))
    splinters = crackle(play.contact, 1500 * fading, 700 / play.design.size, 9000) * fading**0.5
    return layered(
        (0, 1, burst(play.contact, 0.003, 900, 12000)), (0, 0.5, strike(play)), (0.003, 0.8, splinters)
    )


def pop(play: Play) -> Signal:
    """Air let go all at once, and the ring of the cavity that held it."""
    cavity = play.voice().uniform(250, 500) / play.design.size
    ring = modes(np.array([cavity, cavity * 2.3]), np.array([1, 0.4]), np.array([90.0, 160.0]))
    return layered(
        (0, 1, burst(play.contact, 0.006, 300, 9000)),
        (0, 0.7, ring),
        (0.004, 0.06, burst(play.contact, 0.05, 300, 4000)),
    )


def shatter(play: Play) -> Signal:
    contact, low = play.contact, (2000 if play.design.material == "glass" else 1200) / play.design.size
    shards = [
        modes(low * 6 ** contact.random(3), contact.uniform(0.3, 1, 3), contact.uniform(35, 130, 3))
        for _ in range(24)
    ]
    times = np.concatenate([contact.exponential(0.09, 70), contact.uniform(0.25, 0.8, 14)])
    falling = scattered(
        contact, shards, times, contact.uniform(0.2, 1, len(times)) * np.exp(-times * 2.5), 1.2
    )
    return layered(
        (0, 1, burst(contact, 0.025, 900, 15000)), (0, 0.5, strike(play)), (0.004, 0.8, normalised(falling))
    )


def step(play: Play) -> Signal:
    """The heel, and the toe a moment later."""
    hardness, weight = _SHOES[play.design.shoe]
    floor = play.of(
        size=play.design.size * 1.5, ring=play.design.ring * 0.5, hardness=play.design.hardness * hardness
    )
    material, contact = MATERIALS[play.design.material], play.contact
    toe = play.voice(1).uniform(0.07, 0.13) * contact.uniform(0.9, 1.1) / play.design.pace
    layers = [
        (0.0, 1.0, strike(floor)),
        (0.0, weight, strike(play.of(material="soft"))),
        (toe, contact.uniform(0.3, 0.55), strike(floor.of(hardness=floor.design.hardness * 0.6))),
        (toe * 0.6, 0.08, burst(contact, 0.03, *material.noise_band)),
    ]
    return layered(*layers, *([(0.005, 0.7, splash(play))] if play.design.material == "water" else []))


def click(play: Play) -> Signal:
    small = play.of(size=play.design.size * 0.3, hardness=play.design.hardness * 3, ring=0.5)
    return layered((0, 1, strike(small)), (play.contact.uniform(0.012, 0.03), 0.4, strike(small)))


def key_press(play: Play) -> Signal:
    key = play.of(material="plastic", size=play.design.size * play.contact.uniform(0.5, 0.7), hardness=2.5)
    return layered((0, 1, strike(key)), (play.contact.uniform(0.05, 0.09), 0.35, strike(key.of(size=0.4))))


def clap(play: Play) -> Signal:
    cupped = play.voice().uniform(800, 1400) * play.contact.uniform(0.9, 1.1) / play.design.size
    return layered(
        (0, 1, burst(play.contact, 0.007, cupped, cupped * 2.2)),
        (0, 0.1, burst(play.contact, 0.04, 500, 5000)),
    )


def door(play: Play) -> Signal:
    latch = click(play.of(material="metal", ring=0.2))[: len(clock(0.25))]
    panel = strike(play.of(size=play.design.size * 2.4, hardness=play.design.hardness * 0.5))
    return layered(
        (0, 1, panel),
        (0, 0.6, strike(play.of(material="soft"))),
        (play.voice(1).uniform(0.02, 0.05), 0.3, latch),
    )


def bell(play: Play) -> Signal:
    note = play.voice().uniform(600, 1100) / play.design.size**2
    frequencies = np.concatenate(
        [_BELL_PARTIALS * note, _BELL_PARTIALS * note + play.voice(1).uniform(1, 4, 10)]
    )
    gains = play.contact.uniform(0.4, 1, 20) / (1 + (frequencies * 0.0003 / play.design.hardness) ** 2)
    ringing = modes(frequencies, gains, (1.5 + np.pi * 0.0004 * frequencies) / play.design.ring)
    return layered((0, 1, normalised(ringing)), (0, 0.2, burst(play.contact, 0.002, 2000, 12000)))


def drip(play: Play) -> Signal:
    frequency = play.voice().uniform(700, 1500) * play.contact.uniform(0.8, 1.25) / play.design.size
    return layered((0, 0.3, burst(play.contact, 0.001, 2000, 10000)), (0.002, 1, bubble(frequency, 0.15)))


def splash(play: Play) -> Signal:
    contact, size = play.contact, play.design.size
    bubbles = [bubble(frequency) for frequency in 350 / size * 12 ** contact.random(40)]
    times = contact.exponential(0.16 * size, 220)
    froth = scattered(contact, bubbles, times, contact.random(220) ** 2 * np.exp(-times * 2), 1.2 * size)
    return layered(
        (0, 1, burst(contact, 0.06 * size, 500, 7000 * play.design.hardness**0.5)),
        (0.01, 0.9, normalised(froth)),
    )


def explosion(play: Play) -> Signal:
    time = clock(3.5 * play.design.size)
    falling = 90 + 1300 * play.design.hardness**0.5 * np.exp(-time / np.float32(0.35))
    roar = swept(play.contact, falling, 1) + noise(play.contact, len(time) / 48_000, 25, 110)
    blast = np.tanh(roar * np.exp(-time / np.float32(0.5 * play.design.size)))
    return layered((0, 1, blast), (0, 0.7, burst(play.contact, 0.02, 200, 7000)))


def gunshot(play: Play) -> Signal:
    contact, size = play.contact, play.design.size
    shot = layered(
        (0, 1, burst(contact, 0.012, 400, 12000)),
        (0, 0.9, burst(contact, 0.045 * size, 60 / size, 700 / size)),
        (0.02, 0.1, burst(contact, 0.22 * play.design.ring, 150, 2500)),
    )
    return np.tanh(3 * shot)


def thunder(play: Play) -> Signal:
    seconds = min(max(play.seconds, 4), 12)
    fading = np.exp(-clock(seconds) * np.float32(5 / seconds))
    rumble = noise(play.contact, seconds, 30, 180 * play.design.hardness**0.5) * (
        0.25 + drift(play.contact, seconds, 6)
    )
    return layered((0, 1, normalised(rumble * fading)), (0, 0.7, burst(play.contact, 0.12, 120, 2500)))


def whoosh(play: Play) -> Signal:
    """A band of noise whose pitch and level follow the speed of something passing."""
    seconds = min(max(play.seconds, 0.3), 4)
    through = clock(seconds) / np.float32(seconds)
    speed = np.sin(np.pi * through ** np.float32(play.contact.uniform(0.8, 1.1))) ** 2
    top = play.voice().uniform(1000, 2000) * play.design.hardness**0.4 / play.design.size
    return np.asarray(swept(play.contact, 150 + np.float32(top) * speed) * speed**2, np.float32)
