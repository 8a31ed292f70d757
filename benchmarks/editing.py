"""Edits, host syncs and re-conforms on a warm daemon, through the client."""

import os
import random
from dataclasses import asdict
from pathlib import Path

from common import SOUNDS, foleyd, measure
from samples import write_cut

from foleyd.bridge import Client, edits
from foleyd.bridge.arrangement import arrange
from foleyd.bridge.results import HostReply


def time_edits(client: Client, project: Path, count: int) -> None:
    def move(run: int) -> None:
        client.apply(project, edits.Move(id=f"e{run % count}", by=0.01))

    def rename(run: int) -> None:
        name = f"{[*SOUNDS, 'glass shatters', 'chair scrapes'][run % 7]}, {run}"
        assert client.apply(project, edits.Rename(id=f"e{run % count}", name=name)).synthesized

    measure(f"Move one of {count} events", 20, 200, move)
    measure(f"Rename one of {count} events, to its new WAV", 150, 70, rename)


def time_host_sync(client: Client, project: Path) -> None:
    """Includes the client's encoding and the socket, so the daemon's own share is less."""
    snapshot = arrange(client.show(project).plan)
    items = [
        asdict(item) | {"key": str(key), "path": str(project / item.path)}
        for key, item in enumerate(snapshot.items)
    ]
    for item in items:
        for for_writers in ("sync_point", "media_start", "media_seconds", "channels", "remark", "ramp"):
            del item[for_writers]
    document = {"stamp": snapshot.stamp, "rate": 24, "items": items}

    def sync(run: int) -> None:
        moved = items[1 + run * 37]
        moved.update(start=moved["start"] + 0.02, end=moved["end"] + 0.02)
        reply = HostReply(**client.ask("host", project=str(project), snapshot=document))
        assert (len(reply.changed), reply.changes) == (1, ())
        document["stamp"] = reply.stamp

    measure(f"Host sync of one changed item among {len(items) - 1}", 100, 40, sync)


def time_conform(client: Client, project: Path, movie: Path, seconds: int) -> None:
    shots = [(movie, seconds / 200 * shot, seconds / 200) for shot in range(200)]
    cuts = [
        write_cut(movie.with_name(f"cut{run}.otio"), random.Random(run).sample(shots, 200))
        for run in range(5)
    ]

    def conform(run: int) -> None:
        result = client.run(cuts[run], project, wait=False)
        assert len(result.changed) > 1500 and not result.synthesized

    measure("Re-conform 200 reordered shots, to the durable plan", 2000, len(cuts), conform)
    measure("Then its stems, mix and preview", None, 1, lambda run: client.show(project))


def time_commands(client: Client, project: Path, count: int) -> None:
    for flags in (["--no-wait"], ["--no-wait", "--json"]):

        def edit(run: int, flags: list[str] = flags) -> None:
            foleyd("edit", project, "make the second knock 0.1 dB louder", *flags)

        name = f"foleyd edit {' '.join(flags)}, among {count}"
        measure(name, 400, 15, edit, before=lambda: client.show(project) and os.sync())
        measure("  while the disk still writes the last mix", None, 15, edit, lambda: client.show(project))
    text = "move the second knock 2 frames later and make the last cup 1 dB quieter"
    measure(
        f"Read an instruction among {count}",
        100,
        20,
        lambda run: client.edit(project, text, wait=False, with_plan=False),
    )
