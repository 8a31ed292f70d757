"""Motion in the picture, less the camera's: where and when something loses speed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foleyd.daemon.media.movie import Frame, Image

_PIXELS = 224 * 128
_CELL = 8
_SHORTEST_STEP = 1 / 40
_TOP_SHARE = 0.03
_SAME_FRAME = 0.05

Field = NDArray[np.float32]


class Moment(NamedTuple):
    """Speeds are in picture widths a second."""

    frame: Frame
    braking: float  # speed lost from the step before this frame to the step after
    speed: float
    x: float  # where, from 0 to 1
    y: float
    is_cut: bool


def analysis_size(aspect: float) -> tuple[int, int]:
    width = (_PIXELS * min(max(aspect, 0.25), 4)) ** 0.5
    return round(width / _CELL) * _CELL, round(_PIXELS / width / _CELL) * _CELL


class _Flow:
    def __init__(self, width: int, height: int) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._cells = (width // _CELL, height // _CELL)
        self._pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
        self._centres = cv2.resize(self._pixels, self._cells, interpolation=cv2.INTER_AREA).reshape(-1, 2)

    def between(self, before: Image, after: Image) -> tuple[Field, bool]:
        """Each cell's own movement in pixels, and whether the frames are of different shots."""
        flow = self._flow.calc(before, after, None)  # type: ignore[call-overload]
        explained = cv2.remap(
            after, self._pixels + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        is_cut = float(cv2.absdiff(before, explained).mean()) > 0.3 * max(
            float(before.std()), float(after.std()), 10
        )
        moved = self._centres + cv2.resize(flow, self._cells, interpolation=cv2.INTER_AREA).reshape(-1, 2)
        camera, _ = cv2.estimateAffinePartial2D(self._centres, moved, ransacReprojThreshold=0.5)
        expected = self._centres if camera is None else self._centres @ camera[:, :2].T + camera[:, 2]
        return np.asarray(moved - expected, np.float32), is_cut

    def centre_of(self, cells: NDArray[np.intp], weights: Field) -> tuple[float, float]:
        x, y = np.average(self._centres[cells], axis=0, weights=weights + 1e-9) / self._cells / _CELL
        return float(x), float(y)


def moments(frames: Iterable[Frame], aspect: float) -> Iterator[Moment]:
    width, height = analysis_size(aspect)
    flow = _Flow(width, height)
    last: tuple[Frame, Image] | None = None
    arriving: Field | None = None
    for frame in frames:
        if last and frame.time - last[0].time < _SHORTEST_STEP:
            continue
        image = frame.image(width, height, "gray")
        if last:
            step = frame.time - last[0].time
            # A frame repeated by a rate conversion is not a stop.
            if step < 0.06 and cv2.absdiff(image, last[1]).mean() < _SAME_FRAME:
                continue
            movement, is_cut = flow.between(last[1], image)
            leaving = movement / np.float32(step * max(width, height))
            if is_cut:
                yield Moment(frame, 0, 0, 0.5, 0.5, True)
            else:
                yield _moment(last[0], leaving if arriving is None else arriving, leaving, flow)
            arriving = None if is_cut else leaving
        last = frame, image


def _moment(frame: Frame, arriving: Field, leaving: Field, flow: _Flow) -> Moment:
    speed = np.linalg.norm(arriving, axis=1)
    # Speed lost along a cell's own direction counts both stops and reversals.
    lost = np.maximum(speed - (arriving * leaving).sum(axis=1) / (speed + 1e-9), 0)
    count = max(round(len(lost) * _TOP_SHARE), 1)
    top = np.argpartition(lost, -count)[-count:]
    fastest = float(np.partition(speed, -count)[-count:].mean())
    return Moment(frame, float(lost[top].mean()), fastest, *flow.centre_of(top, lost[top]), False)
