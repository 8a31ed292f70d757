"""Spotting with a vision-language model: the real SDK against a server that watches what it is sent."""

import json

import pytest
from doubles.models import KEY, marked
from hypothesis import given
from hypothesis import strategies as st
from movies import read_frames, scene, write_movie
from samples import files_in

from foleyd.bridge import Client, Event, FoleydError, Refused
from foleyd.daemon.cli.demo import BOUNCE_FRAMES, RATE
from foleyd.daemon.spotting.seams import joined, windows
from foleyd.daemon.spotting.views import Sighting

KNOCKS = [0.5, 2.0, 4.25, 8.25, 9.0, 9.75, 14.5, 18.25, 21.0]
SCRAPE = (5.0, 16.0)


@pytest.fixture(scope="module")
def knocking(tmp_path_factory):
    shots = scene(1), scene(2)

    def draw(time):
        knock = any(0 <= time - at + 1e-6 < 0.25 for at in KNOCKS)
        return marked(shots[time >= 18](time), knock, SCRAPE[0] <= time < SCRAPE[1])

    return write_movie(tmp_path_factory.mktemp("movie") / "geheime Szene é.mp4", 22, draw=draw)


@pytest.mark.parametrize("spotter", ["gemini", "open"])
def test_events_map_back_across_windows_and_cuts_and_nothing_is_paid_twice(
    model_server, home, knocking, spotter
):
    stages, model_server.delay = [], 0.2
    with Client(on_progress=lambda stage, _: stages.append(stage)) as client:
        spotted = client.spot(knocking, spotter=spotter)
        asked = len(model_server.requests)
        assert client.spot(knocking, spotter=spotter).plan == spotted.plan
    assert len(model_server.requests) == asked <= 3 * (3 if spotter == "gemini" else 6)
    assert model_server.most_active > 1
    knocks = [event for event in spotted.plan.events if event.action == "knock"]
    assert [event.hit for event in knocks] == pytest.approx(KNOCKS, abs=0.12)
    assert len({event.cue for event in knocks}) == 2 and knocks[0].pan < 0
    scrapes = [
        edge for event in spotted.plan.events if event not in knocks for edge in (event.start, event.end)
    ]
    assert scrapes == pytest.approx(SCRAPE, abs=0.11)
    assert any("disagreed" in request for request in model_server.requests)
    assert not any("geheime" in request for request in model_server.requests)
    assert not any(KEY.encode() in data for data in files_in(home).values())
    if spotter == "gemini":
        assert (
            "gemini-4-hydrogen-001" in spotted.notes[0] and "about $" in stages[stages.index("Spotting") - 1]
        )


def test_a_late_answer_is_snapped_to_the_contact(model_server, client, ball, tmp_path):
    images = [image for _, image in read_frames(ball)]

    def draw(time):
        frame = round(time * RATE)
        return marked(images[frame], any(2 <= frame - bounce < 6 for bounce in BOUNCE_FRAMES))

    plan = client.spot(write_movie(tmp_path / "late.mp4", 5, draw=draw), spotter="gemini").plan
    late = sorted(
        abs(event.hit * RATE - frame) for event, frame in zip(plan.events, BOUNCE_FRAMES, strict=True)
    )
    assert late[len(late) // 2] < 1


def test_a_key_alone_sends_nothing_and_a_setting_is_consent(
    model_server, foleyd, ball, settings_of_test, monkeypatch
):
    foleyd("run", ball, "-o", "out")
    assert model_server.requests == []
    settings_of_test(spotter="gemini", cost_cap=0.001)
    assert "cost_cap" in foleyd("spot", ball, refused=True)
    settings_of_test(spotter="gemini")
    foleyd("spot", ball, "--spotter", "local")
    assert model_server.requests == []
    foleyd("spot", ball)
    assert model_server.requests
    monkeypatch.delenv("GEMINI_API_KEY")
    assert "GEMINI_API_KEY" in foleyd("spot", ball, refused=True)


def error(status, code, **headers):
    return status, {"error": {"code": code, "message": f"{code} for {KEY}"}}, headers


def reply(text, status="completed", tokens=70, **more):
    steps = [{"type": "model_output", "content": [{"type": "text", "text": text}]}]
    usage = {
        "total_input_tokens": tokens,
        "input_tokens_by_modality": [{"modality": "video", "tokens": tokens}],
    }
    return 200, {"id": "x", "status": status, "steps": steps, "usage": usage, **more}, {}


def chat(reason):
    return 200, {"choices": [{"finish_reason": reason, "message": {"content": "{"}}]}, {}


NOTHING = '{"scene": "", "sounds": []}'
TOO_LATE = {"subject": "", "action": "hit", "object": "", "kind": "hit", "number": 0, "intensity": 1, "x": 0}
AT_ONCE = {"retry-after": 0}


@pytest.mark.parametrize(
    ("spotter", "failures", "cause"),
    [
        ("gemini", [error(401, "authentication")], "401.*authentication"),
        ("gemini", [error(404, "model_not_found")], "model_not_found"),
        ("gemini", [error(400, "failed_precondition")], "failed_precondition"),
        ("gemini", [error(429, "quota_exceeded")], "quota_exceeded"),
        ("gemini", [error(503, "unavailable", **AT_ONCE)] * 5, "503"),
        ("gemini", [reply('{"scene": "a', "incomplete")], "cut off"),
        ("gemini", [reply("", "requires_continuation", continuation_token="YQ==")], "cut off"),
        ("gemini", [reply("", "failed", errors=[{"code": "safety", "message": "blocked"}])], "blocked"),
        ("gemini", [(200, {}, {})], "refused or failed"),
        ("gemini", [(200, "<html>", AT_ONCE)], "HTTP 200|refused or failed"),
        ("gemini", [reply("I cannot help with that.")], "not what was asked"),
        ("gemini", [reply(NOTHING, tokens=0)], "without having read"),
        (
            "gemini",
            [None, reply(json.dumps({"events": [TOO_LATE | {"start": 900, "end": 901}]}))],
            "impossibly",
        ),
        ("gemini", [reply(NOTHING, tokens=4_000_000)], "cap is"),
        ("open", [chat("length")], "cut off"),
        ("open", [chat("content_filter")], "refused"),
        ("open", [(200, "<html>", {})], "chat completion"),
        ("open", [(404, "no such model", {})], "404"),
    ],
)
def test_a_failure_is_never_no_events(model_server, client, tmp_path, spotter, failures, cause):
    movie, model_server.failures = write_movie(tmp_path / "short.mp4", 0.3), list(failures)
    with pytest.raises(FoleydError, match=cause) as raised:
        client.run(movie, tmp_path / "out", spotter=spotter)
    assert KEY not in str(raised.value) and not isinstance(raised.value, Refused)
    assert len(model_server.requests) == len(failures) and not (tmp_path / "out").exists()
    assert client.spot(movie, spotter=spotter).plan.events == ()


def test_passing_failures_are_retried(model_server, client, tmp_path):
    movie = write_movie(tmp_path / "short.mp4", 1, draw=lambda time: marked(scene(0)(0), time >= 0.5))
    model_server.failures = [(0, "", {}), error(429, "rate_limit_exceeded", **AT_ONCE)]
    assert len(client.spot(movie, spotter="gemini").plan.events) == 1


@given(st.lists(st.integers(1, 99), unique=True), st.randoms(), st.sampled_from([5, 12]))
def test_no_hit_is_lost_or_doubled_at_a_seam(slots, random, longest):
    hits, spans = sorted(0.4 * slot for slot in slots), windows((0, 40), longest)

    def seen(hit):
        at = hit + random.uniform(-0.06, 0.06)
        return Sighting("hit", Event(start=at, end=at + 0.15, action=random.choice(["knock", "tap"])))

    found = joined(spans, ([seen(hit) for hit in hits if start <= hit < end] for start, end in spans))
    assert sorted(event.hit for _, event in found) == pytest.approx(hits, abs=0.061)
