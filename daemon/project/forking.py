"""A new project that starts as a copy of another, which is left as it is."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from foleyd.bridge.filenames import EVENTS_FOLDER
from foleyd.daemon.files import SCRATCH_PREFIX
from foleyd.daemon.project.database import DATABASE, STATE_FOLDER, connect

_COPIED = (f"{STATE_FOLDER}/takes", f"{STATE_FOLDER}/frames", EVENTS_FOLDER)


def fork(earlier: Path, folder: Path) -> None:
    """The folder appears whole or not at all."""
    scratch = folder.with_name(f"{SCRATCH_PREFIX}{folder.name}")
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / STATE_FOLDER).mkdir(parents=True)
    try:
        # The database first: every take that it names is on disk by then.
        with closing(connect(earlier, False)) as source, closing(sqlite3.connect(scratch / DATABASE)) as copy:
            source.backup(copy)
        for part in (part for part in _COPIED if (earlier / part).is_dir()):
            shutil.copytree(
                earlier / part, scratch / part, ignore=shutil.ignore_patterns(f"{SCRATCH_PREFIX}*")
            )
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
