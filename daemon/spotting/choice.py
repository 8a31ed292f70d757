"""Spotters by name. They are imported only here, in the worker, so that the daemon never loads torch."""

from importlib import import_module

from foleyd.bridge.plan import Event
from foleyd.bridge.protocol import SpotterName
from foleyd.bridge.spans import Span
from foleyd.daemon.media.movie import Movie
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting.interface import Spotter


def spot_with(name: SpotterName, movie: Movie, span: Span, report: Report) -> list[Event]:
    report("Loading the spotter", 0)
    spotter: Spotter = import_module(f"foleyd.daemon.spotting.{name}").spot
    return spotter(movie, span, report)
