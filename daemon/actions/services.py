"""What the daemon keeps running between requests."""

import threading
from collections import defaultdict
from pathlib import Path

from foleyd.bridge.home import Home
from foleyd.daemon.actions.deliveries import Deliveries
from foleyd.daemon.sharing.lender import Lender
from foleyd.daemon.workers import Workers

# Resolve needs the GPU's memory, so whatever may hold some is soon let go.
_GPU_IDLE_SECONDS = 180


class Services:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.spotters = Workers(most=1, niceness=2, idle_seconds=_GPU_IDLE_SECONDS)
        self.generators = Workers(most=1, niceness=2, idle_seconds=_GPU_IDLE_SECONDS)
        self.library = Workers(most=1, niceness=0, idle_seconds=3600)
        self.media = Workers(most=2, niceness=5, idle_seconds=600)
        self.all_workers = (self.spotters, self.generators, self.library, self.media)
        self.lender = Lender(home, self.spotters, self.generators)
        self.deliveries = Deliveries(self.media, home.folder / "owed")
        self.new_picture_locks: dict[Path, threading.Lock] = defaultdict(threading.Lock)
