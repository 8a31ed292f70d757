"""The mix as blocks that can each be made alone, so that an edit makes only those that it touches."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from foleyd.bridge.timecode import samples
from foleyd.daemon.delivery import rooms
from foleyd.daemon.delivery.ledger import key_of
from foleyd.daemon.delivery.meters import MARGIN
from foleyd.daemon.delivery.voices import Voice
from foleyd.daemon.media.audio import Audio

BLOCK = samples(2)


class Block(NamedTuple):
    first: int
    last: int
    voices: dict[str, list[Voice]]
    keys: dict[str, str]  # for each stem that sounds; equal keys mean equal audio

    def render(self, margin: int = 0) -> dict[str, Audio]:
        first, last = self.first - MARGIN, self.last + MARGIN
        stems = {
            stem: (_reverberated if stem == rooms.STEM else _summed)(voices, first, last)
            for stem, voices in self.voices.items()
        }
        return {stem: audio[MARGIN - margin : len(audio) - MARGIN + margin] for stem, audio in stems.items()}


def _summed(voices: Iterable[Voice], first: int, last: int) -> Audio:
    bus = np.zeros((last - first, 2), np.float32)
    for voice in voices:
        if (start := max(voice.start, first)) < (end := min(voice.end, last)):
            bus[start - first : end - first] += voice.render(start, end)
    return bus


def _reverberated(voices: list[Voice], first: int, last: int) -> Audio:
    wet = np.zeros((last - first, 2), np.float32)
    for room in filter(None, dict.fromkeys(voice.room for voice in voices)):
        sent = _summed((voice for voice in voices if voice.room == room), first - rooms.ring(room), last)
        wet += rooms.reverberated(room, sent)
    return wet


def blocks_of(voices: Iterable[tuple[str, Voice]], length: int) -> list[Block]:
    """`voices` are paired with their stems."""
    count = -(-length // BLOCK)
    heard: list[dict[str, list[tuple[str, Voice]]]] = [defaultdict(list) for _ in range(count)]
    for stem, voice in voices:
        # Without its folder, so that a moved project is not mixed again.
        key = key_of(voice.path.name, voice[1:])
        for name, ring in ((stem, 0), *([(rooms.STEM, rooms.ring(voice.room))] if voice.room else ())):
            first, last = max(voice.start - MARGIN, 0) // BLOCK, (voice.end + ring + MARGIN) // BLOCK
            for stems in heard[first : last + 1]:
                stems[name].append((key, voice))
    blocks = []
    for first, stems in zip(range(0, length, BLOCK), heard, strict=True):
        last = min(first + BLOCK, length)
        ordered = {stem: sorted(stems[stem], key=lambda entry: entry[0]) for stem in sorted(stems)}
        keys = {stem: key_of(first, last, [key for key, _ in entries]) for stem, entries in ordered.items()}
        blocks.append(Block(first, last, {stem: [one for _, one in ordered[stem]] for stem in ordered}, keys))
    return blocks
