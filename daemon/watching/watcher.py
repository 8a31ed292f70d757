"""The watcher's loop: look, start what is due, and note how it ended."""

import hashlib
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from watchdog.observers import Observer

from foleyd.bridge.client import Client
from foleyd.bridge.errors import FoleydError, Refused
from foleyd.daemon.delivery.deliver import DOCUMENTS
from foleyd.daemon.delivery.ledger import Ledger
from foleyd.daemon.watching.arrivals import Arrivals, is_input, signature_of
from foleyd.daemon.watching.handling import Handling, is_instructions
from foleyd.daemon.watching.outbox import STATE_FOLDER, Outbox, Record, version_of

_LOOK_SECONDS = 0.25
_AT_ONCE = 3
_FIRST_RETRY, _LONGEST_RETRY = 5, 1800


def watch(inbox: Path, out: Path, options: dict[str, Any]) -> None:
    inbox, out = inbox.resolve(), out.resolve()
    if not inbox.is_dir():
        raise Refused(f"{inbox} is not a folder")
    if inbox == out or (out.exists() and not out.is_dir()):
        raise Refused("the output must be a folder other than the watched one")
    (out / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / STATE_FOLDER / "lock", timeout=2):
            _Watcher(inbox, Outbox(out), options).run()
    except Timeout:
        raise Refused(f"another watcher is already delivering to {out}") from None


class _Watcher:
    def __init__(self, inbox: Path, outbox: Outbox, options: dict[str, Any]) -> None:
        self._inbox, self._outbox, self._options = inbox, outbox, options
        self._arrivals = Arrivals()
        self._busy: set[str] = set()
        self._retries: dict[str, tuple[float, float]] = {}
        self._ours: dict[Path, str] = {}

    def run(self) -> None:
        observer = Observer()
        with suppress(OSError):
            observer.schedule(self._arrivals, str(self._inbox))
            observer.start()
        print(f"Watching {self._inbox}", file=sys.stderr, flush=True)
        while True:
            # A share that has dropped out may come back.
            with suppress(OSError):
                self._look()
            time.sleep(0.02)
            self._arrivals.stirred.wait(_LOOK_SECONDS)
            self._arrivals.stirred.clear()

    def _look(self) -> None:
        present = list(filter(is_input, self._inbox.iterdir()))
        whole = self._arrivals.whole([*present, *self._saved_in_place()])
        finished = sorted(owner.input + owner.done_for for owner in self._outbox.owners() if not owner.error)
        others = hashlib.sha256(os.fsencode("".join(finished))).hexdigest()
        blocked = set(self._busy)
        # A version's turn comes after the one before it, and instructions after their picture.
        for path in sorted(whole, key=lambda path: (version_of(path.stem), is_instructions(path), path.name)):
            is_dropped = path.parent == self._inbox
            record = self._outbox.record(path.name if is_dropped else f"{path.parent.name}/{path.name}")
            family = version_of(path.stem if is_dropped else path.parent.name)[0]
            is_due = record.done_for != whole[path] or (record.awaits_others and record.others != others)
            is_due &= time.monotonic() >= self._retries.get(record.input, (0, 0))[0]
            if is_due and family not in blocked and len(self._busy) < _AT_ONCE:
                blocked.add(family)
                self._busy.add(family)
                record.others, task = others, (path, record, whole[path], family)
                threading.Thread(target=self._handle, args=task, daemon=True).start()

    def _saved_in_place(self) -> list[Path]:
        """Timelines and plans in the projects themselves that are no longer as foleyd wrote them."""
        edited = []
        for folder in (self._outbox.folder / owner.project for owner in self._outbox.owners()):
            for path in (folder / name for name in DOCUMENTS):
                if (signature := signature_of(path)) and signature != self._ours.get(path):
                    if Ledger(folder).is_ours(path.name):
                        self._ours[path] = signature
                    else:
                        edited.append(path)
        return edited

    def _handle(self, path: Path, record: Record, signature: str, family: str) -> None:
        try:
            self._attempt(path, record, signature)
            print(f"{record.input!a}: {record.error or 'done'}", file=sys.stderr, flush=True)
            self._outbox.report(record)
            self._outbox.save(record)
        except OSError as error:
            record.done_for = ""
            self._retry_later(record)
            print(f"{self._outbox.folder} cannot be written: {error}", file=sys.stderr, flush=True)
        finally:
            self._busy.discard(family)
            self._arrivals.stirred.set()

    def _attempt(self, path: Path, record: Record, signature: str) -> None:
        record.error, record.awaits_others = "", False
        try:
            with Client() as client:
                Handling(client, self._outbox, record, path, self._options).carry_out()
        except (Refused, ValueError) as error:
            record.error = str(error)
        except (FoleydError, OSError) as error:
            record.error = f"{error} (it will be tried again)"
            self._retry_later(record)
            return
        record.done_for = signature
        self._retries.pop(record.input, None)

    def _retry_later(self, record: Record) -> None:
        wait = min(2 * self._retries.get(record.input, (0, _FIRST_RETRY / 2))[1], _LONGEST_RETRY)
        self._retries[record.input] = (time.monotonic() + wait, wait)
