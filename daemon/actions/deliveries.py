"""When deliverables are made: at once for whoever waits, otherwise as soon as edits pause."""

import hashlib
import logging
import os
import threading
import time
from pathlib import Path

from foleyd.bridge.errors import FoleydError
from foleyd.daemon.delivery.deliver import Delivered, deliver
from foleyd.daemon.progress import Report, unreported
from foleyd.daemon.workers import Workers

_PAUSE_SECONDS = 0.4


class Deliveries:
    def __init__(self, workers: Workers, owed_folder: Path) -> None:
        """`owed_folder` lists projects that are behind, so that a daemon that was killed catches up."""
        self._workers, self._owed_folder = workers, owed_folder
        owed_folder.mkdir(exist_ok=True)
        self._due = {Path(os.fsdecode(marker.read_bytes())): 0.0 for marker in owed_folder.iterdir()}
        self._changed = threading.Condition()
        self._closing = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def _marker(self, folder: Path) -> Path:
        return self._owed_folder / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]

    def soon(self, folder: Path) -> None:
        with self._changed:
            if folder not in self._due:
                self._marker(folder).write_bytes(os.fsencode(folder))
            self._due[folder] = time.monotonic() + _PAUSE_SECONDS
            self._changed.notify()

    def prepare(self) -> None:
        self._workers.prepare(deliver)

    def now(self, folder: Path, report: Report) -> Delivered:
        with self._changed:
            self._due.pop(folder, None)
        delivered = self._workers.call_again_if_crashed(report, deliver, folder)
        self._settle(folder)
        return delivered

    def _settle(self, folder: Path) -> None:
        with self._changed:
            if folder not in self._due:
                self._marker(folder).unlink(missing_ok=True)

    def finish(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()

    def _next(self) -> Path | None:
        with self._changed:
            while self._due or not self._closing:
                folder = min(self._due, key=self._due.__getitem__, default=None)
                wait = self._due[folder] - time.monotonic() if folder else None
                if wait is not None and (wait <= 0 or self._closing):
                    return folder
                self._changed.wait(wait)
        return None

    def _work(self) -> None:
        while folder := self._next():
            try:
                self.now(folder, unreported)
            except (FoleydError, OSError) as error:
                logging.warning("%s was not delivered: %s", folder, error)
                self._settle(folder)
