"""The things that the local spotter can name. After changing vocabulary.toml, run this module."""

import tomllib
from functools import cache
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foleyd.daemon.hub import NAMING

_EMBEDDINGS = "vocabulary.npz"


class Phrase(NamedTuple):
    caption: str
    subject: str
    action: str
    object: str
    kind: str  # its table in vocabulary.toml


@cache
def phrases() -> list[Phrase]:
    tables = tomllib.loads(resources.files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
    found = []
    for kind in [name for name in tables if name != "lists"]:
        for caption, words in tables[kind].items():
            subject, action, target = (part.strip() for part in words.split("|"))
            fillers = next(
                (tables["lists"][name] for name in tables["lists"] if f"{{{name}}}" in caption), [""]
            )
            for filler in fillers:
                filled = dict.fromkeys(tables["lists"], filler)
                found.append(
                    Phrase(
                        caption.format(**filled),
                        subject,
                        action,
                        target.format(**filled),
                        kind,
                    )
                )
    return found


@cache
def embeddings() -> dict[str, NDArray[np.float32]]:
    """Stored with the package, so that the text half of the model is never loaded."""
    with resources.files(__package__).joinpath(_EMBEDDINGS).open("rb") as file, np.load(file) as stored:
        return dict(zip(stored["captions"].tolist(), stored["vectors"].astype(np.float32), strict=True))


def _store_embeddings() -> None:
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    captions = [phrase.caption for phrase in phrases()]
    prompts = [f"a photo of {caption}." for caption in captions]
    tokens = AutoTokenizer.from_pretrained(NAMING.name)(
        prompts, padding="max_length", max_length=64, return_tensors="pt"
    )
    with torch.inference_mode():
        vectors = SiglipTextModel.from_pretrained(NAMING.name)(input_ids=tokens["input_ids"]).pooler_output
    unit = torch.nn.functional.normalize(vectors).numpy().astype(np.float16)
    np.savez_compressed(Path(__file__).with_name(_EMBEDDINGS), captions=captions, vectors=unit)


if __name__ == "__main__":
    _store_embeddings()
