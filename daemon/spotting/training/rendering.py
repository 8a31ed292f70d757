"""Rendered scenes, with motion blur, camera moves and the edits that make no sound."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foleyd.daemon.media.movie import Image
from foleyd.daemon.spotting.training import actors
from foleyd.daemon.spotting.training.actors import HEIGHT, WIDTH, Actor, Random

Grey = NDArray[np.float32]

_SECONDS = 3.2
_LEADS = (actors.striker, actors.bouncer, actors.walker, actors.wanderer)


class Scene(NamedTuple):
    times: list[float]
    images: list[Image]
    contacts: list[float]


def _texture(random: Random, stills: Sequence[Image], width: int, height: int) -> Grey:
    if random.random() < 0.55:
        still = stills[int(random.integers(len(stills)))]
        top, left = random.integers(len(still) // 2), random.integers(still.shape[1] // 2)
        base = cv2.resize(still[top:, left:], (width, height)).astype(np.float32)
    else:
        layers = (random.normal(0, 30 * random.random() ** 2, (size, size)) for size in (3, 8, 24, 70))
        base = np.sum([cv2.resize(layer, (width, height)) for layer in layers], axis=0).astype(np.float32)
    return np.asarray((base - base.mean()) * random.uniform(0.3, 1.1) + random.uniform(40, 215), np.float32)


def _sprite(random: Random, stills: Sequence[Image], actor: Actor) -> Grey:
    """Grey and opacity, with a clear border."""
    width, height = (max(round(length), 2) + 4 for length in actor.size)
    opacity = np.zeros((height, width), np.float32)
    if random.random() < 0.5 and width != height:
        opacity[2:-2, 2:-2] = 1
    else:
        cv2.ellipse(opacity, (((width - 1) / 2, (height - 1) / 2), (width - 4, height - 4), 0), 1, -1)
    return np.dstack([_texture(random, stills, width, height) * opacity, opacity])


def render_scene(random: Random, stills: Sequence[Image]) -> Scene:
    cast = [
        actor
        for _ in range(random.choice(4, p=[0.45, 0.3, 0.15, 0.1]))
        for actor in actors.wanderer(random, _SECONDS)
    ]
    cast += _LEADS[random.choice(4, p=[0.58, 0.12, 0.12, 0.18])](random, _SECONDS)
    sprites = [_sprite(random, stills, actor) for actor in cast]
    backdrop, other = (_texture(random, stills, WIDTH + 120, HEIGHT + 120) for _ in range(2))
    camera, rate = actors.camera(random, _SECONDS), random.choice([24, 25, 30])
    shutter = np.linspace(-0.5, 0.5, 4) * random.uniform(0.2, 0.9) / rate if random.random() < 0.65 else [0]
    dissolve_at, dissolve_length = random.uniform(0, _SECONDS * 8), random.uniform(0.2, 1)
    title_at, grain, flicker = (
        random.uniform(0, _SECONDS * 10),
        random.uniform(0.1, 2),
        random.exponential(0.003),
    )

    def exposure(time: float) -> Grey:
        x, y, zoom = camera(time)
        view = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 0, 1 + zoom)
        view[:, 2] += x, y

        def seen(layer: Grey, placement: NDArray[np.float64], border: int) -> Grey:
            return np.asarray(
                cv2.warpAffine(
                    layer, view @ np.vstack([placement, (0, 0, 1)]), (WIDTH, HEIGHT), borderMode=border
                ),
                np.float32,
            )

        blend = np.float32(np.clip((time - dissolve_at) / dissolve_length, 0, 1))
        set_ = backdrop + (other - backdrop) * blend if blend else backdrop
        image = seen(set_, np.array([[1.0, 0, -60], [0, 1, -60]]), cv2.BORDER_REFLECT)
        for actor, sprite in zip(cast, sprites, strict=True):
            across, down, angle = actor.pose(time)
            centre = (sprite.shape[1] / 2, sprite.shape[0] / 2)
            placement = np.asarray(cv2.getRotationMatrix2D(centre, -np.degrees(angle), 1), np.float64)
            placement[:, 2] += across - centre[0], down - centre[1]
            layer = seen(sprite, placement, cv2.BORDER_CONSTANT)
            image += layer[..., 0] - image * layer[..., 1]
        return image

    def frame(time: float) -> Image:
        image = sum(exposure(time + moment) for moment in shutter) / len(shutter) * random.normal(1, flicker)
        grey = np.clip(image + random.standard_normal((HEIGHT, WIDTH), np.float32) * grain, 0, 255).astype(
            np.uint8
        )
        if title_at < time < title_at + 1.2:
            cv2.putText(
                grey,
                f"Reel {title_at:.2f}",
                (30, 40 + round(title_at * 20)),
                cv2.FONT_HERSHEY_SIMPLEX,
                0.8,
                250,
                2,
            )
        return np.asarray(grey, np.uint8)

    times = (np.arange(round(_SECONDS * rate)) / rate).tolist()
    return Scene(times, list(map(frame, times)), [contact for actor in cast for contact in actor.contacts])
