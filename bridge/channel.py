"""One encrypted connection to the daemon."""

from collections.abc import Iterator

import zmq

from foleyd.bridge.errors import Refused
from foleyd.bridge.home import Connection
from foleyd.bridge.protocol import LARGEST_MESSAGE, PROTOCOL_VERSION, Envelope, Reply

_LOST = (
    zmq.EVENT_DISCONNECTED
    | zmq.EVENT_CONNECT_RETRIED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
)


class Channel:
    def __init__(self, connection: Connection) -> None:
        if connection.protocol != PROTOCOL_VERSION:
            raise Refused(f"another version of foleyd is running as process {connection.pid}; stop it first")
        self._socket: zmq.SyncSocket = zmq.Socket(zmq.Context.instance(), zmq.DEALER)
        self._socket.linger = 0
        self._socket.curve_serverkey = connection.server_key.encode()
        self._socket.curve_publickey = connection.client_key.encode()
        self._socket.curve_secretkey = connection.client_secret.encode()
        self._monitor = self._socket.get_monitor_socket(_LOST)
        self._socket.connect(connection.address)
        self._poller = zmq.Poller()
        self._poller.register(self._socket, zmq.POLLIN)
        self._poller.register(self._monitor, zmq.POLLIN)

    def replies(self, envelope: Envelope) -> Iterator[Reply]:
        """Send a request and yield its replies. Raises ConnectionError if the daemon goes away."""
        message = envelope.model_dump_json().encode()
        if len(message) > LARGEST_MESSAGE:
            raise Refused(f"the request is larger than the limit of {LARGEST_MESSAGE >> 20} MiB")
        self._socket.send(message)
        while True:
            # A timeout lets Ctrl-C through on Windows.
            ready = dict(self._poller.poll(500))
            if self._socket in ready:
                if (reply := Reply.model_validate_json(self._socket.recv())).id == envelope.id:
                    yield reply
            elif ready and not self._socket.poll(50):
                raise ConnectionError("the daemon went away")

    def close(self) -> None:
        self._socket.disable_monitor()
        self._monitor.close(0)
        self._socket.close()
