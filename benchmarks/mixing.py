"""Mixing a reel, beside ffmpeg and moviepy.

foleyd's time covers the stems, the mix, loudness and true peak. The others make only the mix.
"""

import shutil
import subprocess
from pathlib import Path

import soundfile
from common import measure

from foleyd.bridge import Client, edits
from foleyd.bridge.items import items_of
from foleyd.bridge.plan import Plan
from foleyd.daemon.delivery.ledger import Ledger
from foleyd.daemon.delivery.mixer import Mix
from foleyd.daemon.progress import unreported
from foleyd.daemon.project.project import open_project

# One amix of everything takes minutes, since it adds up each event's leading silence.
_GROUP = 50


def _placed(plan: Plan) -> list[tuple[float, str]]:
    return sorted((items_of(event)[0].start, event.audio) for event in plan.events)


def with_ffmpeg(project: Path, plan: Plan, path: Path) -> None:
    placed, lines = _placed(plan), []
    for first in range(0, len(placed), _GROUP):
        group = placed[first : first + _GROUP]
        for number, (start, file) in enumerate(group):
            lines.append(
                f"amovie={file},adelay={round((start - group[0][0]) * 48000)}S:all=1[e{first}_{number}]"
            )
        inputs = "".join(f"[e{first}_{number}]" for number in range(len(group)))
        lines.append(
            f"{inputs}amix={len(group)}:normalize=0,adelay={round(group[0][0] * 48000)}S:all=1[g{first}]"
        )
    groups = [f"[g{first}]" for first in range(0, len(placed), _GROUP)]
    lines.append(f"{''.join(groups)}amix={len(groups)}:normalize=0")
    (script := path.with_suffix(".txt")).write_text(";\n".join(lines))
    output = ["-ac", "2", "-c:a", "pcm_s24le", "-y", path]
    subprocess.run(
        ["ffmpeg", "-v", "error", "-filter_complex_script", script, *output], cwd=project, check=True
    )


def with_moviepy(project: Path, plan: Plan, path: Path) -> None:
    """From arrays, since a clip for each file would start as many processes."""
    from moviepy import AudioArrayClip, CompositeAudioClip

    clips = []
    for start, file in _placed(plan):
        audio = soundfile.read(project / file, always_2d=True)[0][:, [0, -1]]
        clips.append(AudioArrayClip(audio, 48000).with_start(start).with_duration(len(audio) / 48000))
    CompositeAudioClip(clips).write_audiofile(path, 48000, 4, 24000, "pcm_s24le", logger=None)


def time_mixing(client: Client, project: Path) -> None:
    """On a copy, so that the daemon's own delivery does not race with it."""
    plan = client.show(project).plan
    shutil.copytree(project, copy := project.with_name("mixing"))

    def forget() -> None:
        for path in (copy / "mix.wav", copy / ".foleyd/cache/mix.json", *copy.glob("stems/*")):
            path.unlink()

    def mix(run: int) -> None:
        with open_project(copy) as opened:
            Mix(copy, opened.plan(), unreported).deliver(Ledger(copy))

    def edit() -> None:
        client.apply(project, edits.Move(id="e1000", by=0.01), wait=True)
        shutil.copyfile(project / ".foleyd/project.sqlite", copy / ".foleyd/project.sqlite")

    whole = measure(f"Mix {len(plan.events)} events", None, 3, mix, forget)
    others = [
        measure(
            f"  {other.__name__}", None, 1, lambda run, other=other: other(copy, plan, copy / "other.wav")
        )
        for other in (with_ffmpeg, with_moviepy)
    ]
    print(f"  {min(others) / whole:.1f} times as fast as the better (target 2)")
    part = measure("Stems and mix after one edit", 2000, 5, mix, edit)
    print(f"  {whole / part:.1f} times as fast as mixing it all (target 10)")
    shutil.rmtree(copy)
