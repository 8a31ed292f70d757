"""From raw audio to a take's sound, for every engine. Nothing here is time-stretched."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import numpy as np

from foleyd.bridge.plan import Origin
from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.engines import measures
from foleyd.daemon.engines.interface import Sound, SoundRequest
from foleyd.daemon.engines.kinds import ANY_HIT, ANY_TEXTURE, Kind
from foleyd.daemon.media.audio import Audio, amplitude, crossfaded, excerpt

OVERLAP_SECONDS = 0.25
_INAUDIBLE_UNDER_PEAK_DB = 66
_INTENSITY_RANGE_DB = 16
_LONGEST_STRETCH = 8


def _level(kind: Kind, request: SoundRequest) -> float:
    return amplitude(kind.level_db + (request.intensity - 0.5) * _INTENSITY_RANGE_DB)


def _channels(kind: Kind) -> int:
    return 2 if kind.track == "ambience" else 1


def _fitted(audio: Audio, channels: int) -> Audio:
    if audio.shape[1] <= channels:
        return np.repeat(audio, channels // audio.shape[1], axis=1)
    # Summing spaced or opposed channels can cancel the sound, and then one side is better.
    middle, power = audio.mean(axis=1, keepdims=True), (audio**2).sum(axis=0)
    return middle if (middle**2).sum() > 0.3 * power.mean() else audio[:, [int(power.argmax())]]


def _contact(audio: Audio, kind: Kind, request: SoundRequest, random: np.random.Generator) -> Audio:
    audio = _fitted(audio, 1)
    audio = audio[measures.audible_part(audio, _INAUDIBLE_UNDER_PEAK_DB)]
    level = min(_level(kind, request) * amplitude(random.uniform(-1, 1)), amplitude(-1.5))
    audio = audio * np.float32(level / np.abs(audio).max())
    rise, fall = min(measures.attack_of(audio) // 2, samples(0.003)), min(samples(0.05), len(audio) // 4)
    audio[:rise] *= np.linspace(0, 1, rise, dtype=np.float32)[:, None]
    audio[len(audio) - fall :] *= np.linspace(1, 0, fall, dtype=np.float32)[:, None]
    return audio


def _sustained(
    blocks: Iterable[Audio], kind: Kind, request: SoundRequest, origin: Origin, source: str
) -> Sound:
    attack, channels = samples(request.before + request.handle), _channels(kind)
    length = attack + samples(request.after + request.handle)
    return Sound(
        excerpt(blocks, 0, length, channels), length, attack, channels, True, kind.track, origin, source
    )


def from_contacts(
    contact: Callable[[int], Audio],
    kind: Kind,
    request: SoundRequest,
    origin: Origin,
    source: str,
    pace: float = 1,
) -> Sound:
    """One contact or, for a long walk and the like, a run of them with one on the hit."""
    random = np.random.default_rng(request.contact_seed)
    if not kind.repeats_in(request.seconds):
        audio = _contact(contact(0), kind, request, random)
        attack = measures.peak_of_swell(audio) if kind.shape == "swell" else measures.attack_of(audio)
        return Sound([audio], len(audio), attack, 1, False, kind.track, origin, source)

    def series() -> Iterator[Audio]:
        period, hit = kind.period / pace, samples(request.before + request.handle)
        written, ringing = 0, np.zeros((0, 1), np.float32)
        for index in count(-math.floor(request.before / period)):
            audio = _contact(contact(index), kind, request, random)
            late = random.uniform(0, 2 * kind.unevenness) if index else 0
            start = hit + samples((index + late) * period) - measures.attack_of(audio)
            audio, gap = audio[max(written - start, 0) :], max(start - written, 0)
            ringing = np.pad(ringing, ((0, max(gap + len(audio) - len(ringing), 0)), (0, 0)))
            ringing[gap : gap + len(audio)] += audio
            yield ringing[:gap]
            written, ringing = written + gap, ringing[gap:]

    return _sustained(series(), kind, request, origin, source)


def from_chunks(
    chunks: Iterable[Audio],
    kind: Kind,
    request: SoundRequest,
    origin: Origin,
    source: str,
    overlap: float = OVERLAP_SECONDS,
) -> Sound:
    """A texture from chunks with an RMS of about one. Rare spikes, such as a fire's, are rounded off."""
    level, ceiling = np.float32(_level(kind, request)), np.float32(amplitude(-3))
    joined = crossfaded((_fitted(chunk, _channels(kind)) for chunk in chunks), samples(overlap))
    return _sustained(
        (ceiling * np.tanh(block * level / ceiling) for block in joined), kind, request, origin, source
    )


def kind_heard(audio: Audio, request: SoundRequest, kind: Kind | None) -> Kind:
    """Where the words give no kind, or the audio is not of the kind that they give, the audio decides."""
    if kind and (
        kind.shape != "texture" or len(audio) >= samples(min(request.seconds, 1)) or measures.is_steady(audio)
    ):
        return kind
    heard = (
        ANY_TEXTURE
        if request.seconds > 1 and len(audio) > SAMPLE_RATE and measures.is_steady(audio)
        else ANY_HIT
    )
    return heard._replace(track=kind.track, level_db=kind.level_db + 17) if kind else heard


def from_raw(
    raw: Callable[[int], Audio], kind: Kind | None, request: SoundRequest, origin: Origin, source: str
) -> Sound:
    """`raw` gives the recording to use for each contact, which may hold several hits, or be too short."""
    audio = raw(0)
    kind = kind_heard(audio, request, kind)
    if kind.shape == "texture":
        audio = _fitted(audio, _channels(kind))
        body = audio[measures.audible_part(audio, 26)]
        body = np.pad(body, ((0, max(samples(0.1) - len(body), 0)), (0, 0)), "symmetric")
        overlap = min(OVERLAP_SECONDS, len(body) / SAMPLE_RATE / 8)
        return from_chunks(
            _stretches(body / np.sqrt(np.mean(body**2)), request), kind, request, origin, source, overlap
        )
    span = 0 if kind.repeats_in(request.seconds) or request.seconds < 0.6 else request.seconds
    return from_contacts(
        lambda index: _hits(raw(index), request.turn + index, span), kind, request, origin, source
    )


def _hits(audio: Audio, turn: int, seconds: float) -> Audio:
    """One hit of the file, in rotation, or as many as begin within `seconds`. Each keeps its tail."""
    starts = measures.hit_starts(audio)
    first = starts[0 if seconds else turn % len(starts)]
    return audio[first : next((start for start in starts if start > first + samples(seconds)), len(audio))]


def _stretches(body: Audio, request: SoundRequest) -> Iterator[Audio]:
    """The recording if it is long enough. Otherwise uneven pieces of it, so that no loop is heard."""
    random = np.random.default_rng(request.contact_seed)
    wanted = samples(request.seconds + 2 * request.handle + OVERLAP_SECONDS)
    if len(body) >= wanted:
        yield body[random.integers(len(body) - wanted + 1) :][:wanted]
    elif len(body) >= samples(request.seconds):
        # It covers the event, so only the handles need be made up.
        edge = samples(request.handle)
        yield np.pad(body, ((edge, edge + samples(OVERLAP_SECONDS)), (0, 0)), "reflect")
    while True:
        length = round(min(len(body), samples(_LONGEST_STRETCH)) * random.uniform(0.3, 0.6))
        yield body[random.integers(len(body) - length + 1) :][:length]
