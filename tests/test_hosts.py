"""The editor's work survives, in every host: the shipped scripts against a real daemon."""

import random
from contextlib import suppress

import pytest
from hosts import SESSIONS

from foleyd.bridge import Placement, Refused, edits


@pytest.fixture(params=SESSIONS)
def session(request, client, movie, tmp_path):
    return request.param(client, movie, tmp_path)


def test_only_a_renamed_item_is_made_again_and_keeps_the_editors_changes(session):
    timeline, cup, made = session.timeline, session.item("cup"), session.takes_made()
    timeline.move(cup, 1)
    timeline.set_gain(cup, -7)
    timeline.to_track(cup, "my track")
    timeline.rename(cup, 'glass "shatters" ]] \\ os.exit() é')
    timeline.mute(session.item("knock"), True)
    rain = session.item("rain")
    assert session.sync() is None
    event = session.events()["cup"]
    assert (event.hit, event.gain_db, event.placements[0].track) == (
        pytest.approx(4.01, abs=0.002),
        -7,
        "my track",
    )
    assert event.take.id in session.item("cup").path
    assert (session.takes_made(), session.events()["knock"].muted, session.item("rain")) == (
        made + 1,
        True,
        rain,
    )
    session.check_converged()


def test_an_edit_made_during_a_job_is_kept(session):
    session.apply(edits.Rename(id="cup", name="glass shatters"), edits.Delete(id="knock"))
    cup = session.item("cup")
    session.sync(meanwhile=lambda: session.timeline.move(cup, 1))
    assert cup in session.timeline.items
    session.sync()
    assert (session.events()["cup"].subject, session.events()["cup"].hit) == (
        "glass",
        pytest.approx(4.01, abs=0.002),
    )
    session.check_converged()


def test_a_locked_item_waits_and_reverts_nothing(session):
    cup = session.item("cup")
    start = cup.start
    session.lock(cup, True)
    session.apply(edits.Move(id="cup", to=5))
    assert (session.sync(), session.sync(), cup.start, session.events()["cup"].hit) == (None, None, start, 5)
    session.lock(cup, False)
    session.sync()
    session.check_converged()


def test_sounds_follow_the_picture_once_whether_or_not_the_host_rippled_them(session):
    timeline = session.timeline
    second = timeline.split(session.picture, 2)
    timeline.trim(second, head=2)
    timeline.move(second, -2)
    timeline.move(session.item("rain"), -2)
    session.sync()
    assert {name: round(event.hit, 2) for name, event in session.events().items()} == {"knock": 1, "rain": 4}
    session.check_converged()
    timeline.move(second, 2)
    timeline.trim(second, head=-2)
    session.sync()
    assert {name: round(event.hit, 2) for name, event in session.events().items()} == {
        "knock": 1,
        "cup": 3.01,
        "rain": 6,
    }
    session.check_converged()


def test_an_emptied_timeline_is_refused_in_the_host(session):
    plan = session.plan()
    for item in list(session.timeline.items):
        session.timeline.delete(item)
    assert "it is empty" in session.sync()
    assert session.plan() == plan


def host_edit(session, dice, serial):
    """Returns how many sounds the edit may cost."""
    timeline, item = session.timeline, dice.choice(session.ours())
    is_long = item.length > 0.25
    match dice.choice(["move", "trim", "split", "copy", "delete", "rename", "gain", "mute", "track"]):
        case "move":
            timeline.move(item, dice.uniform(-min(item.start, 1) / 2, 1))
        case "trim" if is_long:
            timeline.trim(
                item, head=dice.choice([0, item.length / 4]), tail=dice.choice([0, item.length / 4])
            )
        case "split" if is_long:
            timeline.split(item, item.length * dice.uniform(0.3, 0.7))
        case "copy":
            timeline.copy(item, dice.uniform(0.5, 2))
        case "delete" if len(session.ours()) > 2:
            timeline.delete(item)
        case "rename":
            timeline.rename(item, f"{dice.choice(['cup hits', 'chair scrapes', 'dog barks'])} {serial}")
            return item
        case "gain":
            timeline.set_gain(item, dice.randrange(-20, 6))
        case "mute":
            timeline.mute(item, dice.random() < 0.6)
        case "track":
            timeline.to_track(item, dice.choice(["mine", "props"]))
    return None


def daemon_edit(session, dice, serial):
    event = dice.choice(session.plan().events)
    pieces = [Placement(head=0, tail=0.1, fade_out=0.05), Placement(shift=0.3, head=0.1, tail=0.25, rate=0.5)]
    choices = [
        edits.Move(id=event.id, by=dice.uniform(0, 1)),
        edits.Adjust(
            id=event.id,
            gain_db=dice.randrange(-20, 6),
            pan=dice.choice([0, 0.5]),
            pitch=dice.choice([0, 1.5]),
        ),
        edits.Copy(id=event.id, to=event.hit + dice.uniform(0, 2)),
        edits.Rename(id=event.id, name=f"glass shatters {serial}"),
        *(
            [edits.Place(id=event.id, placements=pieces)]
            if event.take.seconds - event.take.attack > 0.3
            else []
        ),
        *([edits.Delete(id=event.id)] if len(session.plan().events) > 3 else []),
    ]
    with suppress(Refused):
        session.apply(dice.choice(choices))


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_on_both_sides_converge(session, seed):
    dice = random.Random(seed)
    for round_ in range(7):
        for step in range(dice.randrange(3)):
            daemon_edit(session, dice, f"d{round_}{step}")
        stored = {path.stem for path in (session.project / ".foleyd/takes").iterdir()}
        for step in range(dice.randrange(1, 4)):
            host_edit(session, dice, f"h{round_}{step}")
        assert session.sync() is None
        for event in session.plan().events:
            assert event.take.id in stored or f"-h{round_}" in event.take.label, "it was not redescribed"
        session.check_converged()
