"""A video, a timeline file or a host's snapshot as a picture."""

from pathlib import Path
from typing import NamedTuple

from foleyd.bridge.conform import listed
from foleyd.bridge.errors import Refused
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.otio_adapters.timeline_files import is_timeline, read_timeline
from foleyd.bridge.picture import Picture, Shot
from foleyd.bridge.protocol import OFFLINE, OfPicture
from foleyd.bridge.snapshot import Snapshot
from foleyd.bridge.visible import visible_shots
from foleyd.daemon.actions.linking import Linker, unbundle
from foleyd.daemon.media.movie import Movie, probe


class Cut(NamedTuple):
    picture: Picture
    movies: dict[str, Movie]  # the sources that are online
    notes: list[str]


def picture_of(snapshot: Snapshot, linker: Linker) -> Picture | None:
    with refusing_invalid("the timeline's picture"):
        if not (shots := visible_shots(snapshot.items, linker.source_of)):
            return None
        return Picture(
            name=snapshot.name.partition(" [foleyd ")[0],
            rate=snapshot.rate or next((movie.rate for movie in linker.movies.values()), 24),
            duration=shots[-1].end,
            start_frame=snapshot.start_frame,
            drop_frame=snapshot.drop_frame,
            shots=tuple(shots),
            sources=tuple(linker.sources.values()),
        )


def cut_of(snapshot: Snapshot, linker: Linker) -> Cut:
    if not (picture := picture_of(snapshot, linker)):
        raise Refused("the timeline has no picture: it is empty, or its video is all disabled")
    offline = listed(
        [name if why == "not found" else f"{name} ({why})" for name, why in linker.offline.items()], 50
    )
    if not linker.movies:
        raise Refused(
            f"all of the timeline's media is offline: {offline}. Relink it, or name its folder with --media"
        )
    return Cut(picture, linker.movies, [f"{OFFLINE}: {offline}"] if offline else [])


def load_cut(request: OfPicture, former: Picture | None, unbundle_into: Path) -> Cut:
    path, known = request.picture, former.sources if former else ()
    if not is_timeline(path):
        linker, movie = Linker(known, None), probe(path)
        picture = Picture(
            name=path.stem,
            rate=movie.rate,
            duration=movie.duration,
            start_frame=movie.start_frame,
            drop_frame=movie.drop_frame,
            shots=(Shot(source=linker.add(movie).id, start=0, end=movie.duration),),
            sources=tuple(linker.sources.values()),
        )
        return Cut(picture, linker.movies, [])
    snapshot = read_timeline(path, request.rate)
    folder = unbundle(path, unbundle_into) if path.suffix.lower() == ".otioz" else path.parent
    cut = cut_of(snapshot, Linker(known, folder, request.media))
    if path.suffix.lower() == ".edl" and not request.rate:
        # An EDL states no rate, and its movies' is a better guess than its frame numbers.
        return load_cut(request.but(rate=next(iter(cut.movies.values())).rate), former, unbundle_into)
    return cut
