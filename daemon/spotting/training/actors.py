"""Things that move in rendered scenes. Each knows exactly when it makes contact."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Random = np.random.Generator
Vector = NDArray[np.float64]

WIDTH, HEIGHT = 224, 128


class Actor(NamedTuple):
    size: tuple[float, float]
    pose: Callable[[float], Vector]  # x, y and angle at a time
    contacts: list[float]


def _somewhere(random: Random) -> Vector:
    return np.array(
        [random.uniform(0.15, 0.85) * WIDTH, random.uniform(0.05, 0.9) * HEIGHT, random.uniform(0, 6.3)]
    )


def _body(random: Random) -> tuple[float, float]:
    if random.random() < 0.3:
        return random.uniform(35, 110), random.uniform(2, 12)
    across = 7 * 11 ** random.random()
    return across, across * random.uniform(0.4, 1.5)


def _eased(through: float) -> float:
    through = min(max(through, 0), 1)
    return through * through * (3 - 2 * through)


def _wobble(random: Random, size: float, fastest: float) -> Callable[[float], Vector]:
    speeds, phases = random.uniform(0.1, fastest, (3, 3)) * 2 * np.pi, random.uniform(0, 6.3, (3, 3))
    return lambda time: np.sin(speeds * time + phases).sum(axis=1) * (size / 3, size / 3, size / 150)


def striker(random: Random, seconds: float) -> list[Actor]:
    """A tool that gathers speed, stops dead or rebounds, and is drawn back. What it hits may shudder."""
    place = _somewhere(random)
    heading = random.normal(-np.pi / 2, 0.35) if random.random() < 0.75 else random.uniform(0, 6.3)
    reach = 6 * 45 ** random.random()
    away = np.array([np.cos(heading) * reach, np.sin(heading) * reach, random.normal(0, 0.4)])
    fall, rest = 0.05 * 6 ** random.random(), random.choice([0, 0, random.uniform(0.03, 0.35)])
    rise, rebounds = random.uniform(0.1, 0.5), random.random() < 0.5
    contacts = (
        np.cumsum(fall + rest + rise + random.exponential(0.25, 30)) - random.uniform(0, 0.5)
    ).tolist()
    wobble = _wobble(random, random.uniform(0, 5), 0.8)

    def height(time: float) -> float:
        since = min((time - contact for contact in contacts if contact <= time), default=9) - rest
        until = min(contact - time for contact in contacts if contact > time)
        lifted = 1 - (1 - min(max(since / rise, 0), 1)) ** 2 if rebounds else _eased(since / rise)
        return float(min(lifted, 1 - max(1 - until / fall, 0) ** 2))

    def shudder(time: float) -> Vector:
        since = min((time - contact for contact in contacts if contact <= time), default=9)
        return np.asarray(target - away / reach * give * np.exp(-since * 14) * np.sin(since * 45))

    target, give = place - away / reach * 16, random.choice([0, random.uniform(0.3, 4)])
    tool = Actor(_body(random), lambda time: place + away * height(time) + wobble(time), contacts)
    return [Actor(_body(random), shudder, []), tool]


def bouncer(random: Random, seconds: float) -> list[Actor]:
    place, drift = _somewhere(random), np.array([random.normal(0, 25), 0, random.normal(0, 2)])
    place[1] = random.uniform(0.55, 0.92) * HEIGHT
    first, keeps = random.uniform(0.45, 1.3), random.uniform(0.65, 1)
    flights = [flight for bounce in range(20) if (flight := first * keeps**bounce) > 0.3]
    edges = np.cumsum([-first * random.uniform(0.1, 0.7), *flights])
    gravity, across = random.uniform(30, 150) * 8 / first**2, 6 * 6 ** random.random()

    def pose(time: float) -> Vector:
        after = min(int(np.searchsorted(edges, time)), len(edges) - 1)
        lift = max(gravity * (time - edges[after - 1]) * (edges[after] - time) / 2, 0)
        return np.asarray(place + drift * (min(time, edges[-1]) - seconds / 2) - (0, lift, 0))

    return [Actor((across, across), pose, edges[1:].tolist())]


def walker(random: Random, seconds: float) -> list[Actor]:
    """Two legs and a body, seen from the side or coming closer. A contact is a foot coming to rest."""
    leg, period = random.uniform(22, 110), random.uniform(0.4, 0.75)
    stride = leg * random.uniform(0.15, 0.7) * random.choice([-1, 1])
    ground, lift = random.uniform(0.7, 0.95) * HEIGHT, leg * random.uniform(0.06, 0.2)
    phase, follows = random.random(), random.random() < 0.5 or abs(stride) > 30

    def hip(time: float) -> Vector:
        steps = time / period + phase
        travelled = 0 if follows else stride * (time - seconds / 2) / period
        return np.array([WIDTH / 2 + travelled, ground - leg * (1 + 0.02 * np.sin(np.pi * steps) ** 2), 0])

    def foot(time: float, side: int) -> Vector:
        cycle = ((time / period + phase + side) / 2) % 1
        swing = max(cycle - 0.6, 0) / 0.4
        ahead = stride * (0.6 - 2 * cycle + 2 * _eased(swing * 0.9) / _eased(0.9))
        return np.array([hip(time)[0] + ahead, ground - lift * np.sin(np.pi * swing**1.3), 0])

    def shin(side: int) -> Actor:
        def pose(time: float) -> Vector:
            top, bottom = hip(time), foot(time, side)
            return np.array([*(top + bottom)[:2] / 2, np.arctan2(*(bottom - top)[1::-1])])

        return Actor((leg, leg / 5), pose, [])

    contacts = [(step - phase) * period for step in range(1, 30)]
    shoes = [Actor((leg / 3, leg / 8), lambda time, side=side: foot(time, side), []) for side in (0, 1)]  # type: ignore[misc]
    return [
        shin(0),
        shin(1),
        *shoes,
        Actor((leg / 2.5, leg), lambda time: hip(time) - (0, leg / 2, 0), contacts),
    ]


def wanderer(random: Random, seconds: float) -> list[Actor]:
    """Silent: it sways, glides through the frame, or goes gently from one place to another."""
    place, kind = _somewhere(random), random.integers(3)
    wobble = _wobble(random, 2 * 20 ** random.random(), random.uniform(0.4, 2))
    speed = random.normal(0, 1, 3) * (120, 40, 1) * (kind == 1)
    stops = [(_somewhere(random) - place) * random.uniform(0.1, 0.6) * (kind == 2) for _ in range(3)]
    timing = list(zip(random.uniform(0, seconds, 3), random.uniform(0.4, 1.2, 3), strict=True))

    def pose(time: float) -> Vector:
        moves = sum(
            stop * _eased((time - at) / length) for stop, (at, length) in zip(stops, timing, strict=True)
        )
        return np.asarray(
            place + wobble(time) * (1 if kind == 0 else 0.1) + speed * (time - seconds / 2) + moves
        )

    return [Actor(_body(random), pose, [])]


def camera(random: Random, seconds: float) -> Callable[[float], Vector]:
    """Locked off, hand-held, or panning with abrupt starts and stops. The third number is zoom."""
    kind = random.choice(4, p=[0.45, 0.3, 0.15, 0.1])
    shake = _wobble(random, random.uniform(0.5, 4) * (kind in (1, 3)), random.uniform(1, 5))
    knots = np.sort(random.uniform(0, seconds, 6))
    moves = random.normal(0, 1, (3, 6)) * np.array([[22], [6], [0.06]]) * (kind > 1) * (np.arange(6) % 2)
    path = np.clip(np.cumsum(moves, axis=1), -50, 50)
    return lambda time: shake(time) * (1, 1, 0.2) + [np.interp(time, knots, axis) for axis in path]
