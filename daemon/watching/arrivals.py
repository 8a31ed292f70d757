"""Which files in a folder have arrived whole."""

import os
import sys
import threading
import time
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler

_SETTLE_SECONDS = 1.0
# A writer that vanished with its machine never closes the file.
_LONGEST_STALL = 600
_ZEROS = bytes(4096)
_UNFILLED_SECONDS = 30
_UNFINISHED = (".crdownload", ".download", ".filepart", ".part", ".partial", ".tmp", "~")
_LITTER = ("thumbs.db", "desktop.ini", "icon\r", ".rpp-bak", ".reapeaks", ".lnk", ".bak", ".lock")


def signature_of(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    # The change time also moves when a copy restores the original's modification time.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_input(path: Path) -> bool:
    name = path.name.lower()
    return not (name.startswith((".", "~")) or name.endswith(_UNFINISHED + _LITTER)) and path.is_file()


class Arrivals(FileSystemEventHandler):
    """Events only hasten a look, and tell of open files. A share sends none, and looking alone suffices."""

    def __init__(self) -> None:
        self.stirred = threading.Event()
        self._since: dict[Path, tuple[str, float]] = {}
        self._opened: set[str] = set()
        self._being_written: set[str] = set()

    def on_any_event(self, event: FileSystemEvent) -> None:
        name = Path(os.fsdecode(event.src_path)).name
        if event.event_type == "opened":
            self._opened.add(name)
        elif event.event_type == "modified" and name in self._opened and sys.platform == "linux":
            self._being_written.add(name)
        elif event.event_type in ("closed", "moved", "deleted"):
            self._being_written.discard(name)
            self._opened.discard(name)
        elif event.event_type == "closed_no_write" and name not in self._being_written:
            self._opened.discard(name)
        if event.event_type in ("created", "moved", "closed"):
            self.stirred.set()

    def whole(self, paths: list[Path]) -> dict[Path, str]:
        """Those that have stopped changing, each with its signature."""
        now, signatures = time.monotonic(), {path: signature_of(path) for path in paths}
        self._since = {
            path: known if (known := self._since.get(path, ("", 0)))[0] == signature else (signature, now)
            for path, signature in signatures.items()
            if signature
        }
        return {
            path: signature
            for path, (signature, since) in self._since.items()
            if self._is_whole(path, now - since)
        }

    def _is_whole(self, path: Path, still_for: float) -> bool:
        if still_for < _SETTLE_SECONDS or (path.name in self._being_written and still_for < _LONGEST_STALL):
            return False
        return still_for > _UNFILLED_SECONDS or not _ends_unfilled(path)


def _ends_unfilled(path: Path) -> bool:
    """Some copies set a file's full size first."""
    try:
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - len(_ZEROS), 0))
            return _ZEROS.startswith(file.read(len(_ZEROS)))
    except OSError:
        return True
