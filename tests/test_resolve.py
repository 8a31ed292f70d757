"""What is particular to Resolve's scripts."""

import pytest
import soundfile
from doubles.resolve import Host
from hosts import OldResolveSession, ResolveSession, StudioSession
from samples import attack_near, rms

from foleyd.bridge import Placement, edits
from foleyd.clients.install import install


@pytest.fixture
def host(client, tmp_path):
    client.start()
    install(client.home, "resolve", tmp_path)
    return Host(tmp_path)


@pytest.fixture
def session(client, movie, tmp_path):
    return ResolveSession(client, movie, tmp_path)


def test_foley_is_added_to_the_clip_the_marks_and_the_timeline(host, ball):
    timeline = host.timeline
    timeline.insert(ball, 0, 2)
    timeline.insert(ball, 4, 3, offset=2)
    assert "in and an out" in host.run("Add foley from in to out")
    counts = []
    timeline.marks = {"video": {"in": 96, "out": 119}}
    for script in ("Add foley to clip", "Add foley from in to out", "Add foley to timeline"):
        assert host.run(script) is None
        counts.append(len(timeline.items) - 2)
    assert counts == [2, 3, 5]
    assert {(item.track.name, item.track.kind) for item in timeline.items[2:]} == {("props", "mono")}
    pool = host.app.project.pool
    assert (host.app.page, pool.current, [folder.name for folder in pool.root.folders]) == (
        "fairlight",
        pool.root,
        ["foleyd"],
    )


def test_offline_media_is_named_in_a_red_marker(host, tmp_path):
    host.timeline.insert(tmp_path / "gone.mov", 0, 5)
    assert "offline: gone.mov" in host.run("Add foley to timeline")


def test_a_hit_between_frames_has_its_remainder_in_the_file(session):
    session.apply(edits.Move(id="cup", to=4.0271))
    session.sync()
    cup = session.item("cup")
    assert cup.start - cup.offset + attack_near(cup.path, 0.03) == pytest.approx(4.0271, abs=3e-5)


def test_before_21_1_levels_are_read_from_the_export_baked_and_added_to(client, movie, tmp_path):
    session = OldResolveSession(client, movie, tmp_path)
    rain = session.item("rain")
    dry = rms(rain.path, rain.offset, rain.offset + 1)
    rain.properties["AudioVolume"], rain.fades["FadeOut"] = -6, 24
    session.sync()
    session.apply(edits.Move(id="rain", by=1), edits.Adjust(id="cup", pan=1))
    session.sync()
    rain, cup = session.item("rain"), session.item("cup")
    assert "_baked" in rain.path
    assert rms(rain.path, rain.offset, rain.offset + 1) == pytest.approx(dry / 2, rel=0.05)
    assert rms(rain.path, rain.offset + 2.9, rain.offset + 3) < dry / 15
    assert (cup.track.kind, abs(soundfile.read(cup.path)[0][:, 0]).max()) == ("stereo", 0)
    rain.properties["AudioVolume"] = 2
    session.sync()
    assert (session.events()["rain"].gain_db, session.events()["rain"].placements[0].fade_out) == (
        -4,
        pytest.approx(1.001),
    )


def test_pitch_speed_colour_and_markers_outlast_a_new_take(session):
    cup = session.item("cup")
    cup.semitones, cup.speed, cup.colour, cup.fades["FadeIn"], cup.properties["AudioPan"] = (
        3,
        2,
        "Teal",
        1,
        -40,
    )
    cup.AddMarker(1, "Green", "mine", "", 1, "")
    session.timeline.playhead = 73
    assert session.host.run("Another take") is None
    event, new = session.events()["cup"], session.item("cup")
    assert (event.seed, event.pitch, event.pan, event.placements[0].rate) == (1, 3, -0.4, 2)
    assert (new is cup, new.colour, new.markers, new.fades["FadeIn"], new.name) == (
        False,
        "Teal",
        cup.markers,
        1,
        "cup hits table",
    )
    session.timeline.selected = [session.item("knock")]
    session.host.run("Another take")
    assert [event.seed for event in session.plan().events] == [1, 1, 0]
    session.check_converged()


@pytest.mark.parametrize("kind", [ResolveSession, StudioSession])
@pytest.mark.parametrize("placements_that_work", [0, 2])
def test_nothing_is_lost_when_a_replacement_will_not_land(
    client, movie, tmp_path, kind, placements_that_work
):
    session, attempts = kind(client, movie, tmp_path), []
    old = session.item("cup").path
    session.host.app.rejects = lambda path: (
        "glass" in path and len(attempts.append(path) or attempts) > placements_that_work
    )
    pieces = [Placement(tail=0.1), Placement(head=0.2, tail=0.3)]
    session.apply(edits.Rename(id="cup", name="glass shatters"), edits.Place(id="cup", placements=pieces))
    session.sync()
    assert [item.path for item in session.ours()[1:-1]] == [old]
    session.host.app.rejects = lambda path: False
    session.sync()
    assert session.events()["cup"].subject == "glass"
    session.check_converged()


def test_it_works_without_the_export_and_without_its_marker(session):
    session.host.app.can_export = False
    session.apply(edits.Adjust(id="cup", pitch=2), edits.Move(id="rain", by=0.01))
    session.sync()
    session.timeline.markers.clear()
    revision = session.plan().revision
    session.sync()
    assert session.plan().revision == revision
    session.check_converged()


def test_a_reply_goes_to_its_own_timeline(session):
    project = session.host.app.project
    other = project.pool.CreateEmptyTimeline("other")
    session.apply(edits.Copy(id="cup", to=5))
    session.sync(meanwhile=lambda: project.SetCurrentTimeline(other))
    assert (len(session.ours()), other.items, project.timeline) == (4, [], other)


def test_an_imported_timeline_syncs_by_its_name(host, client, project, movie):
    plan = client.show(project).plan
    host.timeline.name = f"scene [foleyd {plan.project} r1]"
    host.timeline.insert(movie, 0, 12)
    knock = plan.events[0]
    host.timeline.insert(project / knock.audio, 2 - knock.take.attack, knock.take.seconds, track="props")
    assert host.run("Sync") is None
    assert [(event.id, event.hit) for event in client.show(project).plan.events] == [
        ("knock", pytest.approx(2, abs=1e-4))
    ]


@pytest.mark.parametrize("version", [(19, 1, 4), (21, 1, 0)])
def test_the_self_test_passes(host, client, version):
    host.app.version, before = version, host.timeline
    host.run("Self-test")
    report = (client.home.folder / "self-test-report.txt").read_text()
    assert report.endswith("Passed.\n") and host.app.GetVersionString() in report
    assert before.items == []
