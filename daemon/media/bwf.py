"""48 kHz, 24-bit Broadcast WAV. soundfile cannot write bext or iXML, so the chunks are laid out here."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from foleyd.bridge.timecode import SAMPLE_RATE
from foleyd.daemon.media.audio import Audio

ORIGINATOR = b"foleyd"
FULL_SCALE = 1 << 23
_LARGEST_RIFF = 0xFFFFFFFF
_DS64_SIZE = 28
_ORIGINATOR_AT = 12 + 8 + _DS64_SIZE + 8 + 256

Pcm = NDArray[np.int32]


class Tags(NamedTuple):
    description: str
    note: str = ""
    time_reference: int = 0


def quantized(audio: Audio) -> Pcm:
    return np.rint(np.clip(audio * FULL_SCALE, -FULL_SCALE, FULL_SCALE - 1)).astype("<i4")


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def _metadata(tags: Tags) -> bytes:
    # No date, so that the same sound is the same bytes.
    description = tags.description.encode("ascii", "replace")
    bext = struct.pack("<256s32s32s18sQH64s", description, ORIGINATOR, b"", b"", tags.time_reference, 1, b"")
    document = ElementTree.Element("BWFXML")
    ElementTree.SubElement(document, "IXML_VERSION").text = "2.0"
    ElementTree.SubElement(document, "NOTE").text = "; ".join(filter(None, (tags.description, tags.note)))
    ixml = ElementTree.tostring(document, "UTF-8", xml_declaration=True)
    return _chunk(b"bext", bext.ljust(602, b"\0")) + _chunk(b"iXML", ixml + b" " * (len(ixml) % 2))


class WavWriter:
    """Streams to disk, and becomes RF64 past 4 GiB. To `patch` keeps the audio that is not written over."""

    def __init__(self, path: Path, channels: int, tags: Tags, patch: bool = False) -> None:
        self._frame_size = 3 * channels
        layout = (1, channels, SAMPLE_RATE, SAMPLE_RATE * self._frame_size, self._frame_size, 24)
        self._chunks = _metadata(tags) + _chunk(b"fmt ", struct.pack("<HHIIHH", *layout))
        self._file = path.open("r+b" if patch else "wb")
        self.length = 0
        self._file.write(self._header())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            self._file.truncate(self._file.tell() + self.length * self._frame_size % 2)
            self._file.seek(0)
            self._file.write(self._header())

    def write(self, pcm: Pcm) -> None:
        three_bytes = np.dtype({"names": ["low"], "formats": ["V3"], "itemsize": 4})
        self._file.write(np.ascontiguousarray(pcm).view(three_bytes)["low"].tobytes())
        self.length += len(pcm)

    def skip(self, length: int) -> None:
        """In a new file this leaves silence, which most file systems store in no space."""
        self._file.seek(length * self._frame_size, os.SEEK_CUR)
        self.length += length

    def _header(self) -> bytes:
        data_size = self.length * self._frame_size
        riff_size = 4 + 8 + _DS64_SIZE + len(self._chunks) + 8 + data_size + data_size % 2
        kind, reserved = b"RIFF", _chunk(b"JUNK", bytes(_DS64_SIZE))
        if riff_size > _LARGEST_RIFF:
            kind, reserved = (
                b"RF64",
                _chunk(b"ds64", struct.pack("<QQQI", riff_size, data_size, self.length, 0)),
            )
            riff_size = data_size = _LARGEST_RIFF
        start = kind + struct.pack("<I", riff_size) + b"WAVE"
        return start + reserved + self._chunks + b"data" + struct.pack("<I", data_size)


def write_wav(path: Path, blocks: Iterable[Audio], channels: int, tags: Tags) -> int:
    with WavWriter(path, channels, tags) as writer:
        for block in blocks:
            writer.write(quantized(block))
    return writer.length


def is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(_ORIGINATOR_AT + 32)[_ORIGINATOR_AT:].rstrip(b"\0") == ORIGINATOR
