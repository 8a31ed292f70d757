"""Plans as JSON files."""

import json
from pathlib import Path

from foleyd.bridge.errors import Refused
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.plan import MOST_EVENTS, Plan
from foleyd.bridge.textfiles import read_text


def parse_plan(text: str, name: str) -> Plan:
    """A plan, or the plan in a command's `--json` output."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refused(f"{name} is not valid JSON: {error}") from None
    data = data.get("plan", data) if isinstance(data, dict) else data
    if (
        isinstance(data, dict)
        and isinstance(events := data.get("events"), list)
        and len(events) > MOST_EVENTS
    ):
        raise Refused(f"{name} has {len(events)} events, and a plan can hold at most {MOST_EVENTS}")
    with refusing_invalid(f"the plan in {name}"):
        return Plan.model_validate(data)


def read_plan(path: Path) -> Plan:
    return parse_plan(read_text(path), path.name)


def plan_text(plan: Plan) -> str:
    return plan.model_dump_json(indent=2) + "\n"
