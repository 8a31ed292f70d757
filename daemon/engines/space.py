"""Width and movement, in a stereo copy of the take: hosts have no common way to put them on an item."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from foleyd.bridge.plan import Event, Take
from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.engines.interface import Sound
from foleyd.daemon.media.audio import BLOCK, Audio, pan_law, read_range

_SIDE_DELAY = samples(0.011)


def spatialised(path: Path, dry: Take, event: Event) -> Sound:
    length = samples(dry.seconds)
    times, pans = zip(*sorted(event.pan_path) or [(0, 0)], strict=True)

    def blocks() -> Iterator[Audio]:
        for first in range(0, length, BLOCK):
            size = min(BLOCK, length - first)
            audio = read_range(path, first, size)
            middle = audio.mean(axis=1)
            if dry.channels == 2:
                side = (audio[:, 0] - middle) * event.width
            else:
                # A delayed copy, opposed on the two sides, widens mono and vanishes when they are summed.
                side = read_range(path, first - _SIDE_DELAY, size)[:, 0] * max(event.width - 1, 0) * 0.6
            pan = np.interp(np.arange(first, first + size) / SAMPLE_RATE - dry.attack, times, pans)
            yield (np.stack([middle + side, middle - side], axis=1) * pan_law(pan, dry.channels)).astype(
                np.float32
            )

    return Sound(blocks(), length, samples(dry.attack), 2, dry.sustained, dry.track, dry.origin, dry.source)
