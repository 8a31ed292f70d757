"""A project's SQLite file and its format version."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foleyd.bridge.errors import Refused
from foleyd.daemon.files import SCRATCH_PREFIX

FORMAT_VERSION = 1
STATE_FOLDER = ".foleyd"
DATABASE = f"{STATE_FOLDER}/project.sqlite"
_SYSTEM_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", STATE_FOLDER}

_SCHEMA = (
    # The project's id, its head revision, and the parts of the plan that are not events.
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # Every event that there has been, as it last was.
    "CREATE TABLE events (id TEXT PRIMARY KEY, live INTEGER NOT NULL, data TEXT NOT NULL)",
    "CREATE TABLE revisions (id INTEGER PRIMARY KEY, parent INTEGER, redo INTEGER, label TEXT NOT NULL,"
    " made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, delta TEXT NOT NULL)",
    "CREATE TABLE takes (id TEXT PRIMARY KEY, data TEXT NOT NULL)",
    "CREATE TABLE event_takes (event TEXT NOT NULL, recipe TEXT NOT NULL, take TEXT NOT NULL,"
    " PRIMARY KEY (recipe, event, take))",
    # What a document held when it was synced, and what it was then told to hold.
    "CREATE TABLE views (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, stamp TEXT NOT NULL,"
    " revision INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE INDEX views_by_stamp ON views (kind, stamp)",
    "CREATE TABLE requests (id TEXT PRIMARY KEY, outcome TEXT NOT NULL)",
    # Digests of edited files that were synced and hold nothing else of the user's.
    "CREATE TABLE absorbed (digest TEXT PRIMARY KEY)",
)


def is_project(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def check_usable(folder: Path) -> None:
    """A project needs a folder of its own, so that nothing of the user's can be overwritten."""
    if is_project(folder) or not folder.exists():
        return
    if not folder.is_dir():
        raise Refused(f"{folder} is a file, not a folder")
    for entry in folder.iterdir():
        if entry.name not in _SYSTEM_LITTER and not entry.name.startswith(SCRATCH_PREFIX):
            raise Refused(f"{folder} holds other files, such as {entry.name}; choose a new or empty folder")


def connect(folder: Path, create: bool) -> sqlite3.Connection:
    if create:
        check_usable(folder)
        (folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    elif not is_project(folder):
        raise Refused(f"{folder} is not a foleyd project; make one with `foleyd run`")
    # The default rollback journal leaves one file, which can be copied at rest and works on a share.
    db = sqlite3.connect(folder / DATABASE, timeout=60, isolation_level=None)
    try:
        version = _version(db) or _create(db)
    except sqlite3.DatabaseError as error:
        db.close()
        raise Refused(f"the project in {folder} cannot be opened: {error}") from None
    if version > FORMAT_VERSION:
        db.close()
        raise Refused(f"{folder} was saved by a newer foleyd (format {version}); upgrade to open it")
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _create(db: sqlite3.Connection) -> int:
    with transaction(db):
        if not _version(db):
            for statement in _SCHEMA:
                db.execute(statement)
            db.execute("INSERT INTO meta VALUES ('project', ?)", (secrets.token_hex(3),))
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    return FORMAT_VERSION


@contextmanager
def transaction(db: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    if db.in_transaction:
        yield
        return
    db.execute(f"BEGIN {kind}")
    with db:
        yield
