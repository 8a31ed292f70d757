"""One-shots, and a library of 100,000 files, through the client."""

import os
import random
from pathlib import Path

import soundfile
from common import measure
from recordings import RATE, hits

from foleyd.bridge import Client
from foleyd.daemon.language.meanings import thesaurus

ONE_SHOTS = [
    "hammer hits anvil",
    "knuckles knock on a door",
    "glass shatters",
    "boot steps on gravel",
    "sword whooshes",
    "stone splashes in water",
    "axe chops wood",
]


def write_library(folder: Path, count: int) -> list[str]:
    """Sets of four variations, each set with a name of its own."""
    words = [" ".join(thesaurus()[facet].values()).split() for facet in ("things", "materials", "actions")]
    choose, names = random.Random(0).choice, []
    for number in range(count // 4):
        shelf = folder / f"{number // 50}"
        if number % 50 == 0:
            shelf.mkdir(parents=True)
            soundfile.write(shelf / ".source.wav", hits([0.01], 0.1), RATE)
        names.append(" ".join(map(choose, words)))
        for take in range(4):
            os.link(shelf / ".source.wav", shelf / f"{names[-1]} {number}{take}.wav")
    return names


def time_library(client: Client, folder: Path) -> None:
    names = write_library(folder, 100_000)
    measure("First index of 100,000 files", None, 1, lambda _: client.library(folder))
    measure("Rescan with no change", 5000, 3, lambda _: client.library(folder))
    measure("Search", 50, 100, lambda run: client.library(folder, f"a {names[run * 7]}").matches[0])


def time_one_shots(client: Client, folder: Path) -> None:
    for text in ONE_SHOTS:
        measure(text, 50, 20, lambda run, text=text: client.sound(text, 1, folder / "one.wav", seed=run))
