"""Two daemons on loopback, one lending its models to the other."""

import socket
from contextlib import closing
from importlib.util import find_spec

import pytest
from samples import files_in

from foleyd.bridge import Client, FoleydError, Refused
from foleyd.bridge.channel import CurveLink
from foleyd.bridge.settings import Peer
from foleyd.daemon.cli.demo import BOUNCE_FRAMES, RATE
from foleyd.daemon.progress import unreported
from foleyd.daemon.sharing.link import Spot, ask, connection_to


@pytest.fixture
def pair(tmp_path):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    with Client(tmp_path / "suite") as suite, Client(tmp_path / "gpu") as gpu:
        yield suite, gpu, address
        suite.stop()
        gpu.stop()


def test_a_suite_spots_and_generates_there_once_both_ends_agree(pair, ball, tmp_path):
    suite, gpu, address = pair
    suite_key, gpu_key = (end.share(action="key").key for end in (suite, gpu))
    for _ in ("it is not lending", "it lends to another"):
        with pytest.raises(FoleydError, match="is off, or does not know"):
            suite.share(action="use", address=address, keys=[gpu_key])
        gpu.share(action="lend", address=address, keys=[gpu_key])
    with pytest.raises(Refused, match="keys"):
        gpu.share(action="lend", address=address)
    gpu.share(action="lend", address=address, keys=[suite_key])
    origin = "synthesized"
    if find_spec("stable_audio_tools"):
        from stable_audio_models import small_config, write_model

        origin = gpu.use_stable_audio(write_model(small_config(), tmp_path / "model")).origin
    suite.share(action="use", address=address, keys=[gpu_key])

    events = suite.run(ball, tmp_path / "out", start=1).plan.events
    assert [event.hit for event in events] == pytest.approx(
        [frame / RATE for frame in BOUNCE_FRAMES[1:]], abs=0.07
    )
    assert {event.take.origin for event in events} == {origin}
    assert not any(b"ball" in data for data in files_in(tmp_path / "gpu").values())

    connection = connection_to(Peer(address=address, key=gpu_key), suite.home)
    with pytest.raises(FoleydError, match="must be an MP4"):
        ask(
            connection,
            Spot(only="", ambience=False),
            unreported,
            f"ffconcat version 1.0\nfile {ball}".encode(),
        )
    with closing(CurveLink(connection)) as link:
        link.send([b'{"request": {"op": "show", "project": "/"}}'])
        assert b"not valid" in next(filter(None, iter(link.receive, None)))[0]

    gpu.share(action="lend", off=True)
    with pytest.raises(FoleydError, match="share use --off"):
        suite.spot(ball)
