"""FCPXML, through OpenTimelineIO's adapter.

The adapter reads only plain and compound clips at whole frame rates, and drops speeds and disabling.
So the document is first rewritten in those terms, and the rest is put back afterwards.
"""

from fractions import Fraction
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import opentimelineio as otio

from foleyd.bridge.otio_adapters.resolve_dialect import ramp_effect
from foleyd.bridge.timecode import exact_rate

# At this rate every usual frame is a whole number of ticks.
_TICKS_PER_SECOND = 120_000
_STORY = {
    "asset-clip",
    "audio",
    "audition",
    "clip",
    "gap",
    "mc-clip",
    "ref-clip",
    "spine",
    "sync-clip",
    "title",
    "video",
}


def _seconds(text: str | None) -> Fraction:
    return Fraction((text or "0s").removesuffix("s"))


def _written(seconds: Fraction) -> str:
    return f"{seconds.numerator}/{seconds.denominator}s"


def read_fcpxml(text: str) -> Any:
    document = fromstring(text)
    sequence, resources = document.find(".//project/sequence"), document.find("resources")
    if sequence is None or resources is None:
        raise ValueError("it holds no project")
    rewriter = _Rewriter(resources, sequence.get("format", ""))
    start = _seconds(sequence.get("tcStart"))
    for spine in [*sequence.findall("spine"), *resources.findall("media/sequence/spine")]:
        rewriter.flatten(spine, -start if spine in sequence else Fraction(0))
    plain = Element("fcpxml")
    plain.append(resources)
    SubElement(plain, "project", name=document.findall(".//project")[0].get("name", "")).append(sequence)
    timeline = otio.adapters.read_from_string(tostring(plain, "unicode"), "fcpx_xml")
    timeline.global_start_time = otio.opentime.RationalTime(
        round(start * rewriter.rate), float(rewriter.rate)
    )
    rewriter.restore(timeline.tracks)
    return timeline


class _Rewriter:
    def __init__(self, resources: Element, format_id: str) -> None:
        self._resources, self._format = resources, format_id
        self._by_id = {element.get("id"): element for element in resources}
        self.rate = 1 / _seconds(self._by_id[format_id].get("frameDuration"))
        self._originals: list[Element] = []
        for element in resources.iter("format"):
            element.set("frameDuration", f"1/{_TICKS_PER_SECOND}s")
        for asset in resources.iter("asset"):
            # Since FCPXML 1.9 the path is in a child.
            for media in asset.findall("media-rep")[:1]:
                asset.set("src", media.get("src", ""))

    def flatten(self, spine: Element, origin: Fraction) -> None:
        """Leave in the spine only plain and compound clips, each with its own lane and position."""
        spine[:] = [clip for element in spine for clip in self._clips(element, origin, 0)]

    def _clips(self, element: Element, origin: Fraction, lane: int) -> list[Element]:
        if element.tag not in _STORY:
            return []
        at, lane = origin + _seconds(element.get("offset")), lane + int(element.get("lane", 0))
        if element.tag in ("spine", "audition"):
            # An audition's first clip is the one in use.
            members = element[:1] if element.tag == "audition" else list(element)
            return [clip for member in members for clip in self._clips(member, at, lane)]
        anchored = [child for child in element if child.get("lane") and element.tag != "sync-clip"]
        clips = [
            clip
            for child in anchored
            for clip in self._clips(child, at - _seconds(element.get("start")), lane)
        ]
        if not (reference := self._reference(element, [child for child in element if child not in anchored])):
            return clips
        # The adapter keeps little but a name, so the name leads back to the element.
        index = str(len(self._originals))
        self._originals.append(element)
        tag = "asset-clip" if self._by_id[reference].tag == "asset" else "ref-clip"
        times = {name: element.get(name, "0s") for name in ("start", "duration")}
        clip = Element(tag, times, ref=reference, name=index, lane=str(lane), offset=_written(at))
        SubElement(clip, "marker", value=index, duration="0s")
        return [clip, *clips]

    def _reference(self, element: Element, contents: list[Element]) -> str | None:
        """An asset or a compound clip that shows what the element shows."""
        used = self._by_id.get(element.get("ref"))
        if element.tag == "mc-clip" and used is not None:
            shown = {
                source.get("angleID") for source in element if source.get("srcEnable") in ("all", "video")
            }
            contents = [
                child for angle in used.iter("mc-angle") if angle.get("angleID") in shown for child in angle
            ]
        elif element.tag not in ("clip", "sync-clip"):
            return used.get("id") if used is not None and used.tag in ("asset", "media") else None
        name = f"compound{len(self._by_id)}"
        self._by_id[name] = media = SubElement(self._resources, "media", id=name, name="")
        spine = SubElement(SubElement(media, "sequence", format=self._format), "spine")
        spine.extend(contents)
        self.flatten(spine, Fraction(0))
        return name

    def restore(self, stack: Any) -> None:
        lanes = sorted(stack, key=lambda lane: int(lane.name))
        del stack[:]
        stack.extend(lanes)
        for lane in lanes:
            for index, item in enumerate(lane):
                if item.markers:
                    element = self._originals[int(item.markers.pop().name)]
                    self._restore_item(item, element)
                    if isinstance(item, otio.schema.Clip) and self._is_sound(element):
                        # A lane may hold both sound and picture, and only a track says which.
                        lane[index] = sound = otio.schema.Track(kind=otio.schema.TrackKind.Audio)
                        sound.append(item)

    def _is_sound(self, element: Element) -> bool:
        only_sound = element.tag == "audio" or element.get("srcEnable") == "audio"
        return only_sound or self._by_id[element.get("ref")].get("hasVideo", "0") == "0"

    def _restore_item(self, item: Any, element: Element) -> None:
        used = self._by_id.get(element.get("ref"), element)
        item.name, item.enabled = element.get("name") or used.get("name", ""), element.get("enabled") != "0"
        origin = _seconds(used.get("start")) if used.tag == "asset" else 0
        points = [
            (float(_seconds(point.get("time")) - origin), float(_seconds(point.get("value")) - origin))
            for point in element.findall("timeMap/timept")
        ]
        if points:
            item.effects.append(ramp_effect(points))
        for conform in element.findall("conform-rate[@srcFrameRate]"):
            # Footage at a nearby rate is played frame for frame.
            speed = float(self.rate / exact_rate(float(conform.get("srcFrameRate", "").rstrip("i"))))
            if conform.get("scaleEnabled") != "0" and abs(speed - 1) < 0.05:
                item.effects.append(otio.schema.LinearTimeWarp(time_scalar=speed))
        if isinstance(item, otio.schema.Stack):
            self.restore(item)
