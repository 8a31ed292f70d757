"""The watch folder."""

import json
import shutil
import time

import pytest
from movies import read_frames, write_movie
from samples import Editor, files_in, write_cut
from watching import Watcher, until


@pytest.fixture
def watcher(home, tmp_path):
    watcher = Watcher(tmp_path / "in", tmp_path / "in" / "out")
    yield watcher
    watcher.kill()
    assert "Traceback" not in (tmp_path / "watch.log").read_text()


def gains(plan):
    return {event["gain_db"] for event in plan["events"]}


def test_pictures_instructions_and_edits_are_each_done_once(watcher, foleyd, ball, tmp_path):
    inbox = watcher.inbox
    (inbox / "Scène 1.TXT").write_bytes(b"\xef\xbb\xbf\r\n# notes\r\neverything 2 dB quieter\r\n\r\n")
    shutil.copy(ball, inbox / "Scène 1.MP4")
    for litter in (".DS_Store", "._Scène 1.MP4", "Thumbs.db", "next.mp4.part"):
        (inbox / litter).write_text("litter")
    watcher.start()
    assert gains(watcher.done("Scène 1", 2)) == {-2}
    assert "another watcher" in foleyd("watch", inbox, "-o", watcher.out, refused=True, as_json=False)

    watcher.kill()
    with (inbox / "Scène 1.TXT").open("a") as file:
        file.write("make the horse louder\neverything 3 dB quieter\n")
    write_movie(inbox / "Scène 1.mov", 1)
    dropped = {name: data for name, data in files_in(inbox).items() if "/" not in name}
    watcher.start()
    assert 'line 5: "horse"' in watcher.error("Scène 1.TXT")
    assert gains(watcher.plan("Scène 1")) == {-5} and watcher.done("Scène 1-mov")
    assert {name: data for name, data in files_in(inbox).items() if "/" not in name} == dropped
    assert sorted(path.name for path in watcher.out.glob("[!.]*") if path.is_dir()) == [
        "Scène 1",
        "Scène 1-mov",
    ]

    editor = Editor(watcher.out / "Scène 1/timeline.otio")
    editor.clip("bounces").name = "glass shatters"
    editor.save(tmp_path / ".saving.otio").rename(inbox / "my edit.otio")
    until(lambda: watcher.plan("Scène 1")["events"][0]["action"] == "shatters")
    plan = watcher.plan("Scène 1")
    del plan["events"][1:]
    (watcher.out / "Scène 1/plan.json").write_text(json.dumps(plan))
    until(lambda: watcher.plan("Scène 1")["revision"] > plan["revision"])
    assert len(watcher.plan("Scène 1")["events"]) == 1


def test_a_copy_is_taken_only_when_whole_and_junk_stops_nothing(watcher, tmp_path):
    stream = write_movie(tmp_path / "a.ts", 4).read_bytes()
    fast = write_movie(tmp_path / "b.mp4", 4, options={"movflags": "+faststart"}).read_bytes()
    (watcher.inbox / "junk.mp4").write_text("junk")
    (watcher.inbox / "closed.mp4").write_bytes(fast[: len(fast) // 2])
    (watcher.inbox / "preallocated.mp4").write_bytes(fast[: len(fast) // 3].ljust(len(fast), b"\0"))
    watcher.start()
    assert "not a movie" in watcher.error("junk.mp4") and "truncated" in watcher.error("closed.mp4")
    with (watcher.inbox / "stalled.ts").open("wb", buffering=0) as stalled:
        stalled.write(stream[: len(stream) // 2])
        time.sleep(2.5)
        assert watcher.state("stalled") is watcher.state("preallocated") is None
        stalled.write(stream[len(stream) // 2 :])
    for name in ("closed", "preallocated"):
        (watcher.inbox / f"{name}.mp4").write_bytes(fast)
    plans = [watcher.done(name) for name in ("stalled", "closed", "preallocated")]
    assert [(plan["revision"], plan["picture"]["duration"]) for plan in plans] == [(1, 4)] * 3
    assert [path.name for path in watcher.out.glob("*.error.txt")] == ["junk.mp4.error.txt"]
    assert watcher.state("junk") == "failed"


def test_a_new_version_carries_the_work_and_keeps_the_old_deliverables(watcher, ball):
    inbox, images = watcher.inbox, [image for _, image in read_frames(ball)]
    write_cut(inbox / "cut.otio", [("elsewhere/reel.mp4", 0, 3)])
    watcher.start()
    assert "offline" in watcher.error("cut.otio")
    shutil.copy(ball, inbox / "reel.mp4")
    (inbox / "reel.txt").write_text("make the last bounce metallic")
    first = watcher.done("reel", 2)
    before = files_in(watcher.out / "reel")
    write_movie(inbox / "reel_v2.mp4", 4, draw=lambda time: images[round(time * 24) + 24])
    second = watcher.done("reel_v2", 3)
    assert (second["events"][-1]["timbre"], second["events"][-1]["hit"]) == (
        "metallic",
        pytest.approx(first["events"][-1]["hit"] - 1),
    )
    assert files_in(watcher.out / "reel") == before and watcher.done("cut")["events"]

    write_movie(inbox / "reel_v3.mp4", 2, seed=5)
    assert watcher.done("reel_v3")["project"] != first["project"]
    write_movie(inbox / "reel.mp4", 1, seed=6)
    until(lambda: (watcher.out / "reel.replaced-1").exists())
    assert "line 1" in watcher.error("reel.txt") and watcher.plan("reel")["picture"]["duration"] == 1
    assert files_in(watcher.out / "reel.replaced-1")["mix.wav"] == before["mix.wav"]
