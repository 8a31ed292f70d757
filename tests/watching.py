"""A real watcher process over a pair of folders."""

import json
import subprocess
import sys
import time
from pathlib import Path


def until(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)
    return result


class Watcher:
    def __init__(self, inbox, out):
        self.inbox, self.out, self.process = inbox, out, None
        inbox.mkdir(exist_ok=True)

    def start(self):
        command = [Path(sys.executable).with_name("foleyd"), "watch", self.inbox, "-o", self.out]
        with (self.inbox.parent / "watch.log").open("a") as log:
            self.process = subprocess.Popen(command, stderr=log)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def state(self, name):
        path = self.out / f"{name}.status.json"
        return json.loads(path.read_text())["state"] if path.exists() else None

    def plan(self, name):
        path = self.out / name / "plan.json"
        return json.loads(path.read_text()) if path.exists() else {"revision": 0}

    def done(self, name, revision=1):
        until(lambda: self.plan(name)["revision"] >= revision and self.state(name) == "done")
        return self.plan(name)

    def error(self, name):
        path = self.out / f"{name}.error.txt"
        return until(lambda: path.exists() and path.read_text())
