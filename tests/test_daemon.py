"""The socket, jobs and revisions, through a real daemon."""

import json
import multiprocessing
import os
import signal
import sqlite3
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import zmq
from samples import THREE_EVENTS, by_id

from foleyd.bridge import Cancelled, Client, FoleydError, Plan, Refused, edits
from foleyd.bridge.launch import daemon_command
from foleyd.daemon.progress import unreported
from foleyd.daemon.workers import Workers


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def raw_reply(connection, message, keys, wait=5000):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        if keys:
            socket.curve_serverkey, (socket.curve_publickey, socket.curve_secretkey) = (
                connection.server_key.encode(),
                keys,
            )
        socket.connect(connection.address)
        socket.send(message)
        return json.loads(socket.recv()) if socket.poll(wait) else None


def test_only_the_owners_key_is_answered(client):
    client.start()
    connection, status = client.home.connection(), b'{"id": "1", "request": {"op": "status"}}'
    owner = connection.client_key.encode(), connection.client_secret.encode()
    assert connection.address.startswith("tcp://127.0.0.1:")
    assert stat.S_IMODE(client.home.connection_file.stat().st_mode) == 0o600
    assert raw_reply(connection, status, None, 300) is None
    assert raw_reply(connection, status, zmq.curve_keypair(), 300) is None
    for junk in (
        b"\xff",
        b'{"id": "x", "request": {"op": "format"}}',
        b'{"protocol": 99, "request": {"op": "stop"}}',
    ):
        assert raw_reply(connection, junk, owner)["status"] == "refused"
    assert raw_reply(connection, status, owner)["result"]["pid"] == connection.pid


def test_one_daemon_for_each_home_and_it_survives_being_killed(tmp_path, movie):
    def start(_):
        with Client(tmp_path / "home") as own:
            return own.start().pid

    with Client(tmp_path / "home") as client, ThreadPoolExecutor() as pool:
        assert client.status().pid is None
        (pid,) = set(pool.map(start, range(4)))
        subprocess.run(daemon_command(client.home), check=True, timeout=60)
        assert client.status().pid == pid
        out = tmp_path / "out"
        client.run(movie, out, plan=Plan(events=THREE_EVENTS), wait=False)
        move = {"project": out, "edits": [edits.Move(id="cup", by=1)], "wait": False, "request_id": "once"}
        first = client.ask("apply", **move)
        os.kill(pid, signal.SIGKILL)
        assert client.ask("apply", **move) == first
        assert client.stop().pid != pid
        assert json.loads((out / "plan.json").read_text())["events"][1]["hit"] == 4.01
        assert client.status().pid is None


def test_an_edit_does_not_wait_for_a_job_which_can_be_cancelled(client, project, tmp_path):
    progress = []
    with Client(on_progress=lambda *report: progress.append(report)) as other, ThreadPoolExecutor() as pool:
        job = pool.submit(
            other.ask, "sound", request_id="long", text="rain", seconds=14000, file=tmp_path / "rain.wav"
        )
        until(lambda: progress)
        assert client.apply(project, edits.Move(id="cup", by=1)).changed == ("cup",)
        assert "long" in client.status().jobs
        client.cancel("long")
        with pytest.raises(Cancelled):
            job.result()
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_concurrent_edits_are_all_kept(client, project):
    def nudge(number):
        with Client() as own:
            own.apply(project, edits.Move(id="cup", by=0.1), edits.Retake(id="knock"))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(nudge, range(18)))
    events = by_id(client.show(project))
    assert (events["cup"].hit, events["knock"].seed) == (4.81, 18)


def test_a_stale_edit_is_merged_or_refused(client, project):
    client.apply(project, edits.Move(id="cup", to=4))
    assert client.apply(project, edits.Adjust(id="cup", gain_db=-3), base=1).revision == 3
    with pytest.raises(Refused, match="changed since revision 1"):
        client.apply(project, edits.Move(id="cup", by=1), base=1)


def test_edits_are_applied_whole(client, project):
    with pytest.raises(Refused, match="no event or cue nothing"):
        client.apply(project, edits.Delete(id="cup"), edits.Delete(id="nothing"))
    assert len(client.show(project).plan.events) == 3


def test_a_cue_is_edited_as_one_and_earlier_takes_return(client, project):
    client.apply(project, edits.Describe(id="knock", cue="c"), edits.Describe(id="cup", cue="c"))
    before = by_id(client.apply(project, edits.Move(id="c", to=2), with_plan=True))
    assert (before["knock"].hit, before["cup"].hit) == (2, 4.01)
    assert client.apply(project, edits.Describe(id="c", timbre="metallic")).synthesized == ("knock", "cup")
    back = client.apply(project, edits.Describe(id="c", timbre=""), with_plan=True)
    assert (by_id(back), back.synthesized) == (before, ())


def test_a_newer_format_is_refused(client, project):
    with sqlite3.connect(project / ".foleyd/project.sqlite") as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(Refused, match="newer foleyd"):
        client.show(project)


def crash(report):
    os.kill(os.getpid(), signal.SIGKILL)


def process_id(report):
    return os.getpid()


def work_for_ever(report):
    while True:
        report("Working", 0)


def test_a_worker_outlives_a_cancel_and_is_replaced_after_a_crash():
    def cancel(stage, fraction):
        if stage == "Working":
            raise Cancelled

    workers = Workers(most=1, niceness=0, idle_seconds=0.5)
    first = workers.call(unreported, process_id)
    with pytest.raises(Cancelled):
        workers.call(cancel, work_for_ever)
    assert workers.call(unreported, process_id) == first != os.getpid()
    with pytest.raises(FoleydError, match="crashed"):
        workers.call(unreported, crash)
    second = workers.call(unreported, process_id)
    assert second != first
    until(
        lambda: (
            workers.retire_idle() or second not in [child.pid for child in multiprocessing.active_children()]
        )
    )


def test_the_published_schema_is_current():
    published = Path(__file__).parents[1] / "docs/plan.schema.json"
    assert json.loads(published.read_text()) == Plan.model_json_schema(), (
        "see docs/architecture.md to refresh it"
    )
