"""The commands that change or show a project."""

from pathlib import Path
from typing import Annotated

import typer

from foleyd.daemon.cli.options import Director, Json, Project

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def edit(
    project: Project,
    text: Annotated[str, typer.Argument(help='Such as "make the second knock metallic".')],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the change, and make none.")] = False,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Return before the mix is up to date.")] = False,
    director: Director = None,
    as_json: Json = False,
) -> None:
    """Change the sound in words."""
    from foleyd.daemon.cli.calling import revise

    revise(
        lambda client: client.edit(project, text, director=director, dry_run=dry_run, wait=not no_wait),
        as_json,
    )


@app.command()
def sync(
    project: Project,
    file: Annotated[Path, typer.Argument(help="An edited .otio, .rpp or plan.json.")],
    as_json: Json = False,
) -> None:
    """Take in an edited timeline or plan."""
    from foleyd.daemon.cli.calling import revise

    revise(lambda client: client.sync(project, file), as_json)


@app.command()
def undo(project: Project, as_json: Json = False) -> None:
    """Go back one revision."""
    from foleyd.daemon.cli.calling import revise

    revise(lambda client: client.undo(project), as_json)


@app.command()
def redo(project: Project, as_json: Json = False) -> None:
    """Go forward again after an undo."""
    from foleyd.daemon.cli.calling import revise

    revise(lambda client: client.redo(project), as_json)


@app.command()
def show(project: Project, as_json: Json = False) -> None:
    """List a project's events."""
    from foleyd.daemon.cli.calling import revise

    revise(lambda client: client.show(project), as_json, everything=True)


@app.command()
def history(project: Project, as_json: Json = False) -> None:
    """List the revisions, and what each did."""
    from foleyd.daemon.cli.calling import call
    from foleyd.daemon.cli.output import print_history

    call(lambda client: client.history(project), as_json, print_history)
