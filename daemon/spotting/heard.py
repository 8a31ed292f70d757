"""Which source frames have had an event, so that spotting again doubles nothing and revives nothing."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from foleyd.bridge.items import take_of
from foleyd.bridge.picture import Heard, Picture
from foleyd.bridge.plan import Event
from foleyd.bridge.spans import SLIVER, Span
from foleyd.daemon.spotting.interface import AMBIENCE

_SAME_HIT = 0.15
_SHORT = 1.0


class Memory:
    def __init__(self, picture: Picture) -> None:
        self._picture, self._shots = picture, picture.original_shots(picture.shots)
        self._heard: dict[str, list[Heard]] = defaultdict(list)
        self._heard |= {source.id: sorted(source.heard) for source in picture.sources}

    def _traced(self, event: Event) -> tuple[str, Heard]:
        index = bisect_right(self._shots, event.start + SLIVER, key=lambda shot: shot.start)
        shot = self._shots[max(index - 1, 0)]
        start, end = sorted(round(shot.to_source(time), 3) for time in (event.start, event.end))
        return shot.source, (start, end, event.cue == AMBIENCE or take_of(event).track == "ambience")

    def knows(self, event: Event) -> bool:
        source, (start, end, is_ambience) = self._traced(event)
        heard = self._heard[source]
        if end - start <= _SHORT:
            first, last = (bisect_right(heard, (start + side * _SAME_HIT,)) for side in (-1, 1))
            return any(until - since <= 2 * _SHORT for since, until, _ in heard[first:last])
        return any(
            min(end, until) - max(start, since) > (end - start) / 2
            for since, until, was_ambience in heard
            if was_ambience or not is_ambience
            if is_ambience or not was_ambience or until - since < 1.5 * (end - start)
        )

    def add(self, events: Iterable[Event]) -> None:
        for event in events if self._shots else ():
            source, heard = self._traced(event)
            self._heard[source].append(heard)
        self._heard |= {source: sorted(set(heard)) for source, heard in self._heard.items()}

    def forget(self, source: str, span: Span) -> None:
        self._heard[source] = [heard for heard in self._heard[source] if not span[0] <= heard[0] < span[1]]

    def picture(self) -> Picture:
        sources = [source.but(heard=self._heard[source.id]) for source in self._picture.sources]
        return self._picture.but(sources=sources)
