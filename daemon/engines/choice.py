"""Choosing a source for an event's sound. What nothing can make is a marked gap."""

import zlib
from collections.abc import Sequence

from foleyd.bridge.plan import Event
from foleyd.bridge.protocol import EngineName
from foleyd.bridge.timecode import samples
from foleyd.bridge.words import description
from foleyd.daemon.engines.interface import Declined, Engine, Sound, SoundRequest
from foleyd.daemon.engines.physical.engine import PhysicalEngine
from foleyd.daemon.media.audio import silence

HANDLE_SECONDS = 1.0
_SHORTEST_GAP = 0.25
_REMEDY = "Rename it to something that can be made, or put your own recording in its place."

ENGINES: dict[str, Engine] = {"physical": PhysicalEngine()}


def engines_for(name: EngineName) -> list[Engine]:
    return list(ENGINES.values()) if name == "auto" else [ENGINES[name]]


def request_for(event: Event, style: str | None, handle: float = HANDLE_SECONDS) -> SoundRequest:
    edges = [edge for piece in event.placements for edge in (piece.head, piece.tail) if edge is not None]
    edges += [event.start - event.hit, event.end - event.hit]
    voice = f"{description(event).casefold()}|{event.cue}"
    return SoundRequest(
        subject=event.subject or "",
        action=event.action or "",
        object=event.object or "",
        timbre=" ".join(filter(None, (event.timbre, style))),
        intensity=event.intensity,
        before=max(-min(edges), 0),
        after=max(*edges, 0),
        handle=handle,
        # Another take of one step keeps the walk's shoes; another take of a lone sound is free to differ.
        voice_seed=zlib.crc32((voice if event.cue else f"{voice}|{event.seed}").encode()),
        contact_seed=zlib.crc32(f"{voice}|{event.id}|{event.seed}".encode()),
    )


def make_sound(request: SoundRequest, engines: Sequence[Engine]) -> Sound:
    """From the first engine that accepts. Raises `Declined`, with every engine's reason, if none does."""
    reasons = []
    for engine in engines:
        try:
            return engine.make(request)
        except Declined as reason:
            reasons.append(str(reason))
    raise Declined("; ".join(reasons))


def sound_or_gap(request: SoundRequest, engines: Sequence[Engine]) -> Sound:
    try:
        return make_sound(request, engines)
    except Declined as reason:
        attack = samples(request.before)
        length = attack + samples(max(request.after, _SHORTEST_GAP) + request.handle)
        return Sound(
            silence(length, 1), length, attack, 1, True, "effects", "none", f"Silent: {reason}. {_REMEDY}"
        )
