"""OpenTimelineIO plug-in for foleyd plans."""

from typing import Any

from foleyd.bridge.arrangement import arrange
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.lanes import lay_out
from foleyd.bridge.otio_adapters.otio_reader import from_timeline
from foleyd.bridge.otio_adapters.otio_writer import METADATA_KEY, to_timeline
from foleyd.bridge.plan import Event, Plan, Take
from foleyd.bridge.plan_file import parse_plan, plan_text
from foleyd.bridge.sync.merge import merge_items
from foleyd.bridge.sync.recognise import Recogniser


class PlanArchive:
    """The archive of a plan that has no project around it."""

    def __init__(self, plan: Plan) -> None:
        self._events = {event.id: event for event in plan.events}
        self._takes = {event.take.id: event.take for event in plan.events if event.take}

    def take(self, take_id: str) -> Take | None:
        return self._takes.get(take_id)

    def last_state(self, event_id: str) -> Event | None:
        return self._events.get(event_id)

    def ids_used(self) -> int:
        return len(self._events)


def plan_to_timeline(plan: Plan) -> Any:
    """The timeline carries the plan in its metadata, for what clips cannot say."""
    draft = Draft(plan.but(events=()), PlanArchive(plan))
    draft.reserved_ids = {event.id for event in plan.events}
    named = plan.but(events=[event.but(id=event.id or draft.fresh_id()) for event in plan.events])
    timeline = to_timeline(arrange(named))
    timeline.metadata[METADATA_KEY] = {"plan": named.model_dump_json()}
    return timeline


def timeline_to_plan(timeline: Any) -> Plan:
    """The carried plan, with whatever has been done to the clips."""
    if not (text := timeline.metadata.get(METADATA_KEY, {}).get("plan")):
        raise Refused("this timeline carries no plan; take it in with `foleyd sync`")
    plan = parse_plan(text, "the timeline's metadata")
    draft = Draft(plan, PlanArchive(plan))
    seen = Recogniser(plan.project or "", draft.archive).sightings(from_timeline(timeline).items)
    merge_items(draft, lay_out(plan), seen)
    return draft.plan()


def read_from_string(input_str: str) -> Any:
    return plan_to_timeline(parse_plan(input_str, "the file"))


def write_to_string(input_otio: Any) -> str:
    return plan_text(timeline_to_plan(input_otio))
