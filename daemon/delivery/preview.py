"""The picture with its mix."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import soundfile

from foleyd.bridge.timecode import SAMPLE_RATE
from foleyd.daemon.progress import Report


def write_preview(proxy: Path, mix: Path, path: Path, report: Report) -> None:
    with (
        av.open(str(proxy)) as source,
        av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as preview,
        soundfile.SoundFile(mix) as sound,
    ):
        video = preview.add_stream_from_template(source.streams.video[0])
        audio = preview.add_stream(
            "aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo", bit_rate=192_000
        )

        def add_audio_until(time: float) -> None:
            while sound.tell() < min(time * SAMPLE_RATE, sound.frames):
                report("Making the preview", (first := sound.tell()) / sound.frames)
                block = np.ascontiguousarray(sound.read(SAMPLE_RATE, "float32").T)
                frame = av.AudioFrame.from_ndarray(block, "fltp", "stereo")
                frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, first, Fraction(1, SAMPLE_RATE)
                preview.mux(audio.encode(frame))

        for packet in source.demux(video=0):
            if packet.dts is not None:
                add_audio_until(float(packet.dts * (packet.time_base or 0)))
                packet.stream = video
                preview.mux(packet)
        add_audio_until(float("inf"))
        preview.mux(audio.encode(None))
