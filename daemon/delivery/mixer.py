"""Stems and mix, block by block, so that memory does not grow with the picture."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from foleyd.bridge.items import Item, items_of
from foleyd.bridge.lanes import pass_of
from foleyd.bridge.plan import Plan, Take
from foleyd.bridge.protocol import Loudness
from foleyd.bridge.timecode import SAME_TIME, samples
from foleyd.daemon.delivery import rooms
from foleyd.daemon.delivery.meters import LoudnessMeter, TruePeakMeter
from foleyd.daemon.delivery.voices import Voice, pan_gains, retuned
from foleyd.daemon.media.audio import Audio, amplitude, decibels
from foleyd.daemon.media.bwf import Tags, WavWriter, quantized
from foleyd.daemon.progress import Report

CEILING_DB = -1.0
_BLOCK = samples(2)
_CUT_FADE = 0.003
_SUSTAINED_FADE = 0.01
_FADE_AT_AN_ATTACK = 0.0003
_CROSSFADE = 0.04


class Sounding(NamedTuple):
    item: Item
    take: Take
    stem: str
    room: str | None


def soundings(plan: Plan) -> list[Sounding]:
    """The items that can be heard, without their names, which cannot."""
    return [
        Sounding(
            item._replace(name="", track=""),
            take.but(recipe=""),
            pass_of(item.track) or take.track,
            event.room,
        )
        for event in plan.events
        if (take := event.take) and take.origin != "none" and not event.muted
        for item in items_of(event)
    ]


class _Joins:
    """Finds what starts where an item ends, and the reverse."""

    def __init__(self, sounds: list[Sounding]) -> None:
        self._at: dict[tuple[bool, int], list[Sounding]] = defaultdict(list)
        for sound in sounds:
            self._at[True, samples(sound.item.end)].append(sound)
            self._at[False, samples(sound.item.start)].append(sound)

    def edge(self, sound: Sounding, is_head: bool) -> tuple[float, bool]:
        """The fade at one end of an item, and whether it is half of a crossfade."""
        item, take = sound.item, sound.take
        if chosen := item.fade_in if is_head else item.fade_out:
            return chosen, False
        time = samples(item.start if is_head else item.end)
        for other in (other for near in (-1, 0, 1) for other in self._at.get((is_head, time + near), ())):
            if other.item.fade_out if is_head else other.item.fade_in:
                continue
            if other.take.id == take.id and abs(other.item.anchor - item.anchor) < 2 * SAME_TIME:
                return 0, False
            if take.sustained and other.take.sustained and other.take.label == take.label:
                return _CROSSFADE, True
        if is_head and item.offset < SAME_TIME and not take.sustained:
            return 0, False
        if is_head and -_SUSTAINED_FADE < item.head < SAME_TIME and take.track != "ambience":
            return _FADE_AT_AN_ATTACK - min(item.head, 0) / 2, False
        return _SUSTAINED_FADE if take.sustained else _CUT_FADE, False


def voices_of(folder: Path, sounds: list[Sounding], length: int) -> Iterator[tuple[Sounding, Voice]]:
    joins = _Joins(sounds)
    for sound in sounds:
        item, take, _, room = sound
        (fade_in, cross_in), (fade_out, cross_out) = joins.edge(sound, True), joins.edge(sound, False)
        start, end = (
            samples(item.start - cross_in * fade_in / 2),
            samples(item.end + cross_out * fade_out / 2),
        )
        if end > length and not item.fade_out:
            end, fade_out = length, _CUT_FADE
        if start < min(end, length):
            yield (
                sound,
                Voice(
                    retuned(folder, take, item.pitch, item.rate),
                    samples(item.anchor) - samples(take.attack / item.rate),
                    start,
                    end,
                    min(samples(fade_in), end - start),
                    min(samples(fade_out), end - start),
                    pan_gains(item.gain_db, item.pan, take.channels),
                    (cross_in, cross_out),
                    room,
                ),
            )


def _blocks(voices: list[tuple[str, Voice]], length: int) -> Iterator[tuple[int, dict[str, Audio]]]:
    """Each block's length, and the audio of the stems that sound in it."""
    waiting = sorted(voices, key=lambda entry: -entry[1].start)
    active: list[tuple[str, Voice]] = []
    reverberation = rooms.Reverberation()
    for first in range(0, length, _BLOCK):
        last = min(first + _BLOCK, length)
        while waiting and waiting[-1][1].start < last:
            active.append(waiting.pop())
        stems: dict[str, Audio] = {}
        sends: dict[str, Audio] = {}
        for stem, voice in active:
            start, end = max(voice.start, first), min(voice.end, last)
            audio = voice.render(start, end)
            for buses, name in ((stems, stem), (sends, voice.room)):
                if name and name not in buses:
                    buses[name] = np.zeros((last - first, 2), np.float32)
                if name:
                    buses[name][start - first : end - first] += audio
        if (wet := reverberation.next_block(sends, last - first)) is not None:
            stems[rooms.STEM] = wet
        active = [entry for entry in active if entry[1].end > last]
        yield last - first, stems


def write_mix(
    folder: Path,
    sounds: list[Sounding],
    length: int,
    files: Mapping[str, Path],
    time_reference: int,
    report: Report,
) -> Loudness:
    """`files` names a path for "mix" and for each stem. One shared gain holds them all under the ceiling."""
    voices = [(sound.stem, voice) for sound, voice in voices_of(folder, sounds, length)]
    gain = 1.0
    while True:
        loudness, mix_peak, highest = _write_pass(voices, length, files, gain, time_reference, report)
        if highest <= amplitude(CEILING_DB):
            return Loudness(
                lufs=None if loudness is None else round(loudness, 2),
                true_peak_db=round(decibels(mix_peak), 2) if mix_peak else None,
                shared_gain_db=round(decibels(gain), 2),
            )
        gain *= amplitude(CEILING_DB - 0.05) / highest


def _write_pass(
    voices: list[tuple[str, Voice]],
    length: int,
    files: Mapping[str, Path],
    gain: float,
    time_reference: int,
    report: Report,
) -> tuple[float | None, float, float]:
    loudness, true_peak, stem_peak = LoudnessMeter(), TruePeakMeter(), 0.0
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(WavWriter(path, 2, Tags(f"foleyd {name}", "", time_reference)))
            for name, path in files.items()
        }
        for size, stems in _blocks(voices, length):
            report("Mixing", writers["mix"].length / length)
            for audio in stems.values():
                audio *= gain
                stem_peak = max(stem_peak, float(audio.max()), -float(audio.min()))
            pcm = {name: quantized(audio) for name, audio in stems.items()}
            if stems:
                # Summed after rounding, so that the stems add up to the mix exactly.
                pcm["mix"] = sum(pcm.values())  # type: ignore[assignment]
                mix: Audio = sum(stems.values())  # type: ignore[assignment]
                loudness.add(mix)
                true_peak.add(mix)
            else:
                loudness.skip(size)
            for name, writer in writers.items():
                writer.write(pcm[name]) if name in pcm else writer.skip(size)
    true_peak.add(np.zeros((64, 2), np.float32))
    return loudness.lufs(), true_peak.peak, max(true_peak.peak, stem_peak)
