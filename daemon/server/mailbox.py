"""The mailbox: neither host's Lua can open a socket, so files are relayed to ours. See docs/protocol.md."""

import json
import logging
import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from foleyd.bridge.client import Client
from foleyd.bridge.errors import FoleydError, Refused
from foleyd.bridge.home import Home
from foleyd.bridge.lua_data import to_lua
from foleyd.bridge.textfiles import read_text
from foleyd.clients.install import installed
from foleyd.daemon.files import replacing

_POLL_SECONDS = 0.02
_BEAT_SECONDS = 0.25
_KEEP_SECONDS = 3600
# Resolve saves its preferences again at any time, so an old request in them must not be run.
_FRESH_SECONDS = 60
_IN_PREFERENCES = re.compile(rb"foleyd-request:((\d{1,12})-[A-Za-z0-9-]{1,80}):([A-Za-z0-9%._-]*):end")
_NAME = re.compile(r"[A-Za-z0-9-]{1,100}")


class Mailbox:
    def __init__(self, home: Home) -> None:
        self._home, self._folder = home, home.mailbox
        self._progress: dict[str, tuple[str, float]] = {}
        self._modified: dict[Path, int] = {}
        self._preferences: list[Path] = []
        self._taken_from_preferences = ""

    def relay_until(self, stopping: threading.Event) -> None:
        self._folder.chmod(0o700)
        beaten_at = 0.0
        while not stopping.wait(_POLL_SECONDS):
            try:
                self._collect_from_preferences()
                is_beat = time.monotonic() - beaten_at > _BEAT_SECONDS
                # A folder's time may be too coarse to show every change, so each beat looks anyway.
                if self._has_changed(self._folder) or is_beat:
                    self._collect()
                if is_beat:
                    beaten_at = time.monotonic()
                    self._beat()
            except (OSError, ValueError) as error:
                logging.warning("the mailbox could not be read: %s", error)
                stopping.wait(1)

    def _has_changed(self, path: Path) -> bool:
        modified = path.stat().st_mtime_ns if path.exists() else 0
        changed, self._modified[path] = self._modified.get(path, 0) != modified, modified
        return changed

    def _collect_from_preferences(self) -> None:
        if self._has_changed(self._home.installed_file):
            self._preferences = installed(self._home).preferences_files()
        for path in filter(self._has_changed, self._preferences):
            found = _IN_PREFERENCES.search(path.read_bytes())
            if found and abs(time.time() - int(found[2])) < _FRESH_SECONDS:
                name = found[1].decode()
                if name != self._taken_from_preferences and not (self._folder / f"{name}.reply").exists():
                    self._taken_from_preferences = name
                    with replacing(self._folder / f"{name}.request") as scratch:
                        scratch.write_bytes(unquote_to_bytes(found[3]))

    def _collect(self) -> None:
        for path in self._folder.iterdir():
            name = path.stem
            if (
                path.suffix == ".request"
                and _NAME.fullmatch(name)
                and name not in self._progress
                and path.is_file()
            ):
                self._progress[name] = ("Starting", 0)
                threading.Thread(target=self._relay, args=(name, path), daemon=True).start()
            elif path.suffix == ".cancel" and _NAME.fullmatch(name):
                path.unlink()
                with suppress(FoleydError), Client(self._home.folder) as client:
                    client.cancel(name)
            elif name not in self._progress:
                with suppress(OSError):
                    path.unlink() if time.time() - path.stat().st_mtime > _KEEP_SECONDS else None

    def _beat(self) -> None:
        for name, (stage, fraction) in list(self._progress.items()):
            # On Windows this fails while the host is reading the last one.
            with suppress(PermissionError):
                self._write(f"{name}.progress", {"stage": stage, "fraction": fraction, "beat": time.time()})

    def _write(self, name: str, data: dict[str, Any]) -> None:
        with replacing(self._folder / name) as scratch:
            scratch.write_text(f"return {to_lua(data)}\n", "ascii")

    def _relay(self, name: str, path: Path) -> None:
        """The request file stays until it is answered, so that a daemon that restarts takes it up again."""

        def note_progress(stage: str, fraction: float) -> None:
            self._progress[name] = stage, fraction

        try:
            with Client(self._home.folder, note_progress) as client:
                reply = {"status": "done", "result": client.ask(**_request_in(path), request_id=name)}
        except (FoleydError, OSError) as error:
            status = error.status if isinstance(error, FoleydError) else "failed"
            reply = {"status": status, "message": str(error)}
        with suppress(OSError):
            self._write(f"{name}.reply", reply)
        with suppress(OSError):
            path.unlink()
            (self._folder / f"{name}.progress").unlink()
        del self._progress[name]


def _request_in(path: Path) -> dict[str, Any]:
    try:
        request = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise Refused(f"the request is not valid JSON: {error}") from None
    if not isinstance(request, dict) or "op" not in request or request.keys() & {"request_id", "self"}:
        raise Refused("the request must be a JSON object with an `op` and that request's fields")
    return request
