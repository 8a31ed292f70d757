"""Running a folder of cases through the daemon, and pooling their scores."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from foleyd.bridge.client import Client
from foleyd.bridge.errors import Refused
from foleyd.bridge.model import Model
from foleyd.bridge.plan import Plan
from foleyd.bridge.timecode import samples
from foleyd.daemon.engines.recording import read_audio
from foleyd.daemon.evaluation.cases import Case
from foleyd.daemon.evaluation.control import Hearing
from foleyd.daemon.evaluation.spotting import ClipScore, pooled, score_clip

_LENGTHS = {"under 5 s": 5, "5 to 10 s": 10, "10 to 30 s": 30, "over 30 s": float("inf")}
_METRICS = ("TempCtl", "VolCtl", "TimbCtl", "PQ", "PC", "CE", "CU")

Table = dict[str, dict[str, float | None]]


class Scores(Model):
    """A figure of null was not measured."""

    spotting: Table
    control: Table
    notes: tuple[str, ...]


def evaluate(client: Client, cases: Sequence[Case], clap: str, **options: Any) -> Scores:
    notes: list[str] = []
    directed = [case for case in cases if case.instruction]
    return Scores(
        spotting=_spotting(client, [case for case in cases if not case.instruction], options.get("spotter")),
        control=_control(client, directed, clap, notes, options) if directed else {},
        notes=tuple(notes),
    )


def _spotting(client: Client, cases: Sequence[Case], spotter: str | None) -> Table:
    groups: dict[str, list[ClipScore]] = {name: [] for name in ("all", *_LENGTHS)}
    for case in cases:
        plan = client.spot(case.video, spotter=spotter).plan
        length = next(
            name for name, most in _LENGTHS.items() if plan.picture and plan.picture.duration < most
        )
        groups["all"].append(score := score_clip(plan.events, case.events))
        groups[length].append(score)
    return {name: pooled(clips) for name, clips in groups.items() if clips}


def _control(
    client: Client, cases: Sequence[Case], clap: str, notes: list[str], options: dict[str, Any]
) -> Table:
    from foleyd.daemon.evaluation.listeners import quality_judge, timbre_judge

    timbre, quality = timbre_judge(clap), quality_judge()
    groups: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            plan = None if case.given is None else Plan(events=tuple(case.given))
            client.run(case.video, scratch, plan=plan, **options)
            try:
                client.edit(scratch, case.instruction, director=options.get("director"))
            except Refused as reason:
                notes.append(f'"{case.instruction}" was refused, and is scored as it stands: {reason}')
            mix = read_audio(Path(scratch, "mix.wav"))
        hearing = Hearing(mix)
        figures = [("TempCtl", hearing.temporal_control(label)) for label in case.events]
        figures += [("VolCtl", hearing.volume_class(one) == one.volume) for one in case.events if one.volume]
        for label in case.events:
            if timbre and label.description and len(part := mix[samples(label.start) : samples(label.end)]):
                figures.append(("TimbCtl", timbre(part, label.description)))
        figures += quality(mix).items() if quality else ()
        for name in ("all", f"level: {case.level}", f"type: {case.control}", f"{case.level} {case.control}"):
            for metric, figure in figures:
                groups[name][metric].append(figure)
    return {
        name: {
            metric: round(fmean(groups[name][metric]), 3) if groups[name][metric] else None
            for metric in _METRICS
        }
        for name in sorted(groups, key=lambda name: (name != "all", ":" not in name, name))
    }
