import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from doubles.models import KEY, ModelServer
from hypothesis import HealthCheck, settings
from movies import write_movie
from samples import THREE_EVENTS

from foleyd.bridge import Client, Plan
from foleyd.daemon.cli.demo import demo_clip

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """One real daemon for the whole run, with a home and a documents folder of its own."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOLEYD_HOME", str(folder))
        patch.setenv("XDG_DOCUMENTS_DIR", str(tmp_path_factory.mktemp("documents")))
        yield folder
        Client().stop()
    assert (
        "Traceback" not in (folder / "daemon.log").read_text() if (folder / "daemon.log").exists() else True
    )


@pytest.fixture
def client(home):
    with Client() as connected:
        yield connected


@pytest.fixture
def foleyd(home, tmp_path):
    """Runs the installed command. Returns its JSON, or its stderr if it is expected to refuse."""

    def command(*arguments, refused=False, as_json=True):
        program = Path(sys.executable).with_name("foleyd")
        line = [program, *map(str, arguments), *(["--json"] if as_json else [])]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == (2 if refused else 0), done.stderr
        return done.stderr if refused else json.loads(done.stdout) if as_json else done.stdout

    return command


@pytest.fixture(scope="session")
def movie(tmp_path_factory):
    return write_movie(tmp_path_factory.mktemp("movie") / "scene.mp4", seconds=12)


@pytest.fixture(scope="session")
def ball(tmp_path_factory):
    return demo_clip(tmp_path_factory.mktemp("ball"))


@pytest.fixture
def project(client, movie, tmp_path):
    client.run(movie, tmp_path / "out", plan=Plan(events=THREE_EVENTS))
    return tmp_path / "out"


@pytest.fixture(scope="session")
def shared():
    """Real footage and host files, which are not part of this repository."""
    folder = Path(os.environ.get("FOLEYD_TEST_MATERIAL", "missing"))
    if not folder.is_dir():
        pytest.skip("FOLEYD_TEST_MATERIAL is not set")
    return folder.resolve()


@pytest.fixture
def settings_of_test(home):
    """Writes settings.json, until the test ends."""
    path = home / "settings.json"
    yield lambda **chosen: path.write_text(json.dumps(chosen))
    path.unlink(missing_ok=True)


@pytest.fixture
def model_server(home, monkeypatch, settings_of_test):
    for name in [name for name in os.environ if name.startswith(("GOOGLE_", "GEMINI_"))]:
        monkeypatch.delenv(name)
    shutil.rmtree(home / "replies", ignore_errors=True)
    with ModelServer() as server:
        monkeypatch.setenv("GEMINI_API_KEY", KEY)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        settings_of_test(open_model="qwen", open_model_url=f"{server.url}/v1")
        yield server
        server.shutdown()
    assert server.faults == []
