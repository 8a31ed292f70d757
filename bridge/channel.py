"""Encrypted connections, to the daemon or to a shared machine."""

from collections.abc import Iterator
from typing import Any

import zmq
from pydantic_core import PydanticSerializationError, to_json

from foleyd.bridge.errors import Refused
from foleyd.bridge.home import Connection
from foleyd.bridge.protocol import LARGEST_MESSAGE, PROTOCOL_VERSION, Reply

_LOST = (
    zmq.EVENT_DISCONNECTED
    | zmq.EVENT_CONNECT_RETRIED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
)
_CONNECT_MS = 5000
# A lost link is replaced, not mended. Retries would fill an idle client's monitor, which freezes libzmq.
_RETRY_MS = 24 * 3600 * 1000


class CurveLink:
    def __init__(self, connection: Connection) -> None:
        self._socket: zmq.SyncSocket = zmq.Socket(zmq.Context.instance(), zmq.DEALER)
        self._socket.linger, self._socket.connect_timeout = 0, _CONNECT_MS
        self._socket.reconnect_ivl = _RETRY_MS
        self._socket.tcp_keepalive, self._socket.tcp_keepalive_idle = 1, 30
        self._socket.curve_serverkey = connection.server_key.encode()
        self._socket.curve_publickey = connection.client_key.encode()
        self._socket.curve_secretkey = connection.client_secret.encode()
        self._monitor = self._socket.get_monitor_socket(_LOST)
        self._socket.connect(connection.address)
        self._poller = zmq.Poller()
        self._poller.register(self._socket, zmq.POLLIN)
        self._poller.register(self._monitor, zmq.POLLIN)

    def send(self, frames: list[bytes]) -> None:
        if max(map(len, frames)) > LARGEST_MESSAGE:
            raise Refused(f"the request is larger than the limit of {LARGEST_MESSAGE >> 20} MiB")
        try:
            self._socket.send_multipart(frames, zmq.NOBLOCK)
        except zmq.Again:
            raise ConnectionError("the other end refused the connection") from None

    def receive(self) -> list[bytes]:
        """Empty after half a second, to let Ctrl-C through on Windows. Raises if the other end has gone."""
        ready = dict(self._poller.poll(500))
        if self._socket in ready:
            return self._socket.recv_multipart()
        if ready and not self._socket.poll(50):
            raise ConnectionError("the other end went away")
        return []

    def close(self) -> None:
        self._socket.disable_monitor()
        self._monitor.close(0)
        self._socket.close()


class Channel(CurveLink):
    def __init__(self, connection: Connection) -> None:
        if connection.protocol != PROTOCOL_VERSION:
            raise Refused(f"another version of foleyd is running as process {connection.pid}; stop it first")
        super().__init__(connection)

    def replies(self, request_id: str, request: dict[str, Any]) -> Iterator[Reply]:
        """Only the daemon checks a request, since building the checks would slow every command."""
        try:
            message = to_json({"protocol": PROTOCOL_VERSION, "id": request_id, "request": request})
        except PydanticSerializationError as error:
            raise Refused(f"the request is not valid: {error}") from None
        self.send([message])
        while True:
            # A message that the daemon cannot read at all is refused with no id.
            if (frames := self.receive()) and (reply := Reply.model_validate_json(frames[0])).id in (
                request_id,
                "",
            ):
                yield reply
