"""The daemon's life: one for each home, held by a lock."""

import gc
import logging
import signal
import threading

from filelock import FileLock, Timeout

from foleyd.bridge.errors import Refused
from foleyd.bridge.home import Home
from foleyd.bridge.settings import read_settings
from foleyd.daemon.actions.services import Services
from foleyd.daemon.server.listener import Listener
from foleyd.daemon.server.mailbox import Mailbox


def serve(home: Home) -> None:
    home.create()
    logging.basicConfig(filename=home.log, format="%(asctime)s %(message)s")
    try:
        # A client that is only checking for a daemon holds the lock for a moment.
        lock = FileLock(home.daemon_lock, timeout=1).acquire()
    except Timeout:
        return
    with lock:
        services = Services(home)
        listener = Listener(services)
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop_signal, lambda *_: listener.stopping.set())
        threading.Thread(target=Mailbox(home).relay_until, args=(listener.stopping,), daemon=True).start()
        try:
            if lending := read_settings(home).lending:
                services.lender.listen(lending.address, lending.keys)
        except Refused as error:
            logging.warning("not lending: %s", error)
        # A sync makes many short-lived objects, and collecting as they come would double its time.
        gc.freeze()
        gc.set_threshold(100_000)
        listener.serve()
        services.lender.stop()
        services.deliveries.finish()
        for workers in services.all_workers:
            workers.retire_idle(at_once=True)
        listener.close()
        if (connection := home.connection()) and connection == listener.connection:
            home.connection_file.unlink()
