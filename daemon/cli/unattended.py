"""The commands for running unattended, handing over and sharing a machine."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from foleyd.daemon.cli.options import Engine, Json, Library, Project

app = typer.Typer()
share_app = typer.Typer(help="Use another machine's GPU, or lend this one's.", no_args_is_help=True)
app.add_typer(share_app, name="share")

Named = Annotated[
    Literal["local", "open", "gemini"], typer.Option(help="The settings' choice is not used here.")
]
Address = Annotated[str | None, typer.Argument(metavar="HOST:PORT")]
Off = Annotated[bool, typer.Option("--off", help="Stop.")]
_MOST_LISTED = 40


@app.command()
def watch(
    inbox: Annotated[Path, typer.Argument(metavar="IN", help="The folder that files are dropped in.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="Where projects go.")],
    spotter: Named = "local",
    director: Named = "local",
    engine: Engine = "auto",
    library: Library = None,
) -> None:
    """Make a project of each video or timeline that is dropped in a folder."""
    from foleyd.daemon.watching import watcher

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        watcher.watch(
            inbox, output, {"spotter": spotter, "director": director, "engine": engine, "library": library}
        )


@app.command()
def export(
    project: Project,
    kind: Literal["wav", "otioz", "xml", "aaf"],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder or, for otioz, a new file.")],
    as_json: Json = False,
) -> None:
    """Write time-stamped WAVs, a bundle, Final Cut 7 XML or AAF."""
    from foleyd.daemon.cli.calling import call

    call(
        lambda client: client.export(project, kind, output),
        as_json,
        lambda made: print(f"{output}: {len(made.files)} files."),
    )


@app.command()
def clean(
    project: Project,
    yes: Annotated[bool, typer.Option("--yes", help="Remove the files, instead of listing them.")] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Also what only undo and old timelines need.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List, and then free, the takes that nothing refers to."""
    from foleyd.bridge.results import Files
    from foleyd.daemon.cli.calling import call

    def show(found: Files) -> None:
        print(*found.files[:_MOST_LISTED], f"{len(found.files)} files, {found.size / 1e6:.1f} MB", sep="\n")
        if found.files and not yes and sys.stdin.isatty() and typer.confirm("Remove them?"):
            clean(project, True, history)
        elif found.files:
            print("Removed." if yes else "Nothing was removed; --yes removes them.")

    call(lambda client: client.clean(project, remove=yes, history=history), as_json, show)


def _share(as_json: bool, **fields: Any) -> None:
    from foleyd.daemon.cli.calling import call

    call(
        lambda client: client.share(**fields),
        as_json,
        lambda state: print(f"{state.message}\nThis machine's key: {state.key}"),
    )


@share_app.command()
def key(as_json: Json = False) -> None:
    """Show this machine's public key, to give to the other."""
    _share(as_json, action="key")


@share_app.command()
def lend(
    address: Address = None,
    allow: Annotated[
        list[str] | None, typer.Option(help="The key of a machine to admit. Repeat for each.")
    ] = None,
    off: Off = False,
    as_json: Json = False,
) -> None:
    """Spot and generate for the machines whose keys are given."""
    _share(as_json, action="lend", off=off, address=address or "", keys=allow or ())


@share_app.command()
def use(
    address: Address = None,
    key: Annotated[str | None, typer.Option(help="That machine's key.")] = None,
    off: Off = False,
    as_json: Json = False,
) -> None:
    """Send small copies of footage, and sounds' descriptions, to that machine."""
    _share(as_json, action="use", off=off, address=address or "", keys=[key] if key else ())
