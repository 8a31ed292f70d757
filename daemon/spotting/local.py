"""The local spotter. Motion says when and where; a few stills say what, and whether it sounds at all."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from foleyd.bridge.plan import Event
from foleyd.bridge.spans import Span
from foleyd.bridge.words import description
from foleyd.daemon.ahead import ahead
from foleyd.daemon.hub import NAMING
from foleyd.daemon.language.meanings import names_same
from foleyd.daemon.media.movie import Image
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting import naming
from foleyd.daemon.spotting.activity import active_spans, activity_of, moving_with, top_speed
from foleyd.daemon.spotting.contacts import Contact, find_contacts, group_into_cues, likeliest
from foleyd.daemon.spotting.interface import AMBIENCE, Brief, Findings, Footage, Glimpse, pan_at, share_of
from foleyd.daemon.spotting.network import contact_chances
from foleyd.daemon.spotting.sources import sources_in
from foleyd.daemon.spotting.stretches import Stretch, stretches
from foleyd.daemon.spotting.vocabulary import Phrase

_STRETCHES_AHEAD = 4
_STILLS_NAMED = 2
_USUAL_CONFIDENCE = 0.6
_STILLNESS = 0.12
_BRISK = 3.0
_SHORTEST_SHOT = 0.4
_NAMED_AMONG = 5
# For each kind of contact: how long it sounds, and how soon it can come again.
_TIMING = {"contacts": (0.15, 0.0), "steps": (0.4, 0.0), "strokes": (0.3, 0.9), "calls": (0.35, 0.0)}


def spot(footage: Sequence[Footage], brief: Brief, report: Report) -> Findings:
    NAMING.folder(report)
    found: list[list[Event]] = [[] for _ in footage]
    measured = (
        (number, stretch)
        for number, part in enumerate(share_of(report, footage))
        for stretch in stretches(footage[number], brief, part)
    )
    with ahead(measured, _STRETCHES_AHEAD) as ready:
        naming.load_model()
        for number, stretch in ready:
            if events := list(_events_in(stretch, brief)):
                report("", 0, Glimpse(number, events))
            for event in events:
                _add(found[number], event, stretch)
    return Findings(found, [])


def _add(events: list[Event], event: Event, stretch: Stretch) -> None:
    """An ambience runs on across cuts within one place, and a steady sound through its shot."""
    if not event.contour and (event.cue == AMBIENCE or not (event.cue or stretch.starts_shot)):
        for index, earlier in reversed(list(enumerate(events))):
            if event.start - earlier.end < _SHORTEST_SHOT and description(earlier) == description(event):
                events[index] = earlier.but(end=event.end)
                return
    events.append(event)


def _events_in(stretch: Stretch, brief: Brief) -> Iterator[Event]:
    if stretch.span[1] - stretch.span[0] < _SHORTEST_SHOT:
        return
    if brief.ambience:
        place = naming.ranked(_stills(stretch, []), {"places": 0})[0]
        yield _event(place, stretch.span).but(cue=AMBIENCE)
    for source in sources_in(stretch):
        cues = group_into_cues(find_contacts(source.times, source.motion, contact_chances(source.motion)))
        pauses = [(earlier[-1].time + later[0].time) / 2 for earlier, later in pairwise(cues)]
        for cue, span in zip(cues or [[]], pairwise([source.span[0], *pauses, source.span[1]]), strict=True):
            yield from _action(source.during(span), cue, brief.only)


def _stills(stretch: Stretch, contacts: Sequence[Contact]) -> list[Image]:
    times = [one.time for one in sorted(contacts, key=lambda one: -one.chance)]
    times += np.linspace(*stretch.span, _STILLS_NAMED + 2)[1:-1].tolist()
    shown = list(dict.fromkeys(map(stretch.still_near, times)))[:_STILLS_NAMED]
    return [stretch.stills[time] for time in shown]


def _action(stretch: Stretch, contacts: Sequence[Contact], only: str) -> list[Event]:
    activity = activity_of(stretch)
    if not contacts and np.percentile(activity, 75) < _STILLNESS:
        return []
    fitting = naming.ranked(_stills(stretch, contacts), _leanings(contacts, stretch))[
        : _NAMED_AMONG if only else 1
    ]
    phrase = next((phrase for phrase in fitting if not only or names_same(only, " ".join(phrase[:4]))), None)
    if not phrase or phrase.kind == "silent":
        return []
    if phrase.kind == "steady":
        return [_event(phrase, stretch.span)]
    if phrase.kind == "sustained":
        return [
            moving_with(_event(phrase, span), stretch, activity) for span in active_spans(stretch, activity)
        ]
    length, gap = _TIMING["steps" if phrase.action == "step" else phrase.kind]
    return [
        _event(phrase, (one.time, min(one.time + length, stretch.span[1]))).but(
            pan=pan_at(one.x),
            intensity=round(0.3 + 0.35 * one.strength, 2),
            confidence=round(one.chance, 2),
            cue=f"c{round(contacts[0].time * 1000)}-{round(contacts[0].x * 100)}",
        )
        for one in likeliest(contacts, gap)
    ]


def _event(phrase: Phrase, span: Span) -> Event:
    words = {"subject": phrase.subject, "action": phrase.action, "object": phrase.object}
    return Event.model_validate(words | {"start": span[0], "end": span[1], "confidence": _USUAL_CONFIDENCE})


def _leanings(contacts: Sequence[Contact], stretch: Stretch) -> dict[str, float]:
    """Stills confuse a stick in a stream with the stream. Sure contacts and fast movement speak for hits."""
    surest = sorted((one.chance for one in contacts), reverse=True)[: max(len(contacts) // 2, 1)]
    speed = float(np.clip(np.log2(top_speed(stretch) / _BRISK + 1e-6), -2, 1.5))
    hits = 0.05 * (fmean(surest or [0]) - 0.55) + 0.015 * speed
    contact = {"contacts": hits, "strokes": hits - 0.025 * (len(contacts) > 3), "calls": 0}
    return contact | dict.fromkeys(("sustained", "steady", "silent"), 0.0)
