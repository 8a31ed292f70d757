"""Each feature through the command line, the client, the mailbox and the watch folder."""

import json
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from common import foleyd, measure
from watching import Watcher, until

from foleyd.bridge import Client


def by_mailbox(client: Client, **request: object) -> None:
    path = client.home.mailbox / f"{uuid.uuid4().hex}.writing"
    path.write_text(json.dumps(request, default=str))
    path.rename(path.with_suffix(".request"))
    until((reply := path.with_suffix(".reply")).exists, pause=0.002)
    assert '"done"' in reply.read_text()


def time_doors(client: Client, project: Path, movie: Path, size: str) -> None:
    """Every time runs to the last deliverable."""
    text, on = "make the first knock 0.1 dB louder", {"project": project}
    timeline = shutil.copy(
        client.show(project) and project / "timeline.otio", project.with_name("saved.otio")
    )

    def new() -> Path:
        return project.with_name(uuid.uuid4().hex)

    features: dict[str, Callable[[], tuple[list[object], dict[str, object]]]] = {
        "run": lambda: ([movie, "-o", project], on | {"picture": movie}),
        "edit": lambda: ([project, text], on | {"text": text}),
        "undo": lambda: ([project], on),
        "redo": lambda: ([project], on),
        "show": lambda: ([project], on),
        "sync": lambda: ([project, timeline], on | {"file": timeline}),
        "history": lambda: ([project], on),
        "takes": lambda: ([project, "e1", "--more", 1], on | {"event": "e1", "more": 1}),
        "inspect": lambda: ([timeline], {"file": timeline}),
        "export": lambda: ([project, "xml", "-o", new()], on | {"format": "xml", "target": new()}),
        "clean": lambda: ([project], on),
    }
    for op, given in features.items():
        doors = {
            "command": lambda run, op=op, given=given: foleyd(op, *given()[0]),
            "client": lambda run, op=op, given=given: client.ask(op, **given()[1]),
            "mailbox": lambda run, op=op, given=given: by_mailbox(client, op=op, **given()[1]),
        }
        for door, work in doors.items():
            measure(f"{op}, {size}, by {door}", None, 1, work)


def time_watch_folder(folder: Path, movie: Path, size: str) -> None:
    """Each time includes the second for which a file must stay still."""
    watcher = Watcher(folder / f"in {size}", folder / f"out {size}")

    def drop(source: Path, name: str, revision: int) -> None:
        shutil.copy(source, watcher.inbox / name)
        watcher.done("a", revision)

    (words := folder / "words.txt").write_text("first sound 1 dB quieter")
    watcher.start()
    try:
        until((watcher.out / ".foleyd-watch").exists)
        measure(f"run, {size}, by watch folder", None, 1, lambda run: drop(movie, "a.mp4", 1))
        measure(f"edit, {size}, by watch folder", None, 1, lambda run: drop(words, "a.txt", 2))
    finally:
        watcher.kill()
