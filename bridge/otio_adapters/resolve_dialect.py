"""Levels and speed ramps as Resolve writes them. OpenTimelineIO itself has no gain, pan or fade."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import opentimelineio as otio

from foleyd.bridge.snapshot import HostItem

KEY = "Resolve_OTIO"
TIMELINE_METADATA = {KEY: {"Resolve OTIO Meta Version": "1.0"}}


class _Parameter(NamedTuple):
    field: str
    id: str
    lowest: float
    highest: float
    keyframed: bool = False

    def unit(self, frame_rate: float) -> float:
        return {"fade_in": frame_rate, "fade_out": frame_rate, "pan": 100}.get(self.field, 1)


_EFFECTS = {
    "Fairlight Clip Volume and Fades": (
        "Volume",
        62,
        (
            _Parameter("gain_db", "volume", -100, 30, keyframed=True),
            _Parameter("fade_in", "faderIn", 0, 2147483647),
            _Parameter("fade_out", "faderOut", 0, 2147483647),
        ),
    ),
    "Fairlight Clip Pan": ("Pan", 72, (_Parameter("pan", "pan", -100, 100, keyframed=True),)),
    "Fairlight Clip Pitch": ("Pitch", 67, (_Parameter("pitch", "semiTones", -24, 24),)),
}


def level_effects(item: HostItem, frame_rate: float) -> list[Any]:
    """All three effects, even if untouched: a file that lacks them comes from a host that drops levels."""
    return [
        otio.schema.Effect(
            effect_name="Resolve Effect",
            metadata={
                KEY: {
                    "Display Type": 1,
                    "Effect Name": effect,
                    "Enabled": True,
                    "Name": name,
                    "Parameters": [
                        _written(parameter, value * parameter.unit(frame_rate))
                        for parameter in parameters
                        if (value := getattr(item, parameter.field))
                    ],
                    "Type": kind,
                }
            },
        )
        for effect, (name, kind, parameters) in _EFFECTS.items()
    ]


def _written(parameter: _Parameter, value: float) -> dict[str, Any]:
    number = int if parameter.field == "pitch" and value == round(value) else float
    return {
        "Default Parameter Value": number(0),
        **({"Key Frames": {}} if parameter.keyframed else {}),
        "Parameter ID": parameter.id,
        "Parameter Value": number(value),
        "Variant Type": "Int" if number is int else "Double",
        "maxValue": float(parameter.highest),
        "minValue": float(parameter.lowest),
    }


def read_levels(effects: Iterable[Any], frame_rate: float) -> tuple[dict[str, float], set[str]]:
    """The levels that the effects state, and what else they do to the sound."""
    levels: dict[str, float] = {}
    unheard: set[str] = set()
    for effect in effects:
        data = effect.metadata.get(KEY, {})
        name, enabled = data.get("Effect Name", ""), data.get("Enabled", True)
        given = {value.get("Parameter ID"): value for value in data.get("Parameters", ()) if enabled}
        if name in _EFFECTS:
            for parameter in _EFFECTS[name][2]:
                levels.setdefault(parameter.field, 0)
                if value := given.get(parameter.id):
                    levels[parameter.field] = float(value["Parameter Value"]) / parameter.unit(frame_rate)
                    if value.get("Key Frames"):
                        unheard.add("keyframes")
        elif given.keys() - {"eq band index"} and ("Equaliser" not in name or "eq dB gain" in given):
            unheard.add("effects")
    return levels, unheard


def ramp_effect(points: Iterable[tuple[float, float]]) -> Any:
    """Points are (retimed, source) seconds from the start of the media."""
    return otio.schema.TimeEffect(metadata={KEY: {"Key Frames": [list(point) for point in points]}})


def ramp_points(effect: Any) -> list[tuple[float, float]]:
    if not isinstance(effect, otio.schema.TimeEffect):
        return []
    return [(float(key[0]), float(key[1])) for key in effect.metadata.get(KEY, {}).get("Key Frames", ())]


def track_metadata(channels: int) -> dict[str, Any]:
    return {KEY: {"Audio Type": "Stereo" if channels == 2 else "Mono", "Locked": False, "SoloOn": False}}


def clip_metadata(channels: int) -> dict[str, Any]:
    return {
        KEY: {"Channels": [{"Source Channel ID": index, "Source Track ID": 0} for index in range(channels)]}
    }
