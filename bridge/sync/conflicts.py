"""Edits made against an earlier revision: merged if they touch nothing that has changed since."""

from collections.abc import Sequence

from foleyd.bridge import edits
from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import Event, Plan
from foleyd.bridge.words import WORD_FIELDS

_TIMES = ("start", "end", "hit", "placements")


def _fields_touched(edit: edits.EventEdit) -> Sequence[str]:
    match edit:
        case edits.Move() | edits.Trim() | edits.Place():
            return _TIMES
        case edits.Describe() | edits.Adjust():
            return list(edit.model_dump(exclude={"edit", "id"}, exclude_none=True))
        case edits.Rename():
            return WORD_FIELDS
        case edits.Retake() | edits.UseTake():
            return ("take",)
        case edits.Travel():
            return ("pan", "pan_path")
        case edits.Shape():
            return ("contour", *_TIMES)
        case edits.Delete() | edits.Copy():
            return list(Event.model_fields)


def check_mergeable(wanted: Sequence[edits.Edit], base: Plan, present: Plan) -> None:
    def refuse(what: str) -> Refused:
        return Refused(f"{what} has changed since revision {base.revision}; read the plan again")

    for edit in wanted:
        if isinstance(edit, edits.Restyle):
            if base.style != present.style:
                raise refuse("the style")
        elif isinstance(edit, edits.Add | edits.SetRoom | edits.Recut):
            if base.picture and present.picture and base.picture.shots != present.picture.shots:
                raise refuse("the cut")
        else:
            before, now = (
                {event.id: event for event in plan.events if edit.id in (event.id, event.cue)}
                for plan in (base, present)
            )
            if before.keys() != now.keys():
                raise refuse(edit.id)
            for event in now.values():
                for field in _fields_touched(edit):
                    if getattr(event, field) != getattr(before[event.id], field):
                        raise refuse(f"the {field} of {event.id}")
