"""Final Cut 7 XML, through OpenTimelineIO's adapter, with the speeds and disabled clips that it drops."""

from typing import Any

import opentimelineio as otio

from foleyd.bridge.otio_adapters.resolve_dialect import ramp_effect


def read_final_cut_7(text: str) -> Any:
    root = otio.adapters.read_from_string(text, "fcp_xml")
    for node in root.find_children():
        data = node.metadata.get("fcp_xml", {})
        if isinstance(node, otio.schema.Track):
            node.name = node.name or data.get("@MZ.TrackName", "")
        if data.get("enabled") == "FALSE":
            node.enabled = False
        if isinstance(node, otio.schema.Clip):
            node.effects.extend([ramp for effect in node.effects if (ramp := _time_remap(node, effect))])
    return root


def _listed(value: Any) -> list[Any]:
    return [] if value is None else [value] if hasattr(value, "keys") else list(value)


def _time_remap(clip: Any, effect: Any) -> Any:
    data = effect.metadata.get("fcp_xml", {})
    if data.get("effectid") != "timeremap":
        return None
    parameters = {parameter.get("parameterid"): parameter for parameter in _listed(data.get("parameter"))}
    rate = clip.source_range.start_time.rate
    keys = _listed(parameters.get("graphdict", {}).get("keyframe"))
    if len(keys) > 1:
        return ramp_effect((float(key["when"]) / rate, float(key["value"]) / rate) for key in keys)
    speed = abs(float(parameters.get("speed", {}).get("value", 100))) / 100
    if parameters.get("reverse", {}).get("value") == "TRUE":
        length = clip.available_range().duration.to_seconds()
        return ramp_effect([(0, length), (1, length - speed)])
    return ramp_effect([(0, 0), (1, speed)])
