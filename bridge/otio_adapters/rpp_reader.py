"""A REAPER project as a snapshot."""

import math
from fractions import Fraction
from typing import Literal

from foleyd.bridge.otio_adapters.rpp_syntax import Block, parse, split_fields
from foleyd.bridge.plan import QUIETEST_DB
from foleyd.bridge.snapshot import HostItem, Snapshot

_NOT_SOUND = {"", "MIDI", "MIDIPOOL", "EMPTY", "CLICK", "LTC", "VIDEOEFFECT"}


def read_rpp(text: str) -> Snapshot:
    project = parse(text)
    rate = Fraction(round(project.number("TIMEMODE", 3, 30)) or 30)
    timecode_kind = project.number("TIMEMODE", 4)
    rate *= Fraction(1000, 1001) if timecode_kind else 1
    items = []
    muted_folders: list[bool] = []
    for index, track in enumerate(project.blocks("TRACK")):
        muted = bool(track.number("MUTESOLO")) or any(muted_folders)
        # Only a track's own items count: those under FREEZE are not on the timeline.
        items += [_item(item, track, -index, muted) for item in track.blocks("ITEM")]
        depth_change = round(track.number("ISBUS", 1))
        muted_folders = [*muted_folders, muted] if depth_change > 0 else muted_folders[: depth_change or None]
    stamps = [ours.text("STAMP") for state in project.blocks("EXTSTATE") for ours in state.blocks("FOLEYD")]
    return Snapshot(
        stamp="".join(stamps[:1]),
        rate=rate,
        start_frame=round(project.number("PROJOFFS") * rate),
        drop_frame=timecode_kind == 1,
        items=items,
    )


def _active_take(item: Block) -> Block:
    """Takes are not blocks: each TAKE line starts another, and the first shares the item's lines."""
    takes = [Block(["TAKE"])]
    for child in item.children:
        if isinstance(child, str) and (child == "TAKE" or child.startswith("TAKE ")):
            takes.append(Block(split_fields(child)))
        else:
            takes[-1].children.append(child)
    return next((take for take in takes if "SEL" in take.header), takes[0])


def _item(item: Block, track: Block, layer: int, track_muted: bool) -> HostItem:
    take = _active_take(item)
    start, length = item.number("POSITION"), item.number("LENGTH")
    offset, rate = take.number("SOFFS"), take.number("PLAYRATE", default=1)
    if rate <= 0:
        raise ValueError(f"an item has a play rate of {rate}")
    pitch = take.number("PLAYRATE", 2) + (0 if take.number("PLAYRATE", 1, 1) else 12 * math.log2(rate))
    source = next(take.blocks("SOURCE"), Block([]))
    while inner := next(source.blocks("SOURCE"), None):
        if int(source.number("MODE")) & 2:
            offset, rate = source.number("LENGTH") - offset - length * abs(rate), -rate
        offset, source = offset + source.number("STARTPOS"), inner
    source_type = "".join(source.header[1:2]).removeprefix("_OFFLINE_")
    kind: Literal["audio", "video", "other"] = "other" if source_type in _NOT_SOUND else "audio"
    pan, volume = (
        (take.number("TAKEVOLPAN"), take.number("TAKEVOLPAN", 1, 1))
        if take.fields("TAKEVOLPAN")
        else (take.number("VOLPAN", 1), take.number("VOLPAN", 2, 1))
    )
    gain = abs(item.number("VOLPAN", default=1) * volume)
    return HostItem(
        kind="video" if source_type == "VIDEO" else kind,
        track=track.text("NAME"),
        name=take.text("NAME"),
        start=start,
        end=start + length,
        path=source.text("FILE") or None,
        offset=offset,
        rate=rate,
        gain_db=max(20 * math.log10(gain), QUIETEST_DB) if gain else QUIETEST_DB,
        pan=pan,
        pitch=pitch,
        fade_in=item.number("FADEIN", 1),
        fade_out=item.number("FADEOUT", 1),
        muted=track_muted or bool(item.number("MUTE")),
        layer=layer,
        tag="".join(tags.text("foleyd") for tags in item.blocks("EXTI")),
        unheard=_unheard(take, track),
    )


def _unheard(take: Block, track: Block) -> tuple[str, ...]:
    blocks = [child for child in (*take.children, *track.children[:200]) if isinstance(child, Block)]
    chains = [block for block in blocks if block.name in ("TAKEFX", "FXCHAIN")]
    found = {
        "track faders": track.number("VOLPAN", default=1) != 1 or track.number("VOLPAN", 1) != 0,
        "effects": any(isinstance(child, Block) for chain in chains for child in chain.children),
        "keyframes": any("ENV" in block.name and block.number("ACT") for block in blocks),
        "stretch markers": bool(take.fields("SM")),
    }
    return tuple(what for what, present in found.items() if present)
