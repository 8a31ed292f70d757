"""Running the chosen spotter. Each is imported only here, in the worker, so the daemon never loads torch."""

from collections.abc import Sequence
from importlib import import_module

from foleyd.bridge.plan import Event
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting import guide_track
from foleyd.daemon.spotting.interface import Brief, Findings, Footage, Spotter

_DOUBTFUL_BELOW = 0.4


def spot_with(footage: Sequence[Footage], brief: Brief, report: Report) -> Findings:
    guides = [guide_track.onsets(*piece, report) for piece in footage] if brief.guide_track else []
    report("Loading the spotter", 0)
    name = "slow_fast" if brief.model else "remote" if brief.lender else "local"
    spotter: Spotter = import_module(f"foleyd.daemon.spotting.{name}").spot
    found, notes = spotter(footage, brief, report)
    if guides:
        found = list(map(guide_track.retimed, found, guides, strict=True))
    return Findings([list(map(_marked, events)) for events in found], notes)


def _marked(event: Event) -> Event:
    """A note is part of the item's name, which every host shows."""
    return event.but(note="doubtful") if event.confidence < _DOUBTFUL_BELOW else event
