"""What is particular to REAPER's scripts."""

import re
import shlex
import subprocess
import time
from pathlib import Path

import pytest
from doubles.reaper import Reaper
from hosts import ReaperSession
from samples import attack_near

from foleyd.bridge import Client, edits
from foleyd.clients.install import install

ROOT = Path(__file__).parents[1]


@pytest.fixture
def session(client, movie, tmp_path):
    return ReaperSession(client, movie, tmp_path)


@pytest.fixture
def reaper(client, tmp_path):
    client.start()
    install(client.home, "reaper", tmp_path)
    return Reaper(tmp_path / "Scripts/foleyd", tmp_path / "film.rpp")


def test_foley_is_added_to_the_selection_as_one_undo_step(reaper, ball):
    project = reaper.project
    project.select(project.insert(ball, 10, 2))
    project.insert(ball, 20, 3, offset=2)
    steps = project.position
    assert reaper.run("Add foley") is None
    sounds = project.items[2:]
    assert [item.start + item.values["D_SNAPOFFSET"] for item in sounds] == pytest.approx(
        [10 + 14 / 24, 10 + 40 / 24], abs=0.07
    )
    for item in sounds:
        assert attack_near(item.path, item.values["D_SNAPOFFSET"]) == pytest.approx(
            item.values["D_SNAPOFFSET"], abs=1e-4
        )
        assert (item.values["B_LOOPSRC"], item.values["D_FADEINLEN"], item.take.source.peak_steps) == (
            0,
            0,
            [0, 1, 1, 2],
        )
        assert (item.track.values["P_NAME"], item.name.split()[1]) == ("props", "bounces")
    assert (project.position, project.history[-1][0]) == (steps + 1, "foleyd: add")
    project.undo()
    project.select()
    project.time_selection = (10.0, 12.0)
    reaper.run("Add foley")
    assert len(project.items) == 4
    project.time_selection = (0.0, 0.0)
    reaper.run("Add foley")
    assert len(project.items) == 7


def test_offline_media_is_named_and_nothing_is_made(reaper, tmp_path):
    reaper.project.insert(tmp_path / "gone.mov", 0, 5)
    assert "offline: gone.mov" in reaper.run("Add foley")
    assert "no foley yet" in reaper.run("Sync now")
    assert not (tmp_path / "film foley").exists()


def test_another_take_is_a_reaper_take_and_can_be_switched_back(session):
    cup, first = session.item("cup"), session.events()["cup"].take.id
    session.timeline.select(cup)
    session.host.run("Another take")
    assert (len(cup.takes), cup.name, first in cup.path) == (2, "cup hits table", False)
    session.check_converged()
    cup.take = cup.takes[0]
    made = session.takes_made()
    session.sync()
    assert (session.events()["cup"].take.id, session.events()["cup"].hit, session.takes_made()) == (
        first,
        3.01,
        made,
    )
    session.check_converged()


def test_take_levels_rate_and_fades_are_read_and_kept(session):
    cup = session.item("cup")
    on_take = {"D_VOL": -0.5, "D_PAN": -0.25, "D_PITCH": 1.0, "D_PLAYRATE": 2.0, "B_PPITCH": 0.0}
    session.timeline.set(cup, on_take, D_FADEOUTLEN=0.05, D_LENGTH=cup.length / 2)
    session.timeline.rename(cup, "glass shatters")
    cup.track.values["D_VOL"] = 0.5
    session.sync()
    event = session.events()["cup"]
    assert (
        round(event.gain_db, 2),
        event.pan,
        event.pitch,
        event.placements[0].rate,
        event.placements[0].fade_out,
    ) == (-6.02, -0.25, 13, 2, 0.05)
    assert on_take.items() <= cup.take.values.items()
    assert "track faders" in session.host.console
    session.check_converged()


def test_glued_items_become_a_recorded_take(session, tmp_path):
    session.timeline.set_gain(session.item("cup"), -6)
    glued = session.timeline.glue([session.item("knock"), session.item("cup")], tmp_path)
    session.sync()
    events = session.events()
    assert (list(events), events["knock"].take.origin, events["knock"].action) == (
        ["knock", "rain"],
        "recorded",
        "knock",
    )
    session.client.show(session.project)
    assert attack_near(session.project / "mix.wav", 3.01) == pytest.approx(3.01, abs=1e-4)
    session.timeline.move(glued, 1)
    session.sync()
    assert (session.events()["knock"].hit, session.events()["knock"].take, "glued" in glued.path) == (
        2,
        events["knock"].take,
        True,
    )


def test_reapers_undo_brings_back_a_deleted_event_and_an_old_take(session):
    before = session.events()
    session.timeline.delete(session.item("rain"))
    session.timeline.rename(session.item("cup"), "glass shatters")
    session.sync()
    made = session.takes_made()
    session.timeline.undo(3)
    session.sync()
    assert (session.events(), session.takes_made()) == (before, made)


def test_a_project_reopened_without_saving_reverts_nothing(session):
    saved, steps = dict(session.timeline.extended), session.timeline.position
    session.apply(edits.Move(id="cup", to=5), edits.Copy(id="knock", to=2))
    session.sync()
    session.timeline.undo(session.timeline.position - steps)
    session.timeline.extended = saved
    session.sync()
    assert [event.hit for event in session.plan().events] == [1, 2, 5, 6]
    assert len(session.ours()) == 4


def test_a_reply_waits_for_its_own_tab(session):
    host = session.host
    session.apply(edits.Move(id="cup", to=5))
    script = host.start("Sync now")
    host.open_tab()
    mailbox = session.client.home.mailbox
    host.until(lambda: not list(mailbox.glob("*.request")))
    assert (host.project.items, host.project.tracks, bool(script.deferred)) == ([], [], True)
    host.project = session.timeline
    host.until(lambda: not script.deferred)
    session.check_converged()


def test_live_sync_follows_both_sides_and_leaves_redo_alone(session):
    host, timeline = session.host, session.timeline
    live = host.start("Live sync")
    timeline.rename(session.item("cup"), "glass shatters")
    host.until(lambda: "glass" in session.item("cup").path)
    session.apply(edits.Adjust(id="rain", muted=True))
    host.until(lambda: session.item("rain").muted)
    timeline.undo()
    position, until = timeline.position, time.monotonic() + 0.6
    host.until(lambda: time.monotonic() > until)
    assert (timeline.position, len(timeline.history), host.toggled) == (position, position + 2, True)
    live.end()
    assert (host.toggled, host.boxes) == (False, [])


def test_a_gap_is_marked_until_it_has_a_sound(session):
    session.timeline.time_selection, session.host.typed = (10.0, 11.0), "dog barks, hoarse"
    session.host.run("Add event")
    gap = session.ours()[-1]
    assert ("animals" in gap.values["P_NOTES"], gap.name, gap.length) == (
        True,
        "dog barks, hoarse",
        pytest.approx(1),
    )
    session.timeline.rename(gap, "door closes")
    session.sync()
    assert (gap.values["P_NOTES"], gap.values["I_CUSTOMCOLOR"]) == ("", 0)


def test_the_documented_script_runs(session, tmp_path):
    example = re.search(r"```lua\n(.*?)```", (ROOT / "docs/reaper.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "mine.lua").write_text(example.replace("reaper.GetResourcePath()", f"[[{tmp_path}]]"))
    assert session.host.run(tmp_path / "mine.lua") is None
    assert "cup: 3.01" in session.host.console
    assert session.item("rain").gain_db == pytest.approx(-3)


def test_the_self_test_passes_and_starts_the_daemon(tmp_path):
    with Client(tmp_path / "home") as client:
        install(client.home, "reaper", tmp_path)
        reaper, started = Reaper(tmp_path / "Scripts/foleyd"), []
        reaper.execute = lambda command: started.append(subprocess.Popen(shlex.split(command))) or "0\n"
        assert reaper.run("Self-test") is None
        client.stop()
    assert started[0].wait() == 0
    assert (tmp_path / "home/self-test-report.txt").read_text().endswith("Passed.\n")
    assert reaper.tabs[0].items == []


def test_every_action_is_registered_and_in_the_package(reaper):
    reaper.run("Register actions")
    header = (ROOT / "clients/reaper/foleyd/foleyd - Register actions.lua").read_text()
    assert sorted(reaper.registered) == sorted(re.findall(r"\[main\] (.*)", header)) != []
