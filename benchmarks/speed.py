"""python benchmarks/speed.py FOOTAGE [PART…]: every speed figure, with the daemon's peak memory.

FOOTAGE is a folder of clips. The parts are clip, reel, edits, mixing, doors, watch and sounds.
"""

import sys
from pathlib import Path

import common
import doors
import editing
import first_pass
import mixing
import sounds
from inputs import full_hd
from movies import scene, write_movie

from foleyd.bridge import Client

PARTS = ("clip", "reel", "edits", "mixing", "doors", "watch", "sounds")


def time_project(client: Client, folder: Path, count: int, seconds: int, parts: list[str]) -> None:
    movie = write_movie(folder / f"{count}.mp4", seconds, draw=scene(count, 64, 36))
    project, is_large = folder / f"project{count}", count > 1000
    client.run(movie, project, plan=common.plan_of(count, seconds))
    if "mixing" in parts and is_large:
        mixing.time_mixing(client, project)
    if "doors" in parts:
        doors.time_doors(client, project, movie, f"{count} events")
    if "edits" in parts:
        editing.time_commands(client, project, count)
        editing.time_edits(client, project, count)
        if is_large:
            editing.time_host_sync(client, project)
            editing.time_conform(client, project, movie, seconds)


def main(footage: Path, parts: list[str]) -> None:
    print(common.HEADING)
    with common.workspace() as (client, folder):
        if "clip" in parts:
            first_pass.time_clip(client, folder, footage)
        if "watch" in parts:
            for seconds in (10, 120):
                doors.time_watch_folder(folder, full_hd(footage, seconds), f"{seconds} s of 1080p")
        if "reel" in parts:
            first_pass.time_reel(client, folder, footage)
        if {"edits", "mixing", "doors"} & set(parts):
            for count, seconds in ((20, 10), (2000, 1200)):
                time_project(client, folder, count, seconds, parts)
        if "sounds" in parts:
            sounds.time_one_shots(client, folder)
            sounds.time_library(client, folder / "library")


if __name__ == "__main__":
    if unknown := set(sys.argv[2:]) - set(PARTS):
        sys.exit(f"there is no part {unknown.pop()}")
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or list(PARTS))
