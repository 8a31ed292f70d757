"""cues.csv: one row for each event."""

import csv
import io
from typing import NamedTuple

from foleyd.bridge.items import take_of
from foleyd.bridge.picture import Picture
from foleyd.bridge.plan import Event, Plan
from foleyd.bridge.timecode import timecode_of
from foleyd.bridge.words import description

_FORMULA_STARTS = ("=", "+", "-", "@")


class Cue(NamedTuple):
    id: str
    cue: str
    track: str
    timecode_in: str
    timecode_hit: str
    timecode_out: str
    seconds: float
    event: str
    note: str
    gain_db: float
    pan: float
    pitch: float
    muted: str
    origin: str
    source: str
    file: str


def cue_of(event: Event, picture: Picture) -> Cue:
    def at(time: float) -> str:
        frame = int(max(time, 0) * picture.rate + 1e-3)
        return timecode_of(picture.start_frame + frame, picture.rate, picture.drop_frame)

    take = take_of(event)
    return Cue(
        event.id, event.cue or "", event.placements[0].track or take.track,
        at(event.start), at(event.hit), at(event.end), round(event.end - event.start, 3),
        description(event), event.note or "", event.gain_db, event.pan, event.pitch, "muted" * event.muted,
        "gap" if take.origin == "none" else take.origin, take.source, event.audio or "",
    )  # fmt: skip


def cue_sheet(plan: Plan) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    assert plan.picture
    text = io.StringIO()
    sheet = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    sheet.writerow(Cue._fields)
    for event in plan.events:
        sheet.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in cue_of(event, plan.picture)
        )
    return "\ufeff" + text.getvalue()
