"""Which project a live host's document belongs to."""

import os
import re
from itertools import chain, count
from pathlib import Path

import platformdirs

from foleyd.bridge.errors import Refused
from foleyd.bridge.filenames import parse_file_name
from foleyd.bridge.protocol import Host
from foleyd.bridge.snapshot import find_stamp
from foleyd.daemon.project.database import is_project
from foleyd.daemon.project.project import open_project


def existing_project(request: Host) -> Path | None:
    """By the folder that the document kept or, as both may have moved since, by where its files are."""
    snapshot = request.snapshot
    stamp = find_stamp(snapshot.stamp) or find_stamp(snapshot.name)
    ours = [
        item.path
        for item in snapshot.items
        if item.kind == "audio" and item.path and parse_file_name(item.path)
    ]
    # Items pasted in from another film do not make a timeline that film's.
    if not stamp and not (ours and request.action != "add"):
        return None

    holders = (Path(events).parent for events in dict.fromkeys(map(os.path.dirname, ours)))
    for folder in chain([Path(request.project)], holders, [Path(request.document).parent]):
        if folder.is_absolute() and is_project(folder):
            with open_project(folder) as project:
                if not stamp or project.id == stamp.project:
                    return folder.resolve()
    if request.project and is_project(Path(request.project)):
        raise Refused(f"the timeline belongs to another project than the one now in {request.project}")
    raise Refused(
        f"this timeline's foleyd project is missing from {request.project or 'the folder of its files'}"
    )


def new_project(request: Host) -> Path:
    """Beside the host's saved file, or else among the user's documents."""
    document = Path(request.document)
    parent = (
        document.parent.resolve()
        if document.is_absolute()
        else Path(platformdirs.user_documents_dir(), "foleyd")
    )
    name = re.sub(r"[^\w\- ]+", " ", document.stem or request.snapshot.name)[:80].strip() or "Untitled"
    folders = (parent / (f"{name} foley {number}" if number > 1 else f"{name} foley") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
