"""The physical-model engine: words choose a model, and the model is played at its natural level."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from foleyd.bridge.plan import Pass
from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.engines import shaping
from foleyd.daemon.engines.interface import Sound, SoundRequest
from foleyd.daemon.engines.physical import contacts, textures
from foleyd.daemon.engines.physical.bodies import Play, strike
from foleyd.daemon.engines.physical.design import design_for
from foleyd.daemon.engines.physical.signals import Signal
from foleyd.daemon.media.audio import Audio, crossfaded, excerpt

_CHUNK_SECONDS = 20
_OVERLAP_SECONDS = 0.25


class _Contact(NamedTuple):
    play: Callable[[Play], Signal]
    peak_db: float
    track: Pass
    # Seconds between contacts, for actions that repeat when the event is long enough to hold several.
    period: float = 0
    unevenness: float = 0.04


class _Texture(NamedTuple):
    play: Callable[[Play], Signal]
    rms_db: float
    track: Pass


MODELS: dict[str, _Contact | _Texture] = {
    "impact": _Contact(strike, -12, "props"),
    "knock": _Contact(contacts.knock, -12, "props"),
    "chop": _Contact(contacts.chop, -12, "props"),
    "crack": _Contact(contacts.crack, -13, "props"),
    "shatter": _Contact(contacts.shatter, -9, "props"),
    "step": _Contact(contacts.step, -20, "feet", 0.55),
    "click": _Contact(contacts.click, -22, "props"),
    "type": _Contact(contacts.key_press, -22, "props", 0.16, 0.45),
    "clap": _Contact(contacts.clap, -13, "props", 0.4),
    "door": _Contact(contacts.door, -11, "props"),
    "bell": _Contact(contacts.bell, -14, "effects"),
    "drip": _Contact(contacts.drip, -22, "props", 0.7, 0.25),
    "splash": _Contact(contacts.splash, -13, "props"),
    "explosion": _Contact(contacts.explosion, -5, "effects"),
    "gunshot": _Contact(contacts.gunshot, -5, "effects"),
    "thunder": _Contact(contacts.thunder, -8, "effects"),
    "whoosh": _Contact(contacts.whoosh, -16, "effects"),
    "scrape": _Texture(textures.scrape, -32, "props"),
    "saw": _Texture(textures.saw, -28, "props"),
    "roll": _Texture(textures.roll, -32, "props"),
    "creak": _Texture(textures.creak, -32, "props"),
    "rustle": _Texture(textures.rustle, -38, "cloth"),
    "jingle": _Texture(textures.jingle, -34, "props"),
    "pour": _Texture(textures.pour, -31, "props"),
    "sizzle": _Texture(textures.sizzle, -34, "props"),
    "engine": _Texture(textures.engine, -28, "effects"),
    "stream": _Texture(textures.stream, -33, "ambience"),
    "rain": _Texture(textures.rain, -33, "ambience"),
    "wind": _Texture(textures.wind, -33, "ambience"),
    "waves": _Texture(textures.waves, -31, "ambience"),
    "fire": _Texture(textures.fire, -34, "ambience"),
}


class PhysicalEngine:
    def make(self, request: SoundRequest) -> Sound:
        design = design_for(request)
        model, seconds = MODELS[design.model], request.before + request.after
        play = Play(design, request.voice_seed, np.random.default_rng(request.contact_seed), seconds)
        source = f"physical model: {design.model}, {design.material}"
        if isinstance(model, _Contact) and not (model.period and seconds >= max(2 * model.period, 0.9)):
            audio = _one_contact(model, play, request.intensity)
            attack = shaping.peak_of_swell(audio) if design.model == "whoosh" else shaping.attack_of(audio)
            return Sound([audio], len(audio), attack, 1, False, model.track, "synthesized", source)
        attack = samples(request.before + request.handle)
        length = attack + samples(request.after + request.handle)
        channels = 2 if model.track == "ambience" else 1
        if isinstance(model, _Contact):
            blocks = _series(model, play, request, attack)
        else:
            blocks = _texture(model, play, request.intensity, length, channels)
        return Sound(
            excerpt(blocks, 0, length, channels),
            length,
            attack,
            channels,
            True,
            model.track,
            "synthesized",
            source,
        )


def _one_contact(model: _Contact, play: Play, intensity: float) -> Audio:
    audio = shaping.without_silent_tail(model.play(play).astype(np.float32)[:, None])
    return shaping.at_peak(audio, shaping.level_for(model.peak_db + play.contact.uniform(-1, 1), intensity))


def _series(model: _Contact, play: Play, request: SoundRequest, attack: int) -> Iterator[Audio]:
    """Contacts without end, one of them on the hit."""
    period = model.period / play.design.pace
    written, ringing = 0, np.zeros((0, 1), np.float32)
    index = -math.floor(request.before / period)
    while True:
        audio = _one_contact(model, play, request.intensity)
        late = play.contact.uniform(0, 2 * model.unevenness) if index else 0
        start = attack + samples((index + late) * period) - shaping.attack_of(audio)
        audio, start = audio[max(written - start, 0) :], max(start, written)
        ringing = np.pad(ringing, ((0, max(start - written + len(audio) - len(ringing), 0)), (0, 0)))
        ringing[start - written : start - written + len(audio)] += audio
        yield ringing[: start - written]
        written, ringing, index = start, ringing[start - written :], index + 1


def _texture(model: _Texture, play: Play, intensity: float, length: int, channels: int) -> Iterator[Audio]:
    count = math.ceil(length / SAMPLE_RATE / _CHUNK_SECONDS)
    chunk = play._replace(seconds=length / SAMPLE_RATE / count + 2 * _OVERLAP_SECONDS)
    level = shaping.level_for(model.rms_db, intensity)
    chunks = (
        shaping.at_rms(np.stack([model.play(chunk) for _ in range(channels)], axis=1), level)
        for _ in range(count)
    )
    return crossfaded(chunks, samples(_OVERLAP_SECONDS))
