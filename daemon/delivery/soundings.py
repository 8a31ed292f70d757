"""The items that can be heard, and the fades at their edges."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from foleyd.bridge.items import Item, items_of
from foleyd.bridge.lanes import pass_of
from foleyd.bridge.plan import Plan, Take
from foleyd.bridge.timecode import SAME_TIME, samples
from foleyd.daemon.delivery.voices import Voice, pan_gains, retuned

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
    return [
        Sounding(item, take, pass_of(item.track) or take.track, event.room)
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
