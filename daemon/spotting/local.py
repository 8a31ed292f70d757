"""The local spotter. Motion says when and where; a few stills say what, and whether it sounds at all."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from foleyd.bridge.plan import Event
from foleyd.bridge.spans import Span
from foleyd.bridge.words import description
from foleyd.daemon.language.meanings import names_same
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting import naming
from foleyd.daemon.spotting.activity import active_spans, activity_of, moving_with, top_speed
from foleyd.daemon.spotting.contacts import Contact, find_contacts, group_into_cues, likeliest
from foleyd.daemon.spotting.interface import AMBIENCE, Brief, Findings, Footage, pan_at, share_of
from foleyd.daemon.spotting.network import contact_chances
from foleyd.daemon.spotting.stretches import STILL_SIZE, Stretch, stretches
from foleyd.daemon.spotting.vocabulary import Phrase

_STILLS_NAMED = 2
_FEWEST_FOR_A_SOURCE = 2
_STILLNESS = 0.12
_BRISK = 3.0
_SHORTEST_SHOT = 0.4
_NAMED_AMONG = 5
# For each kind of contact: how long it sounds, and how soon it can come again.
_TIMING = {"contacts": (0.15, 0.0), "steps": (0.4, 0.0), "strokes": (0.3, 0.9), "calls": (0.35, 0.0)}


def spot(footage: Sequence[Footage], brief: Brief, report: Report) -> Findings:
    naming.fetch_model(report)
    found = []
    for piece, part in zip(footage, share_of(report, footage), strict=True):
        events: list[Event] = []
        for stretch in stretches(*piece, part):
            for event in _Look(stretch, brief).events():
                _add(events, event, stretch)
        found.append(events)
    return Findings(found, [])


def _add(events: list[Event], event: Event, stretch: Stretch) -> None:
    """An ambience runs on across cuts within one place, and a steady sound through its shot."""
    if not event.contour and (event.cue == AMBIENCE or not (event.cue or stretch.starts_shot)):
        for index, earlier in reversed(list(enumerate(events))):
            if event.start - earlier.end < _SHORTEST_SHOT and description(earlier) == description(event):
                events[index] = earlier.but(end=event.end)
                return
    events.append(event)


class _Look:
    def __init__(self, stretch: Stretch, brief: Brief) -> None:
        self._stretch, self._brief, self._activity = stretch, brief, activity_of(stretch)

    def events(self) -> Iterator[Event]:
        stretch = self._stretch
        if stretch.span[1] - stretch.span[0] < _SHORTEST_SHOT:
            return
        moves = np.percentile(self._activity, 90) > _STILLNESS
        contacts = find_contacts(stretch.times, stretch.motion, contact_chances(stretch.motion))
        sources = _sources(contacts)
        if len(sources) == 1 and not (contacts or moves or self._brief.ambience):
            return
        look = self._look(contacts, None) if len(sources) == 1 or self._brief.ambience else None
        if self._brief.ambience and look is not None:
            yield self._event(naming.ranked(look, {"places": 0})[0], stretch.span).but(cue=AMBIENCE)
        if len(sources) == 1 and look is not None and (contacts or moves):
            yield from self._source_events(contacts, look)
        for source in sources if len(sources) > 1 else ():
            yield from self._source_events(source, self._look(source, np.mean([one.x for one in source])))

    def _look(self, contacts: Sequence[Contact], x: float | None) -> NDArray[np.float32]:
        """With `x`, only that side of the frame is shown, so that another source does not take the name."""
        stretch, half = self._stretch, STILL_SIZE[0] // 4
        times = [one.time for one in sorted(contacts, key=lambda one: -one.chance)]
        times += np.linspace(*stretch.span, _STILLS_NAMED + 2)[1:-1].tolist()
        stills = [stretch.stills[time] for time in dict.fromkeys(map(stretch.still_near, times))]
        middle = min(max(round((x or 0) * STILL_SIZE[0]), half), 3 * half)
        side = slice(None) if x is None else slice(middle - half, middle + half)
        return naming.look_at([still[:, side] for still in stills[:_STILLS_NAMED]])

    def _source_events(self, contacts: Sequence[Contact], look: NDArray[np.float32]) -> list[Event]:
        stretch, only = self._stretch, self._brief.only
        fitting = naming.ranked(look, _leanings(contacts, stretch))[: _NAMED_AMONG if only else 1]
        phrase = next(
            (phrase for phrase in fitting if not only or names_same(only, " ".join(phrase[:4]))), None
        )
        if not phrase or phrase.kind == "silent":
            return []
        if phrase.kind == "steady":
            return [self._event(phrase, stretch.span).but(confidence=0.6)]
        if phrase.kind == "sustained":
            return [
                moving_with(self._event(phrase, span).but(confidence=0.6), stretch, self._activity)
                for span in active_spans(stretch, self._activity)
            ]
        length, gap = _TIMING["steps" if phrase.action == "step" else phrase.kind]
        return [
            self._event(phrase, (one.time, one.time + length)).but(
                pan=pan_at(one.x),
                intensity=round(0.3 + 0.35 * one.strength, 2),
                confidence=round(one.chance, 2),
                cue=f"c{round(contacts[0].time * 1000)}",
            )
            for one in likeliest(contacts, gap)
        ]

    def _event(self, phrase: Phrase, span: Span) -> Event:
        end = min(span[1], self._stretch.span[1])
        return Event(
            start=span[0], end=end, subject=phrase.subject, action=phrase.action, object=phrase.object
        )


def _sources(contacts: list[Contact]) -> list[list[Contact]]:
    """Cues that go on side by side in different places are different sources. The rest is one."""
    cues = [cue for cue in group_into_cues(contacts) if len(cue) >= _FEWEST_FOR_A_SOURCE]
    places = [float(np.mean([one.x for one in cue])) for cue in cues]
    if not cues or np.ptp(places) < 0.35 or not any(a[-1].time > b[0].time for a, b in pairwise(cues)):
        return [contacts]
    middle = (min(places) + max(places)) / 2
    return [[one for one in contacts if (one.x > middle) == side] for side in (False, True)]


def _leanings(contacts: Sequence[Contact], stretch: Stretch) -> dict[str, float]:
    """Stills confuse a stick in a stream with the stream. Sure contacts and fast movement speak for hits."""
    surest = sorted((one.chance for one in contacts), reverse=True)[: max(len(contacts) // 2, 1)]
    speed = float(np.clip(np.log2(top_speed(stretch) / _BRISK + 1e-6), -2, 1.5))
    hits = 0.05 * (float(np.mean(surest or [0])) - 0.55) + 0.015 * speed
    contact = {"contacts": hits, "strokes": hits - 0.025 * (len(contacts) > 3), "calls": 0}
    return contact | dict.fromkeys(("sustained", "steady", "silent"), 0.0)
