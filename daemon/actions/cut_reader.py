"""Decoding is most of a first run, so one pass feeds the spotter, the fingerprints and the preview."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Self

from foleyd.bridge.errors import FoleydError
from foleyd.bridge.picture import Shot
from foleyd.bridge.spans import SLIVER, Span, subtract
from foleyd.daemon.actions.cuts import Cut
from foleyd.daemon.actions.job import Job
from foleyd.daemon.delivery.proxies import keep_as_master, proxy_path
from foleyd.daemon.delivery.proxy import Shown, proxied
from foleyd.daemon.files import replacing
from foleyd.daemon.media.movie import Frame, Movie, frames, probe
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting.choice import spot_with
from foleyd.daemon.spotting.fingerprints import Printer, Prints, PrintStore, take_prints
from foleyd.daemon.spotting.interface import Brief, Findings, Footage, Spotter


def source_spans(shots: Iterable[Shot]) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = defaultdict(list)
    for shot in shots:
        spans[shot.source].append(shot.source_span)
    return spans


def spotter_of(job: Job) -> Spotter:
    return lambda footage, brief, report: job.services.spotters.call(report, spot_with, footage, brief)


class _Pass:
    """The frames of a proxy that is being written, lent to whoever wants those of a whole shot."""

    def __init__(self, cut: Cut, shown: Iterator[Shown]) -> None:
        self._coming = deque(shot for shot in cut.picture.shots if shot.speed == 1)
        self._printers: dict[Shot, Printer] = defaultdict(Printer)
        self._shown = map(self._printed, shown)
        self._shots = groupby(self._shown, lambda one: one.shot)

    def _printed(self, shown: Shown) -> Shown:
        if shown.shot and shown.frame and shown.shot.speed == 1:
            self._printers[shown.shot].add(shown.frame)
        return shown

    def decode(self, movie: Movie, span: Span) -> Iterator[Frame]:
        def is_wanted(shot: Shot) -> bool:
            first, last = shot.source_span
            return shot.source == movie.id and abs(first - span[0]) + abs(last - span[1]) < SLIVER

        if not (wanted := next(filter(is_wanted, self._coming), None)):
            return frames(movie, span)
        while self._coming.popleft() is not wanted:
            pass
        group = next((group for shot, group in self._shots if shot and shot.start >= wanted.start), ())
        return (one.frame for one in group if one.frame and one.shot is wanted)

    def finish(self, duration: float, report: Report) -> list[Prints]:
        for index, shown in enumerate(self._shown):
            if index % 50 == 0:
                report("Copying the picture", shown.time / duration)
        return [printer.prints(shot.source, shot.source_span) for shot, printer in self._printers.items()]


def read_once(
    cut: Cut, proxy: Path, footage: Sequence[Footage], brief: Brief, report: Report
) -> tuple[Findings, list[Prints]]:
    with replacing(proxy) as scratch, closing(proxied(cut.picture, cut.movies, scratch)) as shown:
        reading = _Pass(cut, shown)
        found = (
            spot_with(footage, brief._replace(decode=reading.decode), report) if footage else Findings([], [])
        )
        return found, reading.finish(cut.picture.duration, report)


class CutReader:
    """Shares a pass where most of the cut is new. Otherwise the preview can wait until the plan is saved."""

    def __init__(self, job: Job, cut: Cut, project: Path, store: PrintStore) -> None:
        self._job, self._cut, self._store = job, cut, store
        used = source_spans(cut.picture.shots)
        self._lacking = {
            source: spans
            for source in used
            if source in cut.movies and (spans := store.lacking(source, used[source]))
        }
        seconds = sum(end - start for spans in self._lacking.values() for start, end in spans)
        self._proxy = proxy_path(project, cut.picture)
        self._shares = seconds > cut.picture.duration / 2 and set(used) <= set(cut.movies)
        self._prints: list[Prints] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure and self._shares:
            self._proxy.unlink(missing_ok=True)

    def sources(self) -> set[str]:
        return set(self._lacking)

    def spot(self, footage: Sequence[Footage], brief: Brief, report: Report) -> Findings:
        if not self._shares or self._prints is not None:
            return spotter_of(self._job)(footage, brief, report)
        spotters = self._job.services.spotters
        found, self._prints = spotters.call(report, read_once, self._cut, self._proxy, footage, brief)
        return found

    def prints(self) -> list[Prints]:
        media, report = self._job.services.media, self._job.report
        if self._prints is None:
            passed = self._shares and media.call(report, read_once, self._cut, self._proxy, (), Brief())
            self._prints = passed[1] if passed else []
        wanted, left = [], {source: list(spans) for source, spans in self._lacking.items()}
        for taken in self._prints:
            if (rest := subtract(spans := left.get(taken.source, []), [taken.span])) != spans:
                wanted.append(taken)
                left[taken.source] = rest
        for source, spans in left.items():
            wanted += [media.call(report, take_prints, self._cut.movies[source], span) for span in spans]
        self._prints = wanted
        return wanted

    def store_prints(self) -> None:
        prints = self.prints()
        for movie in (self._cut.movies[source] for source in self._lacking):
            if probe(movie.path).id != movie.id:
                raise FoleydError(f"{movie.path.name} changed while it was being read; run it again")
        for taken in prints:
            self._store.add(taken)
        if self._shares:
            keep_as_master(self._proxy, self._cut.picture)
