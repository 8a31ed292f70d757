"""Telling apart two things that move at once in one shot."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from foleyd.daemon.spotting.stretches import Stretch

_LEAST_APART = 0.3
_LESSER_SHARE = 0.25
_QUIET_BETWEEN = 0.2
_IN_STEP = 0.5


def sources_in(stretch: Stretch) -> list[Stretch]:
    """The stretch whole or, where two busy places have a quiet one between them, each side alone."""
    change = (np.sinh(stretch.motion[:, 2].astype(np.float32)) ** 2).mean(axis=1)
    profile = np.pad(gaussian_filter1d(change.mean(axis=0), 0.7), 1)
    peaks, _ = find_peaks(
        profile, _LESSER_SHARE * profile.max(), distance=max(_LEAST_APART * len(profile), 1)
    )
    if len(peaks) < 2:
        return [stretch]
    left, right = sorted(peaks[np.argsort(profile[peaks])[-2:]])
    valley = int(left + profile[left:right].argmin())
    sides = [np.maximum(part.sum(axis=1), 1e-6) for part in np.split(change, [valley], axis=1)]
    together = np.minimum(*sides).sum() / min(side.sum() for side in sides)
    is_parted = profile[valley] < _QUIET_BETWEEN * min(profile[left], profile[right])
    # One thing that crosses the frame is on one side at a time, and one body's parts move in step.
    if not (is_parted and together > 0.3) or np.corrcoef(sides)[0, 1] > _IN_STEP:
        return [stretch]
    is_left = np.arange(change.shape[1]) < valley
    return [_only(stretch, is_left), _only(stretch, ~is_left)]


def _only(stretch: Stretch, columns: np.ndarray) -> Stretch:
    first, last = np.flatnonzero(columns)[[0, -1]] / len(columns)

    def cropped(still: np.ndarray) -> np.ndarray:
        return still[:, round(first * still.shape[1]) : round((last + 1 / len(columns)) * still.shape[1])]

    stills = {time: cropped(still) for time, still in stretch.stills.items()}
    return stretch._replace(motion=stretch.motion * columns, stills=stills)
