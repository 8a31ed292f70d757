"""Typed edits. A list of them is applied whole, as one revision. An `id` may name an event or a cue."""

from typing import Annotated, Literal

from pydantic import Field

from foleyd.bridge.model import Model, Offset, Seconds
from foleyd.bridge.picture import Picture
from foleyd.bridge.plan import (
    Contour,
    EngineName,
    Event,
    Gain,
    Id,
    Intensity,
    Pan,
    Pitch,
    Placement,
    Room,
    Width,
    Words,
)


class Add(Model):
    edit: Literal["add"] = "add"
    event: Event


class Delete(Model):
    edit: Literal["delete"] = "delete"
    id: Id


class Move(Model):
    """Put the hit at `to`, then move it `by` seconds. A cue moves as one, led by its first hit."""

    edit: Literal["move"] = "move"
    id: Id
    to: Offset | None = None
    by: Offset = 0


class Copy(Model):
    """A new event that shares the take, with its hit at `to`."""

    edit: Literal["copy"] = "copy"
    id: Id
    to: Offset


class Trim(Model):
    edit: Literal["trim"] = "trim"
    id: Id
    start: Seconds | None = None
    end: Seconds | None = None


class Place(Model):
    """Replace the items: splits, fades, rates and tracks."""

    edit: Literal["place"] = "place"
    id: Id
    placements: Annotated[tuple[Placement, ...], Field(min_length=1)]
    hit: Offset | None = None


class Rename(Model):
    """Redescribe from an item's name: "subject action object, timbre // note"."""

    edit: Literal["rename"] = "rename"
    id: Id
    name: Annotated[str, Field(max_length=1000, pattern=r"\S")]


class Describe(Model):
    """Change the words that are given. An empty string clears one."""

    edit: Literal["describe"] = "describe"
    id: Id
    subject: str | None = None
    action: str | None = None
    object: str | None = None
    timbre: str | None = None
    note: str | None = None
    cue: str | None = None


class Adjust(Model):
    edit: Literal["adjust"] = "adjust"
    id: Id
    gain_db: Gain | None = None
    pan: Pan | None = None
    pitch: Pitch | None = None
    intensity: Intensity | None = None
    muted: bool | None = None
    width: Width | None = None
    room: Room | None = None
    engine: EngineName | None = None
    locked: bool | None = None


class Travel(Model):
    """Move from the event's pan to another during it. With no `to`, stay still."""

    edit: Literal["travel"] = "travel"
    id: Id
    to: Pan | None


class Shape(Model):
    """Follow a contour, and last as long as it does. With none, stop following one."""

    edit: Literal["shape"] = "shape"
    id: Id
    contour: Contour | None


class SetRoom(Model):
    """For every event whose hit is in a scene, except ambience, which has its own."""

    edit: Literal["set_room"] = "set_room"
    room: Room | None
    start: Seconds = 0
    end: Seconds | None = None


class Retake(Model):
    """Another take of the same description: the next one, or that of a given seed."""

    edit: Literal["retake"] = "retake"
    id: Id
    seed: int | None = None


class UseTake(Model):
    edit: Literal["use_take"] = "use_take"
    id: Id
    take: str


class Restyle(Model):
    edit: Literal["restyle"] = "restyle"
    style: Words


class Recut(Model):
    """Conform to another cut. Events in `keep` are already where they belong in it."""

    edit: Literal["recut"] = "recut"
    picture: Picture
    keep: frozenset[str] = frozenset()


EventEdit = (
    Delete | Move | Copy | Trim | Place | Rename | Describe | Adjust | Retake | UseTake | Travel | Shape
)
Edit = Annotated[Add | EventEdit | Restyle | SetRoom | Recut, Field(discriminator="edit")]
