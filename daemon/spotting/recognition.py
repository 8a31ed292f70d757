"""Finding earlier sources' frames in a flattened movie."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from foleyd.bridge.picture import Shot
from foleyd.daemon.spotting.fingerprints import Prints

Vectors = NDArray[np.float32]

# Distances are between frames scaled to unit contrast. A regraded copy stays under this.
_UNRELATED = 0.5
_SAME_STILL = 0.06
# Squared distances, between what moves in each.
_CODING_NOISE = 0.0012
_MOTION_ERROR = 0.08
_COST_OF_A_CUT = 0.12
_SHORTEST_RUN = 6
_BLOCK = 48
_GUESSES = 24
_NEIGHBOURS = 3
_SEARCH_DIMENSIONS = 12
# Earlier sources are laid on one axis, this many seconds apart, so that a guess is just a shift in time.
_SPACING = 1e6
_TICKS = 24_000


def _vectors(images: NDArray[np.uint8]) -> Vectors:
    centred = images.astype(np.float32) - images.mean(axis=1, keepdims=True, dtype=np.float32)
    # The floor keeps the noise of a black frame from being scaled up into a pattern.
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 32), np.float32)


class KnownFrames:
    def __init__(self, known: Sequence[Prints]) -> None:
        self._sources = sorted({prints.source for prints in known})
        times = np.concatenate(
            [prints.times + _SPACING * self._sources.index(prints.source) for prints in known]
        )
        self._times, order = np.unique(times, return_index=True)
        self._vectors = _vectors(np.concatenate([prints.images for prints in known])[order])
        sample = self._vectors[:: len(order) // 2000 + 1]
        self._axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][
            :_SEARCH_DIMENSIONS
        ].T
        self._tree = KDTree(self._vectors @ self._axes)

    def repeats_in(self, new: Prints) -> list[Shot]:
        """Stretches of the new movie that show known frames, with the new movie as the timeline."""
        if len(new.times) < _SHORTEST_RUN:
            return []
        vectors, edges = _vectors(new.images), [*np.maximum(new.times, new.span[0]), new.span[1]]
        shots, first = [], 0
        for shift, run in groupby(self._best_path(new.times, vectors)):
            last = first + len(list(run))
            if shift is not None and last - first >= _SHORTEST_RUN:
                found, _ = self._frames_at(new.times[first:last] + shift / _TICKS)
                if _move_alike(vectors[first:last], self._vectors[found]):
                    source = round(shift / _TICKS / _SPACING)
                    offset = edges[first] + shift / _TICKS - source * _SPACING
                    shots.append(
                        Shot(source=self._sources[source], start=edges[first], end=edges[last], offset=offset)
                    )
            first = last
        return shots

    def _frames_at(self, times: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        found = np.maximum(np.searchsorted(self._times, times + 0.004) - 1, 0)
        following = self._times[np.minimum(found + 1, len(self._times) - 1)] - self._times[found]
        lasts = np.where((following > 0) & (following < 0.5), following, 0.008)
        return found, np.abs(times - self._times[found]) < lasts

    def _guesses(self, times: NDArray[np.float64], vectors: Vectors) -> list[Counter[int]]:
        """For each block of frames, the shifts that its frames' nearest known frames suggest."""
        _, nearest = self._tree.query(
            vectors @ self._axes, list(range(1, min(_NEIGHBOURS, len(self._times)) + 1)), eps=0.1
        )
        shifts = np.rint((self._times[nearest] - times[:, None]) * _TICKS).astype(np.int64)
        blocks = (shifts[first : first + _BLOCK] for first in range(0, len(times), _BLOCK))
        return [Counter([*block.ravel().tolist(), *block[:, 0].tolist()]) for block in blocks]

    def _best_path(self, times: NDArray[np.float64], vectors: Vectors) -> Iterator[int | None]:
        """Viterbi over guessed shifts. Cuts cost extra, as a locked-off shot's frames are all alike."""
        guesses = self._guesses(times, vectors)
        costs: dict[int | None, float] = {None: 0}
        steps: list[tuple[list[int | None], int | None, NDArray[np.bool_]]] = []
        for block in range(len(guesses)):
            nearby = [
                shift
                for votes in guesses[max(block - 1, 0) : block + 3]
                for shift, _ in votes.most_common(_GUESSES)
            ]
            shifts = sorted(
                {shift for shift in (*sorted(costs, key=costs.__getitem__)[:4], *nearby) if shift is not None}
            )
            states: list[int | None] = [*shifts, None]
            part = slice(block * _BLOCK, (block + 1) * _BLOCK)
            found, exists = self._frames_at(times[part, None] + np.array(shifts) / _TICKS)
            distances = np.where(
                exists, np.linalg.norm(self._vectors[found] - vectors[part, None], axis=2), 2
            )
            best = min(costs, key=costs.__getitem__)
            lowest, totals = costs[best], np.array([costs.get(state, np.inf) for state in states])
            for row in np.pad(distances, ((0, 0), (0, 1)), constant_values=_UNRELATED):
                cuts = totals > lowest + _COST_OF_A_CUT
                steps.append((states, best, cuts))
                totals = np.where(cuts, lowest + _COST_OF_A_CUT, totals) + row
                best, lowest = states[int(totals.argmin())], float(totals.min())
            costs = dict(zip(states, totals.tolist(), strict=True))
        state = min(costs, key=costs.__getitem__)
        path = []
        for states, best_before, cuts in reversed(steps):
            path.append(state)
            state = best_before if cuts[states.index(state)] else state
        return reversed(path)


def _move_alike(first: Vectors, second: Vectors) -> bool:
    """Another take from the same tripod looks the same, but what moves in it moves differently."""
    if max(np.linalg.norm(first, axis=1).max(), np.linalg.norm(second, axis=1).max()) < 0.5:
        return False
    a, b = first - first.mean(axis=0), second - second.mean(axis=0)
    moving, differing = (np.square(a).sum() + np.square(b).sum()) / len(a), np.square(a - b).sum() / len(a)
    # A few frames of a repeated action can match by chance, so a short run must match more closely.
    if differing < moving * min(_MOTION_ERROR, len(a) / 300):
        return True
    is_alike = differing < moving / 4 or np.linalg.norm(first - second, axis=1).mean() < _SAME_STILL
    return bool(len(a) >= 2 * _SHORTEST_RUN and differing < _CODING_NOISE and is_alike)
