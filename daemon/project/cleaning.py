"""Finding the files of a project that nothing needs."""

import time
from pathlib import Path

from foleyd.bridge.filenames import EVENTS_FOLDER, parse_file_name
from foleyd.bridge.plan import Event
from foleyd.daemon.files import SCRATCH_PREFIX
from foleyd.daemon.media.bwf import is_ours
from foleyd.daemon.project.database import STATE_FOLDER
from foleyd.daemon.project.project import Project

# A younger file that nothing names may belong to a job that is still running.
_ABANDONED_SECONDS = 3600


def _takes_of(event: Event) -> set[str]:
    return {event.take.id, event.take.dry or event.take.id} if event.take else set()


def unneeded(project: Project, with_history: bool) -> tuple[set[str], list[Path]]:
    """Takes, and files. A host may have been given any revision's takes, so those stay unless asked."""
    plan, folder = project.plan(), project.folder
    events = [*plan.events, *(event for parked in plan.parked for event in parked.events)]
    events += [] if with_history else project.revisions.every_state()
    needed, stored = set().union(*map(_takes_of, events)), project.takes.ids()
    spare = stored - needed
    files = []
    for path in sorted([*folder.glob(f"{STATE_FOLDER}/**/*"), *folder.glob(f"{EVENTS_FOLDER}/*")]):
        if path.is_symlink() or not path.is_file():
            continue
        is_old = time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
        if path.name.startswith(SCRATCH_PREFIX):
            goes = is_old
        elif path.parent.name == EVENTS_FOLDER:
            name = parse_file_name(path.name)
            goes = bool(name and name.project == project.id and name.take in spare and is_ours(path))
        else:
            take = path.stem.partition("_")[0]
            is_take = path.suffix == ".wav" and path.parent.name in ("takes", "cache")
            goes = is_take and take not in needed and (take in spare or is_old)
        files += [path] * goes
    return spare, files
