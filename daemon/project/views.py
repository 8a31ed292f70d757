"""What each synced document held. The next sync of it is judged against that, so nothing is applied twice."""

import sqlite3
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from foleyd.bridge.errors import Refused
from foleyd.bridge.items import Item, items_of
from foleyd.bridge.lanes import Layout, lay_out
from foleyd.bridge.model import Model
from foleyd.bridge.picture import Shot
from foleyd.bridge.plan import Plan
from foleyd.bridge.snapshot import Stamp
from foleyd.daemon.project.revisions import Revisions

# How far back to look for the base of a document that has lost its stamp, or has been synced before.
_MOST_CANDIDATES = 25


class Base(NamedTuple):
    layout: Layout
    shots: tuple[Shot, ...]


class View(Model):
    """Stored as its difference from a revision's items."""

    unlike_plan: dict[str, list[Item]]
    before_changes: dict[str, list[Item]]
    shots: tuple[Shot, ...] | None


class Views:
    def __init__(self, db: sqlite3.Connection, revisions: Revisions) -> None:
        self._db, self._revisions = db, revisions

    def add(self, stamp: Stamp | None, revision: int, view: View) -> int:
        return self._insert("items", str(stamp or ""), revision, view)

    def add_plan(self, kind: str, stamp: Stamp | None, revision: int, plan: Plan) -> None:
        self._insert(kind, str(stamp or ""), revision, plan)

    def _insert(self, kind: str, stamp: str, revision: int, content: Model) -> int:
        row = (kind, stamp, revision, zlib.compress(content.model_dump_json().encode(), 1))
        return self._db.execute("INSERT INTO views VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0

    def _earlier(self, kind: str, stamp: Stamp | None, present: Plan) -> Iterator[tuple[int, bytes]]:
        """Earlier syncs of a document, newest first, except those that were undone."""
        # A document that has lost its stamp may be any of them.
        query = f"SELECT revision, data FROM views WHERE kind = ? AND stamp {'=' if stamp else '>='} ?"
        values = (kind, str(stamp or ""), _MOST_CANDIDATES)
        for revision, data in self._db.execute(f"{query} ORDER BY id DESC LIMIT ?", values).fetchall():
            if self._revisions.leads_to(revision, present.revision or 0):
                yield revision, zlib.decompress(data)

    def _revisions_named(self, stamp: Stamp | None, present: Plan) -> Iterator[Plan]:
        if stamp:
            yield self._revisions.plan_at(present, stamp.number)
            return
        for _, revision in zip(
            range(_MOST_CANDIDATES), self._revisions.ancestry(present.revision or 0), strict=False
        ):
            yield (present := self._revisions.plan_at(present, revision))

    def plans_given(self, kind: str, stamp: Stamp | None, present: Plan) -> Iterator[Plan]:
        return (Plan.model_validate_json(data) for _, data in self._earlier(kind, stamp, present))

    def plan_bases(self, stamp: Stamp | None, present: Plan) -> Iterator[Plan]:
        yield from self._revisions_named(stamp, present)
        yield from self.plans_given("plan", stamp, present)

    def bases(self, stamp: Stamp | None, skipped: tuple[str, ...], present: Plan) -> Iterator[Base]:
        """What a document with this stamp may have grown from, likeliest first."""
        if stamp and stamp.kind == "v":
            row = self._db.execute(
                "SELECT revision, data FROM views WHERE id = ? AND kind = 'items'", (stamp.number,)
            )
            if not (found := row.fetchone()):
                raise Refused("the timeline is newer than this copy of its foleyd project")
            yield self._base(present, found[0], zlib.decompress(found[1]), skipped)
        else:
            for plan in self._revisions_named(stamp, present):
                yield Base(lay_out(plan), plan.picture.shots if plan.picture else ())
        for revision, data in self._earlier("items", stamp, present):
            yield self._base(present, revision, data, None)
            if not stamp:
                yield self._base(present, revision, data, ())

    def _base(self, present: Plan, revision: int, data: bytes, skipped: tuple[str, ...] | None) -> Base:
        """With `skipped` of None, the document is as it was seen, with none of the changes made."""
        plan, view = self._revisions.plan_at(present, revision), View.model_validate_json(data)
        unmade = {
            event: items
            for event, items in view.before_changes.items()
            if skipped is None or event in skipped
        }
        layout = {event.id: items_of(event) for event in plan.events} | view.unlike_plan | unmade
        shots = plan.picture.shots if plan.picture and view.shots is None else view.shots
        return Base(layout, shots or ())
