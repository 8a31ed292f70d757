"""The sound-design agent, through the real SDK."""

import json
import threading
import time

import pytest
from doubles.models import marked
from movies import scene, write_movie
from samples import THREE_EVENTS, by_id

from foleyd.bridge import Client, FoleydError, Plan, Refused, edits

ADD = ("add_event", {"start": 4.5, "end": 4.7, "subject": "knuckles", "action": "knock"})
QUIETER = ("tune_volume", {"id": "rain", "by_db": -6})


@pytest.mark.parametrize("director", ["gemini", "open"])
def test_all_twelve_actions_land_as_one_revision(model_server, client, tmp_path, director):
    movie = write_movie(tmp_path / "a.mp4", 10, draw=lambda time: marked(scene(0)(0), 4.5 <= time < 5.1))
    out = tmp_path / "out"
    client.run(movie, out, plan=Plan(events=THREE_EVENTS))
    model_server.script = [
        [("query_events", {})],
        [("crop_footage", {"start": 4, "end": 6}), ("adjust_speed", {"slowdown": 16})],
        [("query_timestamps", {"description": "the knock"}), ADD, QUIETER],
        [("delete_event", {"id": "rain"}), ("roll_back", {"step": 2}), ("delete_event", {"id": "knock"})],
        [
            ("modify_description", {"id": "cup", "timbre": "glassy"}),
            ("modify_time", {"id": "rain", "start": 5, "end": 7}),
            ("modify_properties", {"id": "cup", "pitch": 2, "width": 2}),
        ],
        [("generate_audio", {}), ("mix_tracks", {})],
        "Done.",
    ]
    trial = client.edit(out, "make it tense", director=director, dry_run=True)
    results, asked = list(map(json.loads, model_server.results)), len(model_server.requests)
    assert {name for turn in model_server.script[:-1] for name, _ in turn} == set(model_server.tools)
    assert (results[0][0]["start"], results[3][0]["start"]) == (5, 4.5)
    assert results[-2]["cup"]["origin"] == "synthesized" and results[-1]["lufs"] < -10
    assert "Check the draft" in model_server.requests[-1]
    assert client.show(out).revision == 1

    done = client.edit(out, "make it tense", director=director)
    cup, added, rain = done.plan.events
    assert (done.revision, set(done.changed), len(model_server.requests)) == (2, set(trial.changed), asked)
    assert (cup.timbre, cup.pitch, added.hit, rain.start, rain.end, rain.gain_db) == (
        "glassy",
        2,
        4.5,
        5,
        7,
        -6,
    )
    assert client.history(out).revisions[0].label == "edit: make it tense"


def test_bad_calls_are_explained_and_change_nothing(model_server, client, project):
    model_server.script = [
        [
            ("tune_volume", {"id": "absent", "by_db": 1}),
            ("modify_properties", {"id": "cup", "gain_db": "loud"}),
            ("modify_time", {"id": "cup", "start": 4, "end": 2}),
            ("modify_time", {"id": "cup", "start": 400}),
            ("crop_footage", {"start": 50, "end": 60}),
            ("roll_back", {"step": 7}),
            ("format_disk", {}),
        ],
        "I could not.",
    ]
    with pytest.raises(Refused, match="I could not"):
        client.edit(project, "do it", director="gemini")
    assert [list(json.loads(result)) for result in model_server.results] == [["error"]] * 7
    assert client.show(project).revision == 1


@pytest.mark.parametrize(
    ("failures", "cause"),
    [([], "20 turns"), ([None, None, (400, {"error": {"code": "broken"}}, {})], "broken")],
)
def test_an_endless_loop_or_a_failure_halfway_changes_nothing(model_server, client, project, failures, cause):
    before, model_server.failures = client.show(project).plan, list(failures)
    model_server.script = [[ADD, QUIETER]]
    with pytest.raises(FoleydError, match=cause):
        client.edit(project, "more", director="gemini")
    assert client.show(project).plan == before


def test_the_draft_is_merged_with_what_the_editor_did_meanwhile(model_server, client, project):
    def edit_meanwhile(*changes):
        def work():
            while not model_server.active:
                time.sleep(0.01)
            with Client() as other:
                other.apply(project, *changes)

        threading.Thread(target=work).start()

    model_server.script, model_server.delay = [[ADD, QUIETER], "Done."], 0.4
    edit_meanwhile(edits.Move(id="rain", by=1), edits.Copy(id="cup", to=10))
    events = by_id(client.edit(project, "more", director="gemini"))
    assert (len(events), events["rain"].start, events["rain"].gain_db) == (5, 7, -6)
    edit_meanwhile(edits.Adjust(id="rain", gain_db=3))
    with pytest.raises(Refused, match="gain_db of rain"):
        client.edit(project, "again", director="gemini")
    assert by_id(client.show(project))["rain"].gain_db == 3


def test_a_key_alone_does_not_start_the_agent(model_server, foleyd, project):
    foleyd("edit", project, "make it tense and unforgettable", refused=True)
    assert model_server.requests == []
