"""Every timeline format gives the same picture. These files are constructed, except those from real hosts."""

import json
import re
from fractions import Fraction

import opentimelineio as otio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from movies import write_movie
from opentimelineio.opentime import RationalTime, TimeRange
from samples import knock, span

from foleyd.bridge import Plan, Refused
from foleyd.bridge.otio_adapters.otio_reader import from_timeline, local_path
from foleyd.bridge.otio_adapters.rpp_syntax import parse
from foleyd.bridge.otio_adapters.timeline_files import read_timeline

FRAME = 1001 / 24000
RATE_XML = "<rate><timebase>24</timebase><ntsc>TRUE</ntsc></rate>"


def as_otio(media):
    def frames(first, count):
        return TimeRange(RationalTime(86400 + first, 23.976), RationalTime(count, 23.976))

    plain, fast, off = (
        otio.schema.Clip(
            "a", otio.schema.ExternalReference(media.as_uri(), frames(0, 120)), frames(first, 24)
        )
        for first in (24, 60, 0)
    )
    fast.effects.append(otio.schema.LinearTimeWarp(time_scalar=2))
    off.enabled = False
    dissolve = otio.schema.Transition(in_offset=RationalTime(4, 23.976), out_offset=RationalTime(4, 23.976))
    return otio.schema.Timeline(
        "cut", [otio.schema.Track("V", [plain, dissolve, fast, off])], RationalTime(86400, 23.976)
    )


def as_final_cut_7(media):
    timecode = f"<timecode>{RATE_XML}<string>01:00:00:00</string><frame>86400</frame></timecode>"
    remap = (
        "<filter><effect><name>Time Remap</name><effectid>timeremap</effectid>"
        "<parameter><parameterid>speed</parameterid><value>200</value></parameter></effect></filter>"
    )
    clips = "".join(
        f'<clipitem id="c{start}"><name>a</name><enabled>{enabled}</enabled>{RATE_XML}<start>{start}</start>'
        f'<end>{start + 24}</end><in>{first}</in><out>{first + 24}</out><file id="f{start}"><name>a</name>'
        f"<pathurl>{media.as_uri()}</pathurl>{RATE_XML}<duration>120</duration>{timecode}</file>{extra}</clipitem>"
        for start, first, enabled, extra in (
            (0, 24, "TRUE", ""),
            (24, 30, "TRUE", remap),
            (48, 0, "FALSE", ""),
        )
    )
    return f"<xmeml><sequence><name>cut</name>{RATE_XML}{timecode}<media><video><track>{clips}</track></video></media></sequence></xmeml>"


def as_fcpxml(media):
    def at(frame):
        return f"{(86400 + frame) * 1001}/24000s"

    def clip(start, first, attributes="", inside=""):
        return f'<asset-clip ref="r2" name="a" offset="{at(start)}" start="{at(first)}" duration="1001/1000s" {attributes}>{inside}</asset-clip>'

    double = f'<timeMap><timept time="{at(0)}" value="{at(0)}"/><timept time="{at(60)}" value="{at(120)}"/></timeMap>'
    clips = clip(0, 24) + clip(24, 30, inside=double) + clip(48, 0, 'enabled="0"')
    return (
        f'<fcpxml version="1.10"><resources><format id="r1" frameDuration="1001/24000s"/><asset id="r2" format="r1" '
        f'start="{at(0)}" duration="5005/1000s" hasVideo="1"><media-rep src="{media.as_uri()}"/></asset></resources>'
        f'<library><event name="e"><project name="cut"><sequence format="r1" tcStart="{at(0)}"><spine>{clips}'
        "</spine></sequence></project></event></library></fcpxml>"
    )


def as_edl(media):
    return (
        "TITLE: cut\nFCM: NON-DROP FRAME\n\n"
        f"001  AX V C 01:00:01:00 01:00:02:00 01:00:00:00 01:00:01:00\n* FROM CLIP NAME: {media.stem}\n\n"
        "002  AX V C 01:00:02:12 01:00:03:12 01:00:01:00 01:00:02:00\n"
        f"M2   AX 047.952 01:00:02:12\n* FROM CLIP NAME: {media.name}\n"
    )


def as_rpp(media):
    def item(start, first, rate=1, muted=0):
        lines = f"POSITION {start * FRAME}\nLENGTH {24 * FRAME}\nMUTE {muted} 0\nSOFFS {first * FRAME}\nPLAYRATE {rate} 1 0"
        return f'<ITEM\n{lines}\n<SOURCE VIDEO\nFILE "{media.name}"\n>\n>\n'

    track = f"<TRACK\n<FREEZE 0\n{item(72, 0)}>\n{item(0, 24)}{item(24, 60, 2)}{item(48, 0, muted=1)}>\n"
    return f"<REAPER_PROJECT 0.1\nPROJOFFS 3603.6 0 0\nTIMEMODE 5 5 -1 24 2 0 -1\n{track}>\n"


WRITERS = {
    ".xml": as_final_cut_7,
    ".fcpxml": as_fcpxml,
    ".edl": as_edl,
    ".rpp": as_rpp,
    ".otio": lambda media: as_otio(media).to_json_string(),
}


@pytest.mark.parametrize("suffix", [*WRITERS, ".otioz"])
def test_each_format_gives_the_same_shots(client, tmp_path, suffix):
    media = write_movie(tmp_path / "shot é.mov", 120 * FRAME, Fraction(24000, 1001), timecode="01:00:00:00")
    path = tmp_path / f"cut{suffix.upper()}"
    if suffix == ".otioz":
        timeline = as_otio(media)
        for clip in timeline.find_clips():
            clip.media_reference.target_url = str(media)
        otio.adapters.write_to_file(timeline, str(path))
        media.unlink()
    else:
        path.write_text("\ufeff" + WRITERS[suffix](media), "utf-8", newline="\r\n")
    picture = client.run(path, tmp_path / "out", plan=Plan(events=[knock("k", 1)])).plan.picture
    assert (picture.rate, picture.start_frame) == (Fraction(24000, 1001), 86400)
    found = [value for shot in picture.shots for value in (shot.start, shot.end, shot.offset, shot.speed)]
    assert found == pytest.approx(
        [0, 24 * FRAME, 24 * FRAME, 1, 24 * FRAME, 48 * FRAME, 60 * FRAME, 2], abs=1e-4
    )


def test_fcpxml_multicam_sync_clips_auditions_and_rate_conforming(tmp_path):
    assets = "".join(
        f'<asset id="{name}" name="{name}" src="{name}.mov" start="0s" duration="99s" hasVideo="{int(name != "wild")}"/>'
        for name in ("a", "b", "wild")
    )
    angles = "".join(
        f'<mc-angle angleID="{name}"><asset-clip ref="{name}" offset="5s" duration="50s"/></mc-angle>'
        for name in "ab"
    )
    (tmp_path / "cut.fcpxml").write_text(f"""<fcpxml><resources><format id="f" frameDuration="1/24s"/>{assets}
        <media id="m"><multicam>{angles}</multicam></media></resources><project><sequence format="f" tcStart="3600s"><spine>
        <mc-clip ref="m" offset="3600s" start="7s" duration="2s"><mc-source angleID="b" srcEnable="video"/></mc-clip>
        <sync-clip offset="3602s" start="1s" duration="2s"><asset-clip ref="a" offset="0s" start="10s" duration="9s">
            <asset-clip ref="wild" lane="-1" offset="12s" duration="5s"/></asset-clip></sync-clip>
        <audition offset="3604s"><asset-clip ref="b" start="3s" duration="1s"><conform-rate srcFrameRate="25"/></asset-clip>
            <asset-clip ref="a" duration="4s"/></audition></spine></sequence></project></fcpxml>""")
    found = [
        (item.kind, item.path, item.start, item.end, item.offset, item.rate)
        for item in read_timeline(tmp_path / "cut.fcpxml").items
    ]
    assert found == [
        ("video", "b.mov", 0, 2, 2, 1),
        ("audio", "wild.mov", 3, 4, 0, 1),
        ("video", "a.mov", 2, 4, 11, 1),
        ("video", "b.mov", 4, 5, 3, 0.96),
    ]


def test_nesting_hides_retimes_and_mixes_rates():
    clips = [
        otio.schema.Clip(name, otio.schema.ExternalReference(name, span(100, 50, 25)), span(110, 4, 25))
        for name in "abc"
    ]
    nest = otio.schema.Stack(children=[otio.schema.Track(children=clips)], source_range=span(3, 2))
    nest.effects.append(otio.schema.LinearTimeWarp(time_scalar=2))
    timeline = otio.schema.Timeline(
        tracks=[otio.schema.Track(children=[otio.schema.Gap(source_range=span(0, 1)), nest])]
    )
    found = [
        (item.name, item.start, item.end, item.offset, item.rate) for item in from_timeline(timeline).items
    ]
    assert found == [("a", 1, 1.5, 13, 2), ("b", 1.5, 3, 10, 2)]


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("C:\\a b\\x%20#1.wav", "C:\\a b\\x%20#1.wav"),
        ("file:///a/x%2520y.wav", "/a/x%20y.wav"),
        ("file://localhost/S%3a/x.wav", "S:/x.wav"),
        ("file://S:/x.wav", "S:/x.wav"),
        ("file://host/share/x.wav", "//host/share/x.wav"),
    ],
)
def test_paths_are_decoded_once_and_only_from_urls(url, path):
    assert local_path(url) == path


def test_the_rpp_plug_in_goes_both_ways(project, tmp_path):
    timeline = otio.adapters.read_from_file(str(project / "project.rpp"))
    otio.adapters.write_to_file(timeline, str(tmp_path / "again.rpp"))
    first, again = (read_timeline(path).items for path in (project / "timeline.otio", tmp_path / "again.rpp"))
    assert [(item.name, item.path, round(item.start, 4)) for item in again] == [
        (item.name, item.path, round(item.start, 4)) for item in first
    ]


@given(
    st.lists(
        st.sampled_from(
            [
                "<TRACK",
                "<ITEM",
                "<SOURCE SECTION",
                ">",
                "<",
                "TAKE SEL",
                'NAME "',
                "LENGTH x",
                "PLAYRATE 0",
                "POSITION nan",
                "LENGTH 1e999",
                "LENGTH 1",
            ]
        )
    )
)
@settings(max_examples=200)
def test_a_mangled_reaper_project_is_read_sanely_or_refused(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "mangled.rpp"
    path.write_text("\n".join(["<REAPER_PROJECT", "<TRACK", "<ITEM", *lines, ">", ">", ">"]))
    try:
        assert all(abs(item.end) < 1e6 for item in read_timeline(path).items)
    except Refused as refusal:
        assert "mangled.rpp" in str(refusal)


def test_real_reaper_projects_have_their_items_where_the_files_say(foleyd, shared):
    for path in (shared / "host-files/reaper").iterdir():
        text = path.read_text("utf-8")
        stated = re.findall(
            r"^    <ITEM\n(?:      .*\n)*?      POSITION (\S+)\n(?:      .*\n)*?      LENGTH (\S+)",
            text,
            re.MULTILINE,
        )
        found = [(item["start"], item["end"]) for item in foleyd("inspect", path)["items"]]
        assert found == [(float(start), float(start) + float(length)) for start, length in stated] != []
    tricky = parse((shared / "host-files/reaper/tricky-strings.RPP").read_text("utf-8"))
    assert "'''```\"\"\"" in [track.text("NAME") for track in tricky.blocks("TRACK")]


def test_real_otio_exports_have_their_clips_where_opentimelineio_says(foleyd, shared):
    for path in (shared / "host-files").glob("*/*.otio"):
        timeline = otio.adapters.read_from_file(str(path))
        ranges = [clip.range_in_parent() for clip in timeline.find_clips()]
        found = [value for item in foleyd("inspect", path)["items"] for value in (item["start"], item["end"])]
        assert found == pytest.approx(
            [time.to_seconds() for used in ranges for time in (used.start_time, used.end_time_exclusive())],
            abs=1e-5,
        )


def test_real_files_keep_their_levels_speeds_and_disabled_clips(shared):
    def items(name):
        return read_timeline(shared / "host-files" / name).items

    sound = items("resolve/pan-fade-pitch.otio")[-1]
    assert (sound.pan, sound.pitch, sound.fade_out) == (-0.5, 3, 427 / 50)
    assert [item.rate for item in items("resolve/retime-50.otio")] == [0.5, 0.5]
    assert items("resolve/speed-ramp.otio")[0].ramp[2] == pytest.approx((49.2, 20.04))
    assert items("resolve/clip-reversed.json")[0].rate == -1
    used = json.loads((shared / "host-files/resolve/clip-embedded-timecode.json").read_text())[
        "source_range"
    ]["duration"]
    assert items("resolve/clip-embedded-timecode.json")[0].end == pytest.approx(used["value"] / used["rate"])
    assert all(item.muted for item in items("other/premiere-disabled-clips.xml") if "disabled" in item.name)
    assert [(item.start, item.end) for item in items("other/screening.edl")[:2]] == [
        pytest.approx((0, 31 / 24)),
        pytest.approx((31 / 24, 81 / 24)),
    ]
    assert [item.kind for item in items("other/multi-audio.edl")] == ["audio", "audio"]
    assert ("IMG_0513", 20, 30) in [
        (item.name, item.start, item.end) for item in items("other/fcpx-project.fcpxml")
    ]
