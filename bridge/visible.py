"""The shots that a viewer sees in a stack of video items."""

from collections.abc import Callable, Iterable

from foleyd.bridge.filenames import base_name
from foleyd.bridge.picture import Shot, Source, continuous, ramp_shots
from foleyd.bridge.snapshot import HostItem
from foleyd.bridge.spans import SLIVER, Span, overlap, subtract, union

# Stills are mostly titles and logos laid over the picture, and REAPER opens some audio files as video.
_NOT_MOVING_PICTURE = {
    *("bmp", "gif", "heic", "jpeg", "jpg", "png", "psd", "svg", "tga", "tif", "tiff", "webp"),
    *("aac", "aif", "aiff", "flac", "m4a", "mp3", "ogg", "wav", "wma"),
}


def visible_shots(items: Iterable[HostItem], source_of: Callable[[HostItem], Source]) -> list[Shot]:
    """Higher layers hide lower ones. Only items that can be seen have their source looked up."""
    movies = [
        item
        for item in items
        if item.kind == "video"
        and not item.muted
        and base_name(item.path or item.name).rpartition(".")[2].lower() not in _NOT_MOVING_PICTURE
    ]
    covered: list[Span] = []
    shots: list[Shot] = []
    for item in sorted(movies, key=lambda item: (item.layer, item.start), reverse=True):
        span = (max(item.start, 0), item.end)
        if open_spans := subtract([span], covered):
            shots += [
                shot.cropped(*part)
                for shot in _shots_of(item, source_of(item))
                for open_span in open_spans
                if (part := overlap(open_span, shot.span))
            ]
            covered = union([*covered, span])
    return continuous(shots)


def _shots_of(item: HostItem, source: Source) -> list[Shot]:
    timecode = source.timecode if item.offset_has_timecode and item.offset > source.timecode - SLIVER else 0
    ends = (item.offset, item.offset + (item.end - item.start) * abs(item.rate))
    points = item.ramp or zip((item.start, item.end), ends[:: 1 if item.rate >= 0 else -1], strict=True)
    return ramp_shots([(time, source_time - timecode) for time, source_time in points], source.id)
