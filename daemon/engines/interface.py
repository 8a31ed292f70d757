"""What every engine is asked, and what it answers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from foleyd.bridge.plan import Contour, Origin, Pass
from foleyd.daemon.media.audio import Audio


class SoundRequest(NamedTuple):
    subject: str
    action: str
    object: str
    timbre: str  # with the plan's style
    intensity: float
    before: float  # seconds that the event lasts before its hit
    after: float
    handle: float  # further seconds wanted at each end of a sustained sound
    voice_seed: int  # the same for a cue's contacts: the same shoes, the same door
    contact_seed: int  # different for each
    turn: int = 0  # counts along like events and their takes, so that recordings can be used in rotation
    contour: Contour | None = None

    @property
    def words(self) -> str:
        return " ".join(filter(None, (self.subject, self.action, self.object)))

    @property
    def seconds(self) -> float:
        return self.before + self.after


class Sound(NamedTuple):
    """Dry, at the natural level for its kind. `blocks` is read once, so a long sound can stream."""

    blocks: Iterable[Audio]
    length: int
    attack: int
    channels: int
    sustained: bool
    track: Pass
    origin: Origin
    source: str


class Declined(Exception):
    """The engine cannot make this sound. The message says why."""


class Engine(Protocol):
    def make(self, requests: Sequence[SoundRequest]) -> list[Sound | Declined]:
        """One answer for each request. They come together so that a model can take them as a batch."""
