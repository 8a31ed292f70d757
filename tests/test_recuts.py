"""Timelines as the picture, and re-conforming to another cut."""

import shutil

import numpy as np
import opentimelineio as otio
import pytest
from movies import read_frames, scene, write_movie
from samples import Editor, attack_near, by_id, knock, span, write_cut

from foleyd.bridge import Plan, Refused, edits
from foleyd.daemon.cli.demo import BOUNCE_FRAMES


def hits(result):
    return [(event.id, round(event.hit, 3)) for event in result.plan.events]


@pytest.fixture
def recut(client, project, movie, tmp_path):
    return lambda *shots: client.run(
        write_cut(tmp_path / "cut.otio", [(movie, *shot) for shot in shots]), project
    )


def test_a_reorder_keeps_ids_takes_and_changes(client, project, recut):
    before = by_id(
        client.apply(project, edits.Adjust(id="cup", gain_db=-5), edits.Delete(id="knock"), with_plan=True)
    )
    result = recut((5, 7), (0, 5))
    assert (hits(result), result.synthesized) == ([("rain", 1), ("cup", 10.01)], ())
    assert (by_id(result)["cup"].gain_db, by_id(result)["cup"].audio) == (-5, before["cup"].audio)
    assert result.notes == ("2 moved with their shots: rain, cup",)
    assert attack_near(project / "mix.wav", 10.01) == pytest.approx(10.01, abs=1e-4)
    assert by_id(client.undo(project)) == before


def test_a_removed_shot_is_parked_and_comes_back(client, project, recut):
    before = client.show(project).plan.events
    assert hits(recut((0, 2), (5, 7))) == [("knock", 1), ("rain", 3)]
    result = recut((0, 12))
    assert (result.plan.events, result.plan.parked, result.synthesized) == (before, (), ())


def test_a_shot_used_twice_gets_copies(recut):
    result = recut((0, 4), (2, 2))
    _, cup, copy = result.plan.events
    assert (cup.id, copy.hit, copy.take, result.synthesized) == ("cup", 5.01, cup.take, ())


def test_a_sustained_sound_is_cut_with_its_picture_and_healed(client, project, recut):
    before = client.show(project).plan.events
    result = recut((8, 4), (0, 7))
    assert [(event.start, event.end) for event in result.plan.events if event.subject == "rain"] == [
        (0, 1),
        (10, 11),
    ]
    assert result.synthesized == ()
    assert recut((0, 12)).plan.events == before


def test_events_and_preview_follow_speed_and_reverse(recut, project, movie):
    assert hits(recut((0, 1, 2), (2, 2, -1))) == [("knock", 0.5), ("cup", 1.99)]
    source, preview = read_frames(movie), read_frames(project / "preview.mp4")
    assert len(preview) == 72
    for shown, wanted in ((10, 20), (24, 95), (50, 69), (71, 48)):
        small = preview[shown][1][::4, ::4].astype(int)
        distances = [np.abs(image[::4, ::4] - small).mean() for _, image in source]
        assert abs(int(np.argmin(distances)) - wanted) <= 1


@pytest.mark.parametrize("rate", [24, 25])
def test_a_flattened_recut_is_recognised_by_its_frames(client, project, tmp_path, rate):
    original = scene(0, 320, 192)

    def regraded(time):
        return (original(time + 5 if time < 5 else time - 2.5) * 0.8 + 20).astype(np.uint8)

    result = client.run(write_movie(tmp_path / "v2.mov", 7, rate, draw=regraded), project)
    assert [event.id for event in result.plan.events] == ["rain", "cup"]
    assert [event.hit for event in result.plan.events] == pytest.approx(
        [1, 5.51], abs=1e-3 if rate == 24 else 1 / 24
    )
    assert result.synthesized == ()


def test_unrelated_picture_is_refused(client, project, tmp_path):
    same_set = scene(0)
    for name, draw in (("other", scene(1)), ("retake", lambda time: same_set(100 + time * 1.7))):
        with pytest.raises(Refused, match="shares no picture"):
            client.run(write_movie(tmp_path / f"{name}.mp4", 3, draw=draw), project)
    assert client.show(project).revision == 1


def test_a_ripple_edit_moves_an_event_once(client, project, movie, tmp_path):
    editor = Editor(project / "timeline.otio")
    picture = editor.timeline.video_tracks()[0]
    picture.append(picture[0].clone())
    picture[0].source_range, picture[1].source_range = span(0, 2), span(4, 8)
    editor.lift(editor.clip("cup"))
    editor.move(editor.clip("rain"), -2)
    assert hits(client.sync(project, editor.save(tmp_path / "rippled.otio"))) == [("knock", 1), ("rain", 4)]
    assert hits(client.run(movie, project)) == [("knock", 1), ("cup", 3.01), ("rain", 6)]


def test_a_timeline_saved_before_a_recut_is_judged_by_its_own_picture(client, project, recut, tmp_path):
    editor = Editor(project / "timeline.otio")
    recut((5, 7), (0, 5))
    editor.move(editor.clip("cup"), 0.5)
    assert hits(client.sync(project, editor.save(tmp_path / "old.otio"))) == [
        ("rain", 1),
        ("knock", 8),
        ("cup", 10.51),
    ]


def test_only_visible_new_picture_is_spotted_and_only_once(client, ball, movie, tmp_path):
    cut = write_cut(tmp_path / "cut.otio", [(ball, 0, 2), (None, 0, 1), (ball, 0, 2)])
    timeline = otio.adapters.read_from_file(str(cut))
    disabled = otio.schema.Clip("off", otio.schema.ExternalReference(str(movie)), span(0, 5))
    disabled.enabled = False
    timeline.tracks.append(otio.schema.Track("V2", [disabled]))
    otio.adapters.write_to_file(timeline, str(cut))
    first = client.run(cut, tmp_path / "out")
    bounces = [frame / 24 for frame in BOUNCE_FRAMES]
    assert [event.hit for event in first.plan.events] == pytest.approx(
        [*bounces[:2], *(3 + hit for hit in bounces[:2])], abs=0.07
    )
    client.apply(tmp_path / "out", edits.Delete(id="e1"), edits.Delete(id="e3"))
    longer = client.run(ball, tmp_path / "out")
    assert [event.hit for event in longer.plan.events] == pytest.approx(bounces[1:], abs=0.07)
    assert [source.spotted for source in longer.plan.picture.sources] == [((0, 5),)]


def test_media_is_relinked_and_offline_media_is_named(client, movie, tmp_path):
    (tmp_path / "rushes/day 1").mkdir(parents=True)
    shutil.copy(movie, tmp_path / "rushes/day 1/A 001.MP4")
    cut = write_cut(
        tmp_path / "cut.otio",
        [("E:\\shoot\\day 1\\a 001.mp4", 1, 2), ("file:///Volumes/x/lost%20one.mov", 0, 2)],
    )
    plan = Plan(events=[knock("k", 1)])
    with pytest.raises(Refused, match=r"offline: lost one\.mov, a 001\.mp4"):
        client.run(cut, tmp_path / "out", plan=plan)
    assert not (tmp_path / "out").exists()
    result = client.run(cut, tmp_path / "out", plan=plan, media=tmp_path / "rushes")
    assert "lost one.mov" in result.notes[0]
    assert (result.plan.picture.duration, result.plan.picture.start_frame) == (4, 86400)
