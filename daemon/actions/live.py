"""A live host's request: sync what it holds, do its action, and tell it what to change."""

import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from foleyd.bridge import edits
from foleyd.bridge.conform import listed
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import FoleydError, Refused
from foleyd.bridge.filenames import DRY, EVENTS_FOLDER, FileName, base_name
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.picture import Picture
from foleyd.bridge.plan import Event, Plan
from foleyd.bridge.protocol import Directed, Host
from foleyd.bridge.results import HostReply, Result
from foleyd.bridge.snapshot import Stamp
from foleyd.bridge.spans import overlap
from foleyd.bridge.sync.changes import ChangePlanner
from foleyd.bridge.timecode import frames_in
from foleyd.bridge.words import words_in
from foleyd.daemon.actions.cuts import cut_of
from foleyd.daemon.actions.directing import instructed
from foleyd.daemon.actions.host_export import with_export
from foleyd.daemon.actions.host_projects import existing_project, new_project
from foleyd.daemon.actions.job import Change, Job, in_turn
from foleyd.daemon.actions.linking import Linker
from foleyd.daemon.actions.survey import EVERYWHERE, Search, brief_for, survey_for_project
from foleyd.daemon.actions.timeline_intake import TimelineIntake
from foleyd.daemon.delivery.voices import write_variant
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.project.project import Project, open_project
from foleyd.daemon.project.takes import ensure_copy

_NEW_EVENT_SECONDS = 0.5
_SELF_TEST_EVENTS = (
    {"id": "knock", "start": 1, "end": 1.2, "subject": "knuckles", "action": "knock", "gain_db": -3},
    {"id": "rain", "start": 2.01, "end": 4, "subject": "rain", "action": "falls"},
)


def host(request: Host, job: Job) -> HostReply:
    if request.action == "self_test" and request.text:
        return _save_report(request, job)
    if request.export:
        export = job.services.home.mailbox / f"{base_name(request.export).partition('.')[0]}.otio"
        request = request.model_copy(update={"snapshot": with_export(request.snapshot, export)})
    with _project_for(request, job) as project:
        if project.outcome_of(job.id):
            # The action was done, and only its reply was lost.
            request, job = request.model_copy(update={"action": "sync"}), replace(job, id=secrets.token_hex())
        return _Session(request, job, project).reply()


def _project_for(request: Host, job: Job) -> AbstractContextManager[Project]:
    if request.action == "self_test":
        return job.taking_picture(job.services.home.folder / "self-test" / secrets.token_hex(4))
    folder = existing_project(request)
    if request.action == "add" or (request.action == "new_event" and not folder):
        return job.taking_picture(folder or new_project(request))
    if not folder:
        raise Refused("this timeline has no foley yet; add some first")
    return open_project(folder)


def _save_report(request: Host, job: Job) -> HostReply:
    path = job.services.home.folder / "self-test-report.txt"
    path.write_text(request.text, "utf-8")
    return HostReply(notes=(f"The report is in {path}",))


class _Session:
    def __init__(self, request: Host, job: Job, project: Project) -> None:
        self._request, self._job, self._project = request, job, project
        self._folder = Path(request.document).parent if request.document else None
        self._intake = TimelineIntake(project, request.snapshot, self._folder, True, request.skipped)
        self._retaken: list[str] = []

    def reply(self) -> HostReply:
        actions: dict[str, Callable[[], Change]] = {
            "sync": lambda: self._intake.change,
            "add": self._add,
            "retake": lambda: self._retake,
            "new_event": self._new_event,
            "instruct": self._instruct,
            "self_test": lambda: self._self_test,
        }
        landed: list[Plan] = []
        action = self._request.action
        label = f"edit: {self._request.text}" if action == "instruct" else f"host {action}"
        result = self._job.revise(self._project, label, actions[action](), landed.append)
        return self._changes(landed[-1], result)

    def _add(self) -> Change:
        plan, spans = self._project.plan(), self._request.spans or EVERYWHERE
        cut = cut_of(
            self._request.snapshot, Linker(plan.picture.sources if plan.picture else (), self._folder)
        )
        trial = Draft(plan, self._project)
        self._intake.change(trial)
        # Asking again where nothing is left, as after the host's undo, is asking for a fresh start.
        is_known = trial.picture and trial.picture.shots == cut.picture.shots
        bare = [
            span
            for span in spans
            if is_known and not any(e.start < span[1] and e.end >= span[0] for e in trial.events.values())
        ]
        found = survey_for_project(
            self._job, self._project, cut, Search(brief_for(self._job, None), spans, afresh=bare)
        )

        def change(draft: Draft) -> None:
            self._intake.change(draft, found.picture)
            found.add_events(draft)
            draft.notes += cut.notes if found.events else [*cut.notes, "nothing new was found to sound there"]

        return change

    def _new_event(self) -> Change:
        request = self._request
        if not (request.spans and request.text.strip()):
            raise Refused("a new event needs a time and some words")
        start, end = request.spans[0]
        with refusing_invalid("the new event"):
            span = {"start": start, "end": end if end > start else start + _NEW_EVENT_SECONDS}
            event = Event.model_validate(span | words_in(request.text))
        picture = None
        if not self._project.plan().picture:
            cut = cut_of(request.snapshot, Linker((), self._folder))
            picture = survey_for_project(self._job, self._project, cut, Search(None, ())).picture

        def change(draft: Draft) -> None:
            self._intake.change(draft, picture)
            draft.add(event)

        return change

    def _selected(self, draft: Draft) -> list[str]:
        request, spans = self._request, list(self._request.spans)
        if request.playhead:
            rate = float(request.snapshot.rate or 24)
            frame = frames_in(request.playhead, rate) - request.snapshot.start_frame
            spans.append((frame / rate, (frame + 1) / rate))
        keys = set(request.selection) or {
            item.key
            for item in request.snapshot.items
            if any(overlap(span, (item.start, item.end)) for span in spans)
        }
        return [
            event
            for event, sightings in self._intake.held.items()
            if event in draft.events and any(sighting.host.key in keys for sighting in sightings)
        ]

    def _retake(self, draft: Draft) -> None:
        self._intake.change(draft)
        self._retaken = self._selected(draft)
        if not self._retaken:
            raise Refused("choose one or more of foleyd's items first")
        for event in self._retaken:
            draft.apply(edits.Retake(id=event))

    def _instruct(self) -> Change:
        self._intake.change(trial := Draft(self._project.plan(), self._project))
        scene = Scene(
            trial, self._selected(trial), self._request.spans[0][0] if self._request.spans else None
        )
        return in_turn(
            self._intake.change, instructed(self._job, self._project, self._request.text, Directed(), scene)
        )

    def _self_test(self, draft: Draft) -> None:
        draft.picture = Picture(name="self-test", rate=self._request.snapshot.rate or 24, duration=10)
        for fields in _SELF_TEST_EVENTS:
            draft.add(Event.model_validate(fields))

    def _file_for(self, name: FileName) -> str:
        folder = self._project.folder
        path = folder / EVENTS_FOLDER / str(name)
        if name.baked == DRY:
            ensure_copy(folder, name.take, path)
        elif take := self._project.take(name.take):
            write_variant(folder, take, name.baked, path)
        else:
            raise FoleydError(f"the take {name.take} is missing from the project")
        return str(path)

    def _changes(self, plan: Plan, result: Result) -> HostReply:
        request, intake = self._request, self._intake
        planner = ChangePlanner(plan, request.snapshot, request.abilities, self._file_for)
        todo = planner.changes(intake.held, intake.unreadable, self._retaken)
        stamp = intake.stamp
        if not (stamp and intake.is_as_given) or todo.changes or request.skipped:
            after = {event: todo.after[event] for event in todo.unlike_plan}
            stamp = Stamp(self._project.id, "v", intake.record(plan, after, todo.before))
        locked = [f"locked, and so not yet updated: {listed(todo.locked)}"] if todo.locked else []
        return HostReply(
            project=str(self._project.folder),
            stamp=str(stamp),
            revision=result.revision,
            changes=tuple(todo.changes),
            changed=result.changed,
            synthesized=result.synthesized,
            notes=(*result.notes, *locked),
        )
