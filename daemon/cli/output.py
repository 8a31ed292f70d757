"""What the commands print."""

import sys
from collections.abc import Mapping, Sequence

from foleyd.bridge.conform import listed
from foleyd.bridge.plan import Event, Plan
from foleyd.bridge.results import HistoryReply, Inspection, LibraryReply, Result
from foleyd.bridge.words import item_name

_MOST_ROWS, _MOST_CHANGES = 60, 8


def _print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Not with rich, which takes over a second for a reel's events."""
    widths = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
    for row in (columns, *rows):
        line = "  ".join(map(str.ljust, row, widths, strict=True)).rstrip()
        print("".join(letter if letter.isprintable() else " " for letter in line))


def _event_row(event: Event) -> list[str]:
    levels = [
        f"{event.gain_db:+g} dB" * bool(event.gain_db),
        f"pan {event.pan:+g}" * bool(event.pan),
        f"pitch {event.pitch:+g}" * bool(event.pitch),
        "muted" * event.muted,
        f"{event.room} room" * bool(event.room),
        "moving" * bool(event.pan_path),
        "locked" * event.locked,
    ]
    origin = "" if not event.take else "SILENT" if event.take.origin == "none" else event.take.origin
    return [
        event.id,
        f"{event.hit:.3f}",
        f"{event.start:.2f}-{event.end:.2f}",
        item_name(event),
        ", ".join(filter(None, levels)),
        origin,
    ]


def print_events(plan: Plan, only: Sequence[str] | None = None) -> None:
    wanted = set(only or ())
    events = [event for event in plan.events if only is None or event.id in wanted]
    shown = events if only is None else events[:_MOST_ROWS]
    if shown:
        _print_table(
            ("id", "hit", "span", "event", "levels", "origin"), [_event_row(event) for event in shown]
        )
    if len(shown) < len(events):
        print(f"and {len(events) - len(shown)} more; `foleyd show` lists all")
    if only is None and not events:
        print("No events.")
    gaps: dict[str, list[str]] = {}
    for event in events:
        if event.take and event.take.origin == "none":
            gaps.setdefault(event.take.source, []).append(event.id)
    for reason, ids in gaps.items():
        print(f"{listed(ids)}: {reason}")


def print_result(result: Result, everything: bool) -> None:
    if result.plan:
        print_events(result.plan, None if everything else result.changed)
        if gone := sorted(set(result.changed) - {event.id for event in result.plan.events}):
            print(f"No longer in the plan: {listed(gone)}")
    counts = "" if everything else f": {len(result.changed)} changed, {len(result.synthesized)} synthesized"
    print(f"Revision {result.revision}{counts}.")
    if (loudness := result.loudness) and loudness.lufs is not None:
        lowered = f", all stems lowered by {-loudness.shared_gain_db} dB" * bool(loudness.shared_gain_db)
        print(f"Mix: {loudness.lufs:.1f} LUFS, true peak {loudness.true_peak_db:.1f} dB{lowered}.")


def print_history(history: HistoryReply) -> None:
    for step in reversed(history.revisions):
        print(f"Revision {step.revision}, {step.made} UTC: {step.label}")
        for name, change in list(step.changes.items())[:_MOST_CHANGES]:
            print(f"  {name}: {change}")
        if len(step.changes) > _MOST_CHANGES:
            print(f"  and {len(step.changes) - _MOST_CHANGES} more")


def print_scores(*tables: Mapping[str, Mapping[str, float | None]]) -> None:
    for table in filter(None, tables):
        rows = [
            [name, *("not measured" if figure is None else f"{figure:g}" for figure in row.values())]
            for name, row in table.items()
        ]
        _print_table(("", *table["all"]), rows)


def print_inspection(inspection: Inspection) -> None:
    rows = [
        [
            item.kind,
            item.track,
            f"{item.start:.3f}",
            f"{item.end:.3f}",
            item.name,
            f"{item.gain_db:+.1f}",
            "muted" * item.muted,
            item.path or "",
        ]
        for item in inspection.items
    ]
    _print_table(("kind", "track", "start", "end", "name", "dB", "", "path"), rows)


def print_takes(result: Result) -> None:
    locked = {event.id for event in result.plan.events if event.locked} if result.plan else set()
    rows = [
        [
            listed_take.event,
            str(listed_take.number),
            ("locked" if listed_take.event in locked else "in use") * listed_take.in_use,
            f"{listed_take.take.origin}: {listed_take.take.source}",
            listed_take.audio,
        ]
        for listed_take in result.takes
    ]
    _print_table(("event", "take", "", "origin", "file"), rows)


def print_library(reply: LibraryReply, is_search: bool) -> None:
    if is_search:
        print("\n".join(f"{match.score:.2f}  {match.path}" for match in reply.matches) or "Nothing fits.")
        if reply.skipped:
            print(
                f"{len(reply.skipped)} files were skipped; `foleyd library index` lists them.",
                file=sys.stderr,
            )
        return
    for path, why in reply.skipped.items():
        print(f"Skipped {path}: {why}")
    print(f"{reply.files} recordings.")
