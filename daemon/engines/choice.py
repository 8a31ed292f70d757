"""Choosing a source for each event's sound. What nothing can make is a marked gap."""

import zlib
from collections.abc import Mapping, Sequence

from foleyd.bridge.plan import Event
from foleyd.bridge.timecode import samples
from foleyd.bridge.words import description
from foleyd.daemon.engines.contours import following
from foleyd.daemon.engines.interface import Declined, Engine, Sound, SoundRequest
from foleyd.daemon.engines.kinds import ANY_HIT, Kind
from foleyd.daemon.engines.physical.engine import kind_named
from foleyd.daemon.media.audio import silence

HANDLE_SECONDS = 1.0
_SHORTEST_GAP = 0.25
_TEXTURE_CREST_DB = 12
_REMEDY = (
    "Rename it, give it your own file, or ask for another take after `foleyd library use` or "
    "`foleyd setup stable-audio`."
)


def request_for(
    event: Event, style: str | None, handle: float = HANDLE_SECONDS, turn: int = 0
) -> SoundRequest:
    edges = [edge for piece in event.placements for edge in (piece.head, piece.tail) if edge is not None]
    edges += [event.start - event.hit, event.end - event.hit]
    if event.contour:
        edges += [-event.contour.lead, event.contour.seconds - event.contour.lead]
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
        turn=turn + event.seed,
        contour=event.contour,
    )


def kind_of(event: Event) -> Kind | None:
    return kind_named(request_for(event, None))


def natural_level(event: Event) -> float:
    """Roughly its peak, in dB, before the event's gain."""
    kind = kind_of(event) or ANY_HIT
    return kind.level_db + _TEXTURE_CREST_DB * (kind.shape == "texture")


def make_sounds(
    requests: Sequence[SoundRequest], wanted: Sequence[str], engines: Mapping[str, Engine]
) -> list[Sound | Declined]:
    """Each from the engine that is `wanted` for it or, if that is "auto", from the first that accepts."""
    made: dict[int, Sound] = {}
    reasons: list[list[str]] = [[] for _ in requests]
    for name, engine in engines.items():
        asked = [
            index for index, choice in enumerate(wanted) if index not in made and choice in ("auto", name)
        ]
        for index, answer in zip(
            asked, engine.make([requests[index] for index in asked]) if asked else (), strict=True
        ):
            request = requests[index]
            if isinstance(answer, Declined):
                reasons[index].append(str(answer))
            else:
                made[index] = following(answer, request)
    return [made.get(index) or Declined("; ".join(why)) for index, why in enumerate(reasons)]


def gap(request: SoundRequest, reason: Declined) -> Sound:
    attack = samples(request.before)
    length = attack + samples(max(request.after, _SHORTEST_GAP) + request.handle)
    return Sound(
        silence(length, 1), length, attack, 1, True, "effects", "none", f"Silent: {reason}. {_REMEDY}"
    )
