"""Fitting an item to a host that places only whole frames and cannot take every level."""

import math
from dataclasses import replace

from foleyd.bridge.filenames import Baked
from foleyd.bridge.items import Item
from foleyd.bridge.protocol import Abilities
from foleyd.bridge.snapshot import HostItem
from foleyd.bridge.timecode import SAME_TIME, SAMPLE_RATE, samples

_GAIN_RANGE = (-100, 30)


def can_set(abilities: Abilities, field: str, value: float) -> bool:
    return field in abilities.levels and (field != "gain_db" or _GAIN_RANGE[0] <= value <= _GAIN_RANGE[1])


def fit(item: Item, exact: HostItem, abilities: Abilities, frame_rate: float) -> tuple[HostItem, Baked]:
    """The item out to whole frames, with the remainder and the missing levels in a variant of its file."""

    def frame_before(time: float) -> float:
        return math.floor((time + SAME_TIME) * frame_rate) / frame_rate

    def split(field: str) -> tuple[float, float]:
        """How much goes on the item, and how much in the file."""
        value: float = getattr(item, field)
        return (value, 0) if can_set(abilities, field, value) else (0, value)

    take_start = item.anchor - item.attack / item.rate
    file_start = frame_before(take_start)
    lead = samples(take_start - file_start) / SAMPLE_RATE if take_start - file_start > SAME_TIME else 0
    gain, pan, pitch, fade_in, fade_out = map(split, ("gain_db", "pan", "pitch", "fade_in", "fade_out"))
    baked = Baked(
        lead, gain[1], pan[1], pitch[1], item.rate,
        item.head if fade_in[1] else 0, fade_in[1], item.tail if fade_out[1] else 0, fade_out[1],
    )  # fmt: skip
    start = frame_before(item.start)
    # A variant is padded to reach the next frame. The dry file ends where it ends.
    file_end = take_start + exact.media_seconds / item.rate
    if start >= frame_before(file_end) - SAME_TIME:
        # A trim made for a longer take has left only silence, which must still be an item.
        baked = baked._replace(tail=item.tail)
    last_end = frame_before(file_end) if baked == Baked() else -frame_before(-file_end)
    end = max(min(-frame_before(-item.end), last_end), start + 1 / frame_rate)
    fitted = replace(
        exact,
        start=start,
        end=end,
        offset=start - file_start,
        rate=1,
        gain_db=gain[0],
        pan=pan[0],
        pitch=pitch[0],
        fade_in=round(fade_in[0] * frame_rate) / frame_rate,
        fade_out=round(fade_out[0] * frame_rate) / frame_rate,
        sync_point=min(max(item.anchor - start, 0), end - start),
        channels=2 if baked.pan else exact.channels,
    )
    return fitted, baked


def as_near_as_frames_allow(held: Item, wanted: Item, take_seconds: float, frame_rate: float) -> set[str]:
    """The fields in which the items may differ without a placement on whole frames coming any closer."""
    frame = 1 / frame_rate + SAME_TIME
    reach = frame * wanted.rate
    file_end = take_seconds - wanted.attack
    near = {
        "head": abs(held.head - wanted.head) < reach,
        "tail": abs(min(held.tail, file_end) - min(wanted.tail, file_end)) < reach,
        "fade_in": abs(held.fade_in - wanted.fade_in) < frame / 2,
        "fade_out": abs(held.fade_out - wanted.fade_out) < frame / 2,
    }
    return {field for field, is_near in near.items() if is_near}
