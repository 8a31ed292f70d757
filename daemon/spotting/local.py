"""The local spotter: contacts from optical flow, grouped into cues, each cue named once."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from foleyd.bridge.plan import Event
from foleyd.bridge.spans import SLIVER, Span
from foleyd.daemon.media.movie import Image, Movie, frames
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting import naming
from foleyd.daemon.spotting.contacts import Contact, Trace, find_contacts, group_into_cues
from foleyd.daemon.spotting.motion import moments
from foleyd.daemon.spotting.vocabulary import Phrase

# A long shot is judged in stretches, so that memory is bounded and one big blow does not hide all others.
_LONGEST_STRETCH = 30.0
_STILL_EVERY = 0.25
_STILLS_NAMED = 3
_CONTACT_SECONDS = 0.15
_SUSTAIN_MARGIN = 0.5
_WIDEST_PAN = 0.6


class _Stretch(NamedTuple):
    traces: list[Trace]
    stills: list[tuple[float, Image]]


def spot(movie: Movie, span: Span, report: Report) -> list[Event]:
    naming.fetch_model(report)
    events: list[Event] = []
    for stretch in _stretches(movie, span, report):
        limits = (
            max(stretch.traces[0].time, span[0]),
            min(stretch.traces[-1].time + 2 / movie.rate, span[1]),
        )
        contacts = [
            contact
            for contact in find_contacts(stretch.traces)
            if limits[0] <= contact.time < limits[1] - SLIVER
        ]
        for cue in group_into_cues(contacts):
            events += _events(cue, naming.name_of(_stills_of(cue, stretch)), f"c{len(events)}", limits)
    return events


def _stretches(movie: Movie, span: Span, report: Report) -> Iterator[_Stretch]:
    stretch = _Stretch([], [])
    for moment in moments(frames(movie, span), movie.aspect):
        time = moment.frame.time
        if stretch.traces and (moment.is_cut or time - stretch.traces[0].time > _LONGEST_STRETCH):
            yield stretch
            stretch = _Stretch([], [])
        if moment.is_cut:
            continue
        stretch.traces.append(Trace(time, moment.braking, moment.x, moment.y))
        if not stretch.stills or time - stretch.stills[-1][0] >= _STILL_EVERY:
            report("Spotting", (time - span[0]) / (span[1] - span[0]))
            stretch.stills.append((time, moment.frame.image(naming.IMAGE_SIZE, naming.IMAGE_SIZE)))
    if stretch.traces:
        yield stretch


def _stills_of(cue: list[Contact], stretch: _Stretch) -> list[Image]:
    times = [time for time, _ in stretch.stills]
    strongest = sorted(cue, key=lambda contact: -contact.strength)[:_STILLS_NAMED]
    nearest = {
        min(bisect_left(times, contact.time - _STILL_EVERY / 2), len(times) - 1) for contact in strongest
    }
    return [stretch.stills[index][1] for index in sorted(nearest)]


def _events(cue: list[Contact], phrase: Phrase, name: str, limits: Span) -> list[Event]:
    def event(start: float, end: float, x: float, intensity: float, cue_name: str | None) -> Event:
        return Event(
            start=max(start, limits[0]),
            end=min(end, limits[1]),
            subject=phrase.subject,
            action=phrase.action,
            object=phrase.object,
            pan=round((2 * x - 1) * _WIDEST_PAN, 2),
            intensity=round(intensity, 2),
            cue=cue_name,
        )

    if phrase.sustained:
        x = sum(contact.x for contact in cue) / len(cue)
        return [event(cue[0].time - _SUSTAIN_MARGIN, cue[-1].time + _SUSTAIN_MARGIN, x, 0.5, None)]
    return [
        event(contact.time, contact.time + _CONTACT_SECONDS, contact.x, 0.3 + 0.35 * contact.strength, name)
        for contact in cue
    ]
