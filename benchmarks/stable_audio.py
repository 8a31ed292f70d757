"""python benchmarks/stable_audio.py CONFIGS: the tuned path beside the stock call, at full size.

CONFIGS holds sa3-small-sfx.json and open-1.0.json. Weights are random, which does not change the time.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import common  # noqa: F401
import torch
from stable_audio_models import FULL_ENCODER, difference_db, random_model, stock_call, without_dither

from foleyd.daemon.engines.stable_audio.loading import best_device, on_device
from foleyd.daemon.engines.stable_audio.sampler import Sampler

SECONDS = 2


def milliseconds(work: Callable[[list[str]], object], count: int, runs: int) -> float:
    """Every prompt is new, so the text encoder is timed too. The first run warms up."""
    times = []
    for run in range(runs + 1):
        began = time.perf_counter()
        work([f"mug {run} hits table {number}" for number in range(count)])
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:]) * 1000 / count


def compare(path: Path, counts: tuple[int, ...], runs: int) -> None:
    config = json.loads(path.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        model = on_device(random_model(config, Path(scratch), FULL_ENCODER), best_device())
    sampler = Sampler(model, config)
    for count in counts:
        tuned = milliseconds(lambda texts: sampler.generate(texts, SECONDS, range(len(texts))), count, runs)
        stock = milliseconds(lambda texts: stock_call(model, config, texts, SECONDS, 1), count, runs)
        print(f"{path.stem}, {count} at once: {tuned:.1f} ms each, stock {stock:.1f}, {stock / tuned:.2f}x")
    without_dither(model)
    sampler.forget_graphs()
    wanted, got = stock_call(model, config, ["a mug"], SECONDS, 1), sampler.generate(["a mug"], SECONDS, [1])
    print(f"{path.stem}: differs from the stock result by {difference_db(wanted, got):.1f} dB")


def main(configs: Path) -> None:
    if torch.cuda.is_available():
        print(torch.cuda.get_device_name())
        compare(configs / "sa3-small-sfx.json", (1, 64), 10)
        compare(configs / "open-1.0.json", (8,), 2)
    else:
        print(f"{best_device()}; the targets are for a CUDA card")
        compare(configs / "sa3-small-sfx.json", (1,), 2)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
