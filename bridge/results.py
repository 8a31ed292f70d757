"""What the daemon answers to each request."""

from fractions import Fraction
from typing import Literal

from pydantic import Field

from foleyd.bridge.model import Model
from foleyd.bridge.plan import Event, Origin, Plan, Take
from foleyd.bridge.snapshot import HostItem


class Loudness(Model):
    """Of `mix.wav`. Null figures mean silence."""

    lufs: float | None
    true_peak_db: float | None
    shared_gain_db: float


class ListedTake(Model):
    event: str
    number: int
    in_use: bool
    audio: str
    take: Take


class Result(Model):
    plan: Plan | None = None
    revision: int
    changed: tuple[str, ...] = ()
    synthesized: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    loudness: Loudness | None = None
    takes: tuple[ListedTake, ...] = ()


class Revision(Model):
    revision: int
    made: str = Field(description="In UTC")
    label: str
    changes: dict[str, str] = Field(description="For each event, and for the style or the picture")


class HistoryReply(Model):
    revisions: tuple[Revision, ...] = Field(description="Those that lead to the present plan, newest first")


class Match(Model):
    path: str
    words: str
    score: float


class LibraryReply(Model):
    matches: tuple[Match, ...] = ()
    files: int = Field(0, description="How many can be used; counted only when the folder is read again")
    skipped: dict[str, str] = Field(default_factory=dict)


class Files(Model):
    files: tuple[str, ...]
    size: int = 0


class Sharing(Model):
    key: str
    message: str


class Found(Model):
    """Sent with progress. These have no ids or sounds yet, and the plan may join or drop some."""

    events: tuple[Event, ...]


class Spotted(Model):
    plan: Plan
    notes: tuple[str, ...] = ()


class DaemonStatus(Model):
    pid: int | None
    version: str = ""
    jobs: dict[str, str] = Field(default_factory=dict)


class SoundMade(Model):
    origin: Origin
    source: str
    path: str


class Inspection(Model):
    name: str
    rate: Fraction | None
    items: list[HostItem]


class Step(Model):
    """With a `key`, change or remove that item; without, add one. `values` are fields of a host item."""

    do: Literal["add", "set", "replace", "add_take", "remove"]
    key: str = ""
    values: dict[str, str | float | bool] = Field(default_factory=dict)


class Change(Model):
    """A host makes all of one event's steps, or reports the event as skipped."""

    event: str
    steps: tuple[Step, ...]


class HostReply(Model):
    project: str = ""
    stamp: str = ""
    revision: int = 0
    changes: tuple[Change, ...] = ()
    changed: tuple[str, ...] = ()
    synthesized: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
