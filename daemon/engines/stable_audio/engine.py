"""Stable Audio as an engine: prompts from an event's words, and another seed for what comes out wrong."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from foleyd.daemon.engines import finishing
from foleyd.daemon.engines.interface import Declined, Sound, SoundRequest
from foleyd.daemon.engines.kinds import Kind
from foleyd.daemon.engines.measures import fault_in
from foleyd.daemon.engines.physical.engine import kind_named
from foleyd.daemon.media.audio import Audio
from foleyd.daemon.progress import Report

_ATTEMPTS = 3
_LONGEST_SECONDS = 45


class Order(NamedTuple):
    prompt: str
    seconds: int  # the models were trained on whole seconds
    seed: int


def generate(folder: Path, orders: Sequence[Order], report: Report) -> list[Audio]:
    """For a worker to call, as only there may torch be imported."""
    from foleyd.daemon.engines.stable_audio import worker

    return worker.generate(folder, orders, report)


def order_for(request: SoundRequest, kind: Kind | None, attempt: int) -> Order:
    is_texture = kind.shape == "texture" if kind else request.seconds > 3
    is_single = kind and not is_texture and not kind.repeats_in(request.seconds)
    force = "gentle" if request.intensity < 0.3 else "forceful" if request.intensity > 0.7 else ""
    manner = "continuous" if is_texture else "one time, natural decay" if is_single else ""
    place = (
        "wide stereo field recording" if kind and kind.track == "ambience" else "close microphone, dry room"
    )
    # Nothing controls where the onset falls, so a hit is given room for its tail.
    seconds = request.seconds + (2 * request.handle + 0.5 if is_texture else 0.5)
    prompt = ", ".join(filter(None, (request.words, request.timbre, force, manner, place)))
    return Order(
        prompt,
        min(max(math.ceil(seconds), 2), _LONGEST_SECONDS),
        request.contact_seed + (attempt << 32) + attempt,
    )


class StableAudioEngine:
    def __init__(self, name: str, generate: Callable[[list[Order]], list[Audio]]) -> None:
        self._name, self._generate = name, generate

    def make(self, requests: Sequence[SoundRequest]) -> list[Sound | Declined]:
        kinds = list(map(kind_named, requests))
        answers: dict[int, Sound | Declined] = {}
        for attempt in range(_ATTEMPTS):
            waiting = [index for index in range(len(requests)) if not isinstance(answers.get(index), Sound)]
            orders = [order_for(requests[index], kinds[index], attempt) for index in waiting]
            for index, audio in zip(waiting, self._generate(orders) if orders else (), strict=True):
                answers[index] = self._answer(audio, kinds[index], requests[index])
        return [answers[index] for index in range(len(requests))]

    def _answer(self, audio: Audio, kind: Kind | None, request: SoundRequest) -> Sound | Declined:
        if fault := fault_in(audio):
            return Declined(f"Stable Audio's output was {fault} with {_ATTEMPTS} seeds")
        return finishing.from_raw(lambda _: audio, kind, request._replace(turn=0), "generated", self._name)
