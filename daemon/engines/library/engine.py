"""The library as an engine. What it uses is copied into the project, as any take is."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from foleyd.bridge.results import LibraryReply
from foleyd.daemon.engines import finishing
from foleyd.daemon.engines.interface import Declined, Sound, SoundRequest
from foleyd.daemon.engines.measures import fault_in
from foleyd.daemon.engines.physical.engine import kind_named
from foleyd.daemon.engines.recording import read_audio
from foleyd.daemon.media.audio import Audio

_MOST_SECONDS_READ = 60


class LibraryEngine:
    def __init__(self, folder: Path, search: Callable[[list[str]], list[LibraryReply]]) -> None:
        self._folder, self._search = folder, search

    def make(self, requests: Sequence[SoundRequest]) -> list[Sound | Declined]:
        queries = [f"{request.words} {request.timbre}".strip() for request in requests]
        distinct = list(dict.fromkeys(queries))
        replies = dict(zip(distinct, self._search(distinct), strict=True))
        return [
            self._sound(request, replies[query]) for request, query in zip(requests, queries, strict=True)
        ]

    def _sound(self, request: SoundRequest, reply: LibraryReply) -> Sound | Declined:
        @cache
        def read(path: str) -> Audio | None:
            try:
                audio = read_audio(self._folder / path, _MOST_SECONDS_READ + min(request.seconds, 240))
            except Declined:
                return None
            return None if fault_in(audio) else audio

        def in_turn(paths: list[str], contact: int) -> tuple[str, Audio] | None:
            first = (request.turn + contact) % len(paths)
            return next(
                (
                    (path, audio)
                    for path in paths[first:] + paths[:first]
                    if (audio := read(path)) is not None
                ),
                None,
            )

        for words in dict.fromkeys(match.words for match in reply.matches):
            variations = [match.path for match in reply.matches if match.words == words]
            if chosen := in_turn(variations, 0):
                break
        else:
            return Declined("nothing in the library fits")
        # Each time round the files, the next of the hits in each is used.
        rounds = request._replace(turn=request.turn // len(variations))
        return finishing.from_raw(
            lambda contact: (in_turn(variations, contact) or chosen)[1],
            kind_named(request),
            rounds,
            "recorded",
            chosen[0],
        )
