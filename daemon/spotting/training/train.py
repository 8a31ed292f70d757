"""python -m foleyd.daemon.spotting.training.train RECORDINGS: trains and stores the networks."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from foleyd.daemon.spotting.network import (
    DOWNWARDS,
    SIDEWAYS,
    SIGNED_CHANGE,
    WEIGHTS,
    ContactNetwork,
    features,
)
from foleyd.daemon.spotting.training.examples import Example, recording, rendered, still_from

FOLDS = 3
SCENES = 1200
# Longer training, or a larger share of film, fits the drumstick recordings at the cost of other footage.
_STEPS = 2400
_BATCH = (4, 8)  # filmed and rendered
_FRAMES = 36
_LABEL_WIDTH = 0.035


def _sample(random: np.random.Generator, example: Example) -> tuple[np.ndarray, np.ndarray]:
    first = random.integers(len(example.times) - _FRAMES + 1)
    motion = example.motion[first : first + _FRAMES].astype(np.float32)
    if random.random() < 0.5:
        motion = motion[..., ::-1]
        motion[:, SIDEWAYS] *= -1
    motion = np.roll(motion, random.integers(-3, 4, 2).tolist(), axis=(2, 3))
    if random.random() < 0.1:
        motion = motion[..., ::-1, :]
        motion[:, DOWNWARDS] *= -1
    motion[:, SIGNED_CHANGE] *= random.choice([-1, 1])
    motion *= 1.2 ** random.normal(size=(motion.shape[1], 1, 1))
    apart = example.times[first : first + _FRAMES, None] - np.array([*example.contacts, -9])
    return motion, np.exp(-0.5 * (apart / _LABEL_WIDTH) ** 2).max(axis=1).astype(np.float32)


def train(
    filmed: Sequence[Example], scenes: Sequence[Example], seed: int, steps: int = _STEPS
) -> ContactNetwork:
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = ContactNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    pools = [
        [
            example._replace(motion=features(example.motion))
            for example in pool
            if len(example.times) >= _FRAMES
        ]
        for pool in (filmed, scenes)
    ]
    for _ in range(steps):
        drawn = [
            pool[random.integers(len(pool))]
            for pool, count in zip(pools, _BATCH, strict=True)
            for _ in range(count)
        ]
        batch = [_sample(random, example) for example in drawn]
        motion, wanted = (torch.from_numpy(np.array(part)) for part in zip(*batch, strict=True))
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            loss = torch.nn.functional.binary_cross_entropy_with_logits(network(motion), wanted)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return network.eval()


def held_out_days(days: Sequence[str], fold: int) -> list[str]:
    """Each network is trained without a third of the days, so that it can be scored on them."""
    return sorted(set(days))[fold::FOLDS]


def store(networks: Sequence[ContactNetwork]) -> None:
    members = [network.state_dict() for network in networks]
    weights = {name: np.stack([member[name].numpy() for member in members]) for name in members[0]}
    np.savez_compressed(Path(__file__).parents[1] / WEIGHTS, **weights)  # type: ignore[arg-type]


def main(folder: Path) -> None:
    paths = sorted(folder.glob("*.mp4"))
    filmed, stills = list(map(recording, paths)), list(map(still_from, paths))
    scenes = [rendered(stills, seed) for seed in range(SCENES)]
    left_out = [held_out_days([example.group for example in filmed], fold) for fold in range(FOLDS)]
    store(
        [
            train([one for one in filmed if one.group not in days], scenes, fold)
            for fold, days in enumerate(left_out)
        ]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
