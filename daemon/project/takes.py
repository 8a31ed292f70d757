"""A project's takes, and the event files that are copies of them."""

import hashlib
import math
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from foleyd.bridge.errors import FoleydError
from foleyd.bridge.filenames import label_for
from foleyd.bridge.items import wanted_edges
from foleyd.bridge.plan import Event, Take
from foleyd.bridge.timecode import SAME_TIME, SAMPLE_RATE, samples
from foleyd.bridge.words import description
from foleyd.bridge.words import recipe as recipe_of
from foleyd.daemon.engines.interface import Sound
from foleyd.daemon.files import flush_to_disk, replacing, scratch_file
from foleyd.daemon.media.audio import excerpt
from foleyd.daemon.media.bwf import Tags, write_wav
from foleyd.daemon.project.database import STATE_FOLDER


def take_path(folder: Path, take_id: str) -> Path:
    return folder / STATE_FOLDER / "takes" / f"{take_id}.wav"


def reach(event: Event, take: Take) -> tuple[float, float]:
    """The earliest and latest take seconds, from the attack, that the event's items play."""
    edges = [edge for placement in event.placements for edge in wanted_edges(event, placement, take)]
    return min(edges), max(edges)


def is_outgrown(event: Event, take: Take) -> bool:
    if not take.sustained:
        return False
    head, tail = reach(event, take)
    return head < -take.attack - 2 * SAME_TIME or tail > take.seconds - take.attack + 2 * SAME_TIME


def answers(take: Take, event: Event, style: str | None) -> bool:
    return event.locked or (take.recipe == recipe_of(event, style) and not is_outgrown(event, take))


def space_key(event: Event) -> str:
    if event.width == 1 and not event.pan_path:
        return ""
    return hashlib.sha256(repr((event.width, event.pan_path)).encode()).hexdigest()[:12]


def write_take(
    folder: Path, event: Event, recipe: str, sound: Sound, frame_rate: float | None, dry: Take | None = None
) -> Take:
    """With a frame rate, silence is added so that the file starts and ends on frames, as hosts prefer."""
    take = Take(
        id="0" * 12,
        label=label_for(description(event)),
        origin=sound.origin,
        source=sound.source,
        recipe=recipe,
        seconds=sound.length / SAMPLE_RATE,
        attack=sound.attack / SAMPLE_RATE,
        sustained=sound.sustained,
        channels=sound.channels,
        track=sound.track,
        dry=dry and dry.id,
        space=space_key(event) if dry else "",
    )
    attack, length = sound.attack, sound.length
    if frame_rate:
        head, tail = reach(event, take)
        start = math.floor((event.hit + min(head, -take.attack) + SAME_TIME) * frame_rate) / frame_rate
        attack = samples(event.hit) - samples(start)
        frames = math.ceil(
            (attack / SAMPLE_RATE + max(tail, take.seconds - take.attack) - SAME_TIME) * frame_rate
        )
        length = math.ceil(frames / frame_rate * SAMPLE_RATE - 1e-6)
    audio = excerpt(sound.blocks, sound.attack - attack, length, sound.channels)
    with scratch_file(take_path(folder, "").parent) as scratch:
        write_wav(scratch, audio, sound.channels, Tags(description(event), f"{sound.origin}: {sound.source}"))
        with scratch.open("rb") as file:
            digest = hashlib.file_digest(
                file, lambda: hashlib.sha256(f"{attack} {sound.sustained} {take.space}".encode())
            )
        take = take.but(id=digest.hexdigest()[:12], attack=attack / SAMPLE_RATE, seconds=length / SAMPLE_RATE)
        flush_to_disk(scratch)
        scratch.replace(take_path(folder, take.id))
    return take


def ensure_event_files(folder: Path, events: Iterable[Event]) -> None:
    for event in events:
        if event.take and event.audio:
            ensure_copy(folder, event.take.id, folder / event.audio)


def ensure_copy(folder: Path, take_id: str, path: Path) -> None:
    """An event's file and its stored take are the same bytes, so either restores the other."""
    source, copy = take_path(folder, take_id), path
    if path.is_file() and path.stat().st_size:
        if source.is_file():
            return
        source, copy = copy, source
    elif not source.is_file():
        raise FoleydError(f"{path.name} and its stored take were both removed; ask for another take")
    with replacing(copy) as scratch:
        shutil.copyfile(source, scratch)


class Takes:
    def __init__(self, db: sqlite3.Connection, remembered: dict[str, Take]) -> None:
        self._db, self._remembered = db, remembered

    def get(self, take_id: str) -> Take | None:
        if take_id not in self._remembered:
            if not (row := self._db.execute("SELECT data FROM takes WHERE id = ?", (take_id,)).fetchone()):
                return None
            self._remembered[take_id] = Take.model_validate_json(row[0])
        return self._remembered[take_id]

    def add(self, event_id: str, take: Take) -> None:
        self._db.execute("INSERT OR IGNORE INTO takes VALUES (?, ?)", (take.id, take.model_dump_json()))
        self._db.execute(
            "INSERT OR IGNORE INTO event_takes VALUES (?, ?, ?)", (event_id, take.recipe, take.id)
        )

    def ids(self) -> set[str]:
        return {take_id for (take_id,) in self._db.execute("SELECT id FROM takes")}

    def forget(self, ids: Iterable[str]) -> None:
        self._remembered.clear()
        self._db.executemany("DELETE FROM takes WHERE id = ?", [(take_id,) for take_id in ids])
        self._db.execute("DELETE FROM event_takes WHERE take NOT IN (SELECT id FROM takes)")

    def of_event(self, event: Event) -> list[Take]:
        """Oldest first, without stereo copies."""
        rows = self._db.execute("SELECT take FROM event_takes WHERE event = ? ORDER BY rowid", (event.id,))
        ids = [take_id for (take_id,) in rows] + ([event.take.dry or event.take.id] if event.take else [])
        return [take for take in map(self.get, dict.fromkeys(ids)) if take and not take.dry]

    def with_recipe(self, recipe: str) -> Take | None:
        row = self._db.execute("SELECT take FROM event_takes WHERE recipe = ?", (recipe,)).fetchone()
        return self.get(row[0]) if row else None

    def made_for(self, event_id: str, recipe: str) -> Iterator[Take]:
        query = "SELECT take FROM event_takes WHERE event = ? AND recipe = ? ORDER BY rowid DESC"
        for (take_id,) in self._db.execute(query, (event_id, recipe)).fetchall():
            if take := self.get(take_id):
                yield take.but(recipe=recipe)
