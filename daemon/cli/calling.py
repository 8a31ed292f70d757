"""How a command reaches the daemon and reports back."""

import sys
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from foleyd.bridge.client import Client
from foleyd.bridge.errors import Refused
from foleyd.bridge.model import Model
from foleyd.bridge.protocol import Result
from foleyd.bridge.timecode import exact_rate
from foleyd.daemon.cli.output import print_result, progress_display

R = TypeVar("R", bound=Model)


def call(request: Callable[[Client], R], as_json: bool, show: Callable[[R], None]) -> None:
    with progress_display() as on_progress, Client(on_progress=on_progress) as client:
        result = request(client)
    if as_json:
        sys.stdout.buffer.write(result.model_dump_json().encode() + b"\n")
    else:
        show(result)
    for note in getattr(result, "notes", ()):
        print(f"Note: {note}", file=sys.stderr)


def revise(request: Callable[[Client], Result], as_json: bool, everything: bool = False) -> None:
    call(request, as_json, lambda result: print_result(result, everything))


def frame_rate(text: str | None) -> Fraction | None:
    try:
        return exact_rate(Fraction(text)) if text else None
    except (ValueError, ZeroDivisionError):
        raise Refused(f"{text} is not a frame rate; write it like 25, 23.976 or 30000/1001") from None
