"""Writing a file so that a reader never sees half of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_PREFIX = ".partial-"


@contextmanager
def scratch_file(folder: Path, suffix: str = "") -> Iterator[Path]:
    """A name to write to, and to rename when the file is whole."""
    folder.mkdir(exist_ok=True)
    scratch = folder / f"{SCRATCH_PREFIX}{uuid.uuid4().hex}{suffix}"
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    with scratch_file(path.parent, path.suffix) as scratch:
        yield scratch
        scratch.replace(path)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
