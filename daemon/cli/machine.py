"""The commands that look after this machine."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from foleyd.daemon.cli.options import Json

app = typer.Typer()


@app.command()
def daemon(action: Literal["start", "stop", "status"], as_json: Json = False) -> None:
    """Start, stop or ask after the daemon. Other commands start it when they need it."""
    from foleyd.bridge.client import Client
    from foleyd.daemon.cli.calling import call

    state = "stopped" if action == "stop" else "running"
    call(
        {"start": Client.start, "stop": Client.stop, "status": Client.status}[action],
        as_json,
        lambda status: print(
            f"The daemon is {state} (process {status.pid})." if status.pid else "The daemon is not running."
        ),
    )


@app.command()
def install(
    what: Literal["reaper", "resolve", "login"],
    folder: Annotated[
        Path | None,
        typer.Option(help="REAPER's resource folder or Resolve's Fusion folder, if not the usual one."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Undo the installation.")] = False,
    as_json: Json = False,
) -> None:
    """Install a host's scripts, or start the daemon at login."""
    from foleyd.clients import install as installing
    from foleyd.daemon.cli.calling import call

    call(
        lambda client: (
            installing.remove(client.home, what) if remove else installing.install(client.home, what, folder)
        ),
        as_json,
        lambda done: print(done.message),
    )


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check the daemon, models, GPU, library and hosts, and say how to put each right."""
    from foleyd.daemon.cli.calling import call
    from foleyd.daemon.cli.doctor import Checkup, examine

    def show(checkup: Checkup) -> None:
        for finding in checkup.findings:
            print(f"{finding.state:<8}{finding.subject}: {finding.detail}")
            if finding.remedy:
                print(f"{'':<8}{finding.remedy}")

    if any(finding.state == "problem" for finding in call(examine, as_json, show).findings):
        raise typer.Exit(1)
