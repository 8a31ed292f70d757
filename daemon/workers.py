"""Worker processes. Their crash is not the daemon's, and their work never holds up an edit."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from foleyd.bridge.errors import Cancelled, FoleydError
from foleyd.daemon.progress import Report

_GRACE_SECONDS = 2


class Crashed(FoleydError):
    """The worker died. The next call starts another."""


def _serve(pipe: Connection, niceness: int, imported: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    # A thread that decodes needs the interpreter often and briefly, and would wait 5 ms each time.
    sys.setswitchinterval(0.0002)

    one_thread = threading.Lock()

    def report(stage: str, fraction: float, news: Any = None) -> None:
        with one_thread:
            # Mid-job, the daemon sends only a cancel, or has gone.
            if pipe.poll():
                raise Cancelled
            pipe.send(("progress", (stage, fraction, news)))

    try:
        while True:
            if call := pipe.recv():
                function, arguments = call
                try:
                    pipe.send(("done", function(*arguments, report)))
                except (FoleydError, OSError) as error:
                    pipe.send(("error", error))
                except Exception as error:
                    traceback.print_exc()
                    pipe.send(("error", FoleydError(f"{type(error).__name__}: {error}")))
    except EOFError, ConnectionError:
        return


class _Worker:
    def __init__(self, niceness: int, imported: object = None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, niceness, imported), daemon=True)
        self.process.start()
        far_end.close()
        self.last_used = time.monotonic()

    def call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], report: Report
    ) -> tuple[str, Any]:
        self._pipe.send((function, arguments))
        progress = ("Starting", 0.0)
        try:
            while True:
                if self._pipe.poll(0.1):
                    kind, content = self._pipe.recv()
                    if kind != "progress":
                        return kind, content
                    if content[2]:
                        report(*content)
                    else:
                        progress = content[:2]
                report(*progress)
        except Cancelled:
            self._interrupt()
            raise

    def _interrupt(self) -> None:
        """Ask first, so that a loaded model is kept."""
        self._pipe.send(None)
        while self._pipe.poll(_GRACE_SECONDS):
            if self._pipe.recv()[0] != "progress":
                return
        self.end()

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()


class Workers:
    def __init__(self, most: int, niceness: int, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._slots, self._niceness = threading.Semaphore(most), niceness
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def call[T](self, report: Report, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(*arguments, report)` in a worker."""
        while not self._slots.acquire(timeout=0.1):
            report("Waiting for another job", 0)
        try:
            kind, content = self._call(report, function, arguments)
        finally:
            self._slots.release()
        if kind == "error":
            raise content
        result: T = content
        return result

    def call_again_if_crashed[T](self, report: Report, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return self.call(report, function, *arguments)
        except Crashed:
            return self.call(report, function, *arguments)

    def prepare(self, function: Callable[..., Any]) -> None:
        """Have a worker start and import `function` now, if none is waiting."""
        with self._lock:
            if not self._idle:
                self._idle.append(_Worker(self._niceness, function))

    def _call(
        self, report: Report, function: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> tuple[str, Any]:
        self.retire_idle()
        with self._lock:
            worker = self._idle.pop() if self._idle else _Worker(self._niceness)
        try:
            return worker.call(function, arguments, report)
        except EOFError, ConnectionError:
            worker.end()
            raise Crashed(
                f"a worker process crashed (exit code {worker.process.exitcode}); try again"
            ) from None
        finally:
            worker.last_used = time.monotonic()
            with self._lock:
                self._idle.append(worker)

    def retire_idle(self, at_once: bool = False) -> None:
        """Give back the memory, the GPU's too, of workers that are not being used."""
        with self._lock:
            for worker in list(self._idle):
                if (
                    at_once
                    or not worker.process.is_alive()
                    or time.monotonic() - worker.last_used >= self._idle_seconds
                ):
                    self._idle.remove(worker)
                    worker.end()
