"""Final Cut's two XML formats, through OpenTimelineIO's adapters, with what those adapters drop put back."""

from fractions import Fraction
from typing import Any
from xml.etree import ElementTree

import opentimelineio as otio

from foleyd.bridge.otio_adapters.resolve_dialect import ramp_effect

# The FCPXML adapter truncates rates to whole numbers and mixes them up. At this one, all frames are whole.
_TICKS_PER_SECOND = 120_000
_TIMED = ("clip", "asset-clip", "ref-clip")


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


def _seconds(text: str | None) -> Fraction:
    return Fraction((text or "0s").removesuffix("s"))


def read_fcpxml(text: str) -> Any:
    document = ElementTree.fromstring(text)
    sequence = document.find(".//project/sequence")
    if sequence is None:
        raise ValueError("it holds no project")
    formats = {element.get("id"): element for element in document.iter("format")}
    rate = float(1 / _seconds(formats[sequence.get("format")].get("frameDuration")))
    for element in formats.values():
        element.set("frameDuration", f"1/{_TICKS_PER_SECOND}s")
    assets = {asset.get("id"): asset for asset in document.iter("asset")}
    for asset in assets.values():
        # Since FCPXML 1.9 the path is in a child.
        for media in asset.findall("media-rep")[:1]:
            asset.set("src", media.get("src", ""))
    start = _seconds(sequence.get("tcStart"))
    for spine in document.findall(".//sequence/spine"):
        origin = _seconds(next(s for s in document.iter("sequence") if spine in s).get("tcStart"))
        for element in spine:
            offset = _seconds(element.get("offset")) - origin
            element.set("offset", f"{offset.numerator}/{offset.denominator}s")
            if element.tag == "video":
                element.tag = "asset-clip" if element.get("ref") in assets else "gap"
    timed = [element for element in document.iter() if element.tag in _TIMED]
    names = [element.get("name", "") for element in timed]
    for index, element in enumerate(timed):
        # The adapter keeps little but the name, so the name leads back to the element.
        element.set("name", str(index))
        if element.find("video") is not None:
            element[:] = [child for child in element if child.tag not in ("audio", "gap")]
    root = otio.adapters.read_from_string(ElementTree.tostring(document, "unicode"), "fcpx_xml")
    timeline = root if isinstance(root, otio.schema.Timeline) else root[0]
    timeline.global_start_time = otio.opentime.RationalTime(round(start * rate), rate)
    for clip in timeline.find_clips():
        element, clip.name = timed[int(clip.name)], names[int(clip.name)]
        _restore(clip, element, assets.get(element.get("ref")))
    for stack in (timeline.tracks, *timeline.find_children(otio.schema.Stack)):
        lanes = sorted(stack, key=lambda lane: int(lane.name))
        del stack[:]
        stack.extend(lanes)
    return timeline


def _restore(clip: Any, element: ElementTree.Element, asset: ElementTree.Element | None) -> None:
    clip.enabled = element.get("enabled") != "0"
    if asset is not None and asset.get("hasVideo", "0") == "0" and int(clip.parent().name) < 0:
        clip.parent().kind = otio.schema.TrackKind.Audio
    if points := element.findall("timeMap/timept"):
        available = clip.media_reference.available_range
        origin = available.start_time.to_seconds() if available else 0
        times = [
            [float(_seconds(point.get(name))) - origin for name in ("time", "value")] for point in points
        ]
        clip.effects.append(ramp_effect((retimed, source) for retimed, source in times))
