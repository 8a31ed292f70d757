"""A project's proxies. A recut's is cut from an earlier one, which decodes far faster than the footage."""

from contextlib import suppress
from pathlib import Path

from foleyd.bridge.errors import Refused
from foleyd.bridge.picture import Picture, Shot
from foleyd.bridge.spans import SLIVER
from foleyd.daemon.delivery.ledger import key_of
from foleyd.daemon.delivery.proxy import write_proxy
from foleyd.daemon.files import replacing
from foleyd.daemon.media.movie import Movie, probe
from foleyd.daemon.progress import Report
from foleyd.daemon.project.database import STATE_FOLDER

_EARLIER = "earlier"


def proxy_path(project: Path, picture: Picture) -> Path:
    cut = key_of(picture.model_dump_json(include={"shots", "rate", "duration"}))
    return project / STATE_FOLDER / f"cache/proxy-{cut}.mp4"


def keep_as_master(path: Path, picture: Picture) -> None:
    """Only a proxy made from the footage itself is cut again, so that quality is lost once at most."""
    with replacing(path.with_name("master.json")) as scratch:
        scratch.write_text(picture.model_dump_json(exclude={"sources"}), "utf-8")


def _master(project: Path) -> Picture | None:
    with suppress(FileNotFoundError):
        master = Picture.model_validate_json((project / STATE_FOLDER / "cache/master.json").read_bytes())
        return master if proxy_path(project, master).exists() else None
    return None


def _in_master(shot: Shot, master: Picture) -> Shot:
    first, last = shot.source_span
    for old in master.shots:
        if (old.source, old.speed) == (
            shot.source,
            1,
        ) and old.offset - SLIVER < first < last < old.source_span[1] + SLIVER:
            return shot.but(source=_EARLIER, offset=old.to_timeline(first))
    return shot


def ensure_proxy(project: Path, picture: Picture, report: Report) -> tuple[Path, list[str]]:
    """Also returns the paths of the offline sources, where it is black."""
    if (path := proxy_path(project, picture)).exists():
        return path, []
    movies: dict[str, Movie] = {}
    if master := _master(project):
        movies[_EARLIER] = probe(proxy_path(project, master))
        picture = picture.but(shots=[_in_master(shot, master) for shot in picture.shots])
    used = {shot.source for shot in picture.shots}
    for source in picture.sources:
        with suppress(Refused):
            if source.id in used and (movie := probe(Path(source.path))).id == source.id:
                movies[source.id] = movie
    if offline := [source.path for source in picture.sources if source.id in used - set(movies)]:
        path = path.with_stem(f"{path.stem}-{key_of(offline)}")
    if not path.exists():
        with replacing(path) as scratch:
            write_proxy(picture, movies, scratch, report)
        if not (offline or _EARLIER in used):
            keep_as_master(path, picture)
    return path, offline


def remove_outdated(project: Path, present: Path) -> None:
    """The newest other stays too, for an undo or for a job that is still running."""
    kept = {present, (master := _master(project)) and proxy_path(project, master)}
    others = (other for other in present.parent.glob("proxy-*") if other not in kept)
    for outdated in sorted(others, key=lambda other: other.stat().st_mtime)[:-1]:
        outdated.unlink()
