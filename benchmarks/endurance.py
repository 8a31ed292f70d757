"""python benchmarks/endurance.py [kills] [drops] [edits]: the fault harness at full length."""

import statistics
import sys
import time
from pathlib import Path

import psutil
from common import plan_of, workspace
from movies import write_movie
from storms import drop_storm, kill_storm

from foleyd.bridge import Client, edits
from foleyd.daemon.cli.demo import demo_clip


def kills(client: Client, folder: Path) -> None:
    client.stop()
    (folder / "storm").mkdir()
    print(f"500 kills, 8 clients: {kill_storm(folder / 'storm', 500, 8, seed=1)} edits, each applied once")


def drops(client: Client, folder: Path) -> None:
    drop_storm(folder, 200, demo_clip(folder / "clip"), seed=1)
    print("200 files: each good one delivered whole, once")


def many_edits(client: Client, folder: Path) -> None:
    client.run(write_movie(folder / "a.mp4", 10), folder / "out", plan=plan_of(20, 10))
    daemon = psutil.Process(client.status().pid)
    for thousand in range(1, 11):
        times = []
        for number in range(1000):
            began = time.perf_counter()
            client.apply(folder / "out", edits.Move(id=f"e{number % 20}", by=0.01 * (-1) ** (number // 20)))
            times.append(time.perf_counter() - began)
        used = f"{daemon.memory_info().rss / 1e6:.1f} MB, {daemon.num_fds()} open files"
        print(f"{thousand},000 edits: median {statistics.median(times) * 1000:.1f} ms, {used}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("kills", "drops", "edits"):
        with workspace() as (connected, scratch):
            {"kills": kills, "drops": drops, "edits": many_edits}[name](connected, scratch)
