"""How well events were found, and named."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from foleyd.bridge.plan import Event
from foleyd.bridge.spans import intersection_over_union
from foleyd.daemon.evaluation.cases import Label
from foleyd.daemon.language.meanings import names_same

_TOLERANCE = 0.1
_SAME_SPAN = 0.5


class ClipScore(NamedTuple):
    found: int
    labelled: int
    overlaps: list[float]  # one for each match
    is_named: bool | None


def score_clip(found: Sequence[Event], labels: Sequence[Label]) -> ClipScore:
    """Events match one to one: by onset or, for long ones, by sharing most of their span."""
    worth = np.zeros((len(found), len(labels)))
    for row, event in enumerate(found):
        for column, label in enumerate(labels):
            shared = intersection_over_union((event.start, event.end), (label.start, label.end))
            if abs(event.hit - label.start) <= _TOLERANCE or (
                label.end - label.start > 1 and shared >= _SAME_SPAN
            ):
                worth[row, column] = len(found) + shared
    matched = worth[linear_sum_assignment(worth, maximize=True)]
    named = Counter(event.action or "" for event in found).most_common(1)
    is_named = bool(named) and any(
        names_same(named[0][0], label.action or label.description) for label in labels
    )
    return ClipScore(
        len(found), len(labels), (matched[matched > 0] - len(found)).tolist(), is_named if labels else None
    )


def pooled(clips: Sequence[ClipScore]) -> dict[str, float | None]:
    overlaps = [overlap for clip in clips for overlap in clip.overlaps]
    found, labelled = sum(clip.found for clip in clips), sum(clip.labelled for clip in clips)
    named = [clip.is_named for clip in clips if clip.is_named is not None]
    shares = {
        "precision": (len(overlaps), found),
        "recall": (len(overlaps), labelled),
        "f1": (2 * len(overlaps), found + labelled),
        "iou": (sum(overlaps), len(overlaps)),
        "action_named": (sum(named), len(named)),
    }
    return {"clips": len(clips)} | {name: round(a / b, 3) if b else None for name, (a, b) in shares.items()}
