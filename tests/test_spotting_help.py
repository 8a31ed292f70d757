"""What an editor can ask of the spotter, and spotting again."""

import av
import cv2
import numpy as np
import pytest
from movies import read_frames, write_movie
from recordings import hits
from samples import by_id

from foleyd.bridge import Refused, edits
from foleyd.daemon.cli.demo import BOUNCE_FRAMES, RATE

BOUNCES = [frame / RATE for frame in BOUNCE_FRAMES]


def test_a_range_then_the_rest_then_again_keeps_edits_and_revives_nothing(foleyd, client, ball, tmp_path):
    first, second = foleyd("run", ball, "-o", "out", "--to", 2.2)["plan"]["events"]
    out = tmp_path / "out"
    client.apply(out, edits.Delete(id=first["id"]), edits.Move(id=second["id"], by=0.4))
    assert len(client.run(ball, out).changed) == 3
    edited = client.show(out).plan.events
    assert client.run(ball, out, again=True).plan.events == edited
    with_ambience = client.run(ball, out, ambience=True)
    (ambience,) = [by_id(with_ambience)[name] for name in with_ambience.changed]
    assert (ambience.start, ambience.end, ambience.take.track) == (0, 5, "ambience")
    client.apply(out, edits.Delete(id=ambience.id))
    assert client.run(ball, out, ambience=True).plan.events == edited
    with pytest.raises(Refused, match="range to spot is empty"):
        client.spot(ball, start=9)


def test_only_what_is_named_is_spotted_and_the_rest_can_follow(client, ball, tmp_path):
    assert client.run(ball, tmp_path / "out", only="dogs").plan.events == ()
    assert len(client.run(ball, tmp_path / "out", only="the ball").plan.events) == len(BOUNCES)


def test_a_guide_track_times_the_hits_and_marks_those_it_lacks(client, ball, tmp_path):
    heard = [time + 0.08 for time in BOUNCES[:-1]]
    with av.open(str(ball)) as source, av.open(str(tmp_path / "sound.mov"), "w") as movie:
        video = movie.add_stream_from_template(source.streams.video[0])
        audio = movie.add_stream("pcm_s16le", 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(hits(heard, 5, 1500).T.copy(), "flt", "mono")
        frame.sample_rate, frame.pts = 48000, 0
        movie.mux(audio.encode(frame))
        for packet in list(source.demux())[:-1]:
            packet.stream = video
            movie.mux(packet)
    *guided, unheard = client.spot(tmp_path / "sound.mov", guide_track=True).plan.events
    assert [event.hit for event in guided] == pytest.approx(heard, abs=0.01)
    assert ({event.note for event in guided}, unheard.note) == ({None}, "doubtful")
    assert client.spot(tmp_path / "sound.mov").plan.events == client.spot(ball).plan.events
    with pytest.raises(Refused, match="no sound"):
        client.spot(ball, guide_track=True)


def test_two_sources_in_one_shot_are_two_cues_with_their_own_pans(client, ball, tmp_path):
    images = [cv2.resize(image, (320, 180)) for _, image in read_frames(ball)]

    def draw(time):
        shown = [14 + (round(time * RATE) + lag) % 26 for lag in (7, 20)]
        return np.hstack(
            [np.roll(images[frame], 25 - round(2.15 * frame), axis=1)[:, :160] for frame in shown]
        )

    cues = {}
    for event in client.spot(write_movie(tmp_path / "two.mp4", 5, draw=draw)).plan.events:
        cues.setdefault(event.cue, []).append(event.pan)
    assert sorted((np.sign(pans).mean(), len(pans) > 3) for pans in cues.values()) == [(-1, True), (1, True)]


def test_titles_zooms_and_dissolves_are_silent(client, ball, tmp_path):
    still = read_frames(ball)[5][1]

    def draw(time):
        zoom = cv2.getRotationMatrix2D((320, 180), 0, 1 + 0.3 * np.clip(time - 0.5, 0, 0.7))
        image = cv2.warpAffine(still, zoom, (640, 360))
        blend = float(np.clip(time - 2, 0, 1))
        image = cv2.addWeighted(image, 1 - blend, still[::-1].copy(), blend, 0)
        return cv2.putText(image, "REEL TWO" * (3.5 < time < 4.5), (150, 200), 0, 2, (255,) * 3, 4)

    assert client.spot(write_movie(tmp_path / "titles.mp4", 5, draw=draw)).plan.events == ()


def test_a_sustained_action_swells_with_the_picture(client, shared, tmp_path):
    (pour,) = client.run(shared / "footage/pour_glass.mp4", tmp_path / "out").plan.events
    assert (pour.start, pour.end) == pytest.approx((1.65, 10.15), abs=0.8)
    assert pour.contour.energy[0] < -4 and pour.take.sustained
    assert client.apply(tmp_path / "out", edits.Trim(id=pour.id, end=pour.end + 0.5)).synthesized == ()
