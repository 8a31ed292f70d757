"""Exports. Formats that know only whole frames get files with the levels and the remainder in the audio."""

import math
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import opentimelineio as otio

from foleyd.bridge.arrangement import arrange
from foleyd.bridge.errors import Refused
from foleyd.bridge.filenames import label_for
from foleyd.bridge.otio_adapters.otio_writer import to_timeline
from foleyd.bridge.otio_adapters.timeline_files import BUNDLED_TIMELINE
from foleyd.bridge.plan import Plan
from foleyd.bridge.snapshot import HostItem
from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.bridge.words import description
from foleyd.daemon.delivery.soundings import soundings, voices_of
from foleyd.daemon.files import SCRATCH_PREFIX
from foleyd.daemon.handover.ucs import ucs_name
from foleyd.daemon.media.audio import BLOCK, excerpt
from foleyd.daemon.media.bwf import Tags, write_wav
from foleyd.daemon.progress import Report
from foleyd.daemon.project.project import open_project
from foleyd.daemon.project.takes import ensure_event_files

_ADAPTERS = {"xml": ("fcp_xml", {}), "aaf": ("AAF", {"use_empty_mob_ids": True})}


def export(project: Path, kind: str, target: Path, report: Report) -> list[str]:
    """`target` appears whole or not at all. Returns the names in it."""
    if target.exists():
        raise Refused(f"{target} exists; choose a new name")
    with open_project(project) as opened:
        plan = opened.plan()
    scratch = target.with_name(f"{SCRATCH_PREFIX}{target.name}")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        if kind == "otioz":
            names = _bundle(project, plan, scratch / target.name, report)
            (scratch / target.name).rename(target)
            return names
        items = _stamped_wavs(project, plan, scratch, report)
        if kind in _ADAPTERS:
            _timeline(plan, items, kind, scratch, lambda name: (target / name).as_uri())
        scratch.rename(target)
        return sorted(path.name for path in target.iterdir())
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _stamped_wavs(project: Path, plan: Plan, folder: Path, report: Report) -> list[HostItem]:
    picture, events, sounds = plan.picture, {event.id: event for event in plan.events}, soundings(plan)
    assert picture
    rate, items = picture.rate, list[HostItem]()
    for sound, voice in voices_of(project, sounds, samples(picture.duration)):
        report("Exporting", len(items) / len(sounds))
        event = events[sound.item.event]
        frames = (
            math.floor((max(voice.start, 0) + 0.5) * rate / SAMPLE_RATE),
            math.ceil((voice.end - 0.5) * rate / SAMPLE_RATE),
        )
        start, end = (float(frame / rate) for frame in frames)
        name = ucs_name(event, picture.name, len(items) + 1)
        blocks = (
            voice.render(first, min(first + BLOCK, voice.end))
            for first in range(voice.start, voice.end, BLOCK)
        )
        stamp = samples(float(picture.start_frame / rate)) + samples(start)
        tags = Tags(description(event), f"{sound.take.origin}: {sound.take.source}", stamp)
        write_wav(
            folder / name,
            excerpt(blocks, samples(start) - voice.start, math.ceil((end - start) * SAMPLE_RATE), 2),
            2,
            tags,
        )
        items.append(
            HostItem(
                "audio",
                sound.stem,
                description(event),
                start,
                end,
                name,
                media_seconds=end - start,
                channels=2,
            )
        )
    return items


def _timeline(
    plan: Plan, items: list[HostItem], kind: str, folder: Path, locate: Callable[[str], str]
) -> None:
    snapshot = arrange(plan)
    # In AAF the picture is the recipient's own.
    shots = [
        replace(item, path=Path(item.path).as_uri())
        for item in snapshot.items
        if kind == "xml" and item.kind == "video" and item.path and Path(item.path).is_absolute()
    ]
    sounds = [replace(item, path=locate(item.path or "")) for item in items]
    timeline: Any = to_timeline(snapshot.model_copy(update={"items": shots + sounds, "stamp": ""}))
    for node in (timeline, *timeline.find_children()):
        node.metadata.clear()
    for clip in timeline.find_clips():
        clip.effects[:] = [effect for effect in clip.effects if isinstance(effect, otio.schema.TimeEffect)]
    adapter, options = _ADAPTERS[kind]
    otio.adapters.write_to_file(
        timeline, str(folder / f"{label_for(snapshot.name)}.{kind}"), adapter, **options
    )


def _bundle(project: Path, plan: Plan, path: Path, report: Report) -> list[str]:
    """The editable timeline with its media. Offline picture keeps its old path."""
    ensure_event_files(project, plan.events)
    snapshot, names = arrange(plan), dict[Path, str]()
    for item in snapshot.items:
        if item.path and (source := project / item.path).is_file():
            taken = source not in names and f"media/{source.name}" in names.values()
            item.path = names.setdefault(source, f"media/{f'{len(names)}-' * taken}{source.name}")
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as bundle:
        bundle.writestr("version.txt", "1.0.0")
        text = otio.adapters.write_to_string(to_timeline(snapshot), "otio_json")
        bundle.writestr(BUNDLED_TIMELINE, text, zipfile.ZIP_DEFLATED)
        for number, (source, name) in enumerate(names.items()):
            report("Exporting", number / len(names))
            bundle.write(source, name)
        return bundle.namelist()
