"""The commands that make, choose and place sounds."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from foleyd.daemon.cli.options import Engine, Guide, Json, Library, Project

app = typer.Typer()
library_app = typer.Typer(help="Search, index or choose a folder of recordings.", no_args_is_help=True)
app.add_typer(library_app, name="library")

Target = Annotated[str, typer.Argument(metavar="EVENT", help="An event's id, or a cue's.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder of recordings.")]


@app.command()
def sound(
    text: Annotated[str, typer.Argument(help='What is heard, such as "boots walk on gravel".')],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The WAV to write.")],
    seconds: Annotated[float | None, typer.Option(help="The file's length; by default the guide's.")] = None,
    seed: Annotated[int, typer.Option(help="Another number gives another take.")] = 0,
    engine: Engine = "auto",
    library: Library = None,
    like: Guide = None,
    as_json: Json = False,
) -> None:
    """Make one sound."""
    from foleyd.daemon.cli.calling import call

    call(
        lambda client: client.sound(
            text, seconds, output, seed=seed, engine=engine, library=library, like=like
        ),
        as_json,
        lambda made: print(f"{output}: {made.origin} ({made.source})"),
    )


@app.command()
def takes(
    project: Project,
    event: Target,
    more: Annotated[int, typer.Option(help="Make this many more, and use the last.")] = 0,
    use: Annotated[str, typer.Option(help="Use the take with this number or id.")] = "",
    file: Annotated[Path | None, typer.Option(help="Use a recording of your own.")] = None,
    like: Guide = None,
    engine: Annotated[
        str | None, typer.Option(help="Make this event's takes with one engine, or auto.")
    ] = None,
    lock: Annotated[
        bool | None, typer.Option("--lock/--unlock", help="Keep the take whatever changes.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List an event's takes, ask for more, or choose one."""
    from foleyd.daemon.cli.calling import call
    from foleyd.daemon.cli.output import print_takes

    call(
        lambda client: client.takes(
            project, event, more=more, use=use, file=file, like=like, engine=engine, locked=lock
        ),
        as_json,
        print_takes,
    )


@app.command()
def adjust(
    project: Project,
    event: Target,
    gain: Annotated[float | None, typer.Option(help="dB over the natural level.")] = None,
    pan: Annotated[float | None, typer.Option(help="From -1, left, to 1.")] = None,
    pan_to: Annotated[
        float | None, typer.Option(help="Travel from the pan to here during the event.")
    ] = None,
    pitch: Annotated[float | None, typer.Option(help="Semitones.")] = None,
    width: Annotated[float | None, typer.Option(help="0 is mono, 1 as made, 2 widest.")] = None,
    as_json: Json = False,
) -> None:
    """Set an event's level, pitch, width or place."""
    from foleyd.bridge import Client, Result, edits
    from foleyd.bridge.model import refusing_invalid
    from foleyd.daemon.cli.calling import revise

    def request(client: Client) -> Result:
        with refusing_invalid("the adjustment"):
            changes: list[edits.Edit] = [
                edits.Adjust(id=event, gain_db=gain, pan=pan, pitch=pitch, width=width)
            ]
            if pan is not None or pan_to is not None:
                changes.append(edits.Travel(id=event, to=pan_to))
        return client.apply(project, *changes, wait=True, with_plan=True)

    revise(request, as_json)


@app.command()
def room(
    project: Project,
    name: Literal["none", "small", "medium", "large", "hall", "cave", "street"],
    start: Annotated[float, typer.Option("--from", help="The scene's first second.")] = 0,
    end: Annotated[float | None, typer.Option("--to", help="Its last; by default the picture's.")] = None,
    as_json: Json = False,
) -> None:
    """Put a scene's events in a room, heard in stems/room.wav."""
    from foleyd.bridge import edits
    from foleyd.bridge.model import refusing_invalid
    from foleyd.daemon.cli.calling import revise

    with refusing_invalid("the scene"):
        edit = edits.SetRoom(room=None if name == "none" else name, start=start, end=end)
    revise(lambda client: client.apply(project, edit, wait=True, with_plan=True), as_json)


def _library(as_json: bool, folder: Path | None, **options: Any) -> None:
    from foleyd.daemon.cli.calling import call
    from foleyd.daemon.cli.output import print_library

    call(
        lambda client: client.library(folder, **options),
        as_json,
        lambda reply: print_library(reply, "text" in options),
    )


@library_app.command()
def search(folder: Folder, text: str, as_json: Json = False) -> None:
    """List the recordings that fit, best first."""
    _library(as_json, folder, text=text.strip() or "?")


@library_app.command()
def index(folder: Folder, as_json: Json = False) -> None:
    """Read a folder again, and list the files that cannot be used."""
    _library(as_json, folder)


@library_app.command()
def use(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Leave out to use none.")] = None,
    as_json: Json = False,
) -> None:
    """Use a folder in every project that names no other, and in the hosts."""
    _library(as_json, folder, use=True)


@app.command()
def setup(
    what: Literal["stable-audio", "models"],
    model: Literal["small-sfx", "open-small", "open-1.0"] = "small-sfx",
    folder: Annotated[Path | None, typer.Option(help="Weights that you already have.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop using it.")] = False,
    as_json: Json = False,
) -> None:
    """Install Stable Audio, fetch its weights with your token, and make a test sound.

    `models` fetches the default spotter's and the library's models now, instead of on first use.
    """
    from foleyd.daemon import hub
    from foleyd.daemon.cli.calling import call
    from foleyd.daemon.cli.progress import progress_display
    from foleyd.daemon.engines.stable_audio import setup as stable_audio

    if what == "models":
        with progress_display() as display:
            for wanted in (hub.NAMING, hub.MEANINGS):
                wanted.folder(lambda stage, fraction, news=None: display(stage, fraction))
        print("{}" if as_json else "The models are on disk.")
        return
    if off:
        call(lambda client: client.use_stable_audio(None), as_json, lambda _: print("Stable Audio is off."))
        return
    print(stable_audio.LICENCE, file=sys.stderr)
    weights = folder or stable_audio.download(model)
    stable_audio.weights_in(weights)
    stable_audio.install_library()
    call(
        lambda client: client.use_stable_audio(weights, "" if folder else stable_audio.MODELS[model]),
        as_json,
        lambda made: print(f"Stable Audio is on. Listen to {made.path}."),
    )
