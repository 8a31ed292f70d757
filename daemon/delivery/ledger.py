"""Which deliverables are as we wrote them. One that the user has changed is left, and ours goes beside it."""

import hashlib
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import xxhash
from pydantic import BaseModel, Field

from foleyd.daemon.files import replacing
from foleyd.daemon.project.database import STATE_FOLDER


def key_of(*inputs: object) -> str:
    return xxhash.xxh3_64_hexdigest(repr(inputs).encode())


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _signature(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


class _Version(BaseModel):
    digest: str
    signature: str  # spares reading a file that has not been touched
    inputs: str


class _Record(BaseModel):
    # Two versions of each file, so that a crash between recording and renaming cannot disown either.
    versions: dict[str, list[_Version]] = Field(default_factory=dict)
    held_open: set[str] = Field(default_factory=set)


class Ledger:
    def __init__(self, folder: Path, absorbed: Collection[str] = ()) -> None:
        self._folder, self._absorbed = folder, absorbed
        self._path = folder / STATE_FOLDER / "delivered.json"
        self.record = (
            _Record.model_validate_json(self._path.read_bytes()) if self._path.exists() else _Record()
        )

    def _version(self, name: str) -> _Version | None:
        path, versions = self._folder / name, self.record.versions.get(name, [])
        if not (versions and path.is_file()):
            return None
        untouched = next((version for version in versions if version.signature == _signature(path)), None)
        digest = untouched.digest if untouched else digest_of(path)
        return next((version for version in versions if version.digest == digest), None)

    def is_ours(self, name: str) -> bool:
        return self._version(name) is not None

    def _is_absorbed(self, name: str) -> bool:
        path = self._folder / name
        return path.suffix in (".otio", ".json") and path.is_file() and digest_of(path) in self._absorbed

    def _places(self, name: str) -> Iterator[str]:
        """Those that hold nothing of the user's, best first."""
        stem, _, suffix = name.rpartition(".")
        for attempt in count():
            place = f"{stem}.foleyd{f'-{attempt}' if attempt > 1 else ''}.{suffix}" if attempt else name
            if not (self._folder / place).exists() or self._version(place) or self._is_absorbed(place):
                yield place

    def place_of(self, name: str) -> str:
        """Where our copy of a deliverable is, or will go."""
        return next(place for place in self._places(name) if place not in self.record.held_open)

    def is_current(self, name: str, inputs: str) -> bool:
        version = self._version(self.place_of(name))
        return version is not None and version.inputs == inputs

    def publish(self, name: str, scratch: Path, inputs: str) -> None:
        new = _Version(digest=digest_of(scratch), signature=_signature(scratch), inputs=inputs)
        for place in self._places(name):
            path, old = self._folder / place, self._version(place)
            if path.exists() and not old:
                kept = self._folder / STATE_FOLDER / "synced" / f"{digest_of(path)[:12]}-{path.name}"
                with replacing(kept) as copy:
                    shutil.copyfile(path, copy)
            self.record.versions[place] = [new, old] if old else [new]
            self.record.held_open.discard(place)
            self._save()
            path.parent.mkdir(exist_ok=True)
            try:
                scratch.replace(path)
                break
            except PermissionError:
                # Windows lets nothing replace a file that a player or a host has open.
                if not path.exists():
                    raise
                self.record.held_open.add(place)
        self._remove_ours(f"{name.rpartition('.')[0]}.foleyd", name.rpartition(".")[2], but=place)

    def withdraw(self, name: str) -> None:
        self._remove_ours(f"{name.rpartition('.')[0]}.", name.rpartition(".")[2], but="")

    def _remove_ours(self, prefix: str, suffix: str, but: str) -> None:
        """Our own outdated copies would otherwise lie about, silently stale."""
        for place in list(self.record.versions):
            if place.startswith(prefix) and place.endswith(suffix) and place != but and self._version(place):
                with suppress(PermissionError):
                    (self._folder / place).unlink()
                    del self.record.versions[place]
                    self.record.held_open.discard(place)
                    self._save()

    def _save(self) -> None:
        with replacing(self._path) as scratch:
            scratch.write_text(self.record.model_dump_json(), "utf-8")
