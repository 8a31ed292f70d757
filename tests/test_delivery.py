"""What the files hold, checked with readers and renderers that share no code with ours."""

import json
import random
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import opentimelineio as otio
import pyloudnorm
import pytest
import soundfile
import wavinfo
from movies import read_frames, write_movie
from samples import attack_near, by_id, knock, listen, rms, write_cut
from scipy.signal import resample_poly

from foleyd.bridge import Placement, Plan, edits
from foleyd.daemon.delivery.deliver import deliver
from foleyd.daemon.progress import unreported


def test_files_are_broadcast_wav_and_stems_sum_to_the_mix(client, project):
    for path in project.glob("[ems]*/*.wav"):
        info = wavinfo.WavInfoReader(path)
        assert (info.fmt.sample_rate, info.fmt.bits_per_sample, info.bext.time_reference) == (48000, 24, 0)
    cup = wavinfo.WavInfoReader(project / by_id(client.show(project))["cup"].audio)
    assert (cup.bext.description, b"synthesized" in cup.ixml.source) == ("cup hits table", True)
    stems = [listen(path) for path in (project / "stems").iterdir()]
    assert len(stems) == 2
    assert np.array_equal(sum(stems), listen(project / "mix.wav"))
    assert len(stems[0]) == 12 * 48000
    client.apply(project, edits.Delete(id="rain"), wait=True)
    assert [path.name for path in (project / "stems").iterdir()] == ["props.wav"]


def test_a_knock_lands_at_minute_twenty_of_a_23_976_picture(client, tmp_path):
    rate, frames = Fraction(24000, 1001), 28_800
    long = write_movie(
        tmp_path / "long.mp4", frames / rate, rate, draw=lambda time: np.zeros((16, 16, 3), np.uint8)
    )
    hits = [0.5, 600.0123, float(28_773 / rate)]
    client.run(long, tmp_path / "out", plan=Plan(events=[knock(f"k{n}", hit) for n, hit in enumerate(hits)]))
    assert [attack_near(tmp_path / "out/mix.wav", hit) for hit in hits] == pytest.approx(
        hits, abs=1.1 / 48000
    )
    assert soundfile.info(tmp_path / "out/mix.wav").frames == frames * 2002


@pytest.mark.parametrize(
    "edit",
    [edits.Adjust(id="cup", pitch=-7), edits.Rename(id="cup", name="glass shatters"), edits.Retake(id="cup")],
)
def test_the_attack_stays_on_the_hit(client, project, edit):
    before = listen(project / "mix.wav")
    client.apply(project, edit, wait=True)
    assert not np.array_equal(before, listen(project / "mix.wav"))
    assert attack_near(project / "mix.wav", 3.01) == pytest.approx(3.01, abs=3e-4)


def test_a_one_shot_rings_past_its_end_unless_trimmed(client, project):
    client.apply(project, edits.Rename(id="cup", name="bell rings"), wait=True)
    assert rms(project / "mix.wav", 3.3, 3.6) > 1e-3
    client.apply(project, edits.Trim(id="cup", end=3.1), wait=True)
    assert rms(project / "mix.wav", 3.1, 3.6) == 0
    assert (
        np.abs(listen(project / "mix.wav", 3.0999, 3.1)).max()
        < 0.1 * np.abs(listen(project / "mix.wav", 3.09, 3.1)).max()
    )


def test_gain_pan_rate_and_fades_are_heard(client, project):
    mix = project / "mix.wav"
    centre, steady = listen(mix, 1, 2), rms(mix, 8.9, 8.95)
    client.apply(
        project,
        edits.Adjust(id="knock", gain_db=-6, pan=-1),
        edits.Place(id="rain", placements=[Placement(fade_out=1)]),
        wait=True,
    )
    assert listen(mix, 1, 2)[:, 0] == pytest.approx(centre[:, 0] * 2**0.5 * 10 ** (-6 / 20), abs=1e-6)
    assert not listen(mix, 1, 2)[:, 1].any()
    assert rms(mix, 8.9, 8.95) == pytest.approx(steady * 0.075, rel=0.25)
    client.apply(project, edits.Place(id="rain", placements=[Placement(rate=2)]), wait=True)
    assert rms(mix, 7.5, 9) == 0 < rms(mix, 7.3, 7.45)


def test_a_sustained_sound_that_continues_is_crossfaded(client, project):
    client.apply(project, edits.Copy(id="rain", to=9), wait=True)
    assert rms(project / "mix.wav", 8.997, 9.003) > 0.6 * rms(project / "mix.wav", 8, 10)


def test_one_gain_holds_the_true_peak_and_loudness_is_pyloudnorms(client, project):
    result = client.apply(project, edits.Adjust(id="cup", gain_db=24), wait=True)
    mix = listen(project / "mix.wav")
    assert -1.3 < 20 * np.log10(np.abs(resample_poly(mix, 4, 1)).max()) <= -1
    assert result.loudness.shared_gain_db < -5
    assert result.loudness.lufs == pytest.approx(pyloudnorm.Meter(48000).integrated_loudness(mix), abs=0.05)
    assert np.array_equal(sum(listen(path) for path in (project / "stems").iterdir()), mix)


def test_the_preview_has_every_frame_and_its_sound_in_sync(project, tmp_path):
    with av.open(str(project / "preview.mp4")) as preview:
        assert [frame.time for frame in preview.decode(video=0)] == pytest.approx(np.arange(288) / 24)
    with av.open(str(project / "preview.mp4")) as preview:
        soundfile.write(
            tmp_path / "heard.wav",
            np.hstack([frame.to_ndarray() for frame in preview.decode(audio=0)]).T,
            48000,
        )
    assert attack_near(tmp_path / "heard.wav", 1) == pytest.approx(1, abs=0.003)


def test_a_patched_mix_is_the_one_made_from_nothing(client, project, tmp_path):
    choose = random.Random(0)
    for _ in range(12):
        event = choose.choice(["knock", "cup", "rain"])
        change = choose.choice(
            [
                edits.Move(id=event, to=choose.choice([1.999, 4, 5.5, 11.9])),
                edits.Adjust(id=event, gain_db=choose.choice([-6, 0, 30])),
                edits.Adjust(id=event, room=choose.choice(["small", "cave"])),
                edits.Adjust(id=event, muted=choose.random() < 0.5),
            ]
        )
        loudness = client.apply(project, change, wait=True).loudness
        fresh = shutil.copytree(project, tmp_path / "fresh", ignore=shutil.ignore_patterns("stems", "mix.*"))
        assert deliver(fresh, unreported).loudness == loudness
        for path in (fresh / "mix.wav", *fresh.glob("stems/*")):
            assert path.read_bytes() == (project / path.relative_to(fresh)).read_bytes()
        shutil.rmtree(fresh)


def test_the_previews_pieces_of_sound_join_unheard(client, project):
    client.apply(
        project, edits.Rename(id="rain", name="wind blows"), edits.Trim(id="rain", start=4), wait=True
    )
    with av.open(str(project / "preview.mp4")) as preview:
        heard = np.hstack([frame.to_ndarray() for frame in preview.decode(audio=0)]).T
    mix = listen(project / "mix.wav")
    errors = ((heard[: len(mix)] - mix)[: 400 * 1024] ** 2).reshape(400, -1).mean(axis=1)
    assert (
        errors[253:258].max()
        < 3 * np.median(errors[220:300])
        < 0.05 * np.mean(mix[220 * 1024 : 300 * 1024] ** 2)
    )


def test_a_recuts_preview_shows_the_right_frames(client, project, movie, tmp_path):
    client.run(write_cut(tmp_path / "cut.otio", [(movie, 7, 1), (movie, 2, 1)]), project)
    source = np.array([image[::8, ::8] for _, image in read_frames(movie)], float)
    shown = [cv2.resize(image, (160, 96))[::8, ::8] for _, image in read_frames(project / "preview.mp4")]
    nearest = [int(((source - image) ** 2).sum(axis=(1, 2, 3)).argmin()) for image in shown]
    assert np.median(np.abs(np.array(nearest) - [*range(168, 192), *range(48, 72)])) == 0


def test_a_file_that_windows_holds_open_gets_its_successor_beside_it(client, project, monkeypatch):
    def replace(source, target, usual=Path.replace):
        if target.name == "mix.wav":
            raise PermissionError("it is in use")
        return usual(source, target)

    stale = (project / ".foleyd/project.sqlite").read_bytes()
    client.apply(project, edits.Move(id="cup", by=1), wait=True)
    (project / ".foleyd/project.sqlite").write_bytes(stale)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        assert deliver(project, unreported).notes == ["mix.wav was in use, so the new one is mix.foleyd.wav"]
    assert rms(project / "mix.foleyd.wav", 3.01, 3.1) > 0 == rms(project / "mix.wav", 3.01, 3.1)
    assert client.apply(project, edits.Move(id="cup", by=2), wait=True).notes == ()
    assert rms(project / "mix.wav", 5.01, 5.1) > 0 and not (project / "mix.foleyd.wav").exists()


def test_a_deleted_event_file_comes_back(client, project):
    path = project / by_id(client.show(project))["cup"].audio
    audio = path.read_bytes()
    path.unlink()
    client.show(project)
    assert path.read_bytes() == audio


@pytest.mark.skipif(not shutil.which("ges-launch-1.0"), reason="GStreamer Editing Services is not installed")
@pytest.mark.parametrize("rate", [24, Fraction(24000, 1001)])
def test_gstreamer_renders_the_attacks_on_the_same_samples(client, tmp_path, rate):
    hits, out = [0.5, 1.2345, 1.8, 3.00001], tmp_path / "out"
    client.run(
        write_movie(tmp_path / "m.mp4", 4, rate),
        out,
        plan=Plan(events=[knock(f"k{n}", hit) for n, hit in enumerate(hits)]),
    )
    timeline = otio.adapters.read_from_file(str(out / "timeline.otio"))
    timeline.tracks.remove(timeline.video_tracks()[0])
    for clip in timeline.find_clips():
        clip.media_reference.target_url = (out / clip.media_reference.target_url).as_uri()
    otio.adapters.write_to_file(timeline, str(tmp_path / "plan.xges"))
    mono = "rate=48000,channels=1"
    render = ["-o", (tmp_path / "ges.wav").as_uri(), "-f", f"audio/x-wav:audio/x-raw,format=S24LE,{mono}"]
    subprocess.run(
        ["ges-launch-1.0", "-l", tmp_path / "plan.xges", "--audio-caps", f"audio/x-raw,{mono}", *render],
        check=True,
        capture_output=True,
        timeout=60,
    )
    assert [attack_near(tmp_path / "ges.wav", hit) for hit in hits] == [
        attack_near(out / "mix.wav", hit) for hit in hits
    ]


# rppxml has no build for this Python, so .ci/run installs it for an older one.
RPPXML_PYTHON = Path(sys.prefix, "rppxml/bin/python")
RPPXML_ITEMS = """
import json, rppxml, sys

def blocks(parent, name):
    return [child for child in parent.children if getattr(child, "name", None) == name]

tracks = blocks(rppxml.loads(sys.stdin.buffer.read().decode()), "TRACK")
items = [item.children for track in tracks[1:] for item in blocks(track, "ITEM")]
print(json.dumps([{line[0]: line[1] for line in item if isinstance(line, list)} for item in items]))
"""


@pytest.mark.skipif(not RPPXML_PYTHON.exists(), reason="rppxml is not installed")
def test_rppxml_reads_our_project_with_awkward_names(client, project):
    names = {"knock": '#1 "knock"', "cup": "café's 音 hits > <ITEM", "rain": "rain \"x\" 'y' falls"}
    client.apply(project, *(edits.Rename(id=event, name=name) for event, name in names.items()), wait=True)
    text = (project / "project.rpp").read_bytes()
    items = json.loads(subprocess.check_output([RPPXML_PYTHON, "-c", RPPXML_ITEMS], input=text))
    assert {item["NAME"]: item["POSITION"] + item["SNAPOFFS"] for item in items} == pytest.approx(
        dict(zip(names.values(), (1, 3.01, 6), strict=True))
    )
    assert {item["LOOP"] for item in items} == {0}
