"""The plan: a picture's sounding events. Audio and timelines are derived from it."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from foleyd.bridge.model import Model, Offset, Seconds
from foleyd.bridge.picture import Picture, Shot

MOST_EVENTS = 100_000
LONGEST_EVENT_SECONDS = 4 * 3600
CONTOUR_STEP = 0.01
LONGEST_CONTOUR_SECONDS = 120
QUIETEST_DB, LOUDEST_DB = -144, 48
WIDEST_PITCH = 48
SLOWEST_RATE, FASTEST_RATE = 0.01, 100


def _one_line(text: str | None) -> str | None:
    printable = "".join(" " if letter < " " else letter for letter in text or "")
    return " ".join(printable.split()) or None


Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$", coerce_numbers_to_str=True)]
Words = Annotated[str | None, Field(max_length=1000), AfterValidator(_one_line)]
Gain = Annotated[float, Field(ge=QUIETEST_DB, le=LOUDEST_DB)]
Pan = Annotated[float, Field(ge=-1, le=1)]
Pitch = Annotated[float, Field(ge=-WIDEST_PITCH, le=WIDEST_PITCH)]
Intensity = Annotated[float, Field(ge=0, le=1)]
Origin = Literal["recorded", "generated", "synthesized", "none"]
EngineName = Literal["auto", "library", "stable-audio", "physical"]
Room = Literal["small", "medium", "large", "hall", "cave", "street"]
Width = Annotated[float, Field(ge=0, le=2)]
Pass = Literal["feet", "props", "cloth", "effects", "ambience"]


class Take(Model):
    """One stored sound. Its audio never changes."""

    id: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")]
    label: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$", description="Starts the file's name")]
    origin: Origin
    source: str = Field(description="The file or model; for origin `none`, the reason and the remedy")
    recipe: str = Field(description="A digest of the description that this take answers")
    seconds: Seconds
    attack: Seconds = Field(description="The time in the file that sits on the event's hit")
    sustained: bool = Field(description="Lasts from start to end, where a one-shot rings out")
    channels: Literal[1, 2]
    track: Pass
    dry: str | None = Field(None, description="The take of which this is a widened or moving stereo copy")
    space: str = Field("", description="A digest of that width and movement")


class Contour(Model):
    """A sound's movement (Mel-QCD), one value every 10 ms. `spread` and `shape` may be left empty."""

    lead: Seconds = Field(0, description="How long before the hit it begins")
    energy: Annotated[
        tuple[Annotated[float, Field(ge=-120, le=0)], ...],
        Field(min_length=3, max_length=round(LONGEST_CONTOUR_SECONDS / CONTOUR_STEP) + 1, description="dB"),
    ]
    spread: tuple[Annotated[float, Field(ge=0, le=120)], ...] = ()
    shape: tuple[Annotated[str, Field(pattern="^[012]{8}$")], ...] = Field(
        (), description="Eight bands, low first"
    )

    @property
    def seconds(self) -> float:
        return (len(self.energy) - 1) * CONTOUR_STEP

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.spread) != len(self.shape) or len(self.shape) not in (0, len(self.energy)):
            raise ValueError("energy, spread and shape must be equally long")
        if self.lead > self.seconds:
            raise ValueError("its lead is longer than it is")
        return self


class Placement(Model):
    """One item on a track. Its edges count from the take's attack, so that they suit any take."""

    track: Words = Field(None, description="The editor's choice; by default the take's pass")
    shift: Offset = Field(0, description="Where this piece puts the attack, in seconds after the hit")
    head: Offset | None = Field(None, description="Take seconds from the attack; null if not trimmed")
    tail: Offset | None = Field(None, description="Take seconds from the attack; null if not trimmed")
    rate: Annotated[float, Field(ge=SLOWEST_RATE, le=FASTEST_RATE)] = 1
    fade_in: Seconds = 0
    fade_out: Seconds = 0


class Event(Model):
    """When, what and how. Times are seconds from the picture's first frame."""

    id: Id = Field("", description="Stable; given by foleyd if absent")
    start: Seconds
    end: Seconds
    hit: Offset = Field(default_factory=lambda fields: fields.get("start", 0), description="The sync point")
    subject: Words = None
    action: Words = None
    object: Words = None
    timbre: Words = None
    note: Words = Field(None, description="Follows // in the item's name and does not affect the sound")
    gain_db: Gain = Field(0, description="Over the natural level for its kind")
    pan: Pan = 0
    pitch: Pitch = Field(0, description="Semitones")
    intensity: Intensity = 0.5
    muted: bool = False
    confidence: Annotated[float, Field(ge=0, le=1, description="The spotter's, that it happens")] = 1
    width: Width = Field(1, description="0 is mono, 1 as made, 2 widest")
    pan_path: Annotated[tuple[tuple[Offset, Pan], ...], Field(max_length=1000)] = Field(
        (), description="Where a moving source is: (seconds from the hit, pan)"
    )
    room: Room | None = None
    contour: Contour | None = None
    engine: EngineName = "auto"
    locked: bool = Field(False, description="Keeps its take whatever else changes")
    cue: Id | None = Field(None, description="Shared by the contacts of one action, such as a walk's steps")
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    placements: Annotated[tuple[Placement, ...], Field(min_length=1, max_length=1000)] = (Placement(),)
    take: Take | None = None
    audio: str | None = Field(None, description="The event's WAV, relative to the project")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None and value != ""}
        return fields

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"it ends at {self.end} s, before its start at {self.start} s")
        if max(self.end, self.hit) - min(self.start, self.hit) > LONGEST_EVENT_SECONDS:
            raise ValueError(f"an event can last at most {LONGEST_EVENT_SECONDS // 3600} hours")
        if not (self.subject or self.action or self.object or self.timbre):
            raise ValueError("it needs words: a subject, an action or an object")
        return self


class Parked(Model):
    """The events of a shot that was cut out, at the times that they had, until the shot comes back."""

    shot: Shot
    events: tuple[Event, ...]


class Plan(Model):
    """A picture's sounding events. A hand-written plan needs only `events`, each with times and words."""

    model_config = ConfigDict(extra="ignore")

    project: Annotated[str, Field(pattern=r"^[0-9a-f]{6}$")] | None = None
    revision: int | None = None
    style: Words = Field(None, description="Words that colour every event")
    library: str | None = Field(None, description="The folder of recordings that the project uses")
    events: Annotated[tuple[Event, ...], Field(max_length=MOST_EVENTS)]
    picture: Picture | None = None
    parked: tuple[Parked, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        for repeated, count in Counter(event.id for event in self.events if event.id).most_common(1):
            if count > 1:
                raise ValueError(f"{count} events have the id {repeated}")
        return self


def in_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(events, key=lambda event: (event.start, len(event.id), event.id)))
