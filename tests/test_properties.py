"""Seeded property tests of the plan, its history and its timelines."""

import tempfile
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import THREE_EVENTS

from foleyd.bridge import Event, Placement, Plan, Refused, Take, edits
from foleyd.bridge.arrangement import arrange
from foleyd.bridge.filenames import event_file
from foleyd.bridge.otio_adapters.otio_reader import from_timeline
from foleyd.bridge.otio_adapters.rpp_reader import read_rpp
from foleyd.bridge.otio_adapters.rpp_writer import write_rpp
from foleyd.bridge.picture import Picture
from foleyd.bridge.plan import in_order
from foleyd.bridge.timecode import frames_in

words = st.text(st.sampled_from("ab é音\"'`#<>|\\,%"), min_size=1, max_size=8).filter(
    lambda text: "a" in text or "é" in text
)
levels = {
    "gain_db": st.floats(-60, 12),
    "pan": st.floats(-1, 1),
    "pitch": st.floats(-12, 12),
    "muted": st.booleans(),
}
placements = st.builds(
    Placement,
    track=st.none() | st.just("mine"),
    shift=st.floats(0, 3),
    head=st.none() | st.floats(0, 0.1),
    tail=st.none() | st.floats(0.2, 1),
    rate=st.sampled_from([1, 0.5, 1.25]),
    fade_in=st.floats(0, 0.1),
    fade_out=st.floats(0, 0.1),
)


@st.composite
def plans(draw):
    events = []
    for number in range(draw(st.integers(1, 6))):
        take = Take(
            id=f"{number:012x}", label="sound", origin="synthesized", source="", recipe="", seconds=4,
            attack=draw(st.floats(0, 1)), sustained=draw(st.booleans()), channels=1, track="props",
        )  # fmt: skip
        start = draw(st.floats(0, 5) | st.floats(7000, 7005))
        events.append(
            Event(
                id=f"e_{number}", start=start, end=start + draw(st.floats(0.3, 2)), subject=draw(words),
                timbre=draw(st.none() | words), placements=draw(st.lists(placements, min_size=1, max_size=3)),
                take=take, audio=event_file("abcdef", f"e_{number}", take),
                **{name: draw(values) for name, values in levels.items()},
            )
        )  # fmt: skip
    rate = draw(st.sampled_from([Fraction(24), Fraction(25), Fraction(24000, 1001), Fraction(30000, 1001)]))
    picture = Picture(name="scene", rate=rate, duration=7200, start_frame=86400)
    return Plan(project="abcdef", revision=1, events=in_order(events), picture=picture)


@given(plans())
@settings(max_examples=60)
def test_plan_to_otio_to_plan_loses_nothing(plan):
    timeline = otio.adapters.read_from_string(plan.model_dump_json(), "foleyd_plan")
    saved = otio.adapters.read_from_string(timeline.to_json_string())
    assert Plan.model_validate_json(otio.adapters.write_to_string(saved, "foleyd_plan")) == plan


@given(plans())
@settings(max_examples=60)
def test_the_clips_alone_say_what_the_plan_says(plan):
    wanted = arrange(plan)
    timeline = otio.adapters.read_from_string(plan.model_dump_json(), "foleyd_plan")
    for read in (from_timeline(timeline), read_rpp(write_rpp(wanted))):
        assert (read.rate, read.start_frame, read.stamp) == (wanted.rate, wanted.start_frame, wanted.stamp)
        for found, item in zip(read.items, wanted.items, strict=True):
            for field in (
                "name",
                "track",
                "path",
                "start",
                "end",
                "offset",
                "rate",
                "fade_in",
                "fade_out",
                *levels,
            ):
                assert getattr(found, field) == pytest.approx(getattr(item, field), abs=3e-5), field


ids, times = st.sampled_from(["knock", "cup", "rain", "e4"]), st.floats(0, 11)
any_edit = st.one_of(
    st.builds(edits.Move, id=ids, to=times),
    st.builds(edits.Copy, id=ids, to=times),
    st.builds(edits.Trim, id=ids, start=st.none() | times, end=st.none() | times),
    st.builds(edits.Place, id=ids, placements=st.lists(placements, min_size=1, max_size=2)),
    st.builds(edits.Rename, id=ids, name=st.sampled_from(["glass shatters", "chair scrapes", "dog barks"])),
    st.builds(edits.Adjust, id=ids, **levels),
    st.builds(edits.Retake, id=ids),
    st.builds(edits.Delete, id=ids),
    st.builds(edits.Restyle, style=st.just("huge")),
)


@given(st.lists(st.lists(any_edit, min_size=1, max_size=3), max_size=6))
@settings(max_examples=25)
def test_as_many_undos_as_edits_give_the_first_plan(client, movie, revisions):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        history = [client.run(movie, folder, plan=Plan(events=THREE_EVENTS), wait=False).plan]
        for revision in revisions:
            with suppress(Refused):
                client.apply(folder, *revision)
            if (plan := client.show(folder, wait=False).plan) != history[-1]:
                history.append(plan)
        for earlier in history[-2::-1]:
            undone = client.undo(folder, wait=False)
            assert (undone.plan, undone.synthesized) == (earlier, ())
        with pytest.raises(Refused, match="nothing to undo"):
            client.undo(folder)
        assert [client.redo(folder, wait=False).plan for _ in history[1:]] == history[1:]


@given(st.integers(0, 2_000_000), st.sampled_from([24, 25, 24000 / 1001, 30000 / 1001, 60000 / 1001]))
def test_timecodes_agree_with_opentimelineio(frame, rate):
    assert frames_in(otio.opentime.RationalTime(frame, rate).to_timecode(), rate) == frame
