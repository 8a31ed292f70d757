"""Starting the daemon on demand."""

import subprocess
import sys
import time

from filelock import FileLock, Timeout

from foleyd.bridge.errors import FoleydError
from foleyd.bridge.home import Connection, Home

START_SECONDS = 60
_DETACHED_ON_WINDOWS = 0x08000200  # CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP


def daemon_command(home: Home) -> list[str]:
    # -P keeps files in the working folder from being imported.
    return [sys.executable, "-P", "-m", "foleyd.daemon.server", str(home.folder)]


def is_running(home: Home) -> bool:
    """The lock tells, since the connection file outlives a killed daemon."""
    if not home.folder.is_dir():
        return False
    try:
        with FileLock(home.daemon_lock, timeout=0):
            return False
    except Timeout:
        return True


def ensure_running(home: Home) -> Connection:
    home.create()
    with FileLock(home.start_lock):
        deadline = time.monotonic() + START_SECONDS
        process = None
        while time.monotonic() < deadline:
            if is_running(home):
                if connection := home.connection():
                    return connection
            elif process is None:
                home.connection_file.unlink(missing_ok=True)
                process = _start(home)
            elif process.poll() is not None:
                break
            time.sleep(0.02)
    raise FoleydError(f"the daemon did not start; see {home.log}")


def _start(home: Home) -> subprocess.Popen[bytes]:
    with home.log.open("ab") as log:
        return subprocess.Popen(
            daemon_command(home),
            cwd=home.folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=_DETACHED_ON_WINDOWS if sys.platform == "win32" else 0,
        )
