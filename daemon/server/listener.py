"""The daemon's socket: loopback only, encrypted, and open to the owner's key alone."""

import json
import os
import queue
import socket
import threading
import time
from contextlib import suppress
from importlib.metadata import version

import zmq
from zmq.auth.thread import ThreadAuthenticator

from foleyd.bridge import protocol
from foleyd.bridge.errors import Refused
from foleyd.bridge.home import Connection
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.protocol import PROTOCOL_VERSION, Envelope, Reply
from foleyd.bridge.results import DaemonStatus
from foleyd.daemon.actions.services import Services
from foleyd.daemon.files import replacing
from foleyd.daemon.server.jobs import Jobs
from foleyd.daemon.sharing.lender import Admitting


class Listener:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._jobs = Jobs(services, self._send)
        self.stopping = threading.Event()
        # Only the listening thread may touch the socket, so replies queue here and a byte wakes it.
        self._outbox: queue.SimpleQueue[tuple[bytes, bytes]] = queue.SimpleQueue()
        self._wake_end, self._waker = socket.socketpair()
        self._context = zmq.Context()
        self._authenticator = ThreadAuthenticator(self._context)
        self._authenticator.start()
        self._socket = self._context.socket(zmq.ROUTER)
        self.connection = self._bind()

    def _bind(self) -> Connection:
        (server_key, server_secret), (client_key, client_secret) = zmq.curve_keypair(), zmq.curve_keypair()
        self._authenticator.configure_curve_callback(credentials_provider=Admitting([client_key]))
        self._socket.curve_secretkey, self._socket.curve_publickey = server_secret, server_key
        self._socket.curve_server = True
        self._socket.maxmsgsize = protocol.LARGEST_MESSAGE + 1024
        self._socket.bind("tcp://127.0.0.1:*")
        connection = Connection(
            protocol=PROTOCOL_VERSION,
            pid=os.getpid(),
            address=self._socket.getsockopt_string(zmq.LAST_ENDPOINT),
            server_key=server_key.decode(),
            client_key=client_key.decode(),
            client_secret=client_secret.decode(),
        )
        with replacing(self._services.home.connection_file) as scratch:
            scratch.touch(0o600)
            scratch.write_text(connection.model_dump_json(), "utf-8")
        return connection

    def _send(self, peer: bytes, reply: Reply) -> None:
        self._outbox.put((peer, reply.model_dump_json().encode()))
        self._waker.send(b"!")

    def serve(self) -> None:
        poller = zmq.Poller()
        poller.register(self._socket, zmq.POLLIN)
        poller.register(self._wake_end.fileno(), zmq.POLLIN)
        tidied_at = time.monotonic()
        while not self.stopping.is_set() or self._jobs.running() or not self._outbox.empty():
            ready = dict(poller.poll(20 if self.stopping.is_set() else 500))
            if self._socket in ready:
                peer, *frames = self._socket.recv_multipart()
                self._receive(peer, frames[-1])
            if self._wake_end.fileno() in ready:
                self._wake_end.recv(4096)
            while not self._outbox.empty():
                self._socket.send_multipart(self._outbox.get())
            if time.monotonic() - tidied_at > 1:
                tidied_at = time.monotonic()
                for workers in self._services.all_workers:
                    workers.retire_idle()
                # Nobody can reach a daemon whose home was deleted.
                if self._services.home.connection() != self.connection:
                    self.stopping.set()
            for job_id in self._jobs.running() if self.stopping.is_set() else ():
                self._jobs.cancel(job_id)

    def close(self) -> None:
        self._socket.close(linger=1000)
        self._authenticator.stop()
        self._context.term()

    def _receive(self, peer: bytes, message: bytes) -> None:
        try:
            with refusing_invalid("the request"):
                envelope = Envelope.model_validate_json(message)
            if envelope.protocol != PROTOCOL_VERSION:
                raise Refused(f"this daemon speaks protocol {PROTOCOL_VERSION}, not {envelope.protocol}")
        except Refused as error:
            self._send(peer, Reply(id=_id_in(message), status="refused", message=str(error)))
            return
        match envelope.request:
            case protocol.Stop():
                self.stopping.set()
            case protocol.Cancel(job=job_id):
                self._jobs.cancel(job_id)
            case protocol.Status():
                pass
            case _:
                self._jobs.start(peer, envelope)
                return
        status = DaemonStatus(pid=os.getpid(), version=version("foleyd"), jobs=self._jobs.running())
        self._send(peer, Reply(id=envelope.id, status="done", result=status))


def _id_in(message: bytes) -> str:
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return named if (named := json.loads(message)["id"]).isprintable() else ""
    return ""
