"""Finding the movie behind each of a timeline's video items."""

import hashlib
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from foleyd.bridge.errors import Refused
from foleyd.bridge.filenames import base_name
from foleyd.bridge.picture import Source
from foleyd.bridge.snapshot import HostItem
from foleyd.daemon.media.movie import Movie, probe

_MOVIE_SUFFIXES = {".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".mxf", ".ts", ".webm"}


def _parts(path: str) -> list[str]:
    return re.split(r"[\\/]", path.casefold())


def _shared_tail(first: str, second: str) -> int:
    pairs = list(zip(_parts(first)[::-1], _parts(second)[::-1], strict=False))
    return next((index for index, (a, b) in enumerate(pairs) if a != b), len(pairs))


def unbundle(bundle: Path, into: Path) -> Path:
    """Unpack an .otioz's movies under their base names alone, so that no entry can land elsewhere."""
    folder = (
        into / hashlib.sha256(str(bundle.stat().st_size).encode() + bundle.name.encode()).hexdigest()[:12]
    )
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(bundle) as archive:
        for entry in archive.infolist():
            entry.filename = base_name(entry.filename)
            if Path(entry.filename).suffix.lower() in _MOVIE_SUFFIXES:
                if entry.file_size > 100 * entry.compress_size + (1 << 20):
                    raise Refused(f"{entry.filename} in {bundle.name} is compressed too far to be a movie")
                archive.extract(entry, folder)
    return folder


class Linker:
    def __init__(
        self,
        known: Iterable[Source],
        folder: Path | None,
        media: Path | None = None,
        trust_paths: bool = False,
    ) -> None:
        """With `trust_paths`, a known path is taken for the known movie without reading it."""
        if media and not media.is_dir():
            raise Refused(f"the media folder {media} does not exist")
        self.sources = {source.id: source for source in known}
        self._known = list(self.sources.values())
        self._trusted = {source.path: source for source in self._known if trust_paths}
        self._folder, self._media = folder, media
        self._linked: dict[str, Source] = {}
        self.movies: dict[str, Movie] = {}
        self.offline: dict[str, str] = {}  # name: why

    def source_of(self, item: HostItem) -> Source:
        written = item.path or item.name
        if written not in self._linked:
            self._linked[written] = self._trusted.get(written) or self._link(written)
        return self._linked[written]

    def add(self, movie: Movie) -> Source:
        source = self.sources.get(movie.id) or Source(
            id=movie.id, path="", duration=movie.duration, timecode=float(movie.start_frame / movie.rate)
        )
        self.movies[movie.id], self.sources[movie.id] = movie, source.but(path=str(movie.path))
        return self.sources[movie.id]

    def _link(self, written: str) -> Source:
        problem = "not found"
        for path in self._candidates(written):
            try:
                if path.is_file():
                    return self.add(probe(path.absolute()))
            except (Refused, OSError, ValueError) as error:
                problem = str(error)
        same_name = [source for source in self._known if _shared_tail(source.path, written)]
        source = max(reversed(same_name), key=lambda source: _shared_tail(source.path, written), default=None)
        if source is None:
            source = Source(
                id=f"offline{hashlib.sha256(written.encode()).hexdigest()[:9]}", path=written, duration=0
            )
            self.sources[source.id] = source
        self.offline[base_name(written) or "an unnamed clip"] = problem
        return source

    def _candidates(self, written: str) -> Iterable[Path]:
        native = Path(written.replace("\\", "/"))
        if native.is_absolute() or self._folder:
            yield (self._folder or Path()) / native
        name = base_name(written).casefold()
        if found := self._media_by_name.get(name):
            best = max(_shared_tail(str(path), written) for path in found)
            first, *others = [path for path in found if _shared_tail(str(path), written) == best]
            if others and {probe(path).id for path in others} != {probe(first).id}:
                raise Refused(f"{written} could be {first} or {others[0]}; name a media folder with only one")
            yield first
        if self._folder:
            # An EDL gives a clip's name, often with no suffix.
            yield from (path for path in self._beside if name in (path.name.casefold(), path.stem.casefold()))

    @cached_property
    def _beside(self) -> list[Path]:
        return sorted(
            path for path in (self._folder or Path()).iterdir() if path.suffix.lower() in _MOVIE_SUFFIXES
        )

    @cached_property
    def _media_by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = defaultdict(list)
        for path in sorted(self._media.rglob("*")) if self._media else ():
            if path.suffix.lower() in _MOVIE_SUFFIXES:
                found[path.name.casefold()].append(path)
                found[path.stem.casefold()].append(path)
        return found
