"""The plan, its edits and the daemon's client. Light enough to import inside a host."""

from foleyd.bridge import edits
from foleyd.bridge.client import Client
from foleyd.bridge.errors import Cancelled, FoleydError, Refused
from foleyd.bridge.plan import Event, Placement, Plan, Take
from foleyd.bridge.results import Result

__all__ = [
    "Cancelled",
    "Client",
    "Event",
    "FoleydError",
    "Placement",
    "Plan",
    "Refused",
    "Result",
    "Take",
    "edits",
]
