"""Bringing a project's deliverables up to date. Each is made again only if what it depends on has changed."""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import opentimelineio as otio
from filelock import FileLock

from foleyd.bridge.arrangement import arrange
from foleyd.bridge.errors import Refused
from foleyd.bridge.lanes import PASSES
from foleyd.bridge.otio_adapters.otio_writer import to_timeline
from foleyd.bridge.otio_adapters.rpp_writer import write_rpp
from foleyd.bridge.picture import Picture
from foleyd.bridge.plan import Plan
from foleyd.bridge.plan_file import plan_text
from foleyd.bridge.protocol import Loudness
from foleyd.bridge.timecode import samples
from foleyd.daemon.delivery import rooms
from foleyd.daemon.delivery.ledger import Ledger
from foleyd.daemon.delivery.mixer import soundings, write_mix
from foleyd.daemon.delivery.preview import write_preview
from foleyd.daemon.delivery.proxy import write_proxy
from foleyd.daemon.files import replacing, scratch_file
from foleyd.daemon.handover.cue_page import cue_page
from foleyd.daemon.handover.cue_sheet import cue_sheet
from foleyd.daemon.handover.sketches import Sketches
from foleyd.daemon.media.movie import Movie, probe
from foleyd.daemon.progress import Report
from foleyd.daemon.project.database import STATE_FOLDER
from foleyd.daemon.project.project import open_project
from foleyd.daemon.project.takes import ensure_event_files

MIX, PREVIEW, CUE_SHEET, CUE_PAGE = "mix.wav", "preview.mp4", "cues.csv", "cues.html"

DOCUMENTS: dict[str, Callable[[Plan], str]] = {
    "plan.json": plan_text,
    "timeline.otio": lambda plan: otio.adapters.write_to_string(to_timeline(arrange(plan)), "otio_json"),
    "project.rpp": lambda plan: write_rpp(arrange(plan)),
}


class Delivered(NamedTuple):
    loudness: Loudness | None
    notes: list[str]


def _digest(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def deliver(folder: Path, report: Report) -> Delivered:
    lock = folder / STATE_FOLDER / "delivery.lock"
    # A project on a read-only disk can still be shown.
    with (
        open_project(folder) as project,
        FileLock(lock) if os.access(lock.parent, os.W_OK) else nullcontext(),
    ):
        plan = project.plan()
        if not plan.picture:
            raise Refused(f"{folder} has no picture yet; give it one with `foleyd run`")
        delivery = _Delivery(folder, plan, plan.picture, Ledger(folder, project.absorbed()), report)
        ensure_event_files(folder, plan.events)
        delivery.write_documents()
        delivery.write_preview(delivery.write_audio())
        return Delivered(delivery.ledger.record.loudness, delivery.notes())


class _Delivery:
    def __init__(self, folder: Path, plan: Plan, picture: Picture, ledger: Ledger, report: Report) -> None:
        self._folder, self._plan, self._picture, self.ledger, self._report = (
            folder,
            plan,
            picture,
            ledger,
            report,
        )
        self._scratch = folder / STATE_FOLDER
        self._names = [*DOCUMENTS, MIX, PREVIEW, CUE_SHEET, CUE_PAGE]
        self._offline: list[str] = []

    def notes(self) -> list[str]:
        places = {name: self.ledger.place_of(name) for name in self._names}
        notes = [
            f"{name} has your changes, so the new one is {place}"
            for name, place in places.items()
            if place != name
        ]
        return notes + [f"{path} is offline, so the preview is black there" for path in self._offline]

    def write_documents(self) -> None:
        for name, text_of in (DOCUMENTS | {CUE_SHEET: cue_sheet}).items():
            self._write_text(name, text_of)

    def _write_text(self, name: str, text_of: Callable[[Plan], str], *more_inputs: str) -> None:
        inputs = _digest(self._plan.project, self._plan.revision, *more_inputs)
        if not self.ledger.is_current(name, inputs):
            self._report("Writing timelines", 0)
            with scratch_file(self._scratch) as scratch:
                scratch.write_bytes(text_of(self._plan).encode())
                self.ledger.publish(name, scratch, inputs)

    def _write_cue_page(self, proxy: Path) -> None:
        preview = self.ledger.place_of(PREVIEW)

        def page(plan: Plan) -> str:
            sketches = Sketches(self._folder, proxy.with_name("sketches.json"))
            thumbnails = sketches.thumbnails(proxy, (event.hit for event in plan.events), self._report)
            text = cue_page(plan, preview, thumbnails, sketches)
            sketches.save()
            return text

        self._write_text(CUE_PAGE, page, proxy.name, preview)

    def write_audio(self) -> str:
        sounds, length = soundings(self._plan), samples(self._picture.duration)
        time_reference = samples(float(self._picture.start_frame / self._picture.rate))
        inputs = _digest(sounds, length, time_reference)
        used = {sound.stem for sound in sounds} | {rooms.STEM for sound in sounds if sound.room}
        names = {stem: f"stems/{stem}.wav" for stem in sorted(used)}
        (self._folder / "stems").mkdir(exist_ok=True)
        (self._folder / "events").mkdir(exist_ok=True)
        self._names += names.values()
        for unused in {*PASSES, rooms.STEM} - used:
            self.ledger.withdraw(f"stems/{unused}.wav")
        names["mix"] = MIX
        if not all(self.ledger.is_current(name, inputs) for name in names.values()):
            with ExitStack() as stack:
                files = {stem: stack.enter_context(scratch_file(self._scratch)) for stem in names}
                self.ledger.record.loudness = write_mix(
                    self._folder, sounds, length, files, time_reference, self._report
                )
                for stem, name in names.items():
                    self.ledger.publish(name, files[stem], inputs)
        return inputs

    def write_preview(self, mix_inputs: str) -> None:
        proxy = self._proxy()
        inputs = _digest(mix_inputs, proxy.name)
        if not self.ledger.is_current(PREVIEW, inputs):
            with scratch_file(self._scratch) as scratch:
                write_preview(proxy, self._folder / self.ledger.place_of(MIX), scratch, self._report)
                self.ledger.publish(PREVIEW, scratch, inputs)
        self._write_cue_page(proxy)

    def _proxy(self) -> Path:
        picture, cache = self._picture, self._scratch / "cache"
        cut = _digest(picture.shots, picture.rate, picture.duration)
        if (whole := cache / f"proxy-{cut}.mp4").exists():
            return whole
        used = {shot.source for shot in picture.shots}
        movies: dict[str, Movie] = {}
        for source in picture.sources:
            with suppress(Refused):
                if source.id in used and (movie := probe(Path(source.path))).id == source.id:
                    movies[source.id] = movie
        self._offline = [source.path for source in picture.sources if source.id in used - set(movies)]
        path = cache / f"proxy-{cut}-{_digest(self._offline)}.mp4" if self._offline else whole
        if not path.exists():
            with replacing(path) as scratch:
                write_proxy(picture, movies, scratch, self._report)
            for outdated in sorted(cache.glob("proxy-*"), key=lambda proxy: proxy.stat().st_mtime)[:-2]:
                outdated.unlink()
        return path
