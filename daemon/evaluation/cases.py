"""Labelled clips, in foleyd's layout or in EchoFoley's."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, model_validator

from foleyd.bridge.errors import Refused
from foleyd.bridge.model import Seconds, refusing_invalid
from foleyd.bridge.plan import Event
from foleyd.bridge.textfiles import read_text

_NOT_VIDEO = (".json", ".jsonl", ".wav", ".flac", ".txt", ".md")

Volume = Literal["low", "medium", "high"]


class Label(BaseModel):
    start: Seconds
    end: Seconds
    action: str = ""
    description: str = ""
    volume: Volume | None = None

    @model_validator(mode="before")
    @classmethod
    def _either_layout(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {name: value for name, value in given.items() if value is not None}
        for edge in ("start", "end"):
            if isinstance(milliseconds := fields.get(f"{edge}_timestamp"), int | float):
                fields[edge] = milliseconds / 1000
        words = " ".join(str(fields.get(name, "")) for name in ("subject", "action", "object")).strip()
        volume = str(fields.get("volume", "")).lower()
        return {"description": words} | fields | {"volume": None if volume in ("", "default") else volume}


class Case(BaseModel):
    video: Path = Field(validation_alias=AliasChoices("video", "video_path"))
    events: list[Label]
    instruction: str = ""
    given: list[Event] | None = Field(None, description="The plan to start from, instead of spotting")
    level: str = "unstated"
    control: str = Field("unstated", validation_alias=AliasChoices("control", "type"))


def read_cases(folder: Path) -> list[Case]:
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    videos = {path.stem: path.name for path in files if path.suffix.lower() not in _NOT_VIDEO}
    cases = []
    for path in (path for path in files if path.suffix.lower() in (".json", ".jsonl")):
        text = read_text(path)
        try:
            lines = text.splitlines() if path.suffix.lower() == ".jsonl" else [text]
            entries = [json.loads(line) for line in lines if line.strip()]
        except (ValueError, RecursionError) as error:
            raise Refused(f"{path.name} is not valid JSON: {error}") from None
        for entry in (one for part in entries for one in (part if isinstance(part, list) else [part])):
            beside = {"video_path": videos[path.stem]} if path.stem in videos else {}
            with refusing_invalid(path.name):
                case = Case.model_validate(beside | entry if isinstance(entry, dict) else entry)
            cases.append(case.model_copy(update={"video": folder / case.video}))
    if not cases:
        raise Refused(f"{folder} holds no labels: each clip needs a .json file with its events")
    return cases
