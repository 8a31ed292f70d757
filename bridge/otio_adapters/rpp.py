"""OpenTimelineIO plug-in for REAPER projects."""

from typing import Any

from foleyd.bridge.otio_adapters.otio_reader import from_timeline
from foleyd.bridge.otio_adapters.otio_writer import to_timeline
from foleyd.bridge.otio_adapters.rpp_reader import read_rpp
from foleyd.bridge.otio_adapters.rpp_writer import write_rpp


def read_from_string(input_str: str) -> Any:
    return to_timeline(read_rpp(input_str))


def write_to_string(input_otio: Any) -> str:
    return write_rpp(from_timeline(input_otio))
