"""An item as it sounds: its take at its pitch and rate, cut, faded, levelled and panned."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from python_stretch import Signalsmith

from foleyd.bridge.filenames import Baked
from foleyd.bridge.plan import Take
from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.files import replacing
from foleyd.daemon.media.audio import (
    BLOCK,
    Audio,
    amplitude,
    crossfaded,
    excerpt,
    pan_law,
    read_range,
    resampled,
)
from foleyd.daemon.media.bwf import Tags, write_wav
from foleyd.daemon.project.database import STATE_FOLDER
from foleyd.daemon.project.takes import take_path


class Voice(NamedTuple):
    """Times are samples of the output."""

    path: Path
    file_start: int
    start: int
    end: int
    fade_in: int
    fade_out: int
    gains: tuple[float, ...]  # for each output channel
    crossfades: tuple[bool, bool] = (False, False)
    room: str | None = None

    def render(self, first: int, last: int) -> Audio:
        audio = read_range(self.path, first - self.file_start, last - first)
        if first < self.start + self.fade_in:
            at = np.arange(first, min(last, self.start + self.fade_in))
            audio[: len(at)] *= _curve((at - self.start + 1) / self.fade_in, self.crossfades[0])
        if last > self.end - self.fade_out:
            at = np.arange(max(first, self.end - self.fade_out), last)
            audio[len(audio) - len(at) :] *= _curve((self.end - 1 - at) / self.fade_out, self.crossfades[1])
        return audio * np.array(self.gains, np.float32)


def _curve(through: np.typing.NDArray[np.floating], equal_power: bool) -> Audio:
    return np.asarray(np.sin(through * np.pi / 2) if equal_power else through, np.float32)[:, None]


def pan_gains(gain_db: float, pan: float, channels: int) -> tuple[float, float]:
    left, right = (pan_law(pan, channels) * amplitude(gain_db)).tolist()
    return left, right


def retuned(folder: Path, take: Take, pitch: float, rate: float) -> Path:
    """The take at another pitch and rate, with its attack at `take.attack / rate`."""
    original = take_path(folder, take.id)
    if not pitch and rate == 1:
        return original
    path = folder / STATE_FOLDER / "cache" / f"{take.id}_{pitch:.4f}_{rate:.6f}.wav"
    if not path.exists():
        speed, length = 2 ** (pitch / 12), samples(take.seconds / rate)
        # Stretching smears an attack, so a one-shot is resampled unless its own rate demands otherwise.
        if not take.sustained and (rate == 1 or math.isclose(speed, rate, rel_tol=1e-3)):
            audio = resampled(read_range(original, 0, samples(take.seconds)), speed)
            blocks = excerpt(
                [audio], samples(take.attack / speed - take.attack / rate), length, take.channels
            )
        else:
            blocks = excerpt(_stretched(original, take, pitch, rate), 0, length, take.channels)
        with (
            replacing(path) as scratch,
            soundfile.SoundFile(scratch, "w", SAMPLE_RATE, take.channels, "FLOAT", format="RF64") as file,
        ):
            for block in blocks:
                file.write(block)
    return path


def _stretched(path: Path, take: Take, pitch: float, rate: float) -> Iterator[Audio]:
    overlap, margin = samples(0.05), samples(0.3)
    length = samples(take.seconds / rate)

    def chunk(first: int) -> Audio:
        wanted = min(BLOCK, length - first) + overlap
        stretch = Signalsmith.Stretch()
        stretch.preset(take.channels, SAMPLE_RATE)
        stretch.setTransposeSemitones(pitch)
        stretch.timeFactor = rate
        audio = read_range(path, round((first - margin) * rate), round((wanted + 2 * margin) * rate))
        return np.asarray(stretch.process(np.ascontiguousarray(audio.T)), np.float32).T[
            margin : margin + wanted
        ]

    return crossfaded(map(chunk, range(0, length, BLOCK)), overlap)


def write_variant(folder: Path, take: Take, baked: Baked, path: Path) -> None:
    """A take with levels in its audio, for a host that cannot put them on the item."""
    if path.is_file():
        return
    lead = samples(baked.lead)
    end_of_take = lead + samples(max(take.seconds, take.attack + baked.tail) / baked.rate)
    start = lead + samples((take.attack + baked.head) / baked.rate) if baked.fadein else lead
    end = lead + samples((take.attack + baked.tail) / baked.rate) if baked.fadeout else end_of_take
    gains = (
        pan_gains(baked.gain, baked.pan, take.channels)
        if baked.pan
        else (amplitude(baked.gain),) * take.channels
    )
    source = retuned(folder, take, baked.pitch, baked.rate)
    voice = Voice(source, lead, start, end, samples(baked.fadein), samples(baked.fadeout), gains)
    blocks = (voice.render(first, min(first + BLOCK, end)) for first in range(start, end, BLOCK))
    # Long enough to reach the next whole frame at any usual rate.
    padded = excerpt(blocks, -start, end_of_take + samples(0.1), len(gains))
    with replacing(path) as scratch:
        write_wav(
            scratch, padded, len(gains), Tags(take.label, f"{take.origin}: {take.source}; levels baked in")
        )
