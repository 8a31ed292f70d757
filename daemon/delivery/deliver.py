"""Bringing a project's deliverables up to date. Each is made again only if what it depends on has changed."""

import os
from collections.abc import Callable
from contextlib import nullcontext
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
from foleyd.bridge.results import Loudness
from foleyd.daemon.delivery import rooms
from foleyd.daemon.delivery.ledger import Ledger, key_of
from foleyd.daemon.delivery.mixer import MIX, Mix
from foleyd.daemon.delivery.preview import write_preview
from foleyd.daemon.delivery.proxies import ensure_proxy, remove_outdated
from foleyd.daemon.files import scratch_file
from foleyd.daemon.handover.cue_page import cue_page
from foleyd.daemon.handover.cue_sheet import cue_sheet
from foleyd.daemon.handover.sketches import Sketches
from foleyd.daemon.progress import Report
from foleyd.daemon.project.database import STATE_FOLDER
from foleyd.daemon.project.project import open_project
from foleyd.daemon.project.takes import ensure_event_files

PREVIEW, CUE_SHEET, CUE_PAGE = "preview.mp4", "cues.csv", "cues.html"

DOCUMENTS: dict[str, Callable[[Plan], str]] = {
    "plan.json": plan_text,
    "timeline.otio": lambda plan: otio.adapters.write_to_string(to_timeline(arrange(plan)), "otio_json"),
    "project.rpp": lambda plan: write_rpp(arrange(plan)),
}


class Delivered(NamedTuple):
    loudness: Loudness
    notes: list[str]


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
        mix = delivery.write_audio()
        delivery.write_documents()
        delivery.write_preview(mix)
        return Delivered(mix.loudness(), delivery.notes())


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
        self._names = [*DOCUMENTS, PREVIEW, CUE_SHEET, CUE_PAGE]
        self._offline: list[str] = []

    def notes(self) -> list[str]:
        places = {name: self.ledger.place_of(name) for name in self._names}
        in_use = self.ledger.record.held_open
        notes = [
            f"{name} {'was in use' if name in in_use else 'has your changes'}, so the new one is {place}"
            for name, place in places.items()
            if place != name
        ]
        return notes + [f"{path} is offline, so the preview is black there" for path in self._offline]

    def write_documents(self) -> None:
        for name, text_of in (DOCUMENTS | {CUE_SHEET: cue_sheet}).items():
            self._write_text(name, text_of)

    def _write_text(self, name: str, text_of: Callable[[Plan], str], *more_inputs: str) -> None:
        inputs = key_of(self._plan.project, self._plan.revision, *more_inputs)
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

    def write_audio(self) -> Mix:
        mix = Mix(self._folder, self._plan, self._report)
        (self._folder / "stems").mkdir(exist_ok=True)
        (self._folder / "events").mkdir(exist_ok=True)
        self._names += mix.files.values()
        for unused in {*PASSES, rooms.STEM} - set(mix.files):
            self.ledger.withdraw(f"stems/{unused}.wav")
        mix.deliver(self.ledger)
        return mix

    def write_preview(self, mix: Mix) -> None:
        proxy, self._offline = ensure_proxy(self._folder, self._picture, self._report)
        inputs = key_of(mix.key, proxy.name)
        if not self.ledger.is_current(PREVIEW, inputs):
            with scratch_file(self._scratch) as scratch:
                write_preview(proxy, self._folder / self.ledger.place_of(MIX), scratch, self._report)
                self.ledger.publish(PREVIEW, scratch, inputs)
            remove_outdated(self._folder, proxy)
        self._write_cue_page(proxy)
