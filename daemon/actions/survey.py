"""Looking at a cut: which of its frames the project already knows, and what sounds in the rest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from foleyd.bridge.conform import carried, conform
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.picture import Picture, Shot
from foleyd.bridge.plan import Event, Plan, in_order
from foleyd.bridge.protocol import UNRELATED, Access
from foleyd.bridge.results import Found
from foleyd.bridge.settings import Thinker, read_settings
from foleyd.bridge.spans import Span, overlap, subtract, union
from foleyd.daemon.actions.cut_reader import CutReader, source_spans
from foleyd.daemon.actions.cuts import Cut
from foleyd.daemon.actions.job import Job
from foleyd.daemon.progress import Report
from foleyd.daemon.project.database import STATE_FOLDER
from foleyd.daemon.project.project import Project
from foleyd.daemon.sharing.link import connection_to
from foleyd.daemon.spotting.fingerprints import Prints, PrintStore
from foleyd.daemon.spotting.heard import Memory
from foleyd.daemon.spotting.interface import AMBIENCE, Brief, Footage, Glimpse, Spotter
from foleyd.daemon.spotting.recognition import KnownFrames
from foleyd.daemon.vision.session import choose

EVERYWHERE = ((0.0, float("inf")),)


class Search(NamedTuple):
    brief: Brief | None  # with none, the picture is only marked as spotted
    spans: Sequence[Span] = EVERYWHERE
    again: bool = False  # also where it has been spotted, for what was missed
    afresh: Sequence[Span] = ()  # as if these had never been spotted
    given: Sequence[Event] = ()


def brief_for(job: Job, spotter: Thinker | None, access: Access | None = None) -> Brief:
    home, settings = job.services.home, read_settings(job.services.home)
    if (name := spotter or settings.spotter) != "local":
        return Brief(choose(name, access, home))
    return Brief(lender=connection_to(settings.shared_machine, home) if settings.shared_machine else None)


class Survey(NamedTuple):
    picture: Picture
    events: list[Event]
    notes: list[str]

    def add_events(self, draft: Draft) -> None:
        cues: dict[str, str] = {}
        for event in self.events:
            event_id = draft.fresh_id()
            cue = (
                event.cue if event.cue in (None, AMBIENCE) else cues.setdefault(event.cue, f"c{event_id[1:]}")
            )
            draft.add(event.but(id=event_id, cue=cue))
        draft.notes += self.notes


def survey_for_project(job: Job, project: Project, cut: Cut, search: Search) -> Survey:
    store = PrintStore(project.folder / STATE_FOLDER / "frames")
    with CutReader(job, cut, project.folder, store) as reader:
        if store.sources() and reader.sources() - store.sources():
            cut = cut._replace(picture=_with_repeats(cut.picture, store, reader.prints()))
        _check_related(project.plan(), cut.picture)
        found = survey(cut, search, reader.spot, job.report, project.plan())
        reader.store_prints()
    return found


def _with_repeats(picture: Picture, store: PrintStore, prints: list[Prints]) -> Picture:
    known = KnownFrames(store.load())
    repeats: dict[str, list[Shot]] = defaultdict(list)
    for taken in prints:
        if taken.source not in store.sources():
            repeats[taken.source] += picture.original_shots(known.repeats_in(taken))
    return picture.but(
        sources=[source.but(repeats=repeats.get(source.id, source.repeats)) for source in picture.sources]
    )


def _check_related(plan: Plan, picture: Picture) -> None:
    if not (plan.picture and plan.picture.shots and (plan.events or plan.parked)):
        return
    shown = [*plan.picture.original_shots(plan.picture.shots), *(parked.shot for parked in plan.parked)]
    if not {shot.source for shot in shown} & {shot.source for shot in picture.original_shots(picture.shots)}:
        raise Refused(
            f'"{picture.name}" {UNRELATED}, which is for "{plan.picture.name}"; give it a project of its own'
        )


def survey(cut: Cut, search: Search, spot: Spotter, report: Report, present: Plan | None = None) -> Survey:
    picture, memory = cut.picture, Memory(cut.picture)
    spotted = {source.id: list(source.spotted) for source in picture.sources}
    for source, used in source_spans(picture.original_shots(_within(picture.shots, search.afresh))).items():
        spotted[source] = subtract(spotted[source], used)
        for span in used:
            memory.forget(source, span)
    done = {source: [] if search.again else spans for source, spans in spotted.items()}
    # Each frame is spotted where it is first shown. Conforming then copies its events to its other uses.
    first_uses: list[tuple[Shot, Shot]] = []
    for shot in _within((shot for shot in picture.shots if shot.source in cut.movies), search.spans):
        for original in picture.original_shots([shot]):
            for frames in subtract([original.source_span], done[original.source]):
                part = original.showing(frames)
                first_uses.append((shot.cropped(*part.span), part))
                done[original.source] = union([*done[original.source], frames])
    events, notes = _spot(cut, search.brief, [shown for shown, _ in first_uses], spot, report)
    if events and present:
        known = Memory(memory.picture())
        if present.picture and present.picture.shots == picture.shots:
            known.add(e for e in present.events if not any(a <= e.start < b for a, b in search.afresh))
        events = [event for event in events if not known.knows(event)]
    memory.add([*events, *search.given])
    names = (f"copy{number}" for number in count())
    everywhere = picture.original_shots(picture.shots)
    copies = conform(events, [], [], [part for _, part in first_uses], everywhere, lambda: next(names)).events
    sources = [
        source.but(spotted=union([*spotted[source.id], *done[source.id]]))
        for source in memory.picture().sources
    ]
    return Survey(picture.but(sources=sources), list(in_order(copies)), notes)


def _within(shots: Iterable[Shot], spans: Sequence[Span]) -> list[Shot]:
    return [
        shot.cropped(*part) for shot in shots for span in union(spans) if (part := overlap(shot.span, span))
    ]


def _spot(
    cut: Cut, brief: Brief | None, shots: list[Shot], spot: Spotter, report: Report
) -> tuple[list[Event], list[str]]:
    shown = [
        (shot, Footage(movie, span))
        for shot in shots
        if (span := overlap(shot.source_span, (0, (movie := cut.movies[shot.source]).duration)))
    ]
    if not (brief and shown):
        return [], []

    def in_cut(piece: int, event: Event) -> Event:
        shot, (movie, _) = shown[piece]
        cue = event.cue if event.cue in (None, AMBIENCE) else f"{event.cue}-{piece}"
        return carried(event.but(cue=cue), Shot(source=movie.id, start=0, end=movie.duration), shot)

    def relay(stage: str, fraction: float, news: Glimpse | None = None) -> None:
        report(stage, fraction, news and Found(events=tuple(in_cut(news.piece, one) for one in news.events)))

    found, notes = spot([piece for _, piece in shown], brief, relay)
    events = (in_cut(piece, event) for piece, seen in enumerate(found) for event in seen)
    return [event.but(id=f"e{number}") for number, event in enumerate(events)], notes
