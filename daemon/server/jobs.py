"""Each request runs on a thread of its own, so that an edit never queues behind a long job."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from typing import Any

from foleyd.bridge.errors import Cancelled, FoleydError
from foleyd.bridge.model import Model, refusing_invalid
from foleyd.bridge.protocol import Envelope, OnProject, Reply
from foleyd.daemon.actions import choosing, directing, editing, handing_over, live, run, single, takes
from foleyd.daemon.actions.job import Job
from foleyd.daemon.actions.services import Services

_PROGRESS_SECONDS = 0.1

ACTIONS: dict[str, Callable[[Any, Job], Model]] = {
    "run": run.run,
    "spot": run.spot,
    "apply": editing.apply,
    "edit": directing.edit,
    "history": editing.history,
    "sync": editing.sync,
    "undo": editing.travel,
    "redo": editing.travel,
    "show": editing.show,
    "sound": single.sound,
    "inspect": single.inspect,
    "host": live.host,
    "takes": takes.takes,
    "export": handing_over.export,
    "clean": handing_over.clean,
    "share": choosing.share,
    "library": choosing.library,
    "stable_audio": choosing.stable_audio,
}

Send = Callable[[bytes, Reply], None]


class _Running:
    def __init__(self, op: str, peer: bytes) -> None:
        self.op, self.peers = op, {peer}
        self.cancelled = threading.Event()
        self.reported_at, self.stage, self.fraction = time.monotonic(), "", 0.0


def _key(envelope: Envelope) -> tuple[str, object]:
    """An id is applied once to each project."""
    return envelope.id, getattr(envelope.request, "project", None)


class Jobs:
    def __init__(self, services: Services, send: Send) -> None:
        self._services, self._send = services, send
        self._running: dict[tuple[str, object], _Running] = {}
        self._lock = threading.Lock()

    def running(self) -> dict[str, str]:
        with self._lock:
            return {job_id: running.op for (job_id, _), running in self._running.items()}

    def start(self, peer: bytes, envelope: Envelope) -> None:
        """A request that is already running gains a listener, and is not started again."""
        with self._lock:
            if running := self._running.get(_key(envelope)):
                running.peers.add(peer)
                return
            running = self._running[_key(envelope)] = _Running(envelope.request.op, peer)
        threading.Thread(target=self._run, args=(envelope, running), daemon=True).start()

    def cancel(self, job_id: str) -> None:
        with self._lock:
            for (named, _), running in self._running.items():
                if named == job_id:
                    running.cancelled.set()

    def _run(self, envelope: Envelope, running: _Running) -> None:
        def report(stage: str, fraction: float, news: Any = None) -> None:
            if running.cancelled.is_set():
                raise Cancelled("the job was cancelled")
            waited = time.monotonic() - running.reported_at
            # A stage may name a cost, which must be seen. A quick edit's stages need not be.
            is_new = stage != running.stage and envelope.request.op != "apply"
            if news or is_new or waited > _PROGRESS_SECONDS:
                if not news:
                    running.reported_at = time.monotonic()
                    running.stage, running.fraction = stage, min(max(fraction, 0), 1)
                state = {"message": running.stage, "fraction": running.fraction, "result": news}
                for peer in list(running.peers):
                    self._send(peer, Reply(id=envelope.id, status="progress").but(**state))

        reply = _outcome(envelope, Job(envelope.id, report, self._services))
        with self._lock:
            for peer in running.peers:
                self._send(peer, reply)
            del self._running[_key(envelope)]


def _outcome(envelope: Envelope, job: Job) -> Reply:
    request = envelope.request
    try:
        if isinstance(request, OnProject):
            request = request.model_copy(update={"project": request.project.resolve()})
        with refusing_invalid("the input"):
            return Reply(id=job.id, status="done", result=ACTIONS[request.op](request, job))
    except FoleydError as error:
        return Reply(id=job.id, status=error.status, message=str(error))
    except (OSError, sqlite3.OperationalError) as error:
        return Reply(id=job.id, status="failed", message=str(error))
    except Exception as error:
        logging.exception("%s failed", request.op)
        message = (
            f"a fault in foleyd ({type(error).__name__}: {error}); details are in {job.services.home.log}"
        )
        return Reply(id=job.id, status="failed", message=message)
