"""Tracks are passes, with further lanes only where items overlap."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from functools import lru_cache
from itertools import count
from typing import get_args

from foleyd.bridge.items import Item, items_of, take_of
from foleyd.bridge.plan import Pass, Plan
from foleyd.bridge.spans import Span
from foleyd.bridge.timecode import SAME_TIME

PASSES: tuple[str, ...] = get_args(Pass)

Layout = dict[str, list[Item]]


class Lanes:
    """Which stretches of which tracks are taken."""

    def __init__(self) -> None:
        self._taken: dict[str, list[Span]] = defaultdict(list)
        self.channels: dict[str, int] = {}
        self.closed: set[str] = set()

    def occupy(self, track: str, start: float, end: float) -> None:
        insort(self._taken[track], (start, end))

    def is_free(self, track: str, start: float, end: float) -> bool:
        taken = self._taken[track]
        before = bisect_left(taken, (end - SAME_TIME,))
        return track not in self.closed and (before == 0 or taken[before - 1][1] <= start + SAME_TIME)

    def claim(self, track: str, start: float, end: float, channels: int | None) -> str:
        """The track, or else its first lane with room. Resolve plays one side of stereo on a mono track."""
        for lane in count(1):
            name = track if lane == 1 else f"{pass_of(track) or track} {lane}"
            if self.is_free(name, start, end) and (
                channels is None or self.channels.setdefault(name, channels) == channels
            ):
                break
        self.occupy(name, start, end)
        return name


def is_lane_of(lane: str, track: str) -> bool:
    return lane == track or (lane.startswith(f"{track} ") and lane[len(track) + 1 :].isdecimal())


@lru_cache(maxsize=1024)
def track_order(name: str) -> tuple[int, str, int]:
    numbered = re.fullmatch(r"(.*) (\d{1,6})", name)
    track, lane = (numbered[1], int(numbered[2])) if numbered else (name, 1)
    return PASSES.index(track) if track in PASSES else len(PASSES), track, lane


def pass_of(track: str) -> str | None:
    _, name, _ = track_order(track)
    return name if name in PASSES else None


def lay_out(plan: Plan) -> Layout:
    """Every event's items, on lanes. Those that the editor put on a track get their place first."""
    lanes = Lanes()
    layout = {event.id: items_of(event) for event in plan.events}
    for chosen in (True, False):
        for event in plan.events:
            for index, placement in enumerate(event.placements):
                if (placement.track is not None) == chosen:
                    item = layout[event.id][index]
                    channels = None if chosen else take_of(event).channels
                    lane = lanes.claim(item.track, item.start, item.end, channels)
                    if lane != item.track:
                        layout[event.id][index] = item._replace(track=lane)
    return layout
