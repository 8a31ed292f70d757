"""A small network that reads motion and says, for each frame, whether something makes contact."""

from functools import cache
from importlib import resources

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from foleyd.daemon.spotting.motion import CHANNELS, Motion

WEIGHTS = "contacts.npz"
SIDEWAYS, DOWNWARDS, SIGNED_CHANGE = [0, 6], [1, 7], 4
_WIDTH = 32
_RELATIVE_CHANNELS = 4


def features(motion: Motion) -> Motion:
    """Adds flow, braking and change against their usual size, so that small actions read like large ones."""
    flow, change = np.sinh(motion[:, :2].astype(np.float32)), np.sinh(motion[:, 2:3].astype(np.float32))
    speed = np.linalg.norm(flow, axis=1, keepdims=True)
    kept = (flow * np.concatenate([flow[1:], flow[-1:]])).sum(axis=1, keepdims=True) / (speed + 1e-6)
    usual_speed, usual_change = (
        np.percentile(part.max(axis=(1, 2, 3)), 90) + 0.3 for part in (speed, change)
    )
    relative = [flow / usual_speed, np.maximum(speed - kept, 0) / usual_speed, change / usual_change]
    return np.concatenate(
        [motion, np.arcsinh(4 * np.concatenate(relative, axis=1))], axis=1, dtype=np.float16
    )


def _with_neighbours(frames: Tensor, reach: int) -> Tensor:
    """Joins on the frames `reach` before and after. The axes are batch, time, y, x and channel."""
    padded = nn.functional.pad(frames, (0, 0, 0, 0, 0, 0, reach, reach))
    return torch.cat([padded[:, : -2 * reach], frames, padded[:, 2 * reach :]], dim=-1)


class _Layer(nn.Module):
    """A convolution over time and space, as a 2-D one, which processors run far faster than a 3-D one."""

    def __init__(self, inputs: int, outputs: int, reach: int, size: int, stride: int = 1) -> None:
        super().__init__()
        self._reach = reach
        self.convolve = nn.Conv2d(inputs * (3 if reach else 1), outputs, size, stride, size // 2, bias=False)
        self.normalise = nn.BatchNorm2d(outputs)

    def forward(self, frames: Tensor) -> Tensor:
        images = (_with_neighbours(frames, self._reach) if self._reach else frames).flatten(0, 1)
        result: Tensor = self.normalise(self.convolve(images.permute(0, 3, 1, 2))).relu()
        return result.permute(0, 2, 3, 1).reshape(*frames.shape[:2], *result.shape[2:], -1)


class ContactNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(
            _Layer(CHANNELS + _RELATIVE_CHANNELS, _WIDTH, 1, 3, stride=2),
            _Layer(_WIDTH, _WIDTH, 1, 1),
            _Layer(_WIDTH, _WIDTH, 0, 3, stride=2),
        )
        self.wider = nn.ModuleList(
            _Layer(_WIDTH, _WIDTH, reach, size) for reach, size in ((1, 1), (2, 3), (4, 1))
        )
        self.over_time = nn.Sequential(
            nn.Dropout(0.1),
            nn.Conv1d(2 * _WIDTH, _WIDTH, 3, padding=1),
            nn.ReLU(),
            nn.Conv1d(_WIDTH, _WIDTH, 3, padding=3, dilation=3),
            nn.ReLU(),
            nn.Conv1d(_WIDTH, 1, 3, padding=1),
        )

    def forward(self, motion: Tensor) -> Tensor:
        """From features, (batch, time, channel, y, x) to logits, (batch, time)."""
        seen = self.near(motion.permute(0, 1, 3, 4, 2).contiguous())
        for layer in self.wider:
            seen = seen + layer(seen)
        pooled = torch.cat([seen.amax(dim=(2, 3)), seen.mean(dim=(2, 3))], dim=-1)
        logits: Tensor = self.over_time(pooled.transpose(1, 2))[:, 0]
        return logits


@cache
def _trained() -> list[ContactNetwork]:
    with resources.files(__package__).joinpath(WEIGHTS).open("rb") as file, np.load(file) as stored:
        members = {name: torch.from_numpy(stored[name]) for name in stored}
    networks = [ContactNetwork().eval() for _ in next(iter(members.values()))]
    for index, network in enumerate(networks):
        network.load_state_dict({name: values[index] for name, values in members.items()})
    return networks


def contact_chances(motion: Motion, networks: list[ContactNetwork] | None = None) -> NDArray[np.float32]:
    """The mean over the networks, each shown the motion and its mirror image with the light reversed."""
    seen = features(motion)
    mirrored = seen[..., ::-1].copy()
    mirrored[:, [*SIDEWAYS, SIGNED_CHANGE]] *= -1
    batch = torch.from_numpy(np.stack([seen, mirrored])).float()
    with torch.inference_mode():
        return torch.cat([network(batch).sigmoid() for network in networks or _trained()]).mean(dim=0).numpy()
