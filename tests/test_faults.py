"""Nothing is lost when processes die, disks fill and files vanish."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from filelock import FileLock
from movies import write_movie
from samples import THREE_EVENTS, by_id, files_in, rms
from storms import check_deliverables, drop_storm, kill_storm
from watching import until

from foleyd.bridge import Client, FoleydError, Plan, Refused, edits
from foleyd.bridge.launch import daemon_command


def test_kills_lose_no_edit_and_double_none(tmp_path):
    assert kill_storm(tmp_path, kills=8, clients=3, seed=0) > 10


def test_dropped_files_are_done_once_though_the_watcher_is_killed(home, ball, tmp_path):
    drop_storm(tmp_path, 8, ball, seed=0)


@pytest.fixture
def own_client(tmp_path):
    """A daemon to which file permissions apply, even if the tests run as root."""
    if sys.platform != "linux":
        pytest.skip("limits are set on another process only on Linux")
    with Client(tmp_path / "home") as client:
        bound = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
        with subprocess.Popen([*bound, *daemon_command(client.home)]):
            until(client.home.connection)
            yield client
            client.stop()


def limit_files(client, size):
    """Writes past `size` fail part-way, as on a disk that fills."""
    daemon = psutil.Process(client.status().pid)
    for process in (daemon, *daemon.children()):
        process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))


def test_a_full_or_read_only_disk_is_named_and_loses_nothing(own_client, movie, tmp_path):
    client, out = own_client, tmp_path / "out"
    before = client.run(movie, out, plan=Plan(events=THREE_EVENTS)).plan
    limit_files(client, 1000)
    for change in (edits.Rename(id="cup", name="glass shatters"), edits.Move(id="cup", by=1)):
        with pytest.raises(FoleydError, match=r"too large|disk"):
            client.apply(out, change)
    limit_files(client, 1_000_000)
    with pytest.raises(FoleydError, match=r"plan is saved.*too large"):
        client.apply(out, edits.Move(id="cup", by=1), wait=True)
    check_deliverables(out, 12)
    assert not list(out.rglob(".partial*"))
    limit_files(client, psutil.RLIM_INFINITY)
    assert client.show(out).revision == before.revision + 1 and rms(out / "mix.wav", 4.01, 4.1) > 0.001

    subprocess.run(["chmod", "-R", "a-w", out], check=True)
    with pytest.raises(FoleydError, match=r"(?i)read-?only|permission"):
        client.apply(out, edits.Move(id="cup", by=1))
    assert by_id(client.show(out))["cup"].hit == 4.01


def test_deleted_files_come_back_and_a_vanished_project_is_not_remade(client, project):
    before = files_in(project / "events")
    shutil.rmtree(project / "events")
    (project / "mix.wav").unlink()
    assert client.show(project).synthesized == () and files_in(project / "events") == before
    shutil.rmtree(project / ".foleyd/takes")
    client.apply(project, edits.Move(id="cup", by=1), wait=True)
    check_deliverables(project, 12)
    client.apply(project, edits.Move(id="cup", by=1))
    shutil.rmtree(project)
    with pytest.raises(Refused, match="not a foleyd project"):
        client.show(project)
    assert not project.exists()


def test_a_picture_replaced_during_a_job_is_not_taken_for_the_old_one(home, tmp_path):
    movie, other = write_movie(tmp_path / "a.mp4", 20), write_movie(tmp_path / "b.mp4", 3, seed=2)

    def replace(stage, fraction):
        if stage == "Spotting" and other.exists():
            other.replace(movie)

    with Client(on_progress=replace) as client:
        with pytest.raises(FoleydError, match="changed while"):
            client.run(movie, tmp_path / "out")
        assert client.run(movie, tmp_path / "out").plan.picture.duration == 3


def test_two_daemons_share_one_project_and_stale_files_stop_neither(client, project, tmp_path):
    (second := tmp_path / "second").mkdir()
    (second / "daemon.lock").write_text("1")
    (second / "connection.json").write_text(client.home.connection_file.read_text())

    def nudge(home):
        with Client(home) as own:
            for _ in range(20):
                own.apply(project, edits.Move(id="cup", by=0.01))
            return own.show(project) and own.status().pid

    try:
        with ThreadPoolExecutor() as pool:
            assert len(set(pool.map(nudge, (client.home.folder, second)))) == 2
    finally:
        Client(second).stop()
    assert by_id(client.show(project))["cup"].hit == pytest.approx(3.41)


def test_one_request_id_is_applied_to_each_project(home, project, tmp_path):
    def rename(folder):
        with Client() as own:
            own.edit(folder, "replace the cup with a big explosion", request_id="same")
            return by_id(own.show(folder))["cup"].take.source

    with ThreadPoolExecutor() as pool:
        sources = list(pool.map(rename, (project, shutil.copytree(project, tmp_path / "other"))))
    assert ["explosion" in source for source in sources] == [True, True]


def test_a_newer_project_or_daemon_is_refused_untouched(client, project, tmp_path):
    with closing(sqlite3.connect(project / ".foleyd/project.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    before = files_in(project)
    with pytest.raises(Refused, match="newer foleyd"):
        client.undo(project)
    assert files_in(project) == before

    (other := tmp_path / "newer").mkdir()
    newer = json.loads(client.home.connection_file.read_text()) | {"protocol": 99, "novelty": True}
    (other / "connection.json").write_text(json.dumps(newer))
    with FileLock(other / "daemon.lock"), pytest.raises(Refused, match="another version"):
        Client(other).show(project)
