"""Edited timelines and plans, taken in by the three-way merge."""

import json

import opentimelineio as otio
import pytest
from samples import Editor, attack_near, by_id, rms

from foleyd.bridge import Refused, edits


@pytest.fixture
def editor(project):
    return Editor(project / "timeline.otio")


@pytest.fixture
def sync(client, project, editor, tmp_path):
    """Syncs the editor's timeline, and checks that doing so again changes nothing."""

    def synced():
        result = client.sync(project, editor.save(tmp_path / "edited.otio"))
        assert client.sync(project, tmp_path / "edited.otio").changed == ()
        return result

    return synced


@pytest.mark.parametrize("name", ["timeline.otio", "project.rpp", "plan.json"])
def test_an_untouched_file_changes_nothing(client, project, name):
    client.apply(
        project,
        edits.Adjust(id="cup", gain_db=-3.3, pan=0.2, pitch=1.5),
        edits.Move(id="rain", by=0.0123),
        wait=True,
    )
    assert client.sync(project, project / name).revision == 2


@pytest.mark.parametrize("lose_name", [False, True])
def test_stripped_metadata_loses_nothing(client, project, tmp_path, lose_name):
    client.apply(project, edits.Adjust(id="cup", gain_db=-6), wait=True)
    editor = Editor(project / "timeline.otio")
    client.apply(project, edits.Move(id="rain", by=1))
    editor.strip(name=lose_name)
    editor.move(editor.clip("cup"), 1)
    result = client.sync(project, editor.save(tmp_path / "bare.otio"))
    assert result.changed == ("cup",)
    assert (by_id(result)["cup"].hit, by_id(result)["cup"].gain_db) == (pytest.approx(4.01, abs=1e-4), -6)


def test_trims_leave_the_hit_and_cut_the_sound(editor, sync, project):
    editor.trim(editor.clip("rain"), head=0.5, tail=1)
    result = sync()
    rain = by_id(result)["rain"]
    assert (rain.hit, rain.start, rain.end, result.synthesized) == (
        6,
        pytest.approx(6.5),
        pytest.approx(8),
        (),
    )
    assert (
        rms(project / "mix.wav", 6, 6.5)
        == rms(project / "mix.wav", 8, 9)
        == 0
        < rms(project / "mix.wav", 6.5, 8)
    )


def test_a_sustained_sound_is_made_again_only_past_its_handles(editor, sync):
    editor.trim(editor.clip("rain"), tail=-0.75)
    assert sync().synthesized == ()
    editor.trim(editor.clip("rain"), tail=-2)
    assert sync().synthesized == ("rain",)


def test_a_split_is_one_event_until_a_piece_differs(editor, sync, project):
    whole = (project / "mix.wav").read_bytes()
    second = editor.split(editor.clip("rain"), 1)
    assert len(by_id(sync())["rain"].placements) == 2
    assert (project / "mix.wav").read_bytes() == whole
    editor.level(second, "Volume", "volume", -10)
    result = sync()
    assert [(event.start, event.gain_db) for event in result.plan.events[2:]] == [(6, 0), (7, -10)]
    assert result.synthesized == ()


def test_a_copy_is_a_new_event_on_the_same_take(editor, sync, project):
    twin = editor.copy(editor.clip("cup"), 2)
    result = sync()
    (new,) = result.changed
    assert by_id(result)[new].take == by_id(result)["cup"].take
    assert attack_near(project / "mix.wav", 5.01) == pytest.approx(5.01, abs=1e-3)
    twin.name = "glass shatters"
    assert sync().synthesized == (new,)


def test_levels_mute_and_deletion(editor, sync):
    for setting in (
        ("Volume", "volume", -16.999998),
        ("Pan", "pan", -50),
        ("Pitch", "semiTones", 3),
        ("Volume", "faderOut", 12),
    ):
        editor.level(editor.clip("rain"), *setting)
    editor.clip("cup").enabled = False
    editor.lift(editor.clip("knuckles"))
    result = sync()
    cup, rain = result.plan.events
    assert (rain.gain_db, rain.pan, rain.pitch, rain.placements[0].fade_out) == (-17, -0.5, 3, 0.5)
    assert (cup.muted, result.synthesized) == (True, ())


def test_names_that_hosts_make_and_notes_make_no_sound(editor, sync):
    editor.clip("knuckles").name += " // check with the director"
    editor.clip("rain").name += " copy 2"
    editor.clip("cup").name = editor.clip("cup").media_reference.target_url.rpartition("/")[2]
    result = sync()
    assert (result.changed, result.synthesized) == (("knock",), ())
    assert by_id(result)["knock"].note == "check with the director"


def test_a_stale_timeline_brings_its_change_and_reverts_none(client, project, editor, sync):
    later = [
        edits.Rename(id="cup", name="glass shatters"),
        edits.Delete(id="rain"),
        edits.Move(id="knock", to=2),
    ]
    client.apply(project, *later, edits.Copy(id="knock", to=10))
    editor.move(editor.clip("cup"), 1)
    editor.move(editor.clip("rain"), 1)
    result = sync()
    assert [(event.subject, round(event.hit, 3)) for event in result.plan.events] == [
        ("knuckles", 2),
        ("glass", 4.01),
        ("knuckles", 10),
    ]
    assert (result.changed, result.synthesized) == (("cup",), ())


def test_a_second_save_does_not_repeat_the_first(client, project, editor, sync):
    editor.move(editor.clip("cup"), 1)
    sync()
    client.apply(project, edits.Move(id="cup", to=5))
    editor.clip("rain").enabled = False
    assert sync().changed == ("rain",)


def test_an_undone_sync_can_be_made_again(client, project, editor, sync):
    editor.move(editor.clip("cup"), 1)
    sync()
    client.undo(project)
    assert sync().changed == ("cup",)


def test_a_deliverable_that_the_user_changed_is_kept(client, project, editor):
    editor.timeline.audio_tracks()[0].append(
        otio.schema.Clip("music", otio.schema.ExternalReference("m.wav"), editor.clip("cup").source_range)
    )
    editor.clip("cup").enabled = False
    mine = editor.save(project / "timeline.otio").read_bytes()
    result = client.sync(project, project / "timeline.otio")
    assert (project / "timeline.otio").read_bytes() == mine
    assert "timeline.foleyd.otio" in result.notes[0]
    assert not Editor(project / "timeline.foleyd.otio").clip("cup").enabled


def test_a_timeline_edited_in_place_is_brought_up_to_date(client, project, editor):
    editor.clip("cup").name = "glass shatters"
    mine = editor.save(project / "timeline.otio").read_bytes()
    cup = by_id(client.sync(project, project / "timeline.otio"))["cup"]
    assert Editor(project / "timeline.otio").clip("glass").media_reference.target_url == cup.audio
    assert [path.read_bytes() for path in (project / ".foleyd/synced").iterdir()] == [mine]


def test_an_edited_plan_syncs_under_any_name(client, project, tmp_path):
    plan = json.loads((project / "plan.json").read_text())
    client.apply(project, edits.Adjust(id="knock", gain_db=-4))
    knock, cup, _ = plan["events"]
    knock.update(start=2, end=2.2)
    cup.update(timbre="metallic")
    plan["events"][2] = {"start": 5, "end": 5.5, "action": "splash"}
    (tmp_path / "mine.txt").write_text(json.dumps(plan))
    result = client.sync(project, tmp_path / "mine.txt")
    knock, cup, splash = result.plan.events
    assert (knock.hit, knock.gain_db, result.synthesized) == (2, -4, ("cup", splash.id))
    assert client.sync(project, tmp_path / "mine.txt").changed == ()


def test_an_edited_reaper_project_syncs(client, project, tmp_path):
    text = (project / "project.rpp").read_text()
    edited = text.replace("POSITION 6\n", "POSITION 7.5\n").replace(
        '"cup hits table"', "'glass \"shatters\"'"
    )
    (tmp_path / "EDITED.RPP").write_text(edited)
    result = client.sync(project, tmp_path / "EDITED.RPP")
    assert (result.changed, result.synthesized, by_id(result)["rain"].hit) == (("cup", "rain"), ("cup",), 7.5)


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("timeline.otio", lambda text: text[: len(text) // 2], "cannot be read"),
        ("timeline.otio", lambda text: "{}", "no timeline"),
        ("timeline.otio", lambda text: "[" * 100_000, "cannot be read"),
        ("timeline.otio", lambda text: otio.schema.Timeline().to_json_string(), "it is empty"),
        ("project.rpp", lambda text: text[: len(text) // 2], "cut off"),
        ("project.rpp", lambda text: "", "is empty"),
        ("plan.json", lambda text: '{"events": []}', "none of this project's"),
    ],
)
def test_a_damaged_file_changes_nothing(client, project, tmp_path, name, spoil, cause):
    (tmp_path / name).write_text(spoil((project / name).read_text()))
    with pytest.raises(Refused, match=cause):
        client.sync(project, tmp_path / name)
    assert client.show(project).revision == 1
