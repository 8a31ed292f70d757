"""What moves between frames, less the camera's own motion, on a coarse grid."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foleyd.daemon.media.movie import Frame, Image

CHANNELS = 6
BUSIEST_SHARE = 0.015
_PIXELS = 224 * 128
_CELL = 8
_SHORTEST_STEP = 1 / 40
_SAME_FRAME = 0.05
_UNEXPLAINED_AT_A_CUT = 0.4

# (channel, row, column): flow across and down; mean, greatest and signed change; change that flow leaves.
Motion = NDArray[np.float16]


class Moment(NamedTuple):
    frame: Frame
    motion: Motion | None  # since the frame before; None at a cut


def analysis_size(aspect: float) -> tuple[int, int]:
    width = (_PIXELS * min(max(aspect, 0.25), 4)) ** 0.5
    return round(width / _CELL) * _CELL, round(_PIXELS / width / _CELL) * _CELL


class MotionMeter:
    def __init__(self, width: int, height: int) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setVariationalRefinementIterations(2)
        self._size, self._cells = (width, height), (width // _CELL, height // _CELL)
        self._pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
        self._centres = self._pooled(self._pixels).reshape(-1, 2)

    def _pooled(self, field: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(cv2.resize(field, self._cells, interpolation=cv2.INTER_AREA), np.float32)

    def between(self, before: Image, after: Image) -> Motion | None:
        flow = self._flow.calc(before, after, None)  # type: ignore[call-overload]
        earlier, later = before.astype(np.float32), after.astype(np.float32)
        followed = cv2.remap(
            later, self._pixels + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        unexplained = np.abs(followed - earlier, dtype=np.float32)
        contrast = max(float(earlier.std()), float(later.std()), 12)
        if unexplained.mean() > _UNEXPLAINED_AT_A_CUT * contrast:
            return None
        moved = self._centres + self._pooled(flow).reshape(-1, 2)
        camera, _ = cv2.estimateAffinePartial2D(self._centres, moved, ransacReprojThreshold=0.5, maxIters=100)
        camera = np.eye(2, 3) if camera is None else camera
        own = (moved - self._centres @ camera[:, :2].T - camera[:, 2]).T.reshape(2, *self._cells[::-1])
        # Where the camera uncovers new picture, the earlier frame stands in, and so nothing has changed.
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        steadied = cv2.warpAffine(later, camera, self._size, earlier.copy(), flags, cv2.BORDER_TRANSPARENT)
        change = np.asarray(steadied - earlier, np.float32)
        greatest = (
            np.abs(change).reshape(self._cells[1], _CELL, -1).max(axis=1).reshape(-1, _CELL).max(axis=1)
        )
        changes = [
            self._pooled(np.abs(change)),
            greatest.reshape(own.shape[1:]) / 4,
            self._pooled(change),
            self._pooled(unexplained),
        ]
        return np.asarray(np.arcsinh([*own * 1.5, *np.array(changes) * (12 / contrast)]), np.float16)


def own_change(motion: Motion) -> NDArray[np.float32]:
    """How much the busiest part of each frame changes, less what happens to all of it."""
    change = np.sort(np.sinh(motion[:, 2].astype(np.float32)).reshape(len(motion), -1))
    busiest = change[:, -round(change.shape[1] * BUSIEST_SHARE) :].mean(axis=1)
    return np.asarray(np.maximum(busiest - 2 * change[:, change.shape[1] // 2], 0), np.float32)


def moments(frames: Iterable[Frame], aspect: float) -> Iterator[Moment]:
    size = analysis_size(aspect)
    meter = MotionMeter(*size)
    last_time, last_image = -np.inf, None
    for frame in frames:
        if frame.time - last_time < _SHORTEST_STEP:
            continue
        image = frame.image(*size, "gray")
        if last_image is not None:
            # A frame repeated by a rate conversion is not a stop.
            if frame.time - last_time < 0.06 and cv2.absdiff(image, last_image).mean() < _SAME_FRAME:
                continue
            yield Moment(frame, meter.between(last_image, image))
        last_time, last_image = frame.time, image
