"""Limits, and input that tries to reach further than it should."""

import json
import socket
import time
import zipfile
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import THREE_EVENTS, files_in, knock, write_cut
from watching import until

from foleyd.bridge import Client, Plan, Refused
from foleyd.bridge.arrangement import arrange
from foleyd.bridge.channel import CurveLink
from foleyd.bridge.otio_adapters.rpp_writer import write_rpp
from foleyd.bridge.otio_adapters.timeline_files import read_timeline


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
PAST_A_LIMIT = {
    "huge.otio": (lambda path: sparse(path, 600 << 20), "limit of 512 MiB"),
    "deep.rpp": (lambda path: path.write_text("<REAPER_PROJECT\n" + "<X\n" * 100_000), "nested"),
    "bottomless.otio": (lambda path: path.write_text("[" * 100_000), "recursion"),
    "deep.otio": (lambda path: path.write_text("[" * 20_000 + "]" * 20_000), "recursion"),
    "deep.json": (lambda path: path.write_text("[" * 100_000), "not valid JSON"),
    "many.json": (
        lambda path: path.write_text(json.dumps({"events": [knock(f"k{n}", 1) for n in range(100_001)]})),
        "at most 100000",
    ),
    "long.json": (
        lambda path: path.write_text(json.dumps({"events": [knock("k", 1, end=5 * 3600)]})),
        "at most 4 hours",
    ),
    "late.json": (lambda path: path.write_text(json.dumps({"events": [knock("k", 25 * 3600)]})), "86400"),
    "bomb.xml": (
        lambda path: path.write_text(f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]><xmeml>&e10;</xmeml>'),
        "amplification",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(client, project, tmp_path, name):
    write, cause = PAST_A_LIMIT[name]
    write(tmp_path / name)
    with pytest.raises(Refused, match=cause):
        client.sync(project, tmp_path / name)


def test_a_media_path_or_a_playlist_opens_no_url(client, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp4"
        (tmp_path / "list.m3u8").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        )
        for picture in (write_cut(tmp_path / "cut.otio", [(url, 0, 1)]), tmp_path / "list.m3u8"):
            with pytest.raises(Refused):
                client.spot(picture)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_lost_link_does_not_keep_calling_the_old_port(client):
    client.start()
    with socket.create_server(("127.0.0.1", 0)) as server:
        stale = client.home.connection().but(address=f"tcp://127.0.0.1:{server.getsockname()[1]}")
        with closing(CurveLink(stale)):
            server.accept()[0].close()
            server.settimeout(0.6)
            with pytest.raises(TimeoutError):
                server.accept()


def test_no_name_or_bundle_entry_writes_outside_the_project(client, movie, tmp_path):
    (inner := tmp_path / "a/b").mkdir(parents=True)
    with zipfile.ZipFile(inner / "cut.otioz", "w") as bundle:
        bundle.write(write_cut(inner / "cut.otio", [("../../../escape.mp4", 0, 2)]), "content.otio")
        bundle.writestr("../../../escape.mp4", movie.read_bytes())
    before = set(files_in(tmp_path))
    client.run(
        inner / "cut.otioz", inner / "out", plan=Plan(events=[knock("k", 1, subject="../../C:\\x\0/con")])
    )
    assert all(name.startswith("a/b/out/") for name in set(files_in(tmp_path)) - before)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text(max_size=5)
    | st.sampled_from(["host", "show", "edit", "/absent"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["op", "project", "snapshot", "items", "text", "id", "request"]), inner
        )
    ),
    max_leaves=8,
)
MESSAGES = st.binary(min_size=1, max_size=40) | JSON.map(lambda data: json.dumps(data).encode())


@settings(max_examples=20)
@given(st.lists(MESSAGES, min_size=10, max_size=10))
def test_malformed_messages_and_mailbox_files_get_clean_refusals(home, messages):
    with Client() as client:
        pid, batch = client.start().pid, time.monotonic_ns()
        with closing(CurveLink(client.home.connection())) as link:
            for number, message in enumerate(messages):
                link.send([message])
                assert json.loads(until(link.receive)[0])["status"] == "refused"
                (home / f"mailbox/{batch}-{number}.writing").write_bytes(message)
                (home / f"mailbox/{batch}-{number}.writing").rename(
                    home / f"mailbox/{batch}-{number}.request"
                )
        for number in range(len(messages)):
            until((reply := home / f"mailbox/{batch}-{number}.reply").exists, 10)
            assert '"refused"' in reply.read_text()
        assert client.status().pid == pid


RPP = write_rpp(arrange(Plan(events=THREE_EVENTS)))
PIECES = st.sampled_from(
    ["<", ">", "\n", '"', " ", "nan", "-1", "1e400", "0", "<ITEM\n", "TAKE\n", "<SOURCE SECTION\n"]
)


@given(
    st.lists(
        st.tuples(st.integers(0, len(RPP)), st.integers(0, 30), PIECES | st.text(max_size=4)), max_size=5
    )
)
def test_a_damaged_reaper_project_is_read_or_refused(tmp_path, damage):
    text = RPP
    for at, length, piece in damage:
        text = text[:at] + piece + text[at + length :]
    (tmp_path / "a.rpp").write_text(text)
    with suppress(Refused):
        assert all(abs(item.start) + abs(item.end) < 1e10 for item in read_timeline(tmp_path / "a.rpp").items)
