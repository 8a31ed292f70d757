"""A throwaway daemon, generated inputs and a way to report times."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from foleyd.bridge import Client, Event, Plan

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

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


def measure(name: str, target_ms: float, runs: int, work: Callable[[int], object]) -> None:
    times = []
    for run in range(runs):
        began = time.perf_counter()
        work(run)
        times.append((time.perf_counter() - began) * 1000)
    times.sort()
    median, worst = statistics.median(times), times[round(0.95 * (runs - 1))]
    print(f"{name}: median {median:.1f} ms, 95th percentile {worst:.1f} ms (target {target_ms:g})")
