"""Tiny grey copies of every frame that a project has used, by which a flattened recut is recognised."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foleyd.bridge.spans import Span, subtract
from foleyd.daemon.files import replacing
from foleyd.daemon.media.movie import Frame, Image, Movie, frames
from foleyd.daemon.progress import Report

_SIZE = (16, 16)
_READ_SIZE = (128, 128)
_BLACK = 12


class Prints(NamedTuple):
    source: str
    span: Span
    times: NDArray[np.float64]
    images: NDArray[np.uint8]


def _without_bars(image: Image) -> Image:
    """A letterboxed or pillarboxed copy should match its original."""
    lit_rows, lit_columns = (image.max(axis=axis) > _BLACK for axis in (1, 0))
    top, left = (min(int(lit.argmax()), int(lit[::-1].argmax())) for lit in (lit_rows, lit_columns))
    return image[top : len(image) - top, left : image.shape[1] - left]


class Printer:
    def __init__(self) -> None:
        self._times: list[float] = []
        self._images = bytearray()

    def add(self, frame: Frame) -> None:
        image = _without_bars(frame.image(*_READ_SIZE, "gray"))
        self._times.append(frame.time)
        self._images += cv2.resize(image, _SIZE, interpolation=cv2.INTER_AREA).tobytes()

    def prints(self, source: str, span: Span) -> Prints:
        images = np.frombuffer(self._images, np.uint8).reshape(-1, _SIZE[0] * _SIZE[1])
        return Prints(source, span, np.array(self._times), images)


def take_prints(movie: Movie, span: Span, report: Report) -> Prints:
    printer = Printer()
    for index, frame in enumerate(frames(movie, span)):
        if index % 100 == 0:
            report("Reading frames", (frame.time - span[0]) / (span[1] - span[0]))
        printer.add(frame)
    return printer.prints(movie.id, span)


class PrintStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, dict[Span, Path]] = {}
        for path in folder.glob("*_*_*.npz"):
            source, start, end = path.stem.split("_")
            self._files.setdefault(source, {})[int(start) / 1e6, int(end) / 1e6] = path

    def sources(self) -> set[str]:
        return set(self._files)

    def lacking(self, source: str, spans: Iterable[Span]) -> list[Span]:
        return subtract(spans, self._files.get(source, {}))

    def load(self) -> list[Prints]:
        loaded = []
        for source, files in self._files.items():
            for span, path in sorted(files.items()):
                with np.load(path) as stored:
                    loaded.append(Prints(source, span, stored["times"], stored["images"]))
        return loaded

    def add(self, prints: Prints) -> None:
        start, end = (round(max(edge, 0) * 1e6) for edge in prints.span)
        with replacing(self._folder / f"{prints.source}_{start}_{end}.npz") as scratch:
            np.savez(scratch, times=prints.times, images=prints.images)
