"""What an action has to work with, and the steps that most actions share."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from foleyd.bridge.conform import listed
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Cancelled, FoleydError
from foleyd.bridge.plan import EngineName, Event, Plan, Take
from foleyd.bridge.protocol import OnProject
from foleyd.bridge.results import Result
from foleyd.daemon.actions.services import Services
from foleyd.daemon.actions.sources import Sources
from foleyd.daemon.progress import Report
from foleyd.daemon.project.database import STATE_FOLDER
from foleyd.daemon.project.project import Project, open_project

Change = Callable[[Draft], None]


def in_turn(*changes: Change) -> Change:
    def change(draft: Draft) -> None:
        for step in changes:
            step(draft)

    return change


@dataclass
class Job:
    id: str
    report: Report
    services: Services
    made: set[str] = field(default_factory=set)  # takes that were stored ahead of the revision

    @property
    def sources(self) -> Sources:
        return Sources(self.services, self.report)

    def revise(
        self,
        project: Project,
        label: str,
        change: Change,
        record: Callable[[Plan], None] = lambda plan: None,
        engine: EngineName = "auto",
    ) -> Result:
        gaps: list[str] = []

        def make_takes(events: list[Event], plan: Plan) -> list[Take]:
            takes = self.sources.make_takes(project.folder, events, plan, engine)
            gaps.extend(
                event.id
                for event, take in zip(events, takes, strict=True)
                if take.origin == "none" and not take.dry
            )
            return takes

        before = project.plan().revision
        result = project.revise(self.id, label, change, make_takes, record, self.made)
        if result.revision != before:
            self.services.deliveries.soon(project.folder)
        silent = [f"no engine can make {listed(gaps)}: left silent and marked"] if gaps else []
        return result.but(notes=[*result.notes, *silent])

    def finish(self, request: OnProject, project: Project, result: Result) -> Result:
        if request.wait:
            try:
                delivered = self.services.deliveries.now(project.folder, self.report)
            except Cancelled:
                self.services.deliveries.soon(project.folder)
                raise
            except (FoleydError, OSError) as error:
                raise FoleydError(
                    f"the plan is saved, but its deliverables are not up to date: {error}"
                ) from error
            result = result.but(loudness=delivered.loudness, notes=[*result.notes, *delivered.notes])
        if not request.with_plan:
            return result
        plan, changed = project.plan(), set(result.changed)
        if request.with_plan == "changed":
            plan = Plan(events=tuple(event for event in plan.events if event.id in changed))
        return result.model_copy(update={"plan": plan})

    @contextmanager
    def taking_picture(self, folder: Path) -> Iterator[Project]:
        """Open or make a project, for one such job at a time. A project that comes to nothing is removed."""
        lock = self.services.new_picture_locks[folder]
        while not lock.acquire(timeout=0.1):
            self.report("Waiting for another job", 0)
        made_folder, is_blank = not folder.exists(), False
        try:
            with open_project(folder, create=True) as project:
                try:
                    yield project
                finally:
                    is_blank = not project.plan().revision
        finally:
            if is_blank:
                shutil.rmtree(folder / STATE_FOLDER, ignore_errors=True)
                with suppress(OSError):
                    folder.rmdir() if made_folder else None
            lock.release()
