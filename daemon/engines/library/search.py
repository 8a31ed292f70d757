"""Finding recordings for a description. These functions run in a worker, where the indexes stay in memory."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from foleyd.bridge.results import LibraryReply, Match
from foleyd.daemon.engines.library.index import Index, with_synonyms
from foleyd.daemon.language.embedding import embed
from foleyd.daemon.language.meanings import agreement, meaning_of
from foleyd.daemon.progress import Report

_CANDIDATES = 100
# Below this, nothing is better than the best guess.
_LEAST_SCORE = 0.6
_MOST_MATCHES = 50

_index = lru_cache(maxsize=4)(Index)


def search(
    folder: Path, store: Path, texts: Sequence[str], rescan: bool, report: Report
) -> list[LibraryReply]:
    index = _index(folder, store)
    if rescan or not index.is_fresh():
        index.refresh(report)
    summary = LibraryReply(files=sum(map(len, index.sets.values())) if rescan else 0, skipped=index.skipped)
    if not any(texts):
        return [summary] * len(texts)
    vectors = embed(list(map(with_synonyms, texts)))
    return [
        summary.model_copy(update={"matches": _matches(index, *asked)})
        for asked in zip(texts, vectors, strict=True)
    ]


def _matches(index: Index, text: str, vector: np.ndarray) -> tuple[Match, ...]:
    cosines = index.vectors @ vector
    nearest = (
        np.argpartition(-cosines, _CANDIDATES)[:_CANDIDATES]
        if len(cosines) > _CANDIDATES
        else range(len(cosines))
    )
    scores = {
        index.texts[row]: float(cosines[row]) + agreement(meaning_of(text), meaning_of(index.texts[row]))
        for row in nearest
    }
    best = sorted(
        (words for words in scores if scores[words] >= _LEAST_SCORE), key=lambda words: -scores[words]
    )
    found = ((path, words) for words in best for path in index.sets[words])
    return tuple(
        Match(path=path, words=words, score=round(scores[words], 3))
        for (path, words), _ in zip(found, range(_MOST_MATCHES), strict=False)
    )
