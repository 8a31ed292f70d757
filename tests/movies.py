"""Movies drawn for tests."""

from fractions import Fraction

import av
import cv2
import numpy as np


def scene(seed, width=160, height=96):
    """A function from time to a picture in which a block wanders, never the same way twice."""
    random = np.random.default_rng(seed)
    backdrop = cv2.resize(random.integers(20, 200, (6, 10, 3), np.uint8), (width, height))
    speeds, phases = random.uniform(0.7, 3, (2, 3)), random.uniform(0, 6, (2, 3))

    def draw(time):
        x, y = 0.5 + np.sin(speeds * time + phases).sum(axis=1) / 7.5
        return cv2.circle(
            backdrop.copy(),
            (round(x * width * 16), round(y * height * 16)),
            height * 2,
            (255,) * 3,
            -1,
            cv2.LINE_AA,
            4,
        )

    return draw


def write_movie(
    path,
    seconds=2,
    rate=24,
    seed=0,
    *,
    draw=None,
    times=None,
    codec="libx264",
    timecode=None,
    rotation=0,
    options=None,
):
    rate, draw = Fraction(rate), draw or scene(seed)
    times = times or [index / rate for index in range(round(seconds * rate))]
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, rate)
        stream.codec_context.height, stream.codec_context.width = np.rot90(draw(0), -rotation // 90).shape[:2]
        stream.codec_context.pix_fmt = "yuv422p10le" if codec == "prores_ks" else "yuv420p"
        stream.codec_context.time_base = tick = (
            Fraction(1, 60_000) if len(set(np.diff(times))) > 1 else 1 / rate
        )
        if codec == "libx264":
            stream.codec_context.options = {"preset": "veryfast", "g": "24"}
        if timecode:
            stream.metadata["timecode"] = timecode
        if rotation:
            stream.set_display_rotation(rotation)
        for time in times:
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(np.rot90(draw(float(time)), -rotation // 90))
            )
            frame.pts, frame.time_base = round(time / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def read_frames(path):
    with av.open(str(path)) as container:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]
