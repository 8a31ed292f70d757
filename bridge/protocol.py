"""The daemon's requests, and the frame of its replies. docs/protocol.md describes the exchange."""

import os
import uuid
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from foleyd.bridge.edits import Edit
from foleyd.bridge.model import FrameRate, Model, Seconds
from foleyd.bridge.plan import LONGEST_EVENT_SECONDS, EngineName, Id, Plan
from foleyd.bridge.settings import Thinker
from foleyd.bridge.snapshot import Snapshot

PROTOCOL_VERSION = 1
LARGEST_MESSAGE = 256 << 20
# Words in a refusal and in a note, on which a client may act.
UNRELATED, OFFLINE = "shares no picture with this project", "offline, and so not spotted"


def _absolute(path: Path) -> Path:
    if not path.is_absolute():
        raise ValueError("the path must be absolute")
    return path


AbsolutePath = Annotated[Path, AfterValidator(_absolute)]


class Access(Model):
    """The caller's key for a model that it named. The daemon keeps no copy."""

    key: str = Field("", repr=False)
    url: str = ""

    @classmethod
    def from_environment(cls, service: str) -> Access:
        if service != "gemini":
            return cls(key=os.environ.get("FOLEYD_OPEN_MODEL_KEY", ""))
        key = os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY", "")
        return cls(key=key.strip(), url=os.environ.get("GOOGLE_GEMINI_BASE_URL", ""))


class Status(Model):
    op: Literal["status"] = "status"


class Stop(Model):
    op: Literal["stop"] = "stop"


class Cancel(Model):
    op: Literal["cancel"] = "cancel"
    job: str


class OnProject(Model):
    project: AbsolutePath
    wait: bool = Field(True, description="Reply only when the mix and the other deliverables are up to date")
    with_plan: bool | Literal["changed"] = Field(True, description="Or with only the events that changed")


class OfPicture(Model):
    picture: AbsolutePath
    media: AbsolutePath | None = Field(
        None, description="A folder in which to find a timeline's offline media"
    )
    rate: FrameRate | None = Field(None, description="An EDL's frame rate")
    spotter: Thinker | None = Field(None, description="By default, that of the settings")
    access: Access | None = None
    start: Seconds = Field(0, description="Spot only from here")
    end: Seconds | None = None
    only: Annotated[str, Field(max_length=1000)] = Field("", description="Spot only what these words name")
    ambience: bool = False
    guide_track: bool = False


class Directed(Model):
    director: Thinker | None = Field(None, description="By default, that of the settings")
    director_access: Access | None = None


class Instruct(OnProject, Directed):
    op: Literal["edit"] = "edit"
    text: str
    selection: tuple[Id, ...] = Field((), description='What "it" and "these" mean')
    dry_run: bool = False


class History(Model):
    op: Literal["history"] = "history"
    project: AbsolutePath


class Run(OnProject, OfPicture, Directed):
    op: Literal["run"] = "run"
    say: str | None = Field(None, description="An instruction, applied in the same revision")
    plan: Plan | None = None
    based_on: AbsolutePath | None = Field(None, description="A project to start from, if it shares picture")
    again: bool = Field(False, description="Also spot what has been spotted before")
    engine: EngineName = "auto"
    library: AbsolutePath | None = Field(None, description="Kept with the project, for later edits too")


class Spot(OfPicture):
    op: Literal["spot"] = "spot"


class Apply(OnProject):
    op: Literal["apply"] = "apply"
    edits: tuple[Edit, ...]
    base: int | None = Field(None, description="The revision that the edits were made against")


class Sync(OnProject):
    op: Literal["sync"] = "sync"
    file: AbsolutePath


class Undo(OnProject):
    op: Literal["undo"] = "undo"


class Redo(OnProject):
    op: Literal["redo"] = "redo"


class Show(OnProject):
    op: Literal["show"] = "show"


class Takes(OnProject):
    """Lists an event's takes, or a cue's, after doing whatever else is asked."""

    op: Literal["takes"] = "takes"
    event: Id
    more: Annotated[int, Field(ge=0, le=50)] = 0
    use: str = Field("", description="A take's number in the list, or its id")
    file: AbsolutePath | None = None
    like: AbsolutePath | None = None
    engine: EngineName | None = None
    locked: bool | None = None


class Library(Model):
    """Searches a folder or, with no text, reads it again."""

    op: Literal["library"] = "library"
    folder: AbsolutePath | None = None
    text: Annotated[str, Field(max_length=1000)] = ""
    use: bool = Field(False, description="Make it the library of projects that name none")


class UseStableAudio(Model):
    op: Literal["stable_audio"] = "stable_audio"
    folder: AbsolutePath | None = Field(None, description="The weights; with none, it is switched off")
    name: str = ""


class MakeSound(Model):
    op: Literal["sound"] = "sound"
    text: Annotated[str, Field(max_length=1000, pattern=r"\w")]
    seconds: Annotated[float, Field(ge=0.01, le=LONGEST_EVENT_SECONDS)] | None = None
    library: AbsolutePath | None = None
    like: AbsolutePath | None = None
    file: AbsolutePath
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    engine: EngineName = "auto"


class Export(Model):
    op: Literal["export"] = "export"
    project: AbsolutePath
    format: Literal["wav", "otioz", "xml", "aaf"]
    target: AbsolutePath


class Clean(Model):
    op: Literal["clean"] = "clean"
    project: AbsolutePath
    remove: bool = False
    history: bool = False


class Share(Model):
    op: Literal["share"] = "share"
    action: Literal["key", "lend", "use"]
    off: bool = False
    address: str = ""
    keys: tuple[str, ...] = ()


class Inspect(Model):
    op: Literal["inspect"] = "inspect"
    file: AbsolutePath
    rate: FrameRate | None = None


class Abilities(Model):
    """What a live host's script can do to an item. The rest is baked into a variant of the file."""

    edits_in_place: bool = True  # otherwise items are replaced, on whole frames
    names: bool = True
    levels: frozenset[Literal["gain_db", "pan", "pitch", "fade_in", "fade_out"]] = frozenset(
        ("gain_db", "pan", "pitch", "fade_in", "fade_out")
    )


class Host(Model):
    """A live host sends all that it holds. The daemon syncs, does the action, and says what to change."""

    op: Literal["host"] = "host"
    action: Literal["sync", "add", "retake", "new_event", "instruct", "self_test"] = "sync"
    snapshot: Snapshot
    abilities: Abilities = Abilities()
    project: str = Field("", description="The folder from the last reply, if the document kept it")
    document: str = Field("", description="The host's saved file, beside which a new project is made")
    export: str = Field("", description="An OTIO export in the mailbox, for levels that the API hides")
    skipped: tuple[str, ...] = Field((), description="Events whose changes in the last reply were not made")
    spans: tuple[tuple[Seconds, Seconds], ...] = ()
    selection: tuple[str, ...] = Field((), description="Keys; by default, the items under the spans")
    playhead: str = Field("", description="A timecode, which stands for a span of one frame")
    text: Annotated[str, Field(max_length=10_000)] = ""


Request = Annotated[
    Status
    | Stop
    | Cancel
    | Run
    | Spot
    | Apply
    | Sync
    | Undo
    | Redo
    | Show
    | MakeSound
    | Inspect
    | Host
    | Instruct
    | History
    | Export
    | Clean
    | Share
    | Takes
    | Library
    | UseStableAudio,
    Field(discriminator="op"),
]


class Envelope(Model):
    """A request with the same `id` is applied once, however often it is sent."""

    protocol: int = PROTOCOL_VERSION
    id: Annotated[str, Field(min_length=1, max_length=100)] = Field(default_factory=lambda: uuid.uuid4().hex)
    request: Request


class Reply(Model):
    id: str
    status: Literal["progress", "done", "refused", "cancelled", "failed"]
    message: str = ""
    fraction: float = 0
    result: Any = None
