"""The lending end. It answers three requests, one at a time, for the keys in the settings."""

import logging
import tempfile
import threading
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import zmq
from zmq.auth.thread import ThreadAuthenticator

from foleyd.bridge.errors import FoleydError, Refused
from foleyd.bridge.home import Home
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.protocol import LARGEST_MESSAGE, Reply
from foleyd.bridge.settings import read_settings
from foleyd.daemon.engines.stable_audio.engine import Order, generate
from foleyd.daemon.media.movie import probe
from foleyd.daemon.progress import unreported
from foleyd.daemon.sharing.link import Generate, Message, Spot, identity_of, z85
from foleyd.daemon.spotting.choice import spot_with
from foleyd.daemon.spotting.interface import Brief, Footage
from foleyd.daemon.workers import Workers


class Admitting:
    """For ZeroMQ's authenticator."""

    def __init__(self, keys: Collection[bytes]) -> None:
        self._keys = keys

    def callback(self, domain: str, key: bytes) -> bool:
        return key in self._keys


class Lender:
    def __init__(self, home: Home, spotters: Workers, generators: Workers) -> None:
        self._home, self._spotters, self._generators = home, spotters, generators
        self._stopping, self._thread = threading.Event(), threading.Thread()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def listen(self, address: str, keys: Collection[str]) -> None:
        self.stop()
        context, own = zmq.Context(), identity_of(self._home)
        authenticator = ThreadAuthenticator(context)
        authenticator.start()
        authenticator.configure_curve_callback(
            credentials_provider=Admitting([z85(key).encode() for key in keys])
        )
        socket = context.socket(zmq.ROUTER)
        socket.curve_secretkey, socket.curve_publickey = z85(own.secret).encode(), z85(own.key).encode()
        socket.curve_server, socket.maxmsgsize, socket.linger = True, LARGEST_MESSAGE, 0

        def close() -> None:
            socket.close()
            authenticator.stop()
            context.term()

        def serve() -> None:
            while not self._stopping.is_set():
                if socket.poll(100):
                    peer, *frames = socket.recv_multipart()
                    socket.send_multipart([peer, *self._reply(frames)])
            close()

        try:
            socket.bind(f"tcp://{address}")
        except zmq.ZMQError as error:
            close()
            raise Refused(f"{address} cannot be listened on: {error}") from None
        self._stopping.clear()
        self._thread = threading.Thread(target=serve, daemon=True)
        self._thread.start()

    def _reply(self, frames: list[bytes]) -> list[bytes]:
        try:
            with refusing_invalid("the request"):
                result, audio = self._answer(Message.model_validate_json(frames[0]), frames[-1])
            return [Reply(id="", status="done", result=result).model_dump_json().encode(), *audio]
        except (FoleydError, OSError) as error:
            logging.warning("a shared request failed: %s", error)
            # Other failures may name this machine's folders.
            message = str(error) if isinstance(error, Refused) else "its log has the cause"
            return [Reply(id="", status="failed", message=message).model_dump_json().encode()]

    def _answer(self, message: Message, movie: bytes) -> tuple[Any, list[bytes]]:
        model = read_settings(self._home).stable_audio
        match message.request:
            case Spot() as request:
                # Anything else might be a playlist, which would name files here.
                if movie[4:8] != b"ftyp":
                    raise Refused("the picture must be an MP4")
                with tempfile.TemporaryDirectory() as scratch:
                    (path := Path(scratch, "clip.mp4")).write_bytes(movie)
                    footage = [Footage(clip := probe(path), (0, clip.duration))]
                    brief = Brief(only=request.only, ambience=request.ambience)
                    return self._spotters.call(unreported, spot_with, footage, brief).events[0], []
            case Generate() as request:
                if not model:
                    raise Refused("Stable Audio is not set up there")
                orders = [Order(*order) for order in request.orders]
                made = self._generators.call(unreported, generate, model.folder, orders)
                return None, [np.asarray(audio, "<f4").tobytes() for audio in made]
        return (model.name if model else ""), []
