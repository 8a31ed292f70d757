"""What a description says of action, thing and material, and how well two descriptions agree on them."""

from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from foleyd.daemon.language.stems import stems_of, word_lists

_FACETS = ("actions", "things", "materials")
_LONGEST_PHRASE = 3
_SMALL_WORDS = set(stems_of("a an the and or of on in into to with being only just all"))


class Meaning(NamedTuple):
    actions: frozenset[str]
    things: frozenset[str]
    materials: frozenset[str]

    def words(self) -> str:
        return " ".join(sorted(self.things) + sorted(self.actions - {"call"}) + sorted(self.materials))


@cache
def thesaurus() -> dict[str, dict[str, str]]:
    return word_lists(__package__, "thesaurus.toml")


@cache
def _senses() -> dict[tuple[str, ...], list[tuple[str, str]]]:
    senses = defaultdict(list)
    for facet in _FACETS:
        for concept, words in thesaurus()[facet].items():
            for phrase in words.split():
                senses[tuple(stems_of(phrase))].append((facet, concept))
    return dict(senses)


@lru_cache(maxsize=1 << 14)
def meaning_of(text: str) -> Meaning:
    stems, found = stems_of(text), defaultdict(set)
    while stems:
        length = next((size for size in range(_LONGEST_PHRASE, 1, -1) if tuple(stems[:size]) in _senses()), 1)
        for facet, concept in _senses().get(tuple(stems[:length]), ()):
            found[facet].add(concept)
        stems = stems[length:]
    # "Fire" is what a gun does, and otherwise a thing.
    if found["things"] & {"pistol", "rifle", "cannon"}:
        found["things"].discard("fire")
    elif "fire" in found["things"]:
        found["actions"].discard("gunshot")
    return Meaning(*(frozenset(found[facet]) for facet in _FACETS))


def agreement(wanted: Meaning, offered: Meaning) -> float:
    """To add to the embeddings' cosine. Embeddings find what is related; this tells a knock from a slam."""
    same_action, same_thing, same_material = (bool(a & b) for a, b in zip(wanted, offered, strict=True))
    score = 0.25 * same_thing + 0.15 * same_material
    if wanted.actions and offered.actions:
        score += 0.25 if same_action else -0.3
    elif wanted.actions and not same_thing:
        score -= 0.1
    if offered.things and not same_thing:
        score -= 0.45 if wanted.things or "call" in offered.actions else 0.2
    elif wanted.things and not same_thing:
        score -= 0.1
    if offered.materials and not same_material:
        score -= 0.35 if wanted.materials else 0.05
    return score - 0.04 * len(offered.things - wanted.things)


def names_same(wanted: str, text: str) -> bool:
    """Whether any of a list of things, such as "footsteps and doors", is in a description."""
    first, second = meaning_of(wanted), meaning_of(text)
    shared = set(stems_of(wanted)) & set(stems_of(text)) - _SMALL_WORDS
    return bool(shared or first.actions & second.actions or first.things & second.things)
