"""Generation, in a worker process that keeps the model resident."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from foleyd.bridge.errors import FoleydError
from foleyd.bridge.timecode import SAMPLE_RATE
from foleyd.daemon.engines.stable_audio.engine import Order
from foleyd.daemon.engines.stable_audio.loading import best_device, load
from foleyd.daemon.engines.stable_audio.sampler import Sampler
from foleyd.daemon.media.audio import Audio, resampled
from foleyd.daemon.progress import Report

_FULL = (
    "there is not enough free GPU memory for Stable Audio to make even one sound; close what else is using "
    "the GPU, choose a smaller model, or use --engine physical"
)


@lru_cache(maxsize=1)
def _sampler(folder: Path) -> Sampler:
    return Sampler(*load(folder, best_device()))


def generate(folder: Path, orders: Sequence[Order], report: Report) -> list[Audio]:
    report("Loading Stable Audio", 0)
    try:
        sampler = _sampler(folder)
    except torch.OutOfMemoryError:
        raise FoleydError(_FULL) from None
    # Batches gain little on a CPU, and would only make progress and cancelling coarser.
    largest = 4 if best_device().type != "cuda" else 64 if sampler.is_flow else 8
    return in_batches(sampler, orders, largest, report)


def in_batches(sampler: Sampler, orders: Sequence[Order], largest: int, report: Report) -> list[Audio]:
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, order in enumerate(orders):
        by_length[min(order.seconds, sampler.longest_seconds)].append(index)
    made: dict[int, Audio] = {}
    prefix = "TrackType: SFX, " if sampler.is_version_3 else ""
    for seconds, waiting in by_length.items():
        while batch := waiting[:largest]:
            report("Generating sounds", len(made) / len(orders))
            prompts, seeds = (
                [prefix + orders[index].prompt for index in batch],
                [orders[index].seed for index in batch],
            )
            try:
                audio = sampler.generate(prompts, seconds, seeds).numpy()
            except torch.OutOfMemoryError:
                sampler.forget_graphs()
                if not (largest := len(batch) // 2):
                    raise FoleydError(_FULL) from None
                continue
            for index, channels in zip(batch, audio, strict=True):
                made[index] = resampled(np.asarray(channels.T), sampler.sample_rate / SAMPLE_RATE)
            del waiting[: len(batch)]
    return [made[index] for index in range(len(orders))]
