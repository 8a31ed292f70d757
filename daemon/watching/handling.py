"""What is done with one file. Every step may be repeated after a crash, and then changes nothing."""

import hashlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from foleyd.bridge.client import Client
from foleyd.bridge.errors import Refused
from foleyd.bridge.filenames import parse_file_name
from foleyd.bridge.otio_adapters.timeline_files import is_timeline
from foleyd.bridge.plan_file import read_plan
from foleyd.bridge.protocol import OFFLINE, UNRELATED
from foleyd.bridge.textfiles import read_text
from foleyd.daemon.project.project import open_project
from foleyd.daemon.watching.outbox import Outbox, Record, plain


def is_instructions(path: Path) -> bool:
    return path.suffix.lower() == ".txt"


class Handling:
    def __init__(
        self, client: Client, outbox: Outbox, record: Record, path: Path, options: dict[str, Any]
    ) -> None:
        self._client, self._outbox, self._record, self._path, self._options = (
            client,
            outbox,
            record,
            path,
            options,
        )

    def carry_out(self) -> None:
        path, record = self._path, self._record
        if is_instructions(path):
            record.awaits_others = True
            owners = [one for one in self._outbox.owners() if plain(Path(one.input).stem) == plain(path.stem)]
            for owner in (owner for owner in owners if owner.done_for and not owner.error):
                self._instruct(self._working_on(owner.project))
        elif project := self._edited_project():
            self._client.sync(self._working_on(project), path)
        else:
            record.awaits_others = is_timeline(path)
            self._run(self._working_on(self._outbox.project_for(record).name))

    def _working_on(self, project: str) -> Path:
        self._record.project = project
        self._outbox.report(self._record, is_working=True)
        return self._outbox.folder / project

    def _run(self, project: Path) -> None:
        options: dict[str, Any] = self._options | {
            "based_on": self._outbox.earlier_version(self._record),
            "with_plan": False,
        }
        try:
            result = self._client.run(self._path, project, **options)
        except Refused as refusal:
            if UNRELATED not in str(refusal):
                raise
            self._outbox.set_aside(project)
            result = self._client.run(self._path, project, **options)
        self._record.awaits_others = any(note.startswith(OFFLINE) for note in result.notes)

    def _instruct(self, project: Path) -> None:
        """A line's request id comes from its words, so the project carries each line out once."""
        lines = read_text(self._path).splitlines() if self._path.stat().st_size else []
        seen, faults = Counter[str](), []
        for number, line in enumerate(map(str.strip, lines), 1):
            seen[line] += 1
            if line and not line.startswith("#"):
                name = "line-" + hashlib.sha256(f"{seen[line]} {line}".encode()).hexdigest()
                try:
                    self._client.edit(
                        project,
                        line,
                        director=self._options["director"],
                        request_id=name,
                        wait=False,
                        with_plan=False,
                    )
                except Refused as refusal:
                    faults.append(f"line {number}: {refusal}")
        self._client.show(project)
        if faults:
            raise Refused("\n".join(faults))

    def _edited_project(self) -> str | None:
        """The project that gave this timeline or plan, if one did."""
        path = self._path
        if path.parent.parent == self._outbox.folder and (path.parent / "plan.json").exists():
            return path.parent.name
        if path.suffix.lower() == ".json":
            self._record.awaits_others = True
            ids = {read_plan(path).project}
        elif is_timeline(path) and path.suffix.lower() != ".edl":
            items = self._client.inspect(path).items
            ids = {name.project for item in items if (name := parse_file_name(item.path or ""))}
        else:
            return None
        owners = [
            owner.project
            for owner in self._outbox.owners()
            if self._id_of(owner.project) in ids - {None}
            or (None in ids and plain(owner.project) == plain(path.stem))
        ]
        if path.suffix.lower() == ".json" and not owners:
            raise Refused("this plan belongs to none of the projects here")
        self._record.awaits_others = False
        # Versions of one cut share an id. The name decides, and otherwise it is the latest.
        return max(
            owners, key=lambda name: (plain(path.stem).startswith(plain(name)), len(name), name), default=None
        )

    def _id_of(self, project: str) -> str | None:
        with suppress(OSError, Refused), open_project(self._outbox.folder / project) as opened:
            return opened.id
        return None
