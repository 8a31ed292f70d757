"""One user's choices, in settings.json in foleyd's home. docs/settings.md describes them."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from foleyd.bridge.home import Home
from foleyd.bridge.model import Model, refusing_invalid
from foleyd.bridge.textfiles import read_text

# What spots a picture or reads an instruction.
Thinker = Literal["local", "gemini", "open"]


class StableAudio(Model):
    name: str
    folder: Path


Address = Annotated[str, Field(pattern=r"^[\w.*-]+:\d{1,5}$")]
Key = Annotated[str, Field(pattern=r"^([2-7][0-9a-f]){40}$")]


class Peer(Model):
    address: Address
    key: Key
    generates: str = ""  # the name of its Stable Audio model


class Lending(Model):
    address: Address
    keys: Annotated[tuple[Key, ...], Field(min_length=1)]


class Settings(Model):
    library: Path | None = None
    stable_audio: StableAudio | None = None
    spotter: Thinker = "local"
    director: Thinker = "local"
    gemini_model: str = "gemini-4-hydrogen"
    open_model: str = ""
    open_model_url: Annotated[str, Field(pattern=r"^(https?://.+)?$")] = ""
    cost_cap: Annotated[float, Field(ge=0)] = 5
    shared_machine: Peer | None = None
    lending: Lending | None = None


def read_settings(home: Home) -> Settings:
    if not home.settings_file.exists():
        return Settings()
    with refusing_invalid(str(home.settings_file)):
        return Settings.model_validate_json(read_text(home.settings_file))
