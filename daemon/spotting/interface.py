"""What every spotter is asked, and what it answers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from foleyd.bridge.home import Connection
from foleyd.bridge.plan import Event
from foleyd.bridge.spans import Span
from foleyd.daemon.media.movie import Frame, Movie, frames
from foleyd.daemon.progress import Report
from foleyd.daemon.vision.session import Choice

AMBIENCE = "ambience"  # the cue of a scene's ambience
WIDEST_PAN = 0.6


class Footage(NamedTuple):
    movie: Movie
    span: Span


class Brief(NamedTuple):
    model: Choice | None = None  # None for the local spotter
    lender: Connection | None = None  # a shared machine that runs the local spotter
    only: str = ""
    ambience: bool = False
    guide_track: bool = False
    decode: Callable[[Movie, Span], Iterator[Frame]] = frames


class Findings(NamedTuple):
    events: list[list[Event]]  # for each piece of footage, in its movie's time, without ids
    notes: list[str]


class Glimpse(NamedTuple):
    """Events found so far, which a spotter may report as news."""

    piece: int
    events: list[Event]


class Spotter(Protocol):
    def __call__(self, footage: Sequence[Footage], brief: Brief, report: Report) -> Findings: ...


def pan_at(x: float) -> float:
    """From 0 at the frame's left edge to 1."""
    return round((2 * x - 1) * WIDEST_PAN, 2)


def share_of(report: Report, footage: Sequence[Footage]) -> list[Report]:
    """A report for each piece, covering its share of the whole."""
    lengths = [end - start for _, (start, end) in footage]

    def part(done: float, length: float, total: float = sum(lengths)) -> Report:
        return lambda stage, fraction, news=None: report(stage, (done + fraction * length) / total, news)

    return list(map(part, accumulate(lengths, initial=0.0), lengths, strict=False))
