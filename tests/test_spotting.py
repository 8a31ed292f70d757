"""The contract of every spotter, on awkward movies."""

from fractions import Fraction

import cv2
import numpy as np
import pytest
from doubles.models import marked
from movies import read_frames, scene, write_movie

from foleyd.bridge import Refused
from foleyd.daemon.cli.demo import BOUNCE_FRAMES
from foleyd.daemon.media.movie import frames, probe
from foleyd.daemon.spotting.vocabulary import embeddings, phrases

NTSC = Fraction(30000, 1001)
UNEVEN = [Fraction(index, 24) + Fraction(max(index - 50, 0), 96) for index in range(120)]
MOVIES = {
    "23.976.mp4": {"rate": Fraction(24000, 1001)},
    "drop-frame.mov": {"rate": NTSC, "timecode": "01:00:00;00", "codec": "prores_ks"},
    "variable.mp4": {"times": UNEVEN},
    "rotated.mov": {"rotation": 90},
    "late-start.ts": {"times": [Fraction(index, 24) + 10 for index in range(120)]},
    "milliseconds.mkv": {},
}


@pytest.mark.parametrize("spotter", ["local", "gemini"])
@pytest.mark.parametrize("name", MOVIES)
def test_hits_are_timed_by_frame_timestamps(client, model_server, ball, tmp_path, name, spotter):
    options, images = MOVIES[name], [cv2.resize(image, (320, 180)) for _, image in read_frames(ball)]
    if spotter != "local":
        lit = {bounce + after for bounce in BOUNCE_FRAMES for after in range(4)}
        images = [marked(image, frame in lit) for frame, image in enumerate(images)]
    times = options.get("times") or [index / Fraction(options.get("rate", 24)) for index in range(120)]
    shown = {float(time): image for time, image in zip(times, images, strict=True)}
    path = write_movie(
        tmp_path / name, **options | {"times": times, "draw": lambda time: shown.get(time, images[0])}
    )
    plan = client.spot(path, spotter=spotter).plan
    assert [event.hit for event in plan.events] == pytest.approx(
        [float(times[frame] - times[0]) for frame in BOUNCE_FRAMES], abs=0.07
    )
    assert len({event.cue for event in plan.events}) == 1
    assert plan.events[0].pan < 0 < plan.events[-1].pan or spotter != "local"
    assert (plan.picture.start_frame, plan.picture.drop_frame) == (
        (107892, True) if "timecode" in options else (0, False)
    )


def test_pans_and_cuts_over_stills_are_silent(client, tmp_path):
    random = np.random.default_rng(1)
    stills = [
        cv2.resize(random.integers(0, 255, (24, 80, 3), np.uint8), (800, 180), interpolation=cv2.INTER_CUBIC)
        for _ in range(3)
    ]

    def panning(time):
        left = round(90 * (min(time % 1, 0.5) + int(time % 2) / 2))
        return stills[int(time / 2)][:, left : left + 320]

    assert client.spot(write_movie(tmp_path / "pans.mp4", 6, draw=panning)).plan.events == ()


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.mkv"])
def test_a_range_gives_exactly_its_frames(tmp_path, name):
    movie = probe(write_movie(tmp_path / name, 4))
    assert movie.duration == 4
    assert [round(frame.time * 24) for frame in frames(movie, (2.51, 3))] == list(range(60, 72))


def test_a_rotated_movie_is_read_upright(tmp_path):
    movie = probe(write_movie(tmp_path / "phone.mov", rotation=90))
    assert movie.aspect == pytest.approx(160 / 96)
    assert np.abs(next(frames(movie, (0, 1))).image(160, 96).astype(int) - scene(0)(0)).mean() < 6


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "+faststart"}), ("a.mkv", {})])
@pytest.mark.parametrize("seconds", [4, 40])
def test_a_half_copied_movie_that_still_opens_is_refused(tmp_path, name, options, seconds):
    path = write_movie(tmp_path / name, seconds, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(Refused, match="truncated"):
        probe(path)


def test_the_stored_embeddings_match_the_vocabulary():
    assert list(embeddings()) == [phrase.caption for phrase in phrases()], (
        "run python -m foleyd.daemon.spotting.vocabulary"
    )
