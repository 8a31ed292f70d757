"""A throwaway daemon, generated inputs and a way to report times."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from foleyd.bridge import Client, Event, Plan
from foleyd.bridge.home import Home

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

HEADING = f"{'':<66} {'median ms':>9} {'95th':>9} {'target':>7} {'MB':>6}"

SOUNDS = [
    "knuckles knock door",
    "cup hits table",
    "boots step gravel",
    "hammer hits anvil",
    "water drips sink",
]


@contextmanager
def workspace() -> Iterator[tuple[Client, Path]]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FOLEYD_HOME"] = str(Path(scratch, "home"))
        with Client() as client:
            client.start()
            try:
                yield client, Path(scratch)
            finally:
                client.stop()


def plan_of(count: int, seconds: float) -> Plan:
    events = []
    for number in range(count):
        subject, action, target = SOUNDS[number % len(SOUNDS)].split()
        start = 0.2 + number * (seconds - 1) / count
        events.append(
            Event(
                id=f"e{number}", start=start, end=start + 0.2, subject=subject, action=action, object=target
            )
        )
    return Plan(events=tuple(events))


def foleyd(*arguments: object) -> None:
    command = [Path(sys.executable).with_name("foleyd"), *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


@contextmanager
def _watching_memory() -> Iterator[list[int]]:
    """The resident bytes of the daemon and its workers, sampled ten times a second."""
    sizes, done = [0], threading.Event()

    def sample() -> None:
        while not done.wait(0.1 * (len(sizes) > 1)):
            sizes.append(0)
            with suppress(psutil.Error, AttributeError):
                daemon = psutil.Process(Home().connection().pid)
                sizes[-1] = sum(one.memory_info().rss for one in (daemon, *daemon.children()))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield sizes
    finally:
        done.set()


def measure(
    name: str,
    target_ms: float | None,
    runs: int,
    work: Callable[[int], object],
    before: Callable[[], object] = lambda: None,
) -> float:
    """Prints a row of the table, and returns the median in milliseconds."""
    times = []
    with _watching_memory() as sizes:
        for run in range(runs):
            before()
            began = time.perf_counter()
            work(run)
            times.append((time.perf_counter() - began) * 1000)
    median, worst = statistics.median(times), sorted(times)[round(0.95 * (runs - 1))]
    print(f"{name:<66} {median:9.1f} {worst:9.1f} {target_ms or '':>7} {max(sizes) / 1e6:6.0f}", flush=True)
    return median
