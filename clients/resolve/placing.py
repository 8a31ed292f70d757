"""Putting one file on a Resolve timeline, and checking that it landed. Resolve fails without saying so."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from foleyd.clients.resolve.reading import Timeline

Values = Mapping[str, Any]

_BIN = "foleyd"
_AUDIO_ONLY = 2


def import_media(context: Timeline, paths: Iterable[str]) -> dict[Path, Any]:
    pool = context.project.GetMediaPool()
    current, root = pool.GetCurrentFolder(), pool.GetRootFolder()
    ours = next((folder for folder in root.GetSubFolderList() if folder.GetName() == _BIN), None)
    ours = ours or pool.AddSubFolder(root, _BIN)
    media = {Path(clip.GetClipProperty("File Path")): clip for clip in ours.GetClipList() or ()}
    pool.SetCurrentFolder(ours)
    if wanted := sorted({path for path in paths if Path(path) not in media}):
        media |= {Path(clip.GetClipProperty("File Path")): clip for clip in pool.ImportMedia(wanted) or ()}
    pool.SetCurrentFolder(current)
    return media


def new_track(context: Timeline, name: str, channels: int) -> int | None:
    if not context.timeline.AddTrack("audio", "stereo" if channels == 2 else "mono"):
        return None
    index: int = context.timeline.GetTrackCount("audio")
    context.timeline.SetTrackName("audio", index, name)
    return index


def append(context: Timeline, media: Any, values: Values, track: int) -> Any:
    """The new item, or None if it did not land exactly where it was asked to."""
    media_rate = float(media.GetClipProperty("FPS") or context.rate)
    media_rate = context.rate if abs(media_rate - context.rate) < 0.01 else media_rate
    frame = context.first_frame + round(values["start"] * context.rate)
    length = round((values["end"] - values["start"]) * context.rate)
    first = round(values["offset"] * media_rate)
    last = first + math.ceil(length * media_rate / context.rate - 1e-6)
    clip = {"mediaPoolItem": media, "mediaType": _AUDIO_ONLY, "trackIndex": track, "recordFrame": frame}
    # Some versions count the end frame in.
    for end_frame in (last, last - 1):
        placed = context.project.GetMediaPool().AppendToTimeline(
            [clip | {"startFrame": first, "endFrame": end_frame}]
        )
        keys = {item.GetUniqueId() for item in placed or () if item}
        for item in context.timeline.GetItemListInTrack("audio", track) or ():
            if item.GetUniqueId() in keys:
                if (item.GetStart(False), item.GetDuration(False)) == (frame, length):
                    return item
                context.timeline.DeleteClips([item], False)
    return None


def place(context: Timeline, media: Any, values: Values) -> Any:
    """On the track that `values` names or, if that has no room after all, on a new one of the same name."""
    timeline = context.timeline
    for index in range(1, timeline.GetTrackCount("audio") + 1):
        is_open = timeline.GetTrackName("audio", index) == values["track"] and not timeline.GetIsTrackLocked(
            "audio", index
        )
        if is_open and (item := append(context, media, values, index)):
            return item
    if not (track := new_track(context, values["track"], values["channels"])):
        return None
    if not (item := append(context, media, values, track)):
        timeline.DeleteTrack("audio", track)
    return item


def set_values(context: Timeline, item: Any, values: Values) -> None:
    if "name" in values and context.abilities.names:
        item.SetName(values["name"])
    if "muted" in values:
        item.SetClipEnabled(not values["muted"])
    if values.get("gain_db") is not None:
        item.SetProperties({"AudioVolumeEnabled": True, "AudioVolume": values["gain_db"]})
    if values.get("pan") is not None:
        item.SetProperties({"AudioPanEnabled": True, "AudioPan": values["pan"] * 100})
    fields = {"FadeIn": values.get("fade_in"), "FadeOut": values.get("fade_out")}
    if fades := {
        key: round(seconds * context.rate) for key, seconds in fields.items() if seconds is not None
    }:
        item.SetFades(item.GetFades() | fades)
