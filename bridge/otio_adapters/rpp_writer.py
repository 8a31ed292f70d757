"""A snapshot as a REAPER project."""

from collections import defaultdict

from foleyd.bridge.otio_adapters.rpp_syntax import block, quoted, text_lines
from foleyd.bridge.snapshot import HostItem, Snapshot
from foleyd.bridge.timecode import SAMPLE_RATE


def write_rpp(snapshot: Snapshot) -> str:
    rate = snapshot.rate or 24
    timecode_kind = 0 if rate == round(rate) else 1 if snapshot.drop_frame else 2
    lines = [
        f"PANLAW {0.5**0.5:.12g}",
        f"PROJOFFS {float(snapshot.start_frame / rate):.14g} 0 0",
        f"TIMEMODE 5 5 -1 {round(rate)} {timecode_kind} 0 -1",
        f"SAMPLERATE {SAMPLE_RATE} 1 0",
    ]
    tracks: dict[tuple[str, str], list[HostItem]] = defaultdict(list)
    for item in sorted(
        snapshot.items, key=lambda item: -item.layer if item.kind == "video" else float("inf")
    ):
        tracks[item.kind, item.track].append(item)
    for (_, name), items in tracks.items():
        lines += block(
            "TRACK", [*text_lines("NAME", name), *(line for item in items for line in _item(item))]
        )
    if snapshot.stamp:
        lines += block("EXTSTATE", block("FOLEYD", [f"STAMP {quoted(snapshot.stamp)}"]))
    return "\r\n".join(block('REAPER_PROJECT 0.1 "7.0" 0', lines)) + "\r\n"


def _item(item: HostItem) -> list[str]:
    # The picture's own sound is not part of the foley.
    volume = 0 if item.kind == "video" else 10 ** ((item.gain_db or 0) / 20)
    source = block(
        f"SOURCE {'VIDEO' if item.kind == 'video' else 'WAVE'}", [f"FILE {quoted(item.path or '')}"]
    )
    offset, rate = item.offset, max(abs(item.rate), 1e-6)
    if item.rate < 0:
        section = [f"LENGTH {(item.end - item.start) * rate:.14g}", f"STARTPOS {offset:.14g}", "MODE 2"]
        source, offset = block("SOURCE SECTION", section + source), 0
    return block(
        "ITEM",
        [
            f"POSITION {item.start:.14g}",
            f"SNAPOFFS {item.sync_point:.14g}",
            f"LENGTH {item.end - item.start:.14g}",
            "LOOP 0",
            f"FADEIN 0 {item.fade_in or 0:.14g} 0",
            f"FADEOUT 0 {item.fade_out or 0:.14g} 0",
            f"MUTE {item.muted:d} 0",
            *(block("NOTES", [f"|{line}" for line in item.remark.splitlines()]) if item.remark else ()),
            *(block("EXTI", [f"foleyd {quoted(item.tag)}"]) if item.tag else ()),
            *text_lines("NAME", item.name),
            f"VOLPAN {volume:.14g} {item.pan or 0:.14g} 1 -1",
            f"SOFFS {offset:.14g}",
            f"PLAYRATE {rate:.14g} 1 {item.pitch or 0:.14g} -1 0 0.0025",
            *(source if item.path else ()),
        ],
    )
