"""Reading a movie. Times come from frame timestamps and count from the first frame."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream
from numpy.typing import NDArray

from foleyd.bridge.errors import Refused
from foleyd.bridge.model import LONGEST_SECONDS
from foleyd.bridge.spans import SLIVER, Span
from foleyd.bridge.textfiles import check_file
from foleyd.bridge.timecode import exact_rate, frames_in

Image = NDArray[np.uint8]

_SAMPLED_BYTES = 1 << 16
_SAMPLES = 32


class Movie(NamedTuple):
    path: Path
    id: str
    rate: Fraction
    duration: float
    first_timestamp: float
    start_frame: int
    drop_frame: bool
    aspect: float  # as displayed
    short_side: int


class Frame(NamedTuple):
    time: float
    raw: av.VideoFrame

    def image(self, width: int, height: int, pixels: str = "rgb24") -> Image:
        """Upright, at the given size."""
        turns = round(self.raw.rotation / 90) % 4
        size = (height, width) if turns % 2 else (width, height)
        scaled = self.raw.reformat(*size, pixels, interpolation="AREA", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(scaled, turns), np.uint8)


@contextmanager
def _video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        # A playlist posing as a movie must not make FFmpeg fetch anything.
        with av.open(f"file:{path}", options={"protocol_whitelist": "file"}) as container:
            streams = [
                stream
                for stream in container.streams.video
                if Disposition.attached_pic not in stream.disposition
            ]
            if not streams:
                raise Refused(
                    f"{path.name} has no picture" + (", only audio" if container.streams.audio else "")
                )
            yield container, streams[0]
    except av.FFmpegError as error:
        raise Refused(f"{path.name} is not a movie, or is truncated or damaged ({error.strerror})") from None


def probe(path: Path) -> Movie:
    check_file(path)
    status = path.stat()
    return _probe(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4096)
def _probe(path: Path, size: int, modified: int) -> Movie:
    with _video(path) as (container, stream):
        rate = exact_rate(float(stream.guessed_rate or stream.average_rate or 24))
        first = next(container.decode(stream), None)
        if first is None or (began := first.time) is None:
            raise Refused(f"{path.name} has no frames with timestamps; it may be truncated")
        aspect = first.width * float(stream.sample_aspect_ratio or 1) / first.height
        tagged: list[Any] = [stream, container, *container.streams]
        timecode = next((owner.metadata["timecode"] for owner in tagged if "timecode" in owner.metadata), "")
    end, count = _last_frame_end(path, rate)
    if count < 2:
        raise Refused(f"{path.name} is a still image, not a movie")
    duration = end - began
    # Containers round timestamps, to a millisecond in Matroska.
    if abs(duration - (whole := float(round(duration * rate) / rate))) < 2 * SLIVER:
        duration = whole
    if duration > LONGEST_SECONDS:
        raise Refused(f"{path.name} is longer than the limit of {LONGEST_SECONDS // 3600} hours")
    start_frame = frames_in(timecode, rate)
    aspect = 1 / aspect if round(first.rotation / 90) % 2 else aspect
    timing = (rate, duration, began, start_frame, ";" in timecode)
    return Movie(path, _content_id(path, size), *timing, aspect, min(first.width, first.height))


def _last_frame_end(path: Path, rate: Fraction) -> tuple[float, int]:
    """Read the last packets, and refuse a file that stops short of the length that it declares."""
    with _video(path) as (container, stream):
        tick = float(stream.time_base or 0)
        origin = (stream.start_time or 0) * tick
        declared = origin + (
            stream.duration * tick if stream.duration else (container.duration or 0) / av.time_base
        )
        if declared - origin > 30:
            container.seek(round((declared - 10) / tick), stream=stream)
        end, others_end, count, damaged = 0.0, 0.0, 0, False
        for packet in container.demux():
            if packet.pts is None or packet.is_discard:
                continue
            start, length = (
                float(value * (packet.time_base or 0)) for value in (packet.pts, packet.duration or 0)
            )
            if packet.stream_index == stream.index:
                end, count, damaged = (
                    max(end, start + (length or float(1 / rate))),
                    count + 1,
                    packet.is_corrupt,
                )
            elif not stream.duration:
                others_end = max(others_end, start + length)
        # A container's length may or may not count a late start.
        slack = max(0.25, 3 / float(rate)) + (0 if stream.duration else origin)
    if damaged or max(end, others_end) < declared - slack:
        raise Refused(
            f"{path.name} is truncated: it has {max(end - origin, 0):.1f} s of {declared - origin:.1f} s"
        )
    return end, count + (declared - origin > 30)


def _content_id(path: Path, size: int) -> str:
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for index in range(_SAMPLES + 1):
            file.seek(max(size - _SAMPLED_BYTES, 0) * index // _SAMPLES)
            digest.update(file.read(_SAMPLED_BYTES))
    return digest.hexdigest()[:16]


def frames(movie: Movie, span: Span) -> Iterator[Frame]:
    """The frames on show during a span, the first of which may have begun before it."""
    start, end = span
    with _video(movie.path) as (container, stream):
        stream.codec_context.thread_type = "AUTO"
        decoded = _decode_from(container, stream, movie, start)
        showing: Frame | None = None
        for frame in decoded:
            if frame.time >= end - SLIVER and (showing or frame.time > start + SLIVER):
                break
            if showing and frame.time > start + SLIVER:
                yield showing
            showing = frame
        if showing:
            yield showing


def sound_of(movie: Movie, span: Span, rate: int) -> Iterator[tuple[float, NDArray[np.float32]]]:
    """The movie's own sound in mono blocks, each with its time. They may begin before the span."""
    with _video(movie.path) as (container, stream):
        if not container.streams.audio:
            raise Refused(f"{movie.path.name} has no sound to use as a guide")
        if span[0] > 1:
            container.seek(
                round((movie.first_timestamp + span[0] - 1) / (stream.time_base or 1)), stream=stream
            )
        resampler = av.AudioResampler("flt", "mono", rate, rate // 2)
        for decoded in chain(container.decode(audio=0), [None]):
            for block in resampler.resample(decoded):
                if (time := (block.time or 0) - movie.first_timestamp) > span[1]:
                    return
                yield time, np.asarray(block.to_ndarray()[0], np.float32)


def _decode_from(
    container: InputContainer, stream: VideoStream, movie: Movie, start: float
) -> Iterator[Frame]:
    # Some containers seek past the time asked for, so back off until the first frame is early enough.
    for margin in (0, 2, 20, start + 60):
        if start > 0:
            container.seek(
                round((movie.first_timestamp + start - margin) / (stream.time_base or 1)), stream=stream
            )
        decoded = (
            Frame(raw.time - movie.first_timestamp, raw)
            for raw in container.decode(stream)
            if raw.time is not None
        )
        first = next(decoded, None)
        if first and (first.time <= start + SLIVER or margin > start):
            yield first
            yield from decoded
            return
