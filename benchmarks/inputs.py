"""1080p H.264 at 10 Mbit/s, made from a folder of clips and kept in build/benchmarks."""

from fractions import Fraction
from itertools import count, islice
from pathlib import Path

import av

from foleyd.daemon.files import replacing
from foleyd.daemon.media.movie import frames, probe

RATE = 24
_KEPT = Path(__file__).parents[1] / "build/benchmarks"
_SHOT_SECONDS, _LOOP_SECONDS = 5, 60


def _encode(clips: list[Path], seconds: int, path: Path) -> None:
    movies = [movie for movie in map(probe, clips) if movie.duration > _SHOT_SECONDS]
    pictures = (frame for movie in movies for frame in islice(frames(movie, (0, 60)), _SHOT_SECONDS * RATE))
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast", "g": "48"}, bit_rate=10_000_000)
        stream.codec_context.width, stream.codec_context.height = 1920, 1080
        for number, frame in enumerate(islice(pictures, seconds * RATE)):
            large = frame.raw.reformat(1920, 1080, "yuv420p")
            large.pts, large.time_base = number, Fraction(1, RATE)
            large.pict_type = av.video.frame.PictureType.NONE
            container.mux(stream.encode(large))
        container.mux(stream.encode(None))


def _repeat(loop: Path, seconds: int, path: Path) -> None:
    with av.open(str(path), "w") as container, av.open(str(loop)) as first:
        stream = container.add_stream_from_template(first.streams.video[0])
        for start in islice(count(0, _LOOP_SECONDS), seconds // _LOOP_SECONDS):
            with av.open(str(loop)) as source:
                for packet in source.demux(video=0):
                    if packet.dts is not None:
                        shift = int(start / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        container.mux(packet)


def full_hd(footage: Path, seconds: int) -> Path:
    """Shots of 5 s. Past a minute they come round again, which nothing in foleyd gains from."""
    path = _KEPT / f"{footage.name}-{seconds}.mp4"
    if not path.exists():
        _KEPT.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            if seconds > _LOOP_SECONDS:
                _repeat(full_hd(footage, _LOOP_SECONDS), seconds, scratch)
            else:
                clips = sorted(footage.glob("*.mp4"))
                _encode(clips[::2] + clips[1::2], seconds, scratch)
    return path
