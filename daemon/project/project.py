"""An open project. Every change goes through `revise`, and lands whole or not at all."""

import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from foleyd.bridge.draft import Draft
from foleyd.bridge.filenames import event_file
from foleyd.bridge.plan import Event, Plan, Take
from foleyd.bridge.results import Result
from foleyd.bridge.words import recipe
from foleyd.daemon.project.database import connect, transaction
from foleyd.daemon.project.revisions import Head, Revisions, changed_ids
from foleyd.daemon.project.takes import Takes, answers, ensure_event_files, is_outgrown, space_key
from foleyd.daemon.project.views import Views

# Makes and stores a take for each event, given the plan that the events are part of.
MakeTakes = Callable[[list[Event], Plan], list[Take]]


@dataclass
class _Memory:
    lock: threading.Lock = field(default_factory=threading.Lock)
    head: Head | None = None
    takes: dict[str, Take] = field(default_factory=dict)


@lru_cache(maxsize=16)
def _memory(folder: Path, project_id: str) -> _Memory:
    return _Memory()


@contextmanager
def open_project(folder: Path, create: bool = False) -> Iterator[Project]:
    """Nothing stays open between requests, so a project's folder can be moved or copied at rest."""
    with closing(connect(folder, create)) as db:
        yield Project(folder, db)


class Project:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder, self._db = folder, db
        self.id: str = db.execute("SELECT value FROM meta WHERE key = 'project'").fetchone()[0]
        self._memory = _memory(folder, self.id)
        self.revisions = Revisions(db)
        self.takes = Takes(db, self._memory.takes)
        self.views = Views(db, self.revisions)

    def take(self, take_id: str) -> Take | None:
        return self.takes.get(take_id)

    def last_state(self, event_id: str) -> Event | None:
        return self.revisions.last_state(event_id)

    def ids_used(self) -> int:
        return self.revisions.ids_used()

    def _head(self) -> Head:
        head = self._memory.head = self.revisions.head(self._memory.head)
        return head

    def plan(self) -> Plan:
        return self._head().plan

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with self._memory.lock, transaction(self._db):
            yield

    def absorb(self, digest: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO absorbed VALUES (?)", (digest,))

    def absorbed(self) -> set[str]:
        return {digest for (digest,) in self._db.execute("SELECT digest FROM absorbed")}

    def outcome_of(self, request_id: str) -> Result | None:
        row = self._db.execute("SELECT outcome FROM requests WHERE id = ?", (request_id,)).fetchone()
        return Result.model_validate_json(row[0]) if row else None

    def revise(
        self,
        request_id: str,
        label: str,
        change: Callable[[Draft], None],
        make_takes: MakeTakes,
        record: Callable[[Plan], None] = lambda plan: None,
        made_before: Collection[str] = (),
    ) -> Result:
        """Apply `change` to the present plan, and let `record` store what belongs in the same transaction.

        Sounds are made with no lock held. If another edit lands meanwhile, `change` runs again on top of it.
        """
        made: dict[tuple[str, str], Take] = {}
        draft: Draft | None = None
        while True:
            with self.exclusively():
                if earlier := self.outcome_of(request_id):
                    return earlier
                for (event_id, _), take in made.items():
                    self.takes.add(event_id, take)
                head = self._head()
                if draft is None or draft.base is not head.plan:
                    draft = Draft(head.plan, self)
                    change(draft)
                if not (lacking := self.pin_takes(draft)):
                    plan = draft.plan()
                    changed = changed_ids(head.plan, plan)
                    moved = self.revisions.commit(head, plan, changed, label)
                    record(moved.plan)
                    fresh = {*made_before, *(take.id for take in made.values())}
                    return self._landed(request_id, head, moved, changed, fresh, draft.notes)
            for event, take in zip(lacking, make_takes(lacking, draft.plan()), strict=True):
                made[event.id, take.id] = take

    def travel(self, request_id: str, step: Callable[[Revisions, Head], Head]) -> Result:
        """Undo or redo."""
        with self.exclusively():
            if earlier := self.outcome_of(request_id):
                return earlier
            head = self._head()
            moved = step(self.revisions, head)
            return self._landed(request_id, head, moved, changed_ids(head.plan, moved.plan), set(), [])

    def pin_takes(self, draft: Draft) -> list[Event]:
        """Give each changed event a stored take that answers it. Returns those for which there is none."""
        unchanged = {id(event) for event in draft.base.events} if draft.style == draft.base.style else set()
        lacking = []
        for event in [event for event in draft.events.values() if id(event) not in unchanged]:
            take = event.take
            if not (take and answers(take, event, draft.style)):
                stored = self.takes.made_for(event.id, recipe(event, draft.style))
                take = next((earlier for earlier in stored if not is_outgrown(event, earlier)), None)
            if take and take.space != (space := space_key(event)):
                dry = (self.take(take.dry or take.id) or take).but(recipe=take.recipe)
                copies = self.takes.made_for(event.id, f"{dry.id} {space}") if space else [dry]
                take = next((copy.but(recipe=dry.recipe) for copy in copies), None)
                event = event if take else event.but(take=dry)
            if not take:
                lacking.append(event)
            elif (take, audio := event_file(self.id, event.id, take)) != (event.take, event.audio):
                draft.events[event.id] = event.model_copy(update={"take": take, "audio": audio})
        return lacking

    def _landed(
        self,
        request_id: str,
        before: Head,
        after: Head,
        changed: list[str],
        fresh: set[str],
        notes: list[str],
    ) -> Result:
        wanted = set(changed)
        events = [event for event in after.plan.events if event.id in wanted]
        ensure_event_files(self.folder, events)
        result = Result(
            revision=after.plan.revision or 0,
            changed=tuple(changed),
            synthesized=tuple(
                event.id
                for event in events
                if (take := event.take) and take.origin != "none" and (take.dry or take.id) in fresh
            ),
            notes=tuple(notes),
        )
        if after is not before:
            self._db.execute("INSERT INTO requests VALUES (?, ?)", (request_id, result.model_dump_json()))
        # Should the commit fail, the nonce will not match and the plan is read again.
        self._memory.head = after
        return result
