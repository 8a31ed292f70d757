"""The engines at hand for a job, best first, and making takes with them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import Event, Plan, Take
from foleyd.bridge.results import LibraryReply
from foleyd.bridge.settings import Peer, StableAudio, read_settings
from foleyd.bridge.words import description, recipe
from foleyd.daemon.actions.services import Services
from foleyd.daemon.engines.choice import gap, make_sounds, request_for
from foleyd.daemon.engines.interface import Declined, Engine
from foleyd.daemon.engines.library.engine import LibraryEngine
from foleyd.daemon.engines.library.search import search
from foleyd.daemon.engines.physical.engine import PhysicalEngine
from foleyd.daemon.engines.space import spatialised
from foleyd.daemon.engines.stable_audio.engine import Order, StableAudioEngine, generate
from foleyd.daemon.engines.stable_audio.setup import SETUP
from foleyd.daemon.media.audio import Audio
from foleyd.daemon.progress import Report
from foleyd.daemon.project.takes import answers, space_key, take_path, write_take
from foleyd.daemon.sharing.link import Generate, ask, connection_to

_AT_ONCE = 64
_HOW_TO_GET = {
    "library": "no library was chosen; give --library DIR, or run `foleyd library use DIR`",
    "stable-audio": f"Stable Audio is not set up; run {SETUP}",
}


class Sources:
    def __init__(self, services: Services, report: Report) -> None:
        self._services, self._report = services, report

    def search(self, library: Path, texts: list[str], rescan: bool = False) -> list[LibraryReply]:
        store = self._services.home.folder / "libraries"
        return self._services.library.call(self._report, search, library.resolve(), store, texts, rescan)

    def stable_audio(self, model: StableAudio) -> Engine:
        def generated(orders: list[Order]) -> list[Audio]:
            return self._services.generators.call_again_if_crashed(
                self._report, generate, model.folder, orders
            )

        return StableAudioEngine(model.name, generated)

    def _generated_by(self, peer: Peer, orders: list[Order]) -> list[Audio]:
        _, frames = ask(connection_to(peer, self._services.home), Generate(orders=list(orders)), self._report)
        return [np.frombuffer(frame, "<f4").reshape(-1, 2).copy() for frame in frames]

    def engines(self, library: Path | None, wanted: Iterable[str]) -> dict[str, Engine]:
        settings = read_settings(self._services.home)
        engines: dict[str, Engine] = {}
        if folder := library or settings.library:
            engines["library"] = LibraryEngine(folder, partial(self.search, folder))
        if (peer := settings.shared_machine) and peer.generates:
            engines["stable-audio"] = StableAudioEngine(peer.generates, partial(self._generated_by, peer))
        elif settings.stable_audio:
            engines["stable-audio"] = self.stable_audio(settings.stable_audio)
        engines["physical"] = PhysicalEngine()
        for missing in set(wanted) - {"auto", *engines}:
            raise Refused(_HOW_TO_GET[missing])
        return engines

    def make_takes(self, folder: Path, events: Sequence[Event], plan: Plan, engine: str) -> list[Take]:
        """An event whose take already answers it lacks only that take's stereo copy."""
        takes: dict[str, Take] = {}
        for event in events:
            if (dry := event.take) and answers(dry, event, plan.style):
                sound = spatialised(take_path(folder, dry.id), dry, event)
                takes[event.id] = write_take(folder, event, f"{dry.id} {space_key(event)}", sound, None, dry)
        unmade = [event for event in events if event.id not in takes]
        wanted = {event.id: engine if event.engine == "auto" else event.engine for event in unmade}
        engines = self.engines(Path(plan.library) if plan.library else None, wanted.values())
        turns, rate = (
            _turns(plan) if "library" in engines else {},
            float(plan.picture.rate) if plan.picture else None,
        )
        for first in range(0, len(unmade), _AT_ONCE):
            batch = unmade[first : first + _AT_ONCE]
            requests = [request_for(event, plan.style, turn=turns.get(event.id, 0)) for event in batch]
            sounds = make_sounds(requests, [wanted[event.id] for event in batch], engines)
            for event, request, made in zip(batch, requests, sounds, strict=True):
                self._report("Making sounds", len(takes) / len(events))
                sound = gap(request, made) if isinstance(made, Declined) else made
                takes[event.id] = write_take(folder, event, recipe(event, plan.style), sound, rate)
        return [takes[event.id] for event in events]


def _turns(plan: Plan) -> dict[str, int]:
    """Each event's place among those with the same words."""
    counts, turns = Counter[str](), {}
    for event in plan.events:
        turns[event.id] = counts[words := description(event)]
        counts[words] += 1
    return turns
