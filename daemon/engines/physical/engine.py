"""The physical-model engine: words choose a model, and the model is played."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from foleyd.daemon.engines import finishing
from foleyd.daemon.engines.interface import Declined, Sound, SoundRequest
from foleyd.daemon.engines.kinds import KINDS, Kind
from foleyd.daemon.engines.physical import contacts, textures
from foleyd.daemon.engines.physical.bodies import Play, strike
from foleyd.daemon.engines.physical.design import design_for
from foleyd.daemon.engines.physical.signals import Signal
from foleyd.daemon.media.audio import Audio

_CHUNK_SECONDS = 20

_MODELS: dict[str, Callable[[Play], Signal]] = {
    "impact": strike, "bounce": strike, "knock": contacts.knock, "chop": contacts.chop,
    "crack": contacts.crack, "pop": contacts.pop, "shatter": contacts.shatter, "step": contacts.step,
    "click": contacts.click, "tick": contacts.click, "type": contacts.key_press, "clap": contacts.clap,
    "door": contacts.door, "bell": contacts.bell, "drip": contacts.drip, "splash": contacts.splash,
    "explosion": contacts.explosion, "gunshot": contacts.gunshot, "thunder": contacts.thunder,
    "whoosh": contacts.whoosh,
    "scrape": textures.scrape, "saw": textures.saw, "roll": textures.roll, "creak": textures.creak,
    "rustle": textures.rustle, "jingle": textures.jingle, "pour": textures.pour, "sizzle": textures.sizzle,
    "engine": textures.engine, "stream": textures.stream, "rain": textures.rain, "wind": textures.wind,
    "waves": textures.waves, "fire": textures.fire, "air": textures.air, "rev": textures.rev,
}  # fmt: skip


class PhysicalEngine:
    def make(self, requests: Sequence[SoundRequest]) -> list[Sound | Declined]:
        return list(map(_sound, requests))


def kind_named(request: SoundRequest) -> Kind | None:
    """What the words say of how the sound fills time, which the other engines need to know too."""
    try:
        return KINDS[design_for(request).model]
    except Declined:
        return None


def _sound(request: SoundRequest) -> Sound | Declined:
    try:
        design = design_for(request)
    except Declined as reason:
        return reason
    model, kind = _MODELS[design.model], KINDS[design.model]
    play = Play(design, request.voice_seed, np.random.default_rng(request.contact_seed), request.seconds)
    source = f"physical model: {design.model}, {design.material}"
    if kind.shape != "texture":
        return finishing.from_contacts(
            lambda _: model(play).astype(np.float32)[:, None],
            kind,
            request,
            "synthesized",
            source,
            design.pace,
        )
    seconds = request.seconds + 2 * request.handle
    count = math.ceil(seconds / _CHUNK_SECONDS) or 1
    chunk = play._replace(seconds=seconds / count + 2 * finishing.OVERLAP_SECONDS)

    def chunks() -> Iterator[Audio]:
        for _ in range(count):
            audio = np.stack([model(chunk) for _ in range(1 + (kind.track == "ambience"))], axis=1)
            yield np.asarray(audio / np.sqrt(np.mean(audio**2)), np.float32)

    return finishing.from_chunks(chunks(), kind, request, "synthesized", source)
