"""cues.html: the preview, a lane for each pass, and the list of events. It needs no network."""

from collections import defaultdict
from functools import cache
from importlib import resources
from typing import Any

import jinja2

from foleyd.bridge.items import take_of
from foleyd.bridge.lanes import lay_out, track_order
from foleyd.bridge.plan import Plan
from foleyd.daemon.handover.cue_sheet import cue_of
from foleyd.daemon.handover.sketches import Sketches, points

_LEAST_PIXELS_A_SECOND = 40


@cache
def _template() -> jinja2.Template:
    source = resources.files(__package__).joinpath("cues.html").read_text("utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)


def cue_page(plan: Plan, preview: str, thumbnails: dict[float, str], sketches: Sketches) -> str:
    picture, layout = plan.picture, lay_out(plan)
    assert picture
    lanes: dict[str, list[dict[str, Any]]] = defaultdict(list)
    rows = []
    for event in plan.events:
        take, items = take_of(event), layout[event.id]
        scale = points(take) / (take.seconds or 1)
        state = (
            "gap"
            if take.origin == "none"
            else "muted"
            if event.muted
            else "doubt" * (event.note == "doubtful")
        )
        for item in items:
            box = f"{item.offset * scale:.2f} 0 {(item.tail - item.head) * scale:.2f} 100"
            left, width = (100 * time / picture.duration for time in (item.start, item.end - item.start))
            place = f"left:{left:.4f}%;width:{width:.4f}%"
            lanes[item.track].append(
                {
                    "event": event,
                    "state": state,
                    "box": box,
                    "place": place,
                    "outline": sketches.waveform(take),
                }
            )
        rows.append(
            {
                "cue": cue_of(event, picture),
                "state": state,
                "item": items[0],
                "end": items[-1].end,
                "thumbnail": thumbnails[event.hit],
            }
        )
    return _template().render(
        plan=plan,
        preview=preview,
        rows=rows,
        lanes=sorted(lanes.items(), key=lambda lane: track_order(lane[0])),
        least_width=round(picture.duration * _LEAST_PIXELS_A_SECOND),
    )
