"""A machine's key pair, the messages between two machines, and the asking end."""

from contextlib import closing
from typing import Annotated, Literal

import zmq
from pydantic import Field

from foleyd.bridge.channel import CurveLink
from foleyd.bridge.errors import FoleydError
from foleyd.bridge.home import Connection, Home
from foleyd.bridge.model import Model
from foleyd.bridge.protocol import PROTOCOL_VERSION, Reply
from foleyd.bridge.settings import Peer
from foleyd.daemon.files import replacing
from foleyd.daemon.progress import Report


class Identity(Model):
    key: str
    secret: str


class Hello(Model):
    op: Literal["hello"] = "hello"


class Spot(Model):
    """The second frame is an MP4."""

    op: Literal["spot"] = "spot"
    only: Annotated[str, Field(max_length=1000)]
    ambience: bool


class Generate(Model):
    """Each order is a prompt, seconds and a seed. The reply's further frames are stereo float32."""

    op: Literal["generate"] = "generate"
    orders: Annotated[
        list[
            tuple[
                Annotated[str, Field(max_length=5000)],
                Annotated[int, Field(ge=1, le=120)],
                Annotated[int, Field(ge=0, lt=2**63)],
            ]
        ],
        Field(max_length=64),
    ]


class Message(Model):
    protocol: Literal[1] = 1
    request: Annotated[Hello | Spot | Generate, Field(discriminator="op")]


def identity_of(home: Home) -> Identity:
    path = home.folder / "identity.json"
    if not path.exists():
        key, secret = zmq.curve_keypair()
        with replacing(path) as scratch:
            scratch.touch(0o600)
            scratch.write_text(Identity(key=key.hex(), secret=secret.hex()).model_dump_json(), "ascii")
    return Identity.model_validate_json(path.read_bytes())


def z85(key: str) -> str:
    """Keys are exchanged in hex, since CURVE's own alphabet is full of what shells and JSON mangle."""
    return bytes.fromhex(key).decode("ascii", "replace")


def connection_to(peer: Peer, home: Home) -> Connection:
    own = identity_of(home)
    keys = {"server_key": z85(peer.key), "client_key": z85(own.key), "client_secret": z85(own.secret)}
    return Connection(protocol=PROTOCOL_VERSION, pid=0, address=f"tcp://{peer.address}", **keys)


def ask(
    connection: Connection, request: Hello | Spot | Generate, report: Report, movie: bytes = b""
) -> tuple[Reply, list[bytes]]:
    try:
        with closing(CurveLink(connection)) as link:
            link.send([Message(request=request).model_dump_json().encode(), movie])
            while not (frames := link.receive()):
                report("Waiting for the shared machine", 0)
    except ConnectionError, zmq.ZMQError:
        raise FoleydError(
            f"the shared machine at {connection.address} is off, or does not know this machine's key; "
            "`foleyd share use --off` works here instead"
        ) from None
    if (reply := Reply.model_validate_json(frames[0])).status != "done":
        raise FoleydError(f"the shared machine failed: {reply.message}")
    return reply, frames[1:]
