"""Contacts in a stretch of motion, grouped into cues."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from foleyd.daemon.spotting.motion import Motion, own_change

LEAST_CHANCE = 0.3
_SHORTEST_GAP = 0.2
_LONGEST_PAUSE = 3.0
_FAINTEST_CHANGE = 2.0


class Contact(NamedTuple):
    time: float
    chance: float
    strength: float  # from 0 to 1
    x: float  # from 0 at the left to 1


def place_of(motion: Motion) -> float:
    columns = (motion[:, 2].astype(np.float32).mean(axis=0) ** 4).sum(axis=0) + 1e-9
    return float(np.average((np.arange(len(columns)) + 0.5) / len(columns), weights=columns))


def find_contacts(
    times: NDArray[np.float64], motion: Motion, chances: NDArray[np.float32], least: float = LEAST_CHANCE
) -> list[Contact]:
    if len(times) < 3:
        return []
    gap = max(round(_SHORTEST_GAP / float(np.median(np.diff(times)))), 1)
    contacts = []
    for peak in find_peaks(chances, height=least, distance=gap)[0]:
        # A title changes one frame, and the camera leaves faint traces. A thing that moves changes several.
        if np.sort(own_change(motion[max(peak - 2, 0) : peak + 3]))[-2] < _FAINTEST_CHANGE:
            continue
        around = slice(peak - 1, peak + 2)
        speed = np.abs(motion[max(peak - 2, 0) : peak + 1, :2]).max()
        # The contact falls between frames, and the chances around the peak say where.
        time = np.average(times[around], weights=chances[around] ** 2)
        contacts.append(
            Contact(float(time), float(chances[peak]), min(float(speed) / 4, 1), place_of(motion[around]))
        )
    return contacts


def group_into_cues(contacts: Sequence[Contact]) -> list[list[Contact]]:
    """Contacts that follow each other closely are one action."""
    cues: list[list[Contact]] = []
    for contact in contacts:
        if not cues or contact.time - cues[-1][-1].time > _LONGEST_PAUSE:
            cues.append([])
        cues[-1].append(contact)
    return cues


def likeliest(cue: Sequence[Contact], gap: float) -> list[Contact]:
    """Those with no likelier contact within `gap` seconds."""
    return [
        one
        for one in cue
        if all(other.chance <= one.chance or abs(other.time - one.time) > gap for other in cue)
    ]
