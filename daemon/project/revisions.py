"""A plan's history: a tree of deltas, and a head that undo and redo move."""

import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from foleyd.bridge.errors import Refused
from foleyd.bridge.model import Model
from foleyd.bridge.picture import Picture
from foleyd.bridge.plan import Event, Parked, Plan, in_order
from foleyd.bridge.results import Revision
from foleyd.bridge.words import description
from foleyd.daemon.project.database import transaction

_LONGEST_HISTORY = 200
_HEADER = ("style", "library", "picture", "parked")


class _Side(Model):
    """The changed parts of a plan, before or after a revision. An event of None is absent."""

    events: dict[str, Event | None]
    style: str | None = None
    library: str | None = None
    picture: Picture | None = None
    parked: tuple[Parked, ...] = ()

    def header(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _HEADER if name in self.model_fields_set}


class _Delta(Model):
    before: _Side
    after: _Side


class Head(NamedTuple):
    """`nonce` changes with every write, so that a plan in memory can be trusted without reading it again."""

    nonce: str
    plan: Plan


def changed_ids(before: Plan, after: Plan) -> list[str]:
    old = {event.id: event for event in before.events}
    changed = [
        event.id for event in after.events if (was := old.pop(event.id, None)) is not event and was != event
    ]
    return changed + list(old)


def _change(before: Event | None, after: Event | None) -> str:
    if not (before and after):
        return f"added {description(after)} at {after.hit:.3f} s" if after else "removed"
    plain = [
        f"{name} {getattr(before, name)} to {value}" if isinstance(value, str | float | int | None) else name
        for name, value in after
        if name != "audio" and value != getattr(before, name)
    ]
    return ", ".join(plain)


def _applied(plan: Plan, sides: Sequence[_Side], revision: int) -> Plan:
    events: dict[str, Event | None] = {event.id: event for event in plan.events}
    header: dict[str, Any] = {}
    for side in sides:
        events |= side.events
        header |= side.header()
    return plan.model_copy(
        update=header | {"events": in_order(filter(None, events.values())), "revision": revision}
    )


class Revisions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _meta(self, key: str) -> str:
        row = self._db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else ""

    def _set_meta(self, key: str, value: str) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    def head(self, remembered: Head | None) -> Head:
        with transaction(self._db, "DEFERRED"):
            nonce = self._meta("nonce")
            if remembered and nonce and remembered.nonce == nonce:
                return remembered
            events = [
                Event.model_validate_json(data)
                for (data,) in self._db.execute("SELECT data FROM events WHERE live")
            ]
            header = [_Side.model_validate_json(text) for name in _HEADER if (text := self._meta(name))]
            empty = Plan(project=self._meta("project"), events=()).model_copy(update={"events": events})
            return Head(nonce, _applied(empty, header, int(self._meta("head") or 0)))

    def last_state(self, event_id: str) -> Event | None:
        row = self._db.execute("SELECT data FROM events WHERE id = ?", (event_id,)).fetchone()
        return Event.model_validate_json(row[0]) if row else None

    def ids_used(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(rowid), 0) FROM events").fetchone()[0])

    def commit(self, head: Head, plan: Plan, changed: Sequence[str], label: str) -> Head:
        parts = [
            name
            for name in _HEADER
            if (new := getattr(plan, name)) is not (old := getattr(head.plan, name)) and new != old
        ]
        if not changed and not parts:
            return head

        def side(of: Plan) -> _Side:
            events = dict.fromkeys(changed) | {event.id: event for event in of.events if event.id in wanted}
            return _Side(events=events, **{name: getattr(of, name) for name in parts})

        wanted = set(changed)
        delta = _Delta(before=side(head.plan), after=side(plan))
        unchanged = set(_HEADER) - set(parts)
        revision = self._db.execute(
            "INSERT INTO revisions (parent, label, delta) VALUES (?, ?, ?)",
            (
                head.plan.revision or None,
                label,
                delta.model_dump_json(exclude={"before": unchanged, "after": unchanged}),
            ),
        ).lastrowid
        return self._move(plan.model_copy(update={"revision": revision}), delta.after)

    def undo(self, head: Head) -> Head:
        parent, delta = self._revision(head.plan.revision or 0)
        if not parent:
            raise Refused("there is nothing to undo")
        self._db.execute("UPDATE revisions SET redo = ? WHERE id = ?", (head.plan.revision, parent))
        return self._move(_applied(head.plan, [delta.before], parent), delta.before)

    def redo(self, head: Head) -> Head:
        row = self._db.execute("SELECT redo FROM revisions WHERE id = ?", (head.plan.revision,)).fetchone()
        if not row or not row[0]:
            raise Refused("there is nothing to redo")
        _, delta = self._revision(row[0])
        return self._move(_applied(head.plan, [delta.after], row[0]), delta.after)

    def _move(self, plan: Plan, side: _Side) -> Head:
        for name, value in side.header().items():
            self._set_meta(name, _Side(events={}, **{name: value}).model_dump_json(include={"events", name}))
        for parked in side.parked:
            rows = [(event.id, event.model_dump_json()) for event in parked.events]
            self._db.executemany("INSERT OR IGNORE INTO events VALUES (?, 0, ?)", rows)
        for event_id, event in side.events.items():
            if event:
                self._db.execute(
                    "INSERT INTO events VALUES (:id, 1, :data)"
                    " ON CONFLICT (id) DO UPDATE SET live = 1, data = :data",
                    {"id": event_id, "data": event.model_dump_json()},
                )
            else:
                self._db.execute("UPDATE events SET live = 0 WHERE id = ?", (event_id,))
        head = Head(secrets.token_hex(8), plan)
        self._set_meta("head", str(plan.revision))
        self._set_meta("nonce", head.nonce)
        return head

    def _revision(self, revision: int) -> tuple[int, _Delta]:
        row = self._db.execute("SELECT parent, delta FROM revisions WHERE id = ?", (revision,)).fetchone()
        if not row:
            raise Refused(f"this project has no revision {revision}")
        return row[0] or 0, _Delta.model_validate_json(row[1])

    def plan_at(self, present: Plan, revision: int) -> Plan:
        """Walk back to the common ancestor, and forward again if the revision was undone."""
        back: list[_Side] = []
        forward: list[_Side] = []
        here, there = present.revision or 0, revision
        while here != there:
            if here > there:
                here, delta = self._revision(here)
                back.append(delta.before)
            else:
                there, delta = self._revision(there)
                forward.append(delta.after)
        return _applied(present, back + forward[::-1], revision) if back or forward else present

    def ancestry(self, revision: int) -> Iterator[int]:
        while revision:
            yield revision
            (revision,) = self._db.execute(
                "SELECT parent FROM revisions WHERE id = ?", (revision,)
            ).fetchone()

    def every_state(self) -> Iterator[Event]:
        """Every event as it was in any revision, undone ones included."""
        for (text,) in self._db.execute("SELECT delta FROM revisions").fetchall():
            after = _Delta.model_validate_json(text).after
            yield from filter(None, after.events.values())
            yield from (event for parked in after.parked for event in parked.events)

    def history(self, revision: int) -> Iterator[Revision]:
        for step in islice(self.ancestry(revision), _LONGEST_HISTORY):
            row = self._db.execute(
                "SELECT made, label, delta FROM revisions WHERE id = ?", (step,)
            ).fetchone()
            delta = _Delta.model_validate_json(row[2])
            changes = {
                name: _change(delta.before.events[name], event) for name, event in delta.after.events.items()
            }
            changes |= {
                name: f"{value}" if isinstance(value, str | None) else "changed"
                for name, value in delta.after.header().items()
            }
            yield Revision(revision=step, made=row[0], label=row[1], changes=changes)

    def leads_to(self, earlier: int, revision: int) -> bool:
        return next((step for step in self.ancestry(revision) if step <= earlier), 0) == earlier
