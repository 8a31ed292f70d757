"""The watcher's side of OUT: which project each input has, what is done, and the status files."""

import hashlib
import json
import os
import re
import threading
import time
import unicodedata
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from foleyd.daemon.files import replacing

STATE_FOLDER = ".foleyd-watch"
_LONGEST_NAME = 150


@dataclass
class Record:
    input: str
    project: str = ""  # its own, or for instructions and edits the one they went to
    owns_project: bool = False
    done_for: str = ""  # the signature that was last dealt with
    awaits_others: bool = False  # it may go better once another file has come
    others: str = ""  # a digest of the pictures that had been done by then
    error: str = ""


def plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def version_of(stem: str) -> tuple[str, int]:
    found = re.fullmatch(r"(.+?)[ _.-]v(\d{1,6})", plain(stem))
    return (found[1], int(found[2])) if found else (plain(stem), 1)


class Outbox:
    def __init__(self, folder: Path) -> None:
        self.folder, self._state = folder, folder / STATE_FOLDER
        self._lock = threading.RLock()
        stored = (Record(**json.loads(path.read_bytes())) for path in self._state.glob("[!.]*.json"))
        self._records = {record.input: record for record in stored}

    def record(self, name: str) -> Record:
        with self._lock:
            return self._records.setdefault(name, Record(name))

    def owners(self) -> list[Record]:
        with self._lock:
            return [record for record in self._records.values() if record.owns_project]

    def save(self, record: Record) -> None:
        name = hashlib.sha256(os.fsencode(record.input)).hexdigest()[:24]
        with replacing(self._state / f"{name}.json") as scratch:
            scratch.write_text(json.dumps(asdict(record)), "ascii")

    def project_for(self, record: Record) -> Path:
        """Named after the input's stem or, where that is taken, after its extension too."""
        with self._lock:
            if not record.owns_project:
                taken = {plain(other.project) for other in self.owners()}
                path = Path(record.input)
                stem = path.stem[:_LONGEST_NAME].rstrip(" .") or "untitled"
                longer = f"{stem}-{path.suffix[1:].lower()}"
                for name in (
                    f"{longer}-{number}" if number > 1 else [stem, longer][number] for number in count()
                ):
                    if plain(name) not in taken and not (self.folder / name).exists():
                        break
                record.project, record.owns_project = name, True
                self.save(record)
            return self.folder / record.project

    def earlier_version(self, record: Record) -> Path | None:
        family, version = version_of(Path(record.input).stem)
        earlier = {
            other_version: self.folder / other.project
            for other in self.owners()
            for other_family, other_version in [version_of(Path(other.input).stem)]
            if other_family == family and other_version < version and (self.folder / other.project).is_dir()
        }
        return earlier[max(earlier)] if earlier else None

    def set_aside(self, project: Path) -> None:
        names = (project.with_name(f"{project.name}.replaced-{number}") for number in count(1))
        project.rename(next(name for name in names if not name.exists()))

    def report(self, record: Record, is_working: bool = False) -> None:
        """Brings the project's status file, and the input's error file, up to date."""
        with self._lock:
            reason = self.folder / f"{Path(record.input).name[:_LONGEST_NAME]}.error.txt"
            if record.error:
                self._write(reason, f"{record.input}: {record.error}\n")
            else:
                reason.unlink(missing_ok=True)
            if record.project:
                errors = {
                    one.input: one.error
                    for one in self._records.values()
                    if one.project == record.project and one.error
                }
                state = "working" if is_working else "failed" if errors else "done"
                status = {"state": state, "errors": errors, "time": round(time.time(), 3)}
                self._write(
                    self.folder / f"{record.project}.status.json", json.dumps(status, indent=2) + "\n"
                )

    @staticmethod
    def _write(path: Path, text: str) -> None:
        with replacing(path) as scratch:
            scratch.write_text(text, "utf-8", errors="replace")
