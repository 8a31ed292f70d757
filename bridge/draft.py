"""A plan under revision: edits are applied here, and nothing is stored until all have succeeded."""

from typing import Protocol

from foleyd.bridge import edits
from foleyd.bridge.conform import conform
from foleyd.bridge.errors import Refused
from foleyd.bridge.items import take_of
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.plan import MOST_EVENTS, Event, Plan, Take, in_order
from foleyd.bridge.timing import moved, placed, shaped, travelling, trimmed
from foleyd.bridge.words import recipe, words_in


class Archive(Protocol):
    """What a project remembers beyond its present plan."""

    def take(self, take_id: str) -> Take | None: ...

    def last_state(self, event_id: str) -> Event | None: ...

    def ids_used(self) -> int: ...


class Draft:
    def __init__(self, plan: Plan, archive: Archive) -> None:
        self.base, self.archive = plan, archive
        self.events = {event.id: event for event in plan.events}
        self.style, self.picture, self.parked = plan.style, plan.picture, plan.parked
        self.library = plan.library
        self.notes: list[str] = []
        self.reserved_ids: set[str] = set()
        self._last_number = 0

    def plan(self) -> Plan:
        fields = {
            "style": self.style,
            "picture": self.picture,
            "parked": self.parked,
            "library": self.library,
        }
        return self.base.model_copy(update=fields | {"events": in_order(self.events.values())})

    def fresh_id(self) -> str:
        """Never one that was used before, since a host may still hold an item of that event."""
        self._last_number = self._last_number or self.archive.ids_used()
        while True:
            self._last_number += 1
            fresh = f"e{self._last_number}"
            if not (fresh in self.events or fresh in self.reserved_ids or self.archive.last_state(fresh)):
                return fresh

    def add(self, event: Event) -> str:
        if event.id in self.events:
            raise Refused(f"there is already an event {event.id}")
        if len(self.events) >= MOST_EVENTS:
            raise Refused(f"a plan can hold at most {MOST_EVENTS} events")
        event_id = event.id or self.fresh_id()
        stored = self.archive.take(event.take.id) if event.take else None
        take = stored.but(recipe=event.take.recipe) if stored and event.take else None
        self.events[event_id] = event.but(id=event_id, take=take)
        self.parked = tuple(
            shot.but(events=[other for other in shot.events if other.id != event_id])
            if any(other.id == event_id for other in shot.events)
            else shot
            for shot in self.parked
        )
        return event_id

    def apply(self, edit: edits.Edit) -> None:
        with refusing_invalid(f"the {edit.edit} edit"):
            match edit:
                case edits.Add():
                    self.add(edit.event)
                case edits.Restyle():
                    self.style = edit.style
                case edits.SetRoom():
                    for event in list(self.events.values()):
                        is_inside = edit.start <= max(event.hit, event.start) < (edit.end or float("inf"))
                        if is_inside and take_of(event).track != "ambience":
                            self.events[event.id] = event.but(room=edit.room)
                case edits.Recut():
                    self._recut(edit)
                case _:
                    targets = self.targets(edit.id)
                    for event in targets:
                        self._edit_event(edit, event, targets[0].hit)

    def targets(self, name: str) -> list[Event]:
        if name in self.events:
            return [self.events[name]]
        if cue := in_order(event for event in self.events.values() if event.cue == name):
            return list(cue)
        raise Refused(f"there is no event or cue {name}; `foleyd show` lists their ids")

    def _edit_event(self, edit: edits.EventEdit, event: Event, first_hit: float) -> None:
        match edit:
            case edits.Delete():
                del self.events[event.id]
                return
            case edits.Copy():
                self.add(moved(event, edit.to - first_hit).but(id=None))
            case edits.Move():
                event = moved(event, edit.by + (0 if edit.to is None else edit.to - first_hit))
            case edits.Trim():
                start = event.start if edit.start is None else edit.start
                event = trimmed(event, start, event.end if edit.end is None else edit.end)
            case edits.Place():
                event = placed(event, event.hit if edit.hit is None else edit.hit, edit.placements)
            case edits.Rename():
                event = event.but(**words_in(edit.name, event))
            case edits.Describe() | edits.Adjust():
                event = event.but(**edit.model_dump(exclude={"edit", "id"}, exclude_none=True))
            case edits.Travel():
                event = travelling(event, edit.to)
            case edits.Retake() | edits.UseTake() | edits.Shape() if event.locked:
                raise Refused(f"the take of {event.id} is locked; unlock it first")
            case edits.Shape():
                event = shaped(event, edit.contour)
            case edits.Retake():
                event = event.but(seed=event.seed + 1 if edit.seed is None else edit.seed)
            case edits.UseTake():
                if not (take := self.archive.take(edit.take)):
                    raise Refused(f"this project has no take {edit.take}")
                # A chosen take answers the present words, whatever it was made for.
                event = event.but(take=take.but(recipe=recipe(event, self.style)))
        self.events[event.id] = event

    def _recut(self, edit: edits.Recut) -> None:
        if self.picture:
            old_shots = self.picture.original_shots(self.picture.shots)
            new_shots = edit.picture.original_shots(edit.picture.shots)
            following = [event for event in self.events.values() if event.id not in edit.keep]
            kept = [event for event in self.events.values() if event.id in edit.keep]
            conformed = conform(following, kept, self.parked, old_shots, new_shots, self.fresh_id)
            self.events = {event.id: event for event in (*conformed.events, *kept)}
            self.parked = conformed.parked
            self.notes += conformed.report
        self.picture = edit.picture
