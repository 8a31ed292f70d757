"""The local spotter, run on a shared machine. It is sent a small, silent, nameless copy of the footage."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from foleyd.bridge.conform import carried
from foleyd.bridge.picture import Picture, Shot
from foleyd.bridge.plan import Event
from foleyd.daemon.delivery.proxy import write_proxy
from foleyd.daemon.progress import Report
from foleyd.daemon.sharing.link import Spot, ask
from foleyd.daemon.spotting.interface import AMBIENCE, Brief, Findings, Footage, share_of

_MOST_SECONDS_SENT = 180
_FEWEST_FRAMES = 3


def spot(footage: Sequence[Footage], brief: Brief, report: Report) -> Findings:
    return Findings(list(map(partial(_events, brief), footage, share_of(report, footage), strict=True)), [])


def _events(brief: Brief, piece: Footage, report: Report) -> list[Event]:
    assert brief.lender
    (movie, (start, end)), events = piece, []
    while (length := min(end - start, _MOST_SECONDS_SENT)) * movie.rate >= _FEWEST_FRAMES:
        sent = Shot(source=movie.id, start=0, end=length, offset=start)
        with tempfile.TemporaryDirectory() as scratch:
            picture = Picture(name="", rate=movie.rate, duration=length, shots=(sent,))
            write_proxy(picture, {movie.id: movie}, path := Path(scratch, "clip.mp4"), report)
            reply, _ = ask(
                brief.lender, Spot(only=brief.only, ambience=brief.ambience), report, path.read_bytes()
            )
        for event in map(Event.model_validate, reply.result):
            cue = event.cue if event.cue in (None, AMBIENCE) else f"{event.cue}-{round(start)}"
            events.append(
                carried(event.but(cue=cue), sent, Shot(source=movie.id, start=0, end=movie.duration))
            )
        start += length
    return events
