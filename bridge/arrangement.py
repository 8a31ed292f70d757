"""A plan as a host should show it."""

from collections.abc import Callable

from foleyd.bridge.filenames import base_name, event_file
from foleyd.bridge.items import Item, take_of
from foleyd.bridge.lanes import lay_out, track_order
from foleyd.bridge.picture import Picture
from foleyd.bridge.plan import Event, Plan
from foleyd.bridge.snapshot import HostItem, Snapshot, Stamp

PICTURE_TRACK = "picture"


def arrange(plan: Plan) -> Snapshot:
    """The picture, and under it every event's items. Event paths are relative to the project."""
    events = {event.id: event for event in plan.events}
    items = sorted(
        (item for pieces in lay_out(plan).values() for item in pieces),
        key=lambda item: (track_order(item.track), item.start),
    )
    sounds = [host_item(item, events[item.event], plan.project or "", str) for item in items]
    stamp = str(Stamp(plan.project, "r", plan.revision or 0)) if plan.project else ""
    if not (picture := plan.picture):
        return Snapshot(stamp=stamp, items=sounds)
    return Snapshot(
        name=picture.name,
        stamp=stamp,
        rate=picture.rate,
        start_frame=picture.start_frame,
        drop_frame=picture.drop_frame,
        items=_picture_items(picture) + sounds,
    )


def host_item(item: Item, event: Event, project: str, locate: Callable[[str], str]) -> HostItem:
    take = take_of(event)
    return HostItem(
        kind="audio",
        track=item.track,
        name=item.name,
        start=item.start,
        end=item.end,
        path=locate(event_file(project, item.family, take)) if event.take else None,
        offset=item.offset,
        rate=item.rate,
        gain_db=item.gain_db,
        pan=item.pan,
        pitch=item.pitch,
        fade_in=item.fade_in,
        fade_out=item.fade_out,
        muted=item.muted,
        tag=f"{project} {event.id}",
        sync_point=min(max(item.anchor - item.start, 0), item.end - item.start),
        media_seconds=take.seconds,
        channels=take.channels,
        remark=take.source if take.origin == "none" else "",
    )


def _picture_items(picture: Picture) -> list[HostItem]:
    sources = {source.id: source for source in picture.sources}
    return [
        HostItem(
            kind="video",
            track=PICTURE_TRACK,
            name=base_name(sources[shot.source].path),
            start=shot.start,
            end=shot.end,
            path=sources[shot.source].path,
            offset=shot.offset,
            rate=shot.speed,
            media_start=sources[shot.source].timecode,
            media_seconds=sources[shot.source].duration,
        )
        for shot in picture.shots
    ]
