"""The agent's twelve actions, and rolling back, as typed functions. The docstrings are shown to the model."""

from pydantic import Field
from pydantic.alias_generators import to_snake

from foleyd.bridge.model import Model, Offset, Seconds
from foleyd.bridge.plan import Gain, Id, Intensity, Pan, Pitch, Width


class QueryEvents(Model):
    """Picture: list the sounding events that can be seen in the present crop, at the present speed."""


class QueryTimestamps(Model):
    """Picture: find when one event happens in the present crop. Slow the footage first, for accuracy."""

    description: str = Field(max_length=300)


class CropFootage(Model):
    """Picture: look only at these seconds from now on."""

    start: Seconds
    end: Seconds


class AdjustSpeed(Model):
    """Picture: slow the footage. At 16, times are good to a sixteenth of a second."""

    slowdown: float = Field(ge=0.01, le=24)


class AddEvent(Model):
    """Design: add an event."""

    start: Seconds
    end: Seconds
    subject: str
    action: str
    object: str = ""
    timbre: str = ""


class DeleteEvent(Model):
    """Design: delete an event, or all of a cue."""

    id: Id


class ModifyDescription(Model):
    """Design: change the words that are given, of an event or a cue. An empty string clears one."""

    id: Id
    subject: str | None = None
    action: str | None = None
    object: str | None = None
    timbre: str | None = None


class ModifyTime(Model):
    """Design: move an event so that it begins at `start`, and then make it stop at `end`."""

    id: Id
    start: Seconds | None = None
    end: Seconds | None = None


class ModifyProperties(Model):
    """Design: set an event's or a cue's volume, pitch in semitones, intensity, width or pan."""

    id: Id
    gain_db: Gain | None = None
    pitch: Pitch | None = None
    intensity: Intensity | None = None
    width: Width | None = None
    pan: Pan | None = None


class GenerateAudio(Model):
    """Sound: make the takes that the draft lacks, and learn which sounds no engine can make."""

    retake: list[Id] = Field([], description="Events that should get another take of the same words")


class TuneVolume(Model):
    """Sound: raise or lower an event or a cue from its present level."""

    id: Id
    by_db: Offset


class MixTracks(Model):
    """Sound: mix the draft, and measure the mix and each changed event in it."""


class RollBack(Model):
    """Undo every design action after the given step. Step 0 is the plan as it was."""

    step: int = Field(ge=0)


FUNCTIONS: dict[str, type[Model]] = {
    to_snake(function.__name__): function
    for function in (
        *(QueryEvents, QueryTimestamps, CropFootage, AdjustSpeed),
        *(AddEvent, DeleteEvent, ModifyDescription, ModifyTime, ModifyProperties),
        *(GenerateAudio, TuneVolume, MixTracks, RollBack),
    )
}
