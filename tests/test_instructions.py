"""The local reader, and instructions through each door."""

from collections import Counter
from pathlib import Path

import pytest
from hosts import ReaperSession, ResolveSession
from hypothesis import given
from hypothesis import strategies as st
from samples import by_id, files_in, knock
from wordings import cases, directed, verdict

from foleyd.bridge import Plan, Refused
from foleyd.bridge.draft import Draft
from foleyd.bridge.otio_adapters.plan_json import PlanArchive
from foleyd.daemon.directing.reader import read
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.directing.tokens import known_words

CASES = list(cases(Path(__file__).with_name("wordings.txt")))
PLAN = CASES[0][0]


def test_hundreds_of_wordings_are_read_and_none_wrongly():
    verdicts = {words: verdict(plan, words, outcomes) for plan, words, outcomes in CASES}
    assert {words: why for words, (kind, why) in verdicts.items() if kind == "wrong"} == {}
    assert Counter(kind for kind, _ in verdicts.values())["right"] > 0.98 * len(verdicts)


def test_a_selection_answers_it_and_settles_which():
    for words in (
        "make it louder",
        "make this knock louder",
        "the knock is too quiet",
        "selected items +4 dB",
    ):
        assert [event.id for event in directed(PLAN, words, ["k2"]).events if event.gain_db] == ["k2"]


def test_a_timecode_counts_from_the_pictures_start():
    plan = PLAN.but(picture=PLAN.picture.but(start_frame=90_000))
    moved = directed(plan, "move the mug to 01:00:13:05")
    assert next(event.hit for event in moved.events if event.id == "m") == 13.2


NUMBERS = ["0", "2", "-3", "1.5", "999999999999", "0:07", "99:99", "00:00:03:20", "1/0", "#", "x", "-1,2,3"]
WORDS = st.sampled_from(sorted(known_words())) | st.sampled_from([*NUMBERS, "the", "knock", "phone", "and"])


@given(st.data(), st.lists(WORDS | st.text(max_size=4), max_size=3))
def test_any_text_gives_edits_or_a_clean_refusal(data, noise):
    words = data.draw(st.sampled_from([words for plan, words, _ in CASES if plan is PLAN])).split()
    for word in noise:
        at = data.draw(st.integers(0, len(words)))
        words[at : at + data.draw(st.integers(0, 1))] = [word]
    try:
        assert read(" ".join(words), Scene(Draft(PLAN, PlanArchive(PLAN))), lambda *_: {}).edits
    except Refused as reason:
        assert str(reason)


def test_one_event_is_made_again_and_the_history_says_so(foleyd, client, movie, tmp_path):
    out = tmp_path / "out"
    client.run(movie, out, plan=Plan(events=[knock(f"k{at}", at) for at in (1, 2, 3)]), say="knocks -2 dB")
    before = files_in(out)
    trial = foleyd("edit", out, "make the second knock metallic", "--dry-run")
    assert (trial["changed"], trial["plan"]["events"][1]["timbre"]) == (["k2"], "metallic")
    assert "k1 knuckles knock at 1.00 s" in foleyd(
        "edit", out, "first knock up and delete the knock", refused=True
    )
    assert files_in(out) == before
    done = foleyd(
        "edit", out, "make the second knock metallic; add a splash at 5s and pan it left", "--no-wait"
    )
    assert done["changed"] == done["synthesized"] and len(done["changed"]) == 2
    history = foleyd("history", out, as_json=False)
    assert (
        "knocks -2 dB" in history and "k2: timbre None to metallic" in history and "added splash" in history
    )
    assert [(event.gain_db, event.timbre) for event in client.undo(out).plan.events] == [(-2, None)] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("louder " * 10_000, "2000 characters"),
        ("mach es lauter", "not understood"),
        ("cup, " * 390, ""),
    ],
)
def test_what_is_no_instruction_is_refused(foleyd, project, text, cause):
    assert cause in foleyd("edit", project, text, refused=True)


def test_another_word_for_an_event_is_found_by_meaning(client, movie, tmp_path):
    events = [knock("k", 1), {"id": "s", "start": 2, "end": 3, "subject": "saxophone", "action": "plays"}]
    client.run(movie, tmp_path / "out", plan=Plan(events=events))
    assert client.edit(tmp_path / "out", "mute the sax").changed == ("s",)


def test_in_reaper_the_selection_is_changed_and_one_undo_takes_it_back(client, movie, tmp_path):
    session = ReaperSession(client, movie, tmp_path)
    before = session.events()
    session.timeline.select(session.item("cup"))
    session.host.typed = "make it metallic and 6 dB quieter"
    assert session.host.run("Instruction") is None
    assert (session.item("cup").name, round(session.item("cup").gain_db)) == ("cup hits table, metallic", -6)
    session.check_converged()
    session.timeline.undo()
    assert session.sync() is None
    assert session.events() == before


def test_in_resolve_a_marker_is_obeyed_and_one_undo_takes_it_back(client, movie, tmp_path):
    session = ResolveSession(client, movie, tmp_path)
    before = session.events()
    session.host.python_api().GetProjectManager().GetCurrentProject().GetCurrentTimeline().AddMarker(
        74, "Blue", "foleyd: delay this by 12 frames", "", 1, ""
    )
    assert session.host.run("Instruction") is None
    assert [event.hit for event in session.events().values()] == [1, 3.51, 6]
    session.check_converged()
    assert by_id(client.undo(session.project)) == before
    assert session.sync() is None
    session.check_converged()
    assert session.events() == before


def test_a_timbre_that_another_event_has_is_still_a_wish(client, movie, tmp_path):
    out = tmp_path / "out"
    client.run(movie, out, plan=Plan(events=[knock(f"k{n}", n) for n in (1, 2, 3)]), wait=False)
    for text, changed in (
        ("make the second knock metallic and hollow", ("k2",)),
        ("make the first knock metallic", ("k1",)),
        ("make the last knock hollow", ("k3",)),
        ("mute the metallic knocks", ("k1", "k2")),
    ):
        assert client.edit(out, text, wait=False).changed == changed
