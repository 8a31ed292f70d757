"""Any timeline file that a user gives, as a snapshot."""

import json
import zipfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import opentimelineio as otio
from pydantic_core import from_json

from foleyd.bridge.errors import Refused
from foleyd.bridge.otio_adapters.edl import read_edl
from foleyd.bridge.otio_adapters.fcpxml import read_fcpxml
from foleyd.bridge.otio_adapters.final_cut_7 import read_final_cut_7
from foleyd.bridge.otio_adapters.otio_reader import from_timeline
from foleyd.bridge.otio_adapters.rpp_reader import read_rpp
from foleyd.bridge.snapshot import Snapshot
from foleyd.bridge.textfiles import LARGEST_TEXT_FILE, check_file, read_text

TIMELINE_SUFFIXES = (".otio", ".otioz", ".rpp", ".rpp-bak", ".xml", ".fcpxml", ".edl")
BUNDLED_TIMELINE = "content.otio"


def is_timeline(path: Path) -> bool:
    return path.suffix.lower() in TIMELINE_SUFFIXES


def read_timeline(path: Path, edl_rate: Fraction | None = None) -> Snapshot:
    check_file(path)
    suffix = path.suffix.lower()
    if suffix not in (*TIMELINE_SUFFIXES, ".json"):
        raise Refused(f"{path.name} is not a timeline; foleyd reads {', '.join(TIMELINE_SUFFIXES)}")
    text = "" if suffix == ".otioz" else read_text(path)
    try:
        match suffix:
            case ".rpp" | ".rpp-bak":
                snapshot = read_rpp(text)
            case ".xml":
                snapshot = from_timeline(_timeline_in(read_final_cut_7(text.lstrip())))
            case ".fcpxml":
                snapshot = from_timeline(read_fcpxml(text.lstrip()))
            case ".edl":
                snapshot = from_timeline(read_edl(text, edl_rate))
            case _:
                snapshot = from_timeline(_timeline_in(_read_otio(text or _bundled_text(path))))
    # The adapters have no error type in common: a damaged file raises whatever it trips over.
    except Exception as error:
        raise Refused(f"{path.name} cannot be read as a timeline: {error}") from error
    return snapshot.model_copy(update={"name": snapshot.name or path.stem})


def _bundled_text(path: Path) -> str:
    with zipfile.ZipFile(path) as bundle:
        if bundle.getinfo(BUNDLED_TIMELINE).file_size > LARGEST_TEXT_FILE:
            raise Refused(f"its timeline is larger than {LARGEST_TEXT_FILE >> 20} MiB")
        return bundle.read(BUNDLED_TIMELINE).decode("utf-8-sig")


def _read_otio(text: str) -> Any:
    # This parser refuses deep nesting, which would crash OpenTimelineIO's.
    from_json(text)
    return otio.adapters.read_from_string(json.dumps(json.loads(text, object_hook=_readable)), "otio_json")


def _readable(node: dict[str, Any]) -> dict[str, Any]:
    """Only a marker's name is needed, so one of a newer schema need not stop the file from being read."""
    if str(node.get("OTIO_SCHEMA")).startswith("Marker."):
        kept = {name: node[name] for name in ("name", "marked_range") if name in node}
        return kept | {"OTIO_SCHEMA": "Marker.2", "color": "RED"}
    return node


def _timeline_in(root: Any) -> Any:
    if isinstance(root, otio.schema.SerializableCollection):
        root = next(iter(root.find_children(otio.schema.Timeline)), None)
    if isinstance(root, otio.schema.Clip):
        root = otio.schema.timeline_from_clips([root])
    if not isinstance(root, otio.schema.Timeline):
        raise Refused("there is no timeline in it")
    return root
