"""The mailbox, and installing the scripts that use it."""

import json
import plistlib
import stat
import time
from pathlib import Path

import pytest
from doubles import signatures
from hypothesis import given
from hypothesis import strategies as st
from lupa import lua54, luajit21

from foleyd.bridge.home import Home
from foleyd.bridge.launch import daemon_command
from foleyd.bridge.lua_data import to_lua
from foleyd.clients.install import login_item, usual_folder

LUA = Path(__file__).parents[1] / "clients/lua"
RUNTIMES = [lua54.LuaRuntime(), luajit21.LuaRuntime()]
data = st.recursive(
    st.booleans() | st.floats(-1e9, 1e9) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner, min_size=1),
    max_leaves=8,
)


@pytest.mark.parametrize("lua", RUNTIMES)
@given(data)
def test_any_text_goes_through_lua_and_back_as_text(lua, value):
    table = lua.eval("function(text) return load(text, 'reply', 't', {})() end")(f"return {to_lua([value])}")
    assert json.loads(lua.globals().dofile(str(LUA / "json.lua")).encode(table)) == [value]


@pytest.mark.parametrize("lua", RUNTIMES)
def test_a_reply_cannot_run_code(lua, tmp_path):
    (tmp_path / "a.reply").write_text('touched = true; return { status = "done", result = type(os) }')
    waiting = (
        "function(replies, stem) return (pcall(replies.await, stem, { now = os.time, pause = error })) end"
    )
    assert lua.eval(waiting)(lua.globals().dofile(str(LUA / "replies.lua")), str(tmp_path / "a")) is False
    assert lua.globals().touched is None


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("a", b"", "refused"),
        ("b", b"\xff{", "refused"),
        ("c", b"[1]", "refused"),
        ("d", b'{"op": 1}', "refused"),
        ("e", b'{"op": "status"}', "done"),
    ],
)
def test_every_request_file_gets_a_reply(client, name, content, status):
    client.start()
    mailbox = client.home.mailbox
    assert stat.S_IMODE(mailbox.stat().st_mode) == 0o700
    (mailbox / f"{name}.part").write_bytes(content)
    (mailbox / f"{name}.part").rename(mailbox / f"{name}.request")
    deadline = time.monotonic() + 30
    while not (mailbox / f"{name}.reply").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert RUNTIMES[0].globals().dofile(str(mailbox / f"{name}.reply")).status == status


@pytest.mark.parametrize("what", ["reaper", "resolve", "login"])
def test_an_installation_can_be_undone(foleyd, tmp_path, what):
    (tmp_path / "Scripts").mkdir()
    (tmp_path / "Scripts/mine.lua").write_text("-- mine")
    assert all(
        Path(path).is_relative_to(tmp_path) for path in foleyd("install", what, "--folder", ".")["files"]
    )
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) > 1
    foleyd("install", what, "--remove")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["mine.lua"]


def test_each_system_has_its_folders_and_login_item(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", "C:/Users/a/AppData/Roaming")
    assert (
        usual_folder("resolve", "win32")
        .as_posix()
        .endswith("Roaming/Blackmagic Design/DaVinci Resolve/Support/Fusion")
    )
    assert usual_folder("reaper", "darwin") == Path.home() / "Library/Application Support/REAPER"
    home = Home(tmp_path / "100% $mine")
    mac, windows, linux = (
        next(iter(login_item(home, tmp_path, system).values())) for system in ("darwin", "win32", "linux")
    )
    assert plistlib.loads(mac)["ProgramArguments"] == daemon_command(home)
    assert (b'100%% $mine"' in windows, b'100%% \\\\$mine"' in linux) == (True, True)


@pytest.mark.skipif(not signatures.reaper_functions(), reason="see tests/without-requirements.txt")
def test_the_doubles_reject_wrong_calls():
    with pytest.raises(AssertionError):
        signatures.check_reaper_call("InsertTrackAtIndex", (0, 1))
    for name, arguments in (("DeleteClips", [[]]), ("MoveClip", [])):
        with pytest.raises(AssertionError):
            signatures.check_resolve_call("Timeline", name, arguments)
