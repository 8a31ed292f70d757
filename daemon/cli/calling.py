"""How a command reaches the daemon and reports back."""

import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from pydantic_core import to_json

from foleyd.bridge.client import Client
from foleyd.bridge.errors import Refused
from foleyd.bridge.model import Model
from foleyd.bridge.results import Result
from foleyd.bridge.timecode import exact_rate
from foleyd.daemon.cli.output import print_result
from foleyd.daemon.cli.progress import print_found, progress_display


class _Verbatim(Client):
    """Leaves a plan as the JSON that it came in, since checking thousands of events takes a while."""

    def _result(self, data: dict[str, Any]) -> Result:
        return Result.model_construct(**data)


class _ChangesOnly(Client):
    def ask(self, op: str, **fields: Any) -> Any:
        return super().ask(op, **fields | {"with_plan": "changed"})


def call[R: Model](
    request: Callable[[Client], R], as_json: bool, show: Callable[[R], None], kind: type[Client] = Client
) -> R:
    with progress_display() as display, kind(on_progress=display, on_found=print_found) as client:
        result = request(client)
    if as_json:
        sys.stdout.buffer.write(to_json(dict(result)) + b"\n")
    else:
        show(result)
    for note in getattr(result, "notes", ()):
        print(f"Note: {note}", file=sys.stderr)
    return result


def revise(request: Callable[[Client], Result], as_json: bool, everything: bool = False) -> None:
    kind = _Verbatim if as_json else Client if everything else _ChangesOnly
    call(request, as_json, lambda result: print_result(result, everything), kind)


def frame_rate(text: str | None) -> Fraction | None:
    try:
        return exact_rate(Fraction(text)) if text else None
    except ValueError, ZeroDivisionError:
        raise Refused(f"{text} is not a frame rate; write it like 25, 23.976 or 30000/1001") from None
