"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Project = Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")]
Engine = Annotated[str, typer.Option(help="What makes the sounds: auto, library, stable-audio or physical.")]
Library = Annotated[Path | None, typer.Option(help="A folder of recordings to use where one fits.")]
Guide = Annotated[
    Path | None, typer.Option("--like", help="A recording whose movement the sound should follow.")
]
Spotter = Annotated[
    str | None,
    typer.Option(help="What finds the events: local (the default), open, or gemini, which uploads footage."),
]
Director = Annotated[
    str | None,
    typer.Option(
        help="What reads instructions: local (the default), open, or gemini, which uploads footage."
    ),
]
