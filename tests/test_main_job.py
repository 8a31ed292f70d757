"""The commands, end to end."""

import json
import shutil
import subprocess
import sys

import pytest
import soundfile
from samples import THREE_EVENTS, Editor, attack_near, files_in, knock, write_cut

from foleyd.bridge import Client
from foleyd.daemon.cli.demo import BOUNCE_FRAMES, RATE
from foleyd.daemon.cli.doctor import examine


def test_demo_sounds_each_bounce_and_an_edit_remakes_one_event(foleyd, tmp_path):
    first = foleyd("demo", "-o", "demo")
    out, events = tmp_path / "demo/project", first["plan"]["events"]
    assert [event["hit"] for event in events] == pytest.approx(
        [frame / RATE for frame in BOUNCE_FRAMES], abs=1.6 / RATE
    )
    assert {event["action"] for event in events} == {"bounces"}
    assert {"plan.json", "timeline.otio", "project.rpp", "mix.wav", "preview.mp4", "stems/props.wav"} < set(
        files_in(out)
    )
    before = files_in(out / "events")

    editor = Editor(out / "timeline.otio")
    editor.move(editor.clip("bounces", 0), -0.25)
    editor.clip("bounces", 1).name = "glass shatters"
    second = foleyd("sync", out, editor.save(tmp_path / "edited.otio"))
    assert (len(second["changed"]), len(second["synthesized"])) == (2, 1)
    assert files_in(out / "events").items() > before.items()
    moved = events[0]["hit"] - 0.25
    assert attack_near(out / "mix.wav", moved) == pytest.approx(moved, abs=0.001)

    undone = foleyd("undo", out)
    assert (undone["plan"], undone["synthesized"]) == (first["plan"], [])
    assert json.loads((out / "plan.json").read_text()) == first["plan"]
    assert foleyd("redo", out)["plan"] == second["plan"]
    assert "glass shatters" in foleyd("show", out, as_json=False)


def test_a_hand_written_plan_needs_only_times_and_words(foleyd, movie, tmp_path):
    events = [
        {"start": 2, "end": 3, "action": "knock"},
        {"id": 7, "start": 1, "end": 2, "subject": "[b]cat", "action": "meow"},
    ]
    (tmp_path / "given.json").write_text("\ufeff" + json.dumps({"events": events}, indent=1), newline="\r\n")
    result = foleyd("run", movie, "-o", "out", "--plan", "given.json")
    cat, knocking = result["plan"]["events"]
    assert (cat["id"], knocking["hit"], knocking["intensity"]) == ("7", 2, 0.5)
    assert result["synthesized"] == [knocking["id"]]
    assert "animals" in cat["take"]["source"]
    assert not soundfile.read(tmp_path / "out" / cat["audio"])[0].any()
    assert "animals" in Editor(tmp_path / "out/timeline.otio").clip("cat").markers[0].name
    assert "[b]cat meow" in foleyd("show", "out", as_json=False)
    assert foleyd("run", movie, "-o", "out", "--plan", "given.json")["changed"] == []


def test_a_moved_project_keeps_working(foleyd, project, tmp_path):
    moved = shutil.move(project, tmp_path / "elsewhere")
    editor = Editor(moved / "timeline.otio")
    assert (moved / editor.clip("cup").media_reference.target_url).is_file()
    editor.clip("cup").name = "glass shatters"
    assert foleyd("sync", moved, editor.save(tmp_path / "edited.otio"))["synthesized"] == ["cup"]
    assert not list(moved.glob("*.foleyd.*"))


def test_sound_makes_one_file_of_the_asked_length(foleyd, tmp_path):
    assert foleyd("sound", "rain on a roof", "--seconds", 1.5, "-o", "a.wav")["origin"] == "synthesized"
    assert soundfile.info(tmp_path / "a.wav").frames == 72_000
    first = (tmp_path / "a.wav").read_bytes()
    foleyd("sound", "rain on a roof", "--seconds", 1.5, "-o", "a.wav", "--seed", 1)
    assert (tmp_path / "a.wav").read_bytes() != first
    assert "voices" in foleyd("sound", "a man laughs", "--seconds", 1, "-o", "b.wav", refused=True)
    (tmp_path / "mine.wav").write_bytes(b"RIFF my recording")
    assert "did not make it" in foleyd("sound", "knock", "--seconds", 1, "-o", "mine.wav", refused=True)
    assert sorted(files_in(tmp_path)) == ["a.wav", "mine.wav"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path, data: None, "does not exist"),
        (lambda path, data: path.write_bytes(b""), "is empty"),
        (lambda path, data: path.write_bytes(data[: len(data) // 2]), "truncated"),
        (lambda path, data: soundfile.write(path, [0.0] * 48000, 48000, format="WAV"), "only audio"),
    ],
)
def test_a_bad_picture_is_refused(foleyd, movie, tmp_path, spoil, cause):
    spoil(tmp_path / "bad.mp4", movie.read_bytes())
    assert cause in foleyd("run", "bad.mp4", "-o", "out", refused=True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ("{", "not valid JSON"),
        ({"events": [{"start": 2, "end": 1, "action": "knock"}]}, "before its start"),
        ({"events": [{"start": 1, "end": 2}]}, "needs words"),
        ({"events": [knock("a", 1), knock("a", 2)]}, "have the id a"),
        ({"events": [knock("../a", 1)]}, "events.0.id"),
        ({"events": [knock("a", 1, gain=3)]}, "events.0.gain"),
        ({"events": [knock("a", 100)]}, "the picture ends"),
    ],
)
def test_an_invalid_plan_is_refused(foleyd, movie, tmp_path, plan, cause):
    (tmp_path / "plan.json").write_text(plan if isinstance(plan, str) else json.dumps(plan))
    assert cause in foleyd("run", movie, "-o", "out", "--plan", "plan.json", refused=True)
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_refused(foleyd, movie, tmp_path):
    (tmp_path / "mix.wav").write_text("mine")
    assert "holds other files" in foleyd("run", movie, "-o", ".", refused=True)
    assert "not a foleyd project" in foleyd("show", ".", refused=True)
    assert [path.name for path in tmp_path.iterdir()] == ["mix.wav"]


def test_another_projects_files_are_refused(foleyd, project, movie, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps({"events": THREE_EVENTS}))
    foleyd("run", movie, "-o", "other", "--plan", "plan.json")
    before = files_in(project)
    for name in ("timeline.otio", "project.rpp", "plan.json"):
        assert "another project" in foleyd("sync", project, f"other/{name}", refused=True)
    assert files_in(project) == before


def test_the_bridge_and_the_command_line_stay_light():
    code = "import sys, foleyd.daemon.cli.calling; print({'torch', 'numpy', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_events_reach_the_client_before_the_plan(home, ball, tmp_path):
    found, stages = [], []
    with Client(
        on_progress=lambda stage, _: stages.append((stage, len(found))), on_found=found.extend
    ) as client:
        plan = client.run(write_cut(tmp_path / "a.otio", [(ball, 2, 3), (ball, 0, 2)]), tmp_path / "out").plan
    assert [event.hit for event in found] == [event.hit for event in plan.events]
    assert ("Making sounds", 5) in stages


def test_the_doctor_gives_a_remedy_for_each_finding(foleyd, home, tmp_path, settings_of_test):
    foleyd("install", "reaper", "--folder", tmp_path)
    assert {"subject": "reaper", "state": "ok"}.items() < foleyd("doctor")["findings"][4].items()
    (tmp_path / "Scripts/foleyd/lib/apply.lua").write_text("-- from another version")
    settings_of_test(library=str(tmp_path / "unplugged"), stable_audio={"name": "a", "folder": str(tmp_path)})
    with Client() as client:
        findings = examine(client).findings
    foleyd("install", "reaper", "--remove")
    assert [one.subject for one in findings if one.state == "problem"] == [
        "reaper",
        "library",
        "Stable Audio",
    ]
    assert all(one.remedy for one in findings if one.state != "ok")
