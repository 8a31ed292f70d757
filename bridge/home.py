"""Where one user's daemon keeps its address, settings and caches."""

import os
from pathlib import Path

import platformdirs
from pydantic import ConfigDict

from foleyd.bridge.model import Model


class Connection(Model):
    """How to reach a running daemon. Whoever can read this can command it."""

    # A newer daemon's file must still be read, to learn that it is newer.
    model_config = ConfigDict(extra="ignore")

    protocol: int
    pid: int
    address: str
    server_key: str
    client_key: str
    client_secret: str


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        chosen = folder or os.environ.get("FOLEYD_HOME") or platformdirs.user_data_dir("foleyd", False)
        self.folder = Path(chosen).expanduser().absolute()
        self.connection_file = self.folder / "connection.json"
        self.daemon_lock = self.folder / "daemon.lock"
        self.start_lock = self.folder / "start.lock"
        self.log = self.folder / "daemon.log"
        self.mailbox = self.folder / "mailbox"
        self.settings_file = self.folder / "settings.json"
        self.installed_file = self.folder / "installed.json"

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.mailbox.mkdir(mode=0o700, exist_ok=True)

    def connection(self) -> Connection | None:
        try:
            return Connection.model_validate_json(self.connection_file.read_bytes())
        except OSError, ValueError:
            return None
