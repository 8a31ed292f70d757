"""Making the daemon's changes through the Python API, in the same order as foleyd/lib/apply.lua."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from foleyd.bridge.results import Change, Step
from foleyd.bridge.snapshot import Snapshot
from foleyd.clients.resolve import placing
from foleyd.clients.resolve.reading import Timeline

_GAP, _GAP_COLOUR = "foleyd gap", "Pink"


class _Former(NamedTuple):
    media: Any
    colour: str
    enabled: bool
    markers: dict[int, dict[str, Any]]


def _former(item: Any) -> _Former:
    markers, colour = item.GetMarkers() or {}, item.GetClipColor()
    own = {frame: marker for frame, marker in markers.items() if marker["customData"] != _GAP}
    is_ours = colour == _GAP_COLOUR and own != markers
    return _Former(item.GetMediaPoolItem(), "" if is_ours else colour, item.GetClipEnabled(), own)


class Applier:
    def __init__(self, context: Timeline, sent: Snapshot, changes: Sequence[Change]) -> None:
        self._context, self._timeline, self._changes = context, context.timeline, changes
        self._sent = {item.key: item for item in sent.items}
        now, self._handles = context.read()
        self._untouched = {item.key for item in now.items if item == self._sent.get(item.key)}
        paths = (
            str(step.values["path"]) for change in changes for step in change.steps if "path" in step.values
        )
        self._media = placing.import_media(context, paths)
        self._former: dict[str, _Former] = {}
        self._scratch: int | None = None

    def apply(self) -> set[str]:
        """Returns the events whose changes were made."""
        ready = [change for change in self._changes if all(map(self._verified, change.steps))]
        if self._scratch:
            self._timeline.DeleteTrack("audio", self._scratch)
        leaving = [step.key for change in ready for step in change.steps if step.do in ("replace", "remove")]
        self._former = {key: _former(self._handles[key]) for key in leaving}
        if leaving and not self._timeline.DeleteClips([self._handles[key] for key in leaving], False):
            return set()
        return {change.event for change in ready if self._complete(change)}

    def _media_of(self, step: Step) -> Any:
        return self._media.get(Path(str(step.values["path"])))

    def _verified(self, step: Step) -> bool:
        if (step.key and step.key not in self._untouched) or (
            "path" in step.values and not self._media_of(step)
        ):
            return False
        if step.do != "replace":
            return True
        self._scratch = self._scratch or placing.new_track(self._context, "foleyd scratch", 2)
        trial = self._scratch and placing.append(
            self._context, self._media_of(step), step.values, self._scratch
        )
        return bool(trial and self._timeline.DeleteClips([trial], False))

    def _complete(self, change: Change) -> bool:
        """Place all of the new items or, failing that, none, and put the old ones back."""
        placed = [
            self._place(self._media_of(step), step.key, step.values)
            for step in change.steps
            if "path" in step.values
        ]
        if not all(placed):
            if any(placed):
                self._timeline.DeleteClips(list(filter(None, placed)), False)
            for step in change.steps:
                if former := self._former.get(step.key):
                    self._place(former.media, step.key, asdict(self._sent[step.key]))
            return False
        for step in change.steps:
            if step.do == "set":
                placing.set_values(self._context, self._handles[step.key], step.values)
        return True

    def _place(self, media: Any, key: str, values: placing.Values) -> Any:
        if not (item := placing.place(self._context, media, values)):
            return None
        if former := self._former.get(key):
            item.SetClipEnabled(former.enabled)
            if former.colour:
                item.SetClipColor(former.colour)
            for frame, marker in former.markers.items():
                item.AddMarker(
                    frame, *(marker[field] for field in ("color", "name", "note", "duration", "customData"))
                )
        if values.get("remark"):
            item.SetClipColor(_GAP_COLOUR)
            item.AddMarker(item.GetLeftOffset(False), "Red", "Silent", values["remark"], 1, _GAP)
        placing.set_values(self._context, item, values)
        return item
