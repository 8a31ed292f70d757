"""Models of sounds that last as long as they are asked to."""

import numpy as np
from scipy.signal import oaconvolve

from foleyd.daemon.engines.physical.bodies import MATERIALS, Play, resonances
from foleyd.daemon.engines.physical.signals import (
    Signal,
    band,
    bubble,
    burst,
    clock,
    crackle,
    drift,
    modes,
    noise,
    normalised,
    scattered,
    swept,
)


def _unit(signal: Signal) -> Signal:
    return signal / np.float32(np.sqrt(np.mean(signal**2)) or 1)


def _through_body(play: Play, force: Signal) -> Signal:
    frequencies, rates = resonances(play)
    response = modes(frequencies, np.sqrt(rates + 25), rates + 25)
    return _unit(np.asarray(oaconvolve(force, response)[: len(force)], np.float32))


def _grains(play: Play, grains: list[Signal], per_second: float, unevenness: float = 2) -> Signal:
    count = max(round(per_second * play.seconds), 1)
    times, gains = play.contact.uniform(0, play.seconds, count), play.contact.random(count) ** unevenness
    return _unit(scattered(play.contact, grains, times, gains, play.seconds))


def _pulses(per_second: Signal) -> Signal:
    turns = np.floor(np.cumsum(per_second, dtype=np.float64) / 48_000)
    return np.asarray(np.diff(turns, prepend=-1), np.float32)


def scrape(play: Play) -> Signal:
    contact, seconds = play.contact, play.seconds
    low, high = MATERIALS[play.design.material].noise_band
    pressure = 0.35 + drift(contact, seconds, 5 * play.design.pace)
    roughness = noise(contact, seconds, low, min(high * play.design.hardness**0.5, 18000))
    force = roughness * (0.4 + drift(contact, seconds, 140)) + 0.6 * _unit(
        crackle(contact, 500 * pressure, low, high)
    )
    return np.asarray((0.7 * _through_body(play, force) + 0.6 * force) * pressure)


def saw(play: Play) -> Signal:
    stroke = np.abs(np.sin(clock(play.seconds) * np.float32(np.pi * 3 * play.design.pace)))
    teeth = _through_body(play, _pulses(60 + 260 * stroke))
    return np.asarray((scrape(play) + teeth) * stroke)


def roll(play: Play) -> Signal:
    turning = 0.6 + 0.4 * np.sin(clock(play.seconds) * np.float32(2 * np.pi * play.voice(1).uniform(3, 6)))
    return _through_body(play, noise(play.contact, play.seconds, 40, 700 * play.design.hardness) * turning)


def creak(play: Play) -> Signal:
    """Stick and slip: a wandering train of small releases."""
    slips = (25 + 160 * drift(play.contact, play.seconds, 2.5) ** 2) / np.float32(play.design.size)
    # No two slips take equally long. Exactly even ones would be a musical note.
    slips *= 0.55 + 0.9 * drift(play.contact, play.seconds, 60)
    force = _pulses(slips) * (0.4 + drift(play.contact, play.seconds, 30))
    return _through_body(play.of(size=play.design.size * 0.35, ring=1.5), band(force, 200, 5000))


def rustle(play: Play) -> Signal:
    contact, seconds, material = play.contact, play.seconds, MATERIALS[play.design.material]
    low, high = material.noise_band
    movement = 0.15 + drift(contact, seconds, 7 * play.design.pace) ** 2
    swish = noise(contact, seconds, low * 2, high * 1.5 * play.design.hardness**0.3)
    creases = _unit(crackle(contact, (material.grains_per_second or 200) * movement, low, high))
    return np.asarray((swish * 0.5 + creases * (1 if material.grains_per_second else 0.2)) * movement)


def jingle(play: Play) -> Signal:
    frequencies, rates = resonances(play.of(size=play.design.size * 0.25))
    picks = [play.contact.integers(len(rates) // 2, size=3) for _ in range(16)]
    pieces = [modes(frequencies[pick], np.ones(3), rates[pick] + 30) for pick in picks]
    return _grains(play, pieces, 45 * play.design.pace) * (0.2 + drift(play.contact, play.seconds, 6))


def _bubbling(play: Play, lowest: float, per_second: float) -> Signal:
    frequencies = lowest / play.design.size * 10 ** play.contact.random(80)
    bubbles = [bubble(frequency) * np.float32((lowest / frequency) ** 0.5) for frequency in frequencies]
    return _grains(play, bubbles, per_second * play.design.hardness**0.5, 3)


def pour(play: Play) -> Signal:
    """A jet draws air under in gulps, each a cluster of bubbles."""
    gulps = 0.15 + drift(play.contact, play.seconds, 14) ** 2
    fine = _bubbling(play, 700, 250) + 0.12 * noise(play.contact, play.seconds, 1200, 7000)
    return np.asarray(2 * fine * gulps + 0.6 * _bubbling(play, 350, 25))


def stream(play: Play) -> Signal:
    return _bubbling(play, 380, 600) + 0.3 * noise(play.contact, play.seconds, 400, 4000, 1)


def rain(play: Play) -> Signal:
    contact, seconds = play.contact, play.seconds
    density = np.full(len(clock(seconds)), 300 * play.design.hardness, np.float32)
    drops = sum(_unit(crackle(contact, density, low, low * 2.2)) for low in (900, 1900, 3800, 7000))
    patter = np.asarray(
        0.4 * drops + 0.6 * noise(contact, seconds, 500, 8000, 1) + 0.15 * _bubbling(play, 1200, 15),
        np.float32,
    )
    if play.design.material in ("metal", "glass", "plastic"):
        patter += 0.5 * _through_body(play, crackle(contact, density / 6, 300, 8000))
    return patter


def wind(play: Play) -> Signal:
    contact, seconds = play.contact, play.seconds
    gust = 0.75 * drift(contact, seconds, 0.5 * play.design.pace) + 0.25 * drift(contact, seconds, 2.5)
    pitch = np.float32(play.design.hardness**0.4 / play.design.size)
    whistle = swept(contact, (380 + 500 * gust) * pitch, 0.12)
    return (swept(contact, (110 + 380 * gust) * pitch, 1) + 0.6 * gust * whistle) * (0.25 + gust)


def air(play: Play) -> Signal:
    """A room with nothing happening in it: the building's rumble, and a trace of hiss."""
    rumble = noise(play.contact, play.seconds, 40, 220 / play.design.size)
    return rumble + 0.12 * noise(play.contact, play.seconds, 300, 3000, 1)


def waves(play: Play) -> Signal:
    swell = drift(play.contact, play.seconds, 0.35 * play.design.pace)
    return swept(play.contact, 250 + 1500 * swell**2, 1.5) * (0.15 + swell**2)


def fire(play: Play) -> Signal:
    contact, seconds = play.contact, play.seconds
    pops = [burst(contact, decay, 900, 9000) for decay in contact.uniform(0.0004, 0.004, 16)]
    flames = noise(contact, seconds, 30, 150) * (0.5 + drift(contact, seconds, 4))
    hiss = noise(contact, seconds, 2000, 9000) * drift(contact, seconds, 8) ** 2
    return 0.7 * flames + 0.12 * hiss + 0.7 * _grains(play, pops, 25 * play.design.hardness, 3)


def sizzle(play: Play) -> Signal:
    density = 2500 * (0.4 + drift(play.contact, play.seconds, 5))
    return _unit(crackle(play.contact, density, 2500, 13000)) + 0.6 * noise(
        play.contact, play.seconds, 3000, 12000
    )


def rev(play: Play) -> Signal:
    """The throttle opens, and the speed drops at each change of gear."""
    through = clock(play.seconds) / np.float32(play.voice(1).uniform(2, 3)) % 1
    speed = np.asarray(1.6 + 2.6 * np.minimum(through / 0.9, (1 - through) / 0.1) ** 0.8, np.float32)
    return np.asarray(engine(play, speed) * speed**0.5, np.float32)


def engine(play: Play, speed: Signal | float = 1) -> Signal:
    contact, seconds = play.contact, play.seconds
    firing = play.voice().uniform(22, 32) * play.design.hardness**0.6 / play.design.size
    strokes = _pulses(np.float32(firing) * speed * (0.94 + 0.12 * drift(contact, seconds, 20))) * (
        0.7 + 0.5 * drift(contact, seconds, 40)
    )
    pipe = oaconvolve(strokes, burst(play.voice(1), 0.012, 50, 500))[: len(strokes)]
    # Each firing is also a puff of turbulent gas, unlike the last.
    puffs = oaconvolve(strokes, np.exp(-clock(0.05) / 0.01))[: len(strokes)] * noise(
        contact, seconds, 40, 600
    )
    exhaust = _unit(np.asarray(pipe, np.float32)) + _unit(np.asarray(puffs, np.float32))
    clatter = noise(contact, seconds, 700, 4500) * np.abs(normalised(exhaust))
    return _unit(exhaust) + 0.9 * clatter
