"""What a command shows on stderr while it waits."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from foleyd.bridge.client import OnProgress
from foleyd.bridge.plan import Event
from foleyd.bridge.words import description

_QUIET_SECONDS = 5


@contextmanager
def progress_display() -> Iterator[OnProgress]:
    """A bar in a terminal. Elsewhere, a line for each stage, and for its progress now and then."""
    if not sys.stderr.isatty():
        printed_at: dict[str, float] = {}

        def print_stage(stage: str, fraction: float) -> None:
            if (is_new := stage not in printed_at) or time.monotonic() - printed_at[stage] > _QUIET_SECONDS:
                printed_at[stage] = time.monotonic()
                print(stage if is_new else f"{stage}: {fraction:.0%}", file=sys.stderr)

        yield print_stage
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, fraction: bar.update(task, description=escape(stage), completed=fraction)


def print_found(events: tuple[Event, ...]) -> None:
    """In a terminal, this appears above the bar."""
    for words in dict.fromkeys(map(description, events)):
        hits = [event.hit for event in events if description(event) == words]
        print(f"{hits[0]:8.2f} s  {words}" + f" ({len(hits)} times)" * (len(hits) > 1), file=sys.stderr)
