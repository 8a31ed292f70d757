"""Words for what a sound is like, as a timbre holds them."""

from functools import cache

from foleyd.daemon.directing.tokens import listed
from foleyd.daemon.language.meanings import meaning_of

_ENDINGS = ("-like", "ish", "ous", "esque")


def quality_in(word: str) -> str | None:
    """The plain form of a quality: "brighter" gives "bright"."""
    forms = [word]
    if word.endswith("er"):
        forms += [word[:-2], word[:-1], word[:-3], f"{word[:-3]}y"]
    if plain := next((form for form in forms if form in listed("qualities", "plain")), None):
        return plain
    is_one_word = "-" not in word.removesuffix("-like")
    return (
        word if is_one_word and (is_material(word) or (len(word) > 6 and word.endswith(_ENDINGS))) else None
    )


def is_material(word: str) -> bool:
    meaning = meaning_of(word)
    return (
        bool(meaning.materials) and not (meaning.things or meaning.actions) and word not in ("hard", "soft")
    )


@cache
def opposites(quality: str) -> list[str]:
    pairs = sorted(pair.split("-") for pair in listed("qualities", "opposites"))
    return [other for pair in pairs if quality in pair for other in pair if other != quality]


def with_quality(timbre: str | None, quality: str) -> str:
    """A new quality drives out its opposite, and a material another material."""

    def is_displaced(word: str) -> bool:
        return word == quality or word in opposites(quality) or (is_material(word) and is_material(quality))

    return " ".join([*(word for word in (timbre or "").split() if not is_displaced(word)), quality])
