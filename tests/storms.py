"""Long runs under faults. The tests run short ones; `python benchmarks/endurance.py` runs them in full."""

import csv
import json
import multiprocessing
import random
import re
import shutil
import sqlite3
import time
from contextlib import closing, suppress

import av
import psutil
import soundfile
from movies import write_movie
from samples import knock
from watching import Watcher, until

from foleyd.bridge import Client, FoleydError, Plan, edits

STEP = 0.001


def edit_until_stopped(home, project, name, log, stopping):
    """Edit number n moves the event one step and names n. After a crash, an unlogged one is sent again."""
    with Client(home) as client:
        while True:
            number = log.stat().st_size + 1
            changes = [edits.Move(id=name, by=STEP), edits.Describe(id=name, note=str(number))]
            changes += [edits.Retake(id=name)] * (number % 10 == 0)
            with suppress(FoleydError):
                client.ask(
                    "apply",
                    project=project,
                    edits=changes,
                    wait=number % 25 == 0,
                    request_id=f"{name}-{number}",
                )
                with log.open("a") as file:
                    file.write(".")
                if stopping.exists():
                    return
            time.sleep(0.05)


def check_deliverables(project, seconds):
    for name in ("plan.json", "timeline.otio"):
        json.loads((project / name).read_text())
    assert (project / "project.rpp").read_text().rstrip().endswith("\n>")
    assert (project / "cues.html").read_text().rstrip().endswith("</html>")
    assert len({len(row) for row in csv.reader((project / "cues.csv").read_text().splitlines())}) == 1
    for path in (project / "mix.wav", *project.glob("stems/*.wav")):
        assert len(soundfile.read(path)[0]) == seconds * 48000
    with av.open(str(project / "preview.mp4")) as preview:
        assert sum(1 for _ in preview.demux(video=0)) > seconds * 24
    assert not list(project.glob("*.foleyd.*"))


def kill_storm(folder, kills, clients, seed):
    """Returns how many edits were acknowledged."""
    choose, spawn = random.Random(seed), multiprocessing.get_context("spawn")
    home, stopping, movie = folder / "home", folder / "stop", write_movie(folder / "a.mp4", 3)
    projects, names = [folder / "one", folder / "two"], [f"k{number}" for number in range(clients)]

    def start(number):
        (log := folder / f"{names[number]}.log").touch()
        process = spawn.Process(
            target=edit_until_stopped,
            args=(home, projects[number % 2], names[number], log, stopping),
            daemon=True,
        )
        process.start()
        return process

    with Client(home) as client:
        try:
            for project in projects:
                client.run(movie, project, plan=Plan(events=[knock(name, 0.5) for name in names]))
            editors = list(map(start, range(clients)))
            for turn in range(kills):
                daemon = psutil.Process(
                    until(lambda: (found := client.home.connection()) and is_alive(found.pid) and found.pid)
                )
                time.sleep(choose.uniform(0, 0.8))
                victim = choose.choice(["daemon", "worker", "client"]) if turn else "daemon"
                workers = [child for child in daemon.children() if is_alive(child.pid, "spawn_main")]
                if victim == "daemon":
                    daemon.kill()
                    until(lambda: not is_alive(daemon.pid))  # noqa: B023
                elif victim == "worker" and workers:
                    choose.choice(workers).kill()
                else:
                    editors[number := choose.randrange(clients)].kill()
                    editors[number].join()
                    editors[number] = start(number)
                check_deliverables(choose.choice(projects), 3)
            stopping.touch()
            for editor in editors:
                editor.join(120)
            counts = [(folder / f"{name}.log").stat().st_size for name in names]
            for number, (name, count) in enumerate(zip(names, counts, strict=True)):
                plan = client.show(project := projects[number % 2]).plan
                event = next(event for event in plan.events if event.id == name)
                assert (round((event.hit - 0.5) / STEP), event.note, event.seed) == (
                    count,
                    str(count),
                    count // 10,
                )
                assert json.loads((project / "plan.json").read_text())["revision"] == plan.revision
                assert all(len(soundfile.read(path)[0]) for path in project.glob("events/[!.]*.wav"))
                check_deliverables(project, 3)
                with closing(sqlite3.connect(project / ".foleyd/project.sqlite")) as db:
                    assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            return sum(counts)
        finally:
            client.stop()


def is_alive(pid, running=""):
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and running in " ".join(process.cmdline())
    return False


def drop_storm(folder, count, clip, seed):
    """A tenth of the files are junk and a tenth stall, while the watcher is killed again and again."""
    choose, data = random.Random(seed), clip.read_bytes()
    watcher, names = Watcher(folder / "in", folder / "out"), [f"clip {number}" for number in range(count)]
    junk, stalled = (
        names[3::10],
        {name: (watcher.inbox / f"{name}.mp4").open("wb", buffering=0) for name in names[7::10]},
    )
    try:
        watcher.start()
        for name in names:
            if name in stalled:
                stalled[name].write(data[: len(data) // 2])
            elif name in junk:
                (watcher.inbox / f"{name}.mp4").write_bytes(choose.randbytes(5000))
            else:
                shutil.copy(clip, watcher.inbox / f"{name}.mp4")
            (watcher.inbox / f"{name}.txt").write_text("everything 1 dB quieter")
        for _ in range(2 + count // 20):
            time.sleep(choose.uniform(2, 5))
            watcher.kill()
            watcher.start()
        for file in stalled.values():
            file.write(data[len(data) // 2 :])
            file.close()
        for name in names:
            if name in junk:
                until(lambda: watcher.state(name) == "failed", 900)  # noqa: B023
                assert re.search("not a movie|no picture", reason := watcher.error(f"{name}.mp4")), reason
            else:
                until(lambda: watcher.plan(name)["revision"] > 1, 900)  # noqa: B023
                plan = watcher.done(name, 2)
                assert (plan["revision"], {event["gain_db"] for event in plan["events"]}) == (2, {-1})
                check_deliverables(watcher.out / name, round(plan["picture"]["duration"]))
        assert len([path for path in watcher.out.glob("[!.]*") if path.is_dir()]) == count - len(junk)
    finally:
        watcher.kill()
