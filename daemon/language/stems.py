"""Words by their stems, and the lists that they are looked up in."""

import re
import tomllib
from functools import lru_cache
from importlib import resources

import snowballstemmer


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def stems_of(text: str) -> list[str]:
    return [stem(word) for word in re.findall(r"[^\W\d_]+", text.lower())]


def word_lists(package: str | None, name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(resources.files(package or "").joinpath(name).read_text("utf-8"))
