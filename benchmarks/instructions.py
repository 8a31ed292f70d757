"""python benchmarks/instructions.py FOOTAGE: EchoFoley's metrics for nine kinds of instruction.

The instructions and their right results are model-labelled. Each case starts from a clip's labelled events.
A hit rings for as long as its material does, so its wanted span is the one heard before the instruction.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import workspace

from foleyd.bridge import Plan
from foleyd.daemon.engines.recording import read_audio
from foleyd.daemon.evaluation.control import Hearing

STRUCK = ["stick_chair", "stick_sofa", "stick_paper_bag", "stick_mugs", "stick_water"]
LASTING = {"pour_glass": "the pour", "engine_idle": "the engine"}

Json = dict[str, Any]


def changed(spans: list[Json], by: float = 0, **fields: str) -> list[Json]:
    return [span | {"start": span["start"] + by, "end": span["end"] + by} | fields for span in spans]


def for_hits(spans: list[Json]) -> Iterator[tuple[str, str, str, list[Json]]]:
    yield "instance", "time", "move the second hit 200 ms later", changed(spans[1:2], 0.2)
    yield "group", "time", "the last three hits are a quarter of a second late", changed(spans[-3:], -0.25)
    yield "video", "time", "move everything 0.3 s earlier", changed(spans, -0.3)
    yield "instance", "volume", "make the third hit 10 dB louder", changed(spans[2:3], volume="high")
    yield (
        "instance",
        "volume",
        "the first hit is too loud, take it down 12 dB",
        changed(spans[:1], volume="low"),
    )
    yield "group", "volume", "every other hit 12 dB quieter", changed(spans[1::2], volume="low")
    yield "group", "volume", "turn the last two hits up by 10 dB", changed(spans[-2:], volume="high")
    ends = changed(spans[:1], volume="high") + changed(spans[-1:], volume="low")
    yield "video", "volume", "make everything gradually quieter, by 20 dB", ends
    yield (
        "instance",
        "timbre",
        "make the second hit metallic",
        changed(spans[1:2], description="metal is hit"),
    )
    yield "group", "timbre", "turn all the hits into claps", changed(spans, description="hands clap")
    yield "video", "timbre", "make it all sound like a cartoon", changed(spans, description="a cartoon hit")


def for_lasting(name: str, span: Json) -> Iterator[tuple[str, str, str, list[Json]]]:
    yield "instance", "time", f"shorten {name} to 2 seconds", [span | {"end": span["start"] + 2}]
    yield "instance", "time", f"make {name} go from 3 to 5.5 s", [span | {"start": 3, "end": 5.5}]
    yield "instance", "timbre", f"replace {name} with rain falling", changed([span], description="rain falls")


def main(footage: Path) -> None:
    with workspace() as (client, folder):
        cases = []
        for name in (*STRUCK, *LASTING):
            video, given = (
                footage / f"{name}.mp4",
                json.loads((footage / f"{name}.json").read_text())["events"],
            )
            client.run(video, folder / name, plan=Plan(events=given))
            hearing = Hearing(read_audio(folder / name / "mix.wav"))
            heard = [hearing.detected((event["start"], event["end"])) for event in given]
            spans = [{"start": start, "end": end} for start, end in heard]
            cases += [
                {
                    "video": str(video),
                    "given": given,
                    "level": level,
                    "type": kind,
                    "instruction": text,
                    "events": events,
                }
                for level, kind, text, events in (
                    for_lasting(LASTING[name], given[0]) if name in LASTING else for_hits(spans)
                )
            ]
        (folder / "cases").mkdir()
        (folder / "cases/cases.json").write_text(json.dumps(cases))
        print(f"{len(cases)} instructions", flush=True)
        subprocess.run([Path(sys.executable).with_name("foleyd"), "eval", folder / "cases"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
