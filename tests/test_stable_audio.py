"""The real loading and sampling code, on random weights."""

import http.server
import json
import os
import signal
import subprocess
import threading
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from samples import THREE_EVENTS, by_id, files_in
from stable_audio_models import (
    difference_db,
    random_model,
    small_config,
    stock_call,
    without_dither,
    write_model,
)

from foleyd.bridge import Client, FoleydError, Plan, Refused, edits
from foleyd.daemon.engines.stable_audio import worker
from foleyd.daemon.engines.stable_audio.engine import Order
from foleyd.daemon.engines.stable_audio.sampler import Sampler
from foleyd.daemon.progress import unreported

pytestmark = pytest.mark.skipif(
    not find_spec("stable_audio_tools"), reason="see tests/without-requirements.txt"
)


@pytest.fixture(params=["ours", "tiny-sa3", "tiny-open-small", "tiny-open-1.0"])
def model_and_config(request, tmp_path):
    if request.param == "ours":
        config = small_config()
    else:
        folder = request.getfixturevalue("shared") / "stable-audio-configs"
        config = json.loads((folder / f"{request.param}.json").read_text())
    return random_model(config, tmp_path), config


def test_the_tuned_path_gives_the_stock_result_alone_and_in_a_batch(model_and_config):
    model, config = model_and_config
    sampler = Sampler(model, config, diffusion_steps=3)
    prompts = ["a mug hits a table", "rain on a roof", "a mug hits a table"]
    batch = sampler.generate(prompts, 2, [5, 5, 6])
    # The tolerance is far below what another prompt or seed does.
    tolerance = min(-50, *(difference_db(batch[0], other) - 20 for other in batch[1:]))
    assert difference_db(batch[1], sampler.generate(prompts[1:2], 2, [5])[0]) < tolerance
    without_dither(model)
    stock = stock_call(model, config, prompts[:1], 2, 5, diffusion_steps=3)
    assert difference_db(stock, sampler.generate(prompts[:1], 2, [5])) < tolerance


def test_a_batch_shrinks_to_fit_and_a_full_gpu_is_named(tmp_path):
    class Cramped(Sampler):
        room = 2

        def generate(self, prompts, *rest):
            if len(prompts) > self.room:
                raise torch.OutOfMemoryError
            return super().generate(prompts, *rest)

    config = small_config()
    sampler = Cramped(random_model(config, tmp_path), config)
    orders = [Order("knock", 2 + seed % 2, seed) for seed in range(7)]
    shrunk, single = (worker.in_batches(sampler, orders, size, unreported) for size in (8, 1))
    assert [len(audio) for audio in shrunk] == [order.seconds * 48000 for order in orders]
    assert all(np.allclose(*pair, atol=1e-4) for pair in zip(shrunk, single, strict=True))
    sampler.room = 0
    with pytest.raises(FoleydError, match=r"GPU memory.*--engine physical"):
        worker.in_batches(sampler, orders, 8, unreported)


def test_it_fills_gaps_survives_a_crash_and_a_broken_model_loses_no_take(movie, tmp_path):
    weights, out = write_model(small_config(), tmp_path / "model"), tmp_path / "out"
    with Client(tmp_path / "home") as client:
        try:
            bark = {"id": "bark", "start": 4, "end": 4.4, "subject": "dog", "action": "barks"}
            client.run(movie, out, plan=Plan(events=[*THREE_EVENTS, bark]))
            assert client.use_stable_audio(weights).origin == "generated"
            result = client.apply(out, edits.Retake(id="bark"), with_plan=True)
            assert result.synthesized == ("bark",)
            assert [event.take.origin for event in result.plan.events].count("generated") == 1

            children = subprocess.check_output(["pgrep", "-P", str(client.status().pid), "-f", "spawn_main"])
            for child in children.split():
                os.kill(int(child), signal.SIGKILL)
            (weights / "model.safetensors").write_bytes(b"junk")
            before = files_in(out / "events")
            with pytest.raises(FoleydError, match=r"whole Stable Audio model.*foleyd setup"):
                client.apply(out, edits.Retake(id="bark"))
            assert files_in(out / "events") == before
            assert by_id(client.show(out))["bark"] == by_id(result)["bark"]
        finally:
            client.stop()


def test_a_wrong_folder_and_a_missing_setup_name_the_remedy(foleyd, client, tmp_path):
    assert "model_config.json" in foleyd("setup", "stable-audio", "--folder", tmp_path, refused=True)
    with pytest.raises(Refused, match="foleyd setup stable-audio"):
        client.sound("dog barks", 1, tmp_path / "dog.wav", engine="stable-audio")


def test_a_missing_token_and_a_closed_gate_name_the_remedy(foleyd, tmp_path, monkeypatch):
    class Gate(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(403)
            self.send_header("X-Error-Code", "GatedRepo")
            self.end_headers()

        do_GET = do_HEAD

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Gate) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.delenv("HF_TOKEN", raising=False)
        assert "hf auth login" in foleyd("setup", "stable-audio", refused=True)
        monkeypatch.setenv("HF_TOKEN", "hf_test")
        assert "closed to your token" in foleyd("setup", "stable-audio", refused=True)
        hub.shutdown()
