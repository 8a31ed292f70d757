"""Reading a Resolve timeline through the Python API."""

from typing import Any, Literal

from foleyd.bridge.errors import Refused
from foleyd.bridge.protocol import Abilities
from foleyd.bridge.snapshot import HostItem, HostTrack, Snapshot
from foleyd.bridge.timecode import exact_rate

_CHANNELS = {"mono": 1, "stereo": 2}


class Timeline:
    """The current timeline, and what this version of Resolve can do to it."""

    def __init__(self, resolve: Any) -> None:
        self.resolve, self.project = resolve, resolve.GetProjectManager().GetCurrentProject()
        self.timeline = self.project.GetCurrentTimeline()
        if not self.timeline:
            raise Refused("open a timeline in Resolve first")
        self.rate = float(exact_rate(float(str(self.timeline.GetSetting("timelineFrameRate")).split()[0])))
        self.first_frame: int = self.timeline.GetStartFrame()
        version = tuple(resolve.GetVersion()[:2])
        levels = ("gain_db", "pan", "fade_in", "fade_out") if version >= (21, 1) else ()
        self.abilities = Abilities(edits_in_place=False, names=version >= (20, 2), levels=levels)

    def read(self) -> tuple[Snapshot, dict[str, Any]]:
        """The snapshot, and Resolve's own items by key."""
        timeline, items, tracks, handles = self.timeline, [], [], {}
        kinds: tuple[Literal["video", "audio"], ...] = ("video", "audio")
        for kind in kinds:
            for index in range(1, timeline.GetTrackCount(kind) + 1):
                name, locked = timeline.GetTrackName(kind, index), timeline.GetIsTrackLocked(kind, index)
                enabled = timeline.GetIsTrackEnabled(kind, index)
                if kind == "audio":
                    channels = _CHANNELS.get(timeline.GetTrackSubType(kind, index), 0)
                    tracks.append(HostTrack(name=name, locked=locked, channels=channels))
                for handle in timeline.GetItemListInTrack(kind, index) or ():
                    item = self._item(handle, kind, name)
                    item.layer, item.locked, item.muted = index, locked, item.muted or not enabled
                    items.append(item)
                    handles[item.key] = handle
        snapshot = Snapshot(
            name=timeline.GetName(),
            rate=self.rate,
            start_frame=self.first_frame,
            drop_frame=";" in timeline.GetStartTimecode(),
            items=items,
            tracks=tuple(tracks),
        )
        return snapshot, handles

    def _item(self, handle: Any, kind: Literal["video", "audio"], track: str) -> HostItem:
        media = handle.GetMediaPoolItem()
        path = media.GetClipProperty("File Path") if media else ""
        speed = handle.GetSpeed()["Percentage"] / 100 if self.abilities.levels and media else 1
        item = HostItem(
            kind=kind if path else "other",
            key=handle.GetUniqueId(),
            track=track,
            name=handle.GetName(),
            path=path,
            start=(handle.GetStart(True) - self.first_frame) / self.rate,
            end=(handle.GetEnd(True) - self.first_frame) / self.rate,
            offset=(handle.GetLeftOffset(True) or 0) / self.rate * abs(speed),
            rate=speed,
            muted=not handle.GetClipEnabled(),
        )
        if item.kind == "audio" and self.abilities.levels:
            levels, fades = handle.GetProperties(), handle.GetFades()
            item.gain_db = levels.get("AudioVolume", 0) * levels.get("AudioVolumeEnabled", True)
            item.pan = levels.get("AudioPan", 0) / 100 * levels.get("AudioPanEnabled", True)
            item.fade_in, item.fade_out = fades["FadeIn"] / self.rate, fades["FadeOut"] / self.rate
        return item
