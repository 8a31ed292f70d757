"""Sentence embeddings from all-MiniLM-L6-v2, in its ONNX form, which starts ten times faster than torch."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foleyd.daemon.hub import MEANINGS
from foleyd.daemon.progress import Report, unreported

DIMENSIONS = 384
_BATCH = 128
_SAME_MEANING, _CLEAR_LEAD = 0.66, 0.05


@cache
def _model() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    folder = MEANINGS.folder()
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return tokenizer, onnxruntime.InferenceSession(
        folder / MEANINGS.files[0], options, ["CPUExecutionProvider"]
    )


def embed(texts: Sequence[str], report: Report = unreported) -> NDArray[np.float32]:
    """Unit vectors."""
    tokenizer, session = _model()
    tokens = [[token for token in tokenizer.encode(text).ids if token] for text in texts]
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    order = sorted(range(len(texts)), key=lambda index: len(tokens[index]))
    for first in range(0, len(order), _BATCH):
        report("Reading the library's descriptions", first / len(order))
        batch = order[first : first + _BATCH]
        ids = np.array(
            [tokens[index] + [0] * (len(tokens[batch[-1]]) - len(tokens[index])) for index in batch], np.int64
        )
        inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": np.zeros_like(ids)}
        vectors[batch] = (session.run(None, inputs)[0] * np.sign(ids)[..., None]).sum(axis=1)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def nearest_words(words: list[str], among: list[str], report: Report) -> dict[str, str]:
    """For each word, the one among the others that plainly means the same, if any does."""
    MEANINGS.folder(report)
    cosines = np.pad(embed(words) @ embed(among).T, ((0, 0), (0, 2)))
    return {
        word: among[int(row.argmax())]
        for word, row in zip(words, cosines, strict=True)
        if row.max() >= _SAME_MEANING and row.max() - np.sort(row)[-2] >= _CLEAR_LEAD
    }
