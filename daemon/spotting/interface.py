"""What every spotter is asked, and what it answers."""

from typing import Protocol

from foleyd.bridge.plan import Event
from foleyd.bridge.spans import Span
from foleyd.daemon.media.movie import Movie
from foleyd.daemon.progress import Report


class Spotter(Protocol):
    def __call__(self, movie: Movie, span: Span, report: Report) -> list[Event]:
        """The events whose hits are in the span, in the movie's time, without ids. Cue names are its own."""
