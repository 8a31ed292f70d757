"""The commands that start from a picture."""

from pathlib import Path
from typing import Annotated

import typer

from foleyd.daemon.cli.options import Director, Engine, Json, Library, Spotter

app = typer.Typer()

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
