"""Thumbnails and waveforms for the cue page. They are kept, so that an edit draws only its own."""

import base64
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import soundfile

from foleyd.bridge.plan import Take
from foleyd.daemon.files import replacing
from foleyd.daemon.media.movie import frames, probe
from foleyd.daemon.progress import Report
from foleyd.daemon.project.takes import take_path

_THUMBNAIL_HEIGHT = 54
_WORTH_A_SEEK = 1.0
_POINTS_A_SECOND, _FEWEST_POINTS, _MOST_POINTS = 12, 24, 600


class Sketches:
    def __init__(self, folder: Path, store: Path) -> None:
        self._folder, self._store = folder, store
        self._kept: dict[str, str] = json.loads(store.read_bytes()) if store.exists() else {}
        self._used: dict[str, str] = {}

    def save(self) -> None:
        if self._used != self._kept:
            with replacing(self._store) as scratch:
                scratch.write_text(json.dumps(self._used), "ascii")

    def waveform(self, take: Take) -> str:
        """An SVG outline that spans the take, in a box 99 high and `points(take)` wide."""
        if take.id not in self._used:
            self._used[take.id] = self._kept.get(take.id) or _outline(
                take_path(self._folder, take.id), points(take)
            )
        return self._used[take.id]

    def thumbnails(self, proxy: Path, times: Iterable[float], report: Report) -> dict[float, str]:
        keys = {time: f"{proxy.name} {time}" for time in times}
        drawn = dict(
            _stills(proxy, sorted(time for time, key in keys.items() if key not in self._kept), report)
        )
        self._used |= {key: drawn.get(time) or self._kept.get(key, "") for time, key in keys.items()}
        return {time: self._used[key] for time, key in keys.items()}


def points(take: Take) -> int:
    return min(max(round(take.seconds * _POINTS_A_SECOND), _FEWEST_POINTS), _MOST_POINTS)


def _outline(path: Path, count: int) -> str:
    with soundfile.SoundFile(path) as file:
        peaks = np.array(
            [np.abs(block).max() for block in file.blocks(-(-file.frames // count), dtype="float32")]
        )
    heights = np.rint(49 * np.sqrt(peaks / (peaks.max() or 1))).astype(int)
    edge = [*enumerate(50 - heights), *reversed(list(enumerate(51 + heights)))]
    return "M" + " ".join(f"{x} {y}" for x, y in edge) + "z"


def _stills(proxy: Path, times: list[float], report: Report) -> Iterator[tuple[float, str]]:
    movie, total = probe(proxy) if times else None, len(times)
    while movie and times:
        report("Drawing the cue page", 1 - len(times) / total)
        gaps = np.flatnonzero(np.diff(times) > _WORTH_A_SEEK)
        run, times = times[: (size := min(gaps[0] + 1 if len(gaps) else len(times), 200))], times[size:]
        step, last = float(1 / movie.rate), movie.duration - 0.01
        for frame in frames(movie, (min(run[0], last), run[-1] + step)):
            while run and min(run[0], last) < frame.time + step - 1e-3:
                image = frame.image(
                    max(round(_THUMBNAIL_HEIGHT * movie.aspect), 2), _THUMBNAIL_HEIGHT, "bgr24"
                )
                jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 65])[1]
                yield run.pop(0), base64.b64encode(jpeg.tobytes()).decode()
