"""The picture with its mix. The sound is encoded in pieces that are kept, so an edit encodes only its own."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from heapq import merge
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile
import xxhash

from foleyd.bridge.timecode import SAMPLE_RATE
from foleyd.daemon.files import replacing
from foleyd.daemon.media.audio import read_range
from foleyd.daemon.progress import Report

_TICK = Fraction(1, SAMPLE_RATE)
_FRAME = 1024
_PIECE = 256 * _FRAME
# AAC's frames overlap, and its encoder looks around. With this much to see, two pieces join unheard.
_MARGIN = 4 * _FRAME
_SETTINGS = {"aac_coder": "fast", "b": "192000"}


def _piece(mix: Path, first: int, store: Path) -> Path:
    audio = read_range(mix, first - _MARGIN, _PIECE + 2 * _MARGIN)
    path = store / f"{xxhash.xxh3_64_hexdigest(audio.data)}.aac"
    if not path.exists():
        with replacing(path) as scratch, av.open(str(scratch), "w", format="adts") as file:
            stream = file.add_stream("aac", SAMPLE_RATE, _SETTINGS, layout="stereo")
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(audio.T), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, 0, _TICK
            packets = [*stream.encode(frame), *stream.encode(None)]
            file.mux([one for one in packets if _MARGIN <= (one.pts or 0) < _MARGIN + _PIECE])
    return path


def _packets_in(path: Path) -> Iterator[bytes]:
    """Each ADTS frame has a header of seven bytes, which states its length."""
    data, at = path.read_bytes(), 0
    while at < len(data):
        size = int.from_bytes(data[at + 3 : at + 6]) >> 5 & 0x1FFF
        yield data[at + 7 : (at := at + size)]


def _sound(pieces: list[Path], length: int, stream: Any) -> Iterator[tuple[float, Any]]:
    packets = (data for path in pieces for data in _packets_in(path))
    for first, data in zip(range(-_FRAME, length, _FRAME), packets, strict=False):
        packet = av.Packet(data)
        packet.stream, packet.time_base, packet.duration = stream, _TICK, min(_FRAME, length - first)
        packet.pts = packet.dts = first
        yield first / SAMPLE_RATE, packet


def _picture(source: Any, stream: Any) -> Iterator[tuple[float, Any]]:
    tick = float(source.streams.video[0].time_base)
    for packet in source.demux(video=0):
        if packet.dts is not None:
            packet.stream = stream
            yield packet.dts * tick, packet


def write_preview(proxy: Path, mix: Path, path: Path, report: Report) -> None:
    store, length, pieces = proxy.parent / "aac", soundfile.info(mix).frames, list[Path]()
    # A decoder needs the frame before the first.
    starts = range(-_FRAME, length, _PIECE)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for piece in pool.map(lambda first: _piece(mix, first, store), starts):
            report("Making the preview", len(pieces) / len(starts))
            pieces.append(piece)
    with av.open(str(proxy)) as source, av.open(str(path), "w", format="mp4") as preview:
        video = preview.add_stream_from_template(source.streams.video[0])
        audio = preview.add_stream("aac", SAMPLE_RATE, _SETTINGS, layout="stereo")
        packets = merge(_picture(source, video), _sound(pieces, length, audio), key=lambda timed: timed[0])
        for _, packet in packets:
            preview.mux_one(packet)
    for unused in set(store.iterdir()) - set(pieces):
        unused.unlink()
