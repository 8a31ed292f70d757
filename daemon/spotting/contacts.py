"""Contacts among a shot's moments, grouped into cues."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_SHARE_OF_STRONGEST = 0.3
_LEAST_BRAKING = 0.02
_SHORTEST_GAP = 0.4
# Flow sees a blow slow down in the frame before the one in which it is heard.
_LAG = 0.04
_LONGEST_PAUSE = 3.0
_FURTHEST_APART = 0.6


class Trace(NamedTuple):
    time: float
    braking: float
    x: float
    y: float


class Contact(NamedTuple):
    time: float
    strength: float  # against the stretch's strongest
    x: float
    y: float


def find_contacts(traces: Sequence[Trace]) -> list[Contact]:
    if len(traces) < 3:
        return []
    score = np.array([trace.braking for trace in traces])
    score -= np.median(score)
    strongest = float(np.percentile(score, 98))
    found: list[Contact] = []
    for index in np.argsort(-score):
        trace = traces[index]
        if score[index] < max(_SHARE_OF_STRONGEST * strongest, _LEAST_BRAKING):
            break
        is_peak = score[index] >= score[max(index - 1, 0) : index + 2].max()
        if is_peak and all(abs(trace.time + _LAG - other.time) >= _SHORTEST_GAP for other in found):
            found.append(Contact(trace.time + _LAG, float(score[index] / score.max()), trace.x, trace.y))
    return sorted(found)


def group_into_cues(contacts: Sequence[Contact]) -> list[list[Contact]]:
    """Contacts that follow each other closely, in about the same place, are one action."""
    cues: list[list[Contact]] = []
    for contact in contacts:
        for cue in reversed(cues):
            if contact.time - cue[-1].time < _LONGEST_PAUSE and abs(contact.x - cue[-1].x) < _FURTHEST_APART:
                cue.append(contact)
                break
        else:
            cues.append([contact])
    return cues
