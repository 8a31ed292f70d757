"""The commands. Each imports what it needs only when it runs, so that --help is instant."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from foleyd.daemon.cli import machine, pictures, projects, sounds, unattended

app = typer.Typer(
    help="Foley that an editor can edit.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (pictures, projects, sounds, unattended, machine):
    app.add_typer(commands.app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"foleyd {version('foleyd')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Collecting garbage during imports, and again at exit, is a fifth of a quick command.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except Exception as error:
        from foleyd.bridge.errors import FoleydError, Refused

        if not isinstance(error, FoleydError | OSError):
            raise
        print(f"foleyd: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, Refused) else 1)
