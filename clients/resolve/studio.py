"""foleyd for Resolve Studio's Python, which can talk to the daemon itself. See docs/resolve.md."""

import uuid
from collections.abc import Sequence
from itertools import count
from typing import Any

from foleyd.bridge.client import Client
from foleyd.bridge.errors import Refused
from foleyd.bridge.results import HostReply
from foleyd.bridge.snapshot import Snapshot
from foleyd.bridge.spans import Span
from foleyd.clients.resolve.applying import Applier
from foleyd.clients.resolve.reading import Timeline

_STATE = "foleyd\n"


class Studio:
    """Each method syncs the current timeline first. Times are seconds from its first frame."""

    def __init__(self, resolve: Any, client: Client | None = None) -> None:
        self._resolve, self._client = resolve, client or Client()

    def add_foley(self, spans: Sequence[Span] = ()) -> HostReply:
        """To the given spans, or to the whole timeline."""
        return self._request("add", spans=spans)

    def add_event(self, text: str, start: float, end: float) -> HostReply:
        return self._request("new_event", text=text, spans=[(start, end)])

    def sync(self) -> HostReply:
        return self._request("sync")

    def another_take(self, items: Sequence[Any]) -> HostReply:
        return self._request("retake", selection=[item.GetUniqueId() for item in items])

    def instruct(self, text: str, items: Sequence[Any] = ()) -> HostReply:
        return self._request("instruct", text=text, selection=[item.GetUniqueId() for item in items])

    def _request(self, action: str, **options: Any) -> HostReply:
        resolve, context = self._resolve, Timeline(self._resolve)
        project_id = context.project.GetUniqueId()
        _, (stamp, skipped, folder) = _state(context.timeline)
        snapshot = context.read()[0].but(stamp=stamp)
        self._client.start()
        export = self._client.home.mailbox / f"{uuid.uuid4()}.otio"
        if context.timeline.Export(str(export), resolve.EXPORT_OTIO, resolve.EXPORT_NONE):
            options["export"] = export.name
        options |= {"snapshot": snapshot, "abilities": context.abilities, "skipped": skipped.split()}
        reply = HostReply(**self._client.ask("host", action=action, project=folder, **options))
        if resolve.GetProjectManager().GetCurrentProject().GetUniqueId() != project_id:
            raise Refused("another project was opened, so nothing was changed")
        made = _apply(context, snapshot, reply) if reply.changes else set()
        skipped = " ".join(change.event for change in reply.changes if change.event not in made)
        frame, _ = _state(context.timeline)
        context.timeline.DeleteMarkerAtFrame(frame)
        data = f"{_STATE}{reply.stamp}\n{skipped}\n{reply.project}"
        context.timeline.AddMarker(frame, "Blue", reply.stamp, "; ".join(reply.notes), 1, data)
        return reply


def _apply(context: Timeline, sent: Snapshot, reply: HostReply) -> set[str]:
    """Only the current timeline can be added to, and the Fairlight page refuses to delete."""
    page, current = context.resolve.GetCurrentPage(), context.project.GetCurrentTimeline()
    if not context.project.SetCurrentTimeline(context.timeline):
        raise Refused("the timeline is gone")
    context.resolve.OpenPage("edit")
    try:
        return Applier(context, sent, reply.changes).apply()
    finally:
        context.project.SetCurrentTimeline(current or context.timeline)
        context.resolve.OpenPage(page or "edit")


def _state(timeline: Any) -> tuple[int, list[str]]:
    """The frame of the marker that the menu scripts also use, and its stamp, skipped events and folder."""
    markers = timeline.GetMarkers() or {}
    for frame, marker in markers.items():
        if marker["customData"].startswith(_STATE):
            return frame, marker["customData"].split("\n", 3)[1:]
    return next(frame for frame in count() if frame not in markers), ["", "", ""]
