"""The cue sheet and page, exports and cleaning. Each file is read back by something that did not write it."""

import csv
import re
import shutil
from fractions import Fraction
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import aaf2
import numpy as np
import opentimelineio as otio
import pytest
import soundfile
import wavinfo
from hypothesis import given
from hypothesis import strategies as st
from movies import write_movie
from playwright.sync_api import sync_playwright
from samples import THREE_EVENTS, by_id, files_in, knock, listen

from foleyd.bridge import FoleydError, Plan
from foleyd.bridge.timecode import frames_in, timecode_of

HOSTILE = '=HYPERLINK("x") <img src=x onerror="window.ran=1"> ]]> & é'
NTSC = Fraction(30000, 1001)


@pytest.fixture
def reel(client, tmp_path):
    movie = write_movie(tmp_path / "reel #1 é.mov", 10, rate=NTSC, timecode="01:00:00;00")
    dog = {"id": "dog", "start": 4, "end": 4.5, "subject": "dog", "action": "barks"}
    events = [*THREE_EVENTS, dog, knock("odd", 1.11, subject=HOSTILE, gain_db=-6, pan=0.5, note="doubtful")]
    client.run(movie, tmp_path / "out", plan=Plan(events=events))
    return tmp_path / "out"


@given(
    st.integers(0, 2_000_000), st.sampled_from([(24, False), (NTSC, True), (NTSC, False), (2 * NTSC, True)])
)
def test_timecodes_are_those_of_opentimelineio(frame, format_):
    rate, drops = format_
    timecode = timecode_of(frame, rate, drops)
    assert frames_in(timecode, rate) == frame
    assert timecode == otio.opentime.RationalTime(frame, float(rate)).to_timecode(float(rate), drops)


def test_the_cue_sheet_has_timecodes_and_no_formulas(reel):
    assert (reel / "cues.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (reel / "cues.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert (rows["cup"]["timecode_hit"], rows["dog"]["origin"]) == ("01:00:03;00", "gap")
    assert (rows["odd"]["event"], rows["odd"]["gain_db"]) == (f"'{HOSTILE} knock", "-6.0")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_cue_page_plays_an_event_against_the_picture(reel):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, asked, faults = browser.new_page(viewport={"width": 1200, "height": 860}), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", faults.append)
        page.goto((reel / "cues.html").as_uri())
        assert page.locator(".lane b").all_inner_texts() == ["props", "props 2", "effects", "ambience"]
        assert HOSTILE in page.inner_text("#event-odd") and "do not make animals" in page.inner_text("tr.gap")
        assert page.evaluate("[...document.images].every(image => image.naturalHeight == 54) && !window.ran")
        page.evaluate("audio.addEventListener('play', () => window.heardAt = video.currentTime)")
        page.click("svg[data-event=rain]")
        page.wait_for_function("audio.currentTime > 1.1")
        assert page.evaluate("heardAt") == pytest.approx(6, abs=0.3)
        assert page.evaluate("video.muted && audio.src.includes('rain-falls')")
        page.screenshot(path=reel.parent / "cues.png")
        browser.close()
    assert faults == [] and {url.partition(":")[0] for url in asked} <= {"file", "data"}


def rebuilt(placed, like):
    mix = np.zeros((len(like) + 48000, 2))
    for first, path in placed:
        audio = soundfile.read(path)[0]
        mix[first : first + len(audio)] += audio
    return np.abs(mix[: len(like)] - like).max()


def local(url):
    return Path(unquote(urlparse(url).path))


def test_stamped_wavs_with_ucs_names_add_up_to_the_mix(foleyd, reel, tmp_path):
    names = foleyd("export", reel, "wav", "-o", "wavs")["files"]
    assert [name.partition("_")[0] for name in names] == ["DOORKnck", "DOORKnck", "RAIN", "WOODImpt"]
    assert all(re.fullmatch(r"[A-Za-z]+_[\w-]{1,25}_foleyd_reel-1-e\.wav", name, re.ASCII) for name in names)
    zero = wavinfo.WavInfoReader(reel / "mix.wav").bext.time_reference
    paths = [tmp_path / "wavs" / name for name in names]
    placed = [(wavinfo.WavInfoReader(path).bext.time_reference - zero, path) for path in paths]
    assert zero > 0 and rebuilt(placed, listen(reel / "mix.wav")) < 1e-6
    assert "exists" in foleyd("export", reel, "wav", "-o", "wavs", refused=True)


def test_final_cut_xml_places_files_that_add_up_to_the_mix(client, reel, tmp_path):
    client.export(reel, "xml", tmp_path / "for premiere")
    root = ElementTree.parse(next((tmp_path / "for premiere").glob("*.xml")))
    items = root.findall(".//sequence/media/audio/track/clipitem")
    placed = [
        (round(int(item.findtext("start")) / NTSC * 48000), local(item.findtext("file/pathurl")))
        for item in items
    ]
    assert rebuilt(placed, listen(reel / "mix.wav")) < 1e-6
    assert f"{HOSTILE} knock" in [item.findtext("name") for item in items]
    assert local(root.findtext(".//sequence/media/video/track/clipitem/file/pathurl")).is_file()


def test_aaf_places_files_that_add_up_to_the_mix(client, reel, tmp_path):
    client.export(reel, "aaf", tmp_path / "aaf")
    placed = []
    with aaf2.open(str(next((tmp_path / "aaf").glob("*.aaf")))) as file:
        for slot in (slot for slot in next(file.content.toplevel()).slots if slot.media_kind == "Sound"):
            sequence, frame = getattr(slot.segment, "segments", [slot.segment])[0], 0
            for part in sequence.components:
                if source := getattr(part, "mob", None):
                    url = source.slots[0].segment.mob.descriptor["Locator"].value[0]["URLString"].value
                    placed.append((round(frame / NTSC * 48000), local(url)))
                frame += part.length
    assert rebuilt(placed, listen(reel / "mix.wav")) < 1e-6


def test_a_bundle_holds_the_timeline_and_its_media_and_still_syncs(client, reel, tmp_path):
    client.export(reel, "otioz", tmp_path / "reel.otioz")
    (tmp_path / "opened").mkdir()
    timeline = otio.adapters.read_from_file(
        str(tmp_path / "reel.otioz"), extract_to_directory=str(tmp_path / "opened")
    )
    assert [
        (tmp_path / "opened" / clip.media_reference.target_url).is_file() for clip in timeline.find_clips()
    ] == [True] * 6
    assert client.sync(reel, tmp_path / "reel.otioz").changed == ()


def test_cleaning_shows_first_and_keeps_what_undo_and_hosts_need(foleyd, client, project):
    (project / "events/mine.wav").write_text("mine")
    first = by_id(client.show(project))["cup"].audio
    client.takes(project, "cup", more=3)
    before = files_in(project)
    spare = foleyd("clean", project)["files"]
    assert len(spare) == 4 and first not in spare and files_in(project) == before
    assert foleyd("clean", project, "--yes")["files"] == spare
    assert before.keys() - files_in(project).keys() == set(spare)
    assert len(client.takes(project, "cup").takes) == 2
    assert by_id(client.undo(project))["cup"].audio == first
    client.redo(project)
    assert first in foleyd("clean", project, "--yes", "--history")["files"]
    with pytest.raises(FoleydError, match="removed"):
        client.undo(project)
    assert client.show(project).loudness and (project / "events/mine.wav").exists()
