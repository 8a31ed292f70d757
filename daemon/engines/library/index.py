"""A library's index, kept in foleyd's home and brought up to date file by file."""

import hashlib
import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

import numpy as np
import soundfile

from foleyd.bridge.errors import Refused
from foleyd.daemon.engines.library.descriptions import describe, words_in
from foleyd.daemon.hub import MEANINGS
from foleyd.daemon.language.embedding import DIMENSIONS, embed
from foleyd.daemon.language.meanings import meaning_of
from foleyd.daemon.progress import Report

_SUFFIXES = (".aif", ".aiff", ".bwf", ".caf", ".flac", ".mp3", ".ogg", ".opus", ".w64", ".wav")
# Raise this when descriptions change, so that indexes are made afresh.
_VERSION = 1
_COMMON_SHARE = 0.1


def with_synonyms(text: str) -> str:
    return f"{text}, {meaning_of(text).words()}".strip(", ")


class Index:
    """Files with one description, such as step_01 to step_09, are one set of variations."""

    def __init__(self, folder: Path, store: Path) -> None:
        store.mkdir(exist_ok=True)
        self.folder = folder
        self._database = store / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}-{_VERSION}.sqlite"
        self._folder_times: dict[str, int] = {}
        self._files: dict[str, tuple[str, str, str]] | None = None  # path: signature, words, problem
        self.sets: dict[str, list[str]] = {}
        self.texts: list[str] = []
        self.vectors = np.zeros((0, DIMENSIONS), np.float32)
        self.skipped: dict[str, str] = {}

    def is_fresh(self) -> bool:
        """A folder's time changes when a file comes, goes or is renamed, and is far quicker to check."""
        try:
            return bool(self._folder_times) and all(
                Path(path).stat().st_mtime_ns == time for path, time in self._folder_times.items()
            )
        except OSError:
            return False

    def refresh(self, report: Report) -> None:
        if not self.folder.is_dir():
            raise Refused(f"the library {self.folder} is not a folder; is its drive connected?")
        MEANINGS.folder(report)
        self._folder_times, times, unreadable = {}, dict[str, int](), dict[str, str]()
        present = dict(self._walk(str(self.folder), "", times, unreadable, set()))
        with closing(sqlite3.connect(self._database, timeout=60)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, signature, words, problem)")
            db.execute("CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, vector)")
            known = self._files or {
                os.fsdecode(path): tuple(row) for path, *row in db.execute("SELECT * FROM files")
            }
            files = self._read_changes(db, known, present, report)
            if files != self._files:
                self._group(files)
                self._embed(db, report)
        self._files, self._folder_times = files, times
        self.skipped = unreadable | {path: problem for path, (_, _, problem) in files.items() if problem}

    def _walk(
        self, folder: str, prefix: str, times: dict[str, int], unreadable: dict[str, str], seen: set[str]
    ) -> Iterator[tuple[str, str]]:
        """Follows links, as libraries are often spread over drives, but enters no folder twice."""
        if (real := os.path.realpath(folder)) in seen:
            return
        seen.add(real)
        try:
            times[folder] = Path(folder).stat().st_mtime_ns
            entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
        except OSError as error:
            unreadable[prefix], entries = str(error.strerror), []
        for entry in entries:
            if entry.is_dir():
                yield from self._walk(entry.path, f"{prefix}{entry.name}/", times, unreadable, seen)
            elif entry.name.lower().endswith(_SUFFIXES) and entry.is_file():
                yield prefix + entry.name, f"{entry.stat().st_size} {entry.stat().st_mtime_ns}"
            elif entry.name.lower().endswith(_SUFFIXES):
                unreadable[prefix + entry.name] = "it is not a file, or its link is broken"

    def _read_changes(
        self,
        db: sqlite3.Connection,
        known: dict[str, tuple[str, str, str]],
        present: dict[str, str],
        report: Report,
    ) -> dict[str, tuple[str, str, str]]:
        files = {path: row for path, row in known.items() if present.get(path) == row[0]}
        db.executemany(
            "DELETE FROM files WHERE path = ?",
            [(os.fsencode(path),) for path in known.keys() - present.keys()],
        )
        changed = [path for path in present if path not in files]
        for number, path in enumerate(changed):
            if number % 500 == 0:
                db.commit()
                report("Indexing the library", number / len(changed))
            try:
                files[path] = (present[path], describe(self.folder / path), "")
            except soundfile.LibsndfileError as error:
                files[path] = (present[path], "", error.error_string)
            except (ValueError, OSError) as error:
                files[path] = (present[path], "", ascii(error))
            db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (os.fsencode(path), *files[path]))
        db.commit()
        return files

    def _group(self, files: dict[str, tuple[str, str, str]]) -> None:
        playable = {path: words for path, (_, words, problem) in files.items() if not problem}
        sizes = Counter(path.rpartition("/")[0] for path in playable)
        folder_words = {folder: words_in(" ".join(PurePosixPath(folder).parts[-2:])) for folder in sizes}
        uses = Counter[str]()
        for folder, words in folder_words.items():
            uses.update(dict.fromkeys(words, sizes[folder]))
        # A word on many files' folders is a maker's name, unless it is known to mean something.
        telling = {
            word
            for word, used in uses.items()
            if used <= _COMMON_SHARE * len(playable) or any(meaning_of(word))
        }
        sets = defaultdict(list)
        for path, own in sorted(playable.items()):
            inherited = [word for word in folder_words[path.rpartition("/")[0]] if word in telling or not own]
            sets[" ".join(dict.fromkeys([*own.split(), *inherited]))].append(path)
        self.sets = {text: paths for text, paths in sets.items() if text}

    def _embed(self, db: sqlite3.Connection, report: Report) -> None:
        stored = dict(db.execute("SELECT * FROM vectors"))
        new = [text for text in self.sets if text not in stored]
        for first in range(0, len(new), 2048):
            report("Reading the library's descriptions", first / len(new))
            texts = new[first : first + 2048]
            rows = list(
                zip(texts, map(bytes, embed(list(map(with_synonyms, texts))).astype(np.float16)), strict=True)
            )
            db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
            db.commit()
            stored.update(rows)
        self.texts = list(self.sets)
        joined = np.frombuffer(b"".join(stored[text] for text in self.texts), np.float16)
        self.vectors = joined.astype(np.float32).reshape(-1, DIMENSIONS)
