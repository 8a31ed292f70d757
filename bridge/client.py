"""The daemon's client. Use one in each thread."""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any, Self

from foleyd.bridge import protocol, results
from foleyd.bridge.channel import Channel
from foleyd.bridge.edits import Edit
from foleyd.bridge.errors import Cancelled, FoleydError, Refused
from foleyd.bridge.home import Home
from foleyd.bridge.launch import ensure_running, is_running
from foleyd.bridge.plan import Event
from foleyd.bridge.results import DaemonStatus, Result
from foleyd.bridge.settings import read_settings

Location = str | PathLike[str]
OnProgress = Callable[[str, float], None]
OnFound = Callable[[tuple[Event, ...]], None]

_ATTEMPTS = 3
_ERRORS = {error.status: error for error in (Refused, Cancelled, FoleydError)}


class Client:
    """Starts the daemon when it is needed. Raises `Refused` when nothing was changed, with the cause."""

    def __init__(
        self,
        home: Location | None = None,
        on_progress: OnProgress | None = None,
        on_found: OnFound | None = None,
    ) -> None:
        self.home = Home(Path(home) if home else None)
        self.on_progress, self.on_found = on_progress, on_found
        self._channel: Channel | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._channel:
            self._channel.close()
            self._channel = None

    def run(
        self,
        picture: Location,
        project: Location,
        *,
        media: Location | None = None,
        library: Location | None = None,
        spotter: str | None = None,
        director: str | None = None,
        **options: Any,
    ) -> Result:
        """Give a video or a timeline its foley, or conform the project to a new cut of it.

        The `options` are the other fields of `protocol.Run`, such as `plan`, `say` and `wait`.
        """
        paths = _absolute(picture=picture, project=project, media=media, library=library)
        chosen = self._chosen("spotter", spotter) | self._chosen("director", director)
        return self._result(self.ask("run", **paths, **chosen, **options))

    def spot(
        self, picture: Location, *, media: Location | None = None, spotter: str | None = None, **options: Any
    ) -> results.Spotted:
        paths = _absolute(picture=picture, media=media)
        return results.Spotted(**self.ask("spot", **paths, **self._chosen("spotter", spotter), **options))

    def _result(self, data: dict[str, Any]) -> Result:
        return Result(**data)

    def _chosen(self, role: str, name: str | None) -> dict[str, Any]:
        """A key is read only once its service has been named, here or in the settings."""
        name = name or getattr(read_settings(self.home), role)
        access = None if name == "local" else protocol.Access.from_environment(name)
        return {role: name, "access" if role == "spotter" else f"{role}_access": access}

    def edit(self, project: Location, text: str, *, director: str | None = None, **options: Any) -> Result:
        """Carry out an instruction. The `options` are `selection`, `dry_run`, `wait` and `with_plan`."""
        chosen = self._chosen("director", director)
        return self._result(self.ask("edit", **_absolute(project=project), text=text, **chosen, **options))

    def history(self, project: Location) -> results.HistoryReply:
        return results.HistoryReply(**self.ask("history", **_absolute(project=project)))

    def apply(
        self,
        project: Location,
        *edits: Edit,
        base: int | None = None,
        wait: bool = False,
        with_plan: bool = False,
    ) -> Result:
        """Make one revision. Returns once it and its event files are durable; the mix follows."""
        options: dict[str, Any] = {"edits": edits, "base": base, "wait": wait, "with_plan": with_plan}
        return self._result(self.ask("apply", **_absolute(project=project), **options))

    def sync(self, project: Location, file: Location, *, wait: bool = True) -> Result:
        return self._result(self.ask("sync", **_absolute(project=project, file=file), wait=wait))

    def undo(self, project: Location, *, wait: bool = True) -> Result:
        return self._result(self.ask("undo", **_absolute(project=project), wait=wait))

    def redo(self, project: Location, *, wait: bool = True) -> Result:
        return self._result(self.ask("redo", **_absolute(project=project), wait=wait))

    def show(self, project: Location, *, wait: bool = True) -> Result:
        return self._result(self.ask("show", **_absolute(project=project), wait=wait))

    def takes(
        self,
        project: Location,
        event: str,
        *,
        file: Location | None = None,
        like: Location | None = None,
        **options: Any,
    ) -> Result:
        """List an event's takes. The `options` are `more`, `use`, `engine` and `locked`."""
        return self._result(
            self.ask("takes", **_absolute(project=project, file=file, like=like), event=event, **options)
        )

    def sound(
        self,
        text: str,
        seconds: float | None,
        file: Location,
        *,
        seed: int = 0,
        engine: str = "auto",
        library: Location | None = None,
        like: Location | None = None,
    ) -> results.SoundMade:
        paths = _absolute(file=file, library=library, like=like)
        return results.SoundMade(
            **self.ask("sound", **paths, text=text, seconds=seconds, seed=seed, engine=engine)
        )

    def library(self, folder: Location | None, text: str = "", *, use: bool = False) -> results.LibraryReply:
        return results.LibraryReply(**self.ask("library", **_absolute(folder=folder), text=text, use=use))

    def use_stable_audio(self, folder: Location | None, name: str = "") -> results.SoundMade:
        return results.SoundMade(**self.ask("stable_audio", **_absolute(folder=folder), name=name))

    def inspect(self, timeline: Location, *, rate: Fraction | None = None) -> results.Inspection:
        return results.Inspection(**self.ask("inspect", **_absolute(file=timeline), rate=rate))

    def export(self, project: Location, kind: str, target: Location) -> results.Files:
        return results.Files(**self.ask("export", **_absolute(project=project, target=target), format=kind))

    def clean(self, project: Location, *, remove: bool = False, history: bool = False) -> results.Files:
        return results.Files(
            **self.ask("clean", **_absolute(project=project), remove=remove, history=history)
        )

    def share(self, **fields: Any) -> results.Sharing:
        return results.Sharing(**self.ask("share", **fields))

    def cancel(self, request_id: str) -> None:
        self.ask("cancel", job=request_id)

    def start(self) -> DaemonStatus:
        return DaemonStatus(**self.ask("status"))

    def status(self) -> DaemonStatus:
        """With a `pid` of None if no daemon is running."""
        return self.start() if is_running(self.home) else DaemonStatus(pid=None)

    def stop(self) -> DaemonStatus:
        """Stop the daemon, once it has brought deliverables up to date."""
        if not is_running(self.home):
            return DaemonStatus(pid=None)
        stopped = DaemonStatus(**self.ask("stop"))
        self.close()
        while is_running(self.home) and (other := self.home.connection()) and other.pid == stopped.pid:
            time.sleep(0.02)
        return stopped

    def ask(self, op: str, *, request_id: str | None = None, **fields: Any) -> Any:
        """Send any request of the protocol and return its result as JSON data."""
        request_id = request_id or uuid.uuid4().hex
        for _ in range(_ATTEMPTS):
            try:
                return self._exchange(request_id, {"op": op, **fields})
            except ConnectionError:
                # Sending again is safe: the daemon applies an id once, even across a restart.
                self.close()
            except KeyboardInterrupt:
                with suppress(ConnectionError):
                    self._exchange(uuid.uuid4().hex, {"op": "cancel", "job": request_id})
                raise
        raise FoleydError(f"the daemon stopped during the request; see {self.home.log}")

    def _exchange(self, request_id: str, request: dict[str, Any]) -> Any:
        self._channel = self._channel or Channel(ensure_running(self.home))
        for reply in self._channel.replies(request_id, request):
            if reply.status in _ERRORS:
                raise _ERRORS[reply.status](reply.message)
            if reply.status == "done":
                return reply.result
            if reply.result and self.on_found:
                self.on_found(results.Found(**reply.result).events)
            elif self.on_progress:
                self.on_progress(reply.message, reply.fraction)
        return None


def _absolute(**paths: Location | None) -> dict[str, Any]:
    return {name: Path(path).absolute() for name, path in paths.items() if path is not None}
