"""The commands. Each imports what it needs only when it runs, so that --help is instant."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from foleyd.daemon.cli import sounds, unattended
from foleyd.daemon.cli.options import Director, Engine, Json, Library, Project, Spotter

app = typer.Typer(
    help="Foley that an editor can edit.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Picture = Annotated[
    Path, typer.Argument(help="A video, or a timeline: .otio, .otioz, .rpp, .xml, .fcpxml or .edl.")
]
Media = Annotated[Path | None, typer.Option(help="A folder in which to find a timeline's offline media.")]
Rate = Annotated[str | None, typer.Option(help="An EDL's frame rate, if not that of its media.")]
Start = Annotated[float, typer.Option("--from", help="Spot only from this second.")]
End = Annotated[float | None, typer.Option("--to", help="Spot only up to this second.")]
Only = Annotated[str, typer.Option(help='Spot only what these words name, such as "footsteps".')]
Ambience = Annotated[bool, typer.Option("--ambience", help="Add an ambience for each scene.")]
GuideTrack = Annotated[bool, typer.Option("--guide-track", help="Time the hits by the picture's own sound.")]


@app.command()
def run(
    picture: Picture,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The project's folder.")],
    plan: Annotated[Path | None, typer.Option(help="A JSON file of events, instead of spotting.")] = None,
    spotter: Spotter = None,
    start: Start = 0,
    end: End = None,
    only: Only = "",
    ambience: Ambience = False,
    guide_track: GuideTrack = False,
    again: Annotated[
        bool, typer.Option("--again", help="Spot known picture too, for what was missed.")
    ] = False,
    say: Annotated[str | None, typer.Option(help="An instruction to carry out as well.")] = None,
    director: Director = None,
    engine: Engine = "auto",
    library: Library = None,
    media: Media = None,
    rate: Rate = None,
    as_json: Json = False,
) -> None:
    """Give a picture its foley, or conform a project to a new cut."""
    from foleyd.bridge.plan_file import read_plan
    from foleyd.daemon.cli.calling import frame_rate, revise

    given, edl_rate = read_plan(plan) if plan else None, frame_rate(rate)
    revise(
        lambda client: client.run(
            picture,
            output,
            plan=given,
            media=media,
            rate=edl_rate,
            spotter=spotter,
            start=start,
            end=end,
            only=only,
            ambience=ambience,
            guide_track=guide_track,
            again=again,
            say=say,
            director=director,
            engine=engine,
            library=library,
        ),
        as_json,
    )
    if not as_json:
        print(f"Watch {output / 'preview.mp4'}; edit {output / 'timeline.otio'} or {output / 'project.rpp'}.")


@app.command()
def spot(
    picture: Picture,
    spotter: Spotter = None,
    start: Start = 0,
    end: End = None,
    only: Only = "",
    ambience: Ambience = False,
    guide_track: GuideTrack = False,
    media: Media = None,
    rate: Rate = None,
    as_json: Json = False,
) -> None:
    """List a picture's sounding events, and make nothing."""
    from foleyd.daemon.cli.calling import call, frame_rate
    from foleyd.daemon.cli.output import print_events

    call(
        lambda client: client.spot(
            picture,
            media=media,
            rate=frame_rate(rate),
            spotter=spotter,
            start=start,
            end=end,
            only=only,
            ambience=ambience,
            guide_track=guide_track,
        ),
        as_json,
        lambda spotted: print_events(spotted.plan),
    )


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
def history(project: Project, as_json: Json = False) -> None:
    """List the revisions, and what each did."""
    from foleyd.daemon.cli.calling import call
    from foleyd.daemon.cli.output import print_history

    call(lambda client: client.history(project), as_json, print_history)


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
def inspect(timeline: Path, rate: Rate = None, as_json: Json = False) -> None:
    """Show what foleyd reads in a host's file."""
    from foleyd.daemon.cli.calling import call, frame_rate
    from foleyd.daemon.cli.output import print_inspection

    call(lambda client: client.inspect(timeline, rate=frame_rate(rate)), as_json, print_inspection)


@app.command("eval")
def evaluate(
    folder: Annotated[Path, typer.Argument(help="Clips, and .json files of their events or instructions.")],
    spotter: Spotter = None,
    director: Director = None,
    engine: Engine = "auto",
    library: Library = None,
    clap: Annotated[
        str, typer.Option(help="The model, or its folder, for TimbCtl.")
    ] = "laion/larger_clap_general",
    as_json: Json = False,
) -> None:
    """Score a spotter, or instructions, on labelled clips."""
    from foleyd.daemon.cli.calling import call
    from foleyd.daemon.cli.output import print_scores
    from foleyd.daemon.evaluation import report
    from foleyd.daemon.evaluation.cases import read_cases

    cases, options = (
        read_cases(folder),
        {"spotter": spotter, "director": director, "engine": engine, "library": library},
    )
    call(
        lambda client: report.evaluate(client, cases, clap, **options),
        as_json,
        lambda scores: print_scores(scores.spotting, scores.control),
    )


@app.command()
def demo(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")] = Path(
        "foleyd-demo"
    ),
    as_json: Json = False,
) -> None:
    """Draw a short clip, and give it its foley."""
    from foleyd.daemon.cli.demo import demo_clip

    run(demo_clip(output), output / "project", as_json=as_json)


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


app.add_typer(sounds.app)
app.add_typer(unattended.app)


def main() -> None:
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
