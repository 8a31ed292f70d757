"""Stems and mix. A new file is a copy of the last, with the blocks that differ written over it."""

import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from foleyd.bridge.plan import Plan
from foleyd.bridge.results import Loudness
from foleyd.bridge.timecode import samples
from foleyd.daemon.delivery import meters
from foleyd.daemon.delivery.blocks import BLOCK, Block, blocks_of
from foleyd.daemon.delivery.ledger import Ledger, key_of
from foleyd.daemon.delivery.soundings import soundings, voices_of
from foleyd.daemon.files import replacing, scratch_file
from foleyd.daemon.media.audio import amplitude, decibels
from foleyd.daemon.media.bwf import Tags, WavWriter, quantized
from foleyd.daemon.progress import Report
from foleyd.daemon.project.database import STATE_FOLDER

MIX = "mix.wav"
CEILING_DB = -1.0
_ALL = "mix"


class _Measure(NamedTuple):
    powers: list[float]
    true_peak: float
    stem_peak: float


class _Memo(BaseModel):
    measures: dict[str, _Measure] = Field(default_factory=dict)
    written: dict[str, list[str]] = Field(default_factory=dict)  # each file's blocks' keys


def _measure(block: Block) -> _Measure:
    if not (stems := block.render(meters.MARGIN).values()):
        return _Measure([0.0] * (BLOCK // meters.HOP), 0, 0)
    mix = reduce(np.add, stems)
    stem_peak = max(max(float(audio.max()), -float(audio.min())) for audio in stems)
    return _Measure(meters.hop_powers(mix), meters.true_peak(mix), stem_peak)


class Mix:
    """Measured when it is made. One shared gain holds the mix and all stems under the ceiling."""

    def __init__(self, folder: Path, plan: Plan, report: Report) -> None:
        picture = plan.picture
        assert picture
        self._folder, self._report, self._length = folder, report, samples(picture.duration)
        self._time_reference = samples(float(picture.start_frame / picture.rate))
        voices = voices_of(folder, soundings(plan), self._length)
        self._blocks = blocks_of(((sound.stem, voice) for sound, voice in voices), self._length)
        stems = sorted({stem for block in self._blocks for stem in block.keys})
        self.files = {stem: f"stems/{stem}.wav" for stem in stems} | {_ALL: MIX}
        self._memo_file = path = folder / STATE_FOLDER / "cache/mix.json"
        self._memo = _Memo.model_validate_json(path.read_bytes()) if path.exists() else _Memo()
        self._keys = [key_of(block.keys) if block.keys else "" for block in self._blocks]
        self._measures: dict[str, _Measure] = {}
        for key, block in zip(self._keys, self._blocks, strict=True):
            if not (known := self._measures.get(key) or self._memo.measures.get(key)):
                report("Measuring the mix", block.first / self._length)
            self._measures[key] = known or _measure(block)
        highest = max(max(measure[1:]) for measure in self._measures.values())
        # In steps, so that few edits move it, since then every block changes.
        self._gain_db = min(math.floor(10 * (CEILING_DB - 0.02 - decibels(highest or 1e-9))) / 10, 0)
        self.key = key_of(self._keys_of(_ALL))

    def loudness(self) -> Loudness:
        gain, measures = amplitude(self._gain_db), [self._measures[key] for key in self._keys]
        powers = [power for measure in measures for power in measure.powers]
        lufs = meters.lufs(powers[: -(-self._length // meters.HOP)], gain)
        peak = max(measure.true_peak for measure in measures) * gain
        return Loudness(
            lufs=None if lufs is None else round(lufs, 2),
            true_peak_db=round(decibels(peak), 2) if peak else None,
            shared_gain_db=self._gain_db,
        )

    def peak_during(self, start: float, end: float) -> float:
        first, last, peak = samples(start), samples(end), 0.0
        for block in self._blocks[first // BLOCK : last // BLOCK + 1]:
            if stems := block.render().values():
                part = reduce(np.add, stems)[max(first - block.first, 0) : last - block.first]
                peak = float(np.abs(part).max(initial=peak))
        return peak * amplitude(self._gain_db)

    def _keys_of(self, stem: str) -> list[str]:
        """One for each block, empty for silence, and lastly one for the header."""
        keys = self._keys if stem == _ALL else [block.keys.get(stem, "") for block in self._blocks]
        header = key_of(self._length, self._time_reference)
        return [*(key and f"{key} {self._gain_db:g}" for key in keys), header]

    def deliver(self, ledger: Ledger) -> None:
        wanted = {stem: self._keys_of(stem) for stem in self.files}
        stale = [
            stem for stem, name in self.files.items() if not ledger.is_current(name, key_of(wanted[stem]))
        ]
        with ExitStack() as stack, ThreadPoolExecutor() as pool:
            paths = {stem: stack.enter_context(scratch_file(self._folder / STATE_FOLDER)) for stem in stale}
            copies = pool.map(lambda stem: self._copy(ledger, stem, wanted[stem], paths[stem]), stale)
            self._write(paths, dict(zip(stale, copies, strict=True)), wanted)
            for stem in stale:
                ledger.publish(self.files[stem], paths[stem], key_of(wanted[stem]))
        if stale:
            with replacing(self._memo_file) as scratch:
                scratch.write_text(_Memo(measures=self._measures, written=wanted).model_dump_json(), "ascii")

    def _copy(self, ledger: Ledger, stem: str, wanted: list[str], scratch: Path) -> list[str]:
        """Starts from the last file, if it is untouched and of use. Returns the keys of what it holds."""
        name, written = self.files[stem], self._memo.written.get(stem, [""])
        is_alike = written[-1] == wanted[-1] and any(set(written[:-1]) & set(wanted) - {""})
        if not (is_alike and ledger.is_current(name, key_of(written))):
            return []
        shutil.copyfile(self._folder / ledger.place_of(name), scratch)
        return written

    def _write(
        self, paths: dict[str, Path], held: dict[str, list[str]], wanted: dict[str, list[str]]
    ) -> None:
        with ExitStack() as stack:
            writers = {
                stem: stack.enter_context(
                    WavWriter(path, 2, Tags(f"foleyd {stem}", "", self._time_reference), bool(held[stem]))
                )
                for stem, path in paths.items()
            }
            for index, block in enumerate(self._blocks):
                size, pcm = block.last - block.first, {}
                differing = [
                    stem
                    for stem in writers
                    if wanted[stem][index] != (held[stem][index] if held[stem] else "")
                ]
                if differing:
                    self._report("Mixing", block.first / self._length)
                    gain = amplitude(self._gain_db)
                    pcm = {stem: quantized(audio * gain) for stem, audio in block.render().items()}
                    silence = np.zeros((size, 2), np.int32)
                    # Summed after rounding, so that the stems add up to the mix exactly.
                    pcm[_ALL] = sum(pcm.values(), silence)
                for stem, writer in writers.items():
                    writer.write(pcm.get(stem, silence)) if stem in differing else writer.skip(size)
