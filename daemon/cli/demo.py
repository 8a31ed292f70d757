"""A short clip drawn from nothing: a ball that bounces across a wooden floor."""

import math
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from foleyd.bridge.errors import Refused
from foleyd.daemon.files import replacing

RATE = 24
BOUNCE_FRAMES = (14, 40, 62, 80, 95)
_LAST_FRAME = 120
_WIDTH, _HEIGHT, _HORIZON, _FLOOR, _RADIUS = 640, 360, 225, 300, 38
_GRAVITY = 2.3
_CLIP = "ball.mp4"


def demo_clip(folder: Path) -> Path:
    if folder.exists() and not (
        folder.is_dir() and {entry.name for entry in folder.iterdir()} <= {_CLIP, "project"}
    ):
        raise Refused(f"{folder} holds other files; choose a new or empty folder")
    if not (folder / _CLIP).exists():
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / _CLIP) as scratch, av.open(str(scratch), "w") as movie:
            stream = movie.add_stream("libx264", RATE, {"crf": "18", "preset": "veryfast"})
            stream.codec_context.width, stream.codec_context.height = _WIDTH, _HEIGHT
            room = _room()
            for frame in range(_LAST_FRAME):
                movie.mux(stream.encode(av.VideoFrame.from_ndarray(_with_ball(room, frame))))
            movie.mux(stream.encode(None))
    return folder / _CLIP


def _room() -> NDArray[np.uint8]:
    random = np.random.default_rng(0)
    room = np.empty((_HEIGHT, _WIDTH, 3))
    room[:_HORIZON] = (205, 210, 214) + cv2.GaussianBlur(random.normal(0, 25, (_HORIZON, _WIDTH)), (0, 0), 2)[
        ..., None
    ]
    top, depth = _HORIZON, 9
    while top < _HEIGHT:
        plank = room[top : top + depth]
        grain = cv2.GaussianBlur(random.normal(0, 70, plank.shape[:2]), (0, 0), sigmaX=14, sigmaY=0.6)
        plank[:] = np.array((176, 124, 72)) * random.uniform(0.88, 1.1) + grain[..., None]
        plank[0] *= 0.6
        plank[:, random.integers(_WIDTH, size=2)] *= 0.6
        top, depth = top + depth, round(depth * 1.25)
    room[_HORIZON - 14 : _HORIZON] = 240
    return np.clip(room, 0, 255).astype(np.uint8)


def _height(frame: int) -> float:
    before = max((bounce for bounce in BOUNCE_FRAMES if bounce <= frame), default=-BOUNCE_FRAMES[0])
    after = min((bounce for bounce in BOUNCE_FRAMES if bounce > frame), default=frame)
    return _GRAVITY * (frame - before) * (after - frame) / 2


def _with_ball(room: NDArray[np.uint8], frame: int) -> NDArray[np.uint8]:
    image, height = room.copy(), _height(frame)
    travel = min(frame, BOUNCE_FRAMES[-1])
    x, y = 110 + round(4.3 * travel), _FLOOR - _RADIUS - round(height)
    cv2.ellipse(
        image,
        (x, _FLOOR),
        (round(_RADIUS * (1 - height / 400)), 6),
        0,
        0,
        360,
        (105, 72, 42),
        -1,
        cv2.LINE_AA,
    )
    for step in range(_RADIUS):
        light = 0.65 + 0.45 * math.sqrt(step / _RADIUS)
        colour = (min(232 * light, 255), 112 * light, 36 * light)
        cv2.circle(image, (x - step // 3, y - step // 3), _RADIUS - step, colour, -1, cv2.LINE_AA)
    for axes in ((_RADIUS, 0), (0, _RADIUS), (_RADIUS * 3 // 5, _RADIUS)):
        cv2.ellipse(image, (x, y), axes, 4 * travel, 0, 360, (50, 25, 15), 2, cv2.LINE_AA)
    return image
