"""An instruction as words, and the phrases of vocabulary.toml as parsers."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from parsy import Parser, Result, test_item

from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.language.stems import stem, word_lists

_TOKEN = re.compile(
    r"""\d+(?:[:;]\d+)+(?:\.\d+)?           # a time or a timecode
      | \d+-bit\b
      | (?:(?<![\w-])[-+])?(?:\d+(?:\.\d+|,\d\d?(?!\d))?|(?<!\w)\.\d+)
      | [^\W\d_]+(?:-like\b)? | \n | [^\s"'`()]""",
    re.VERBOSE,
)
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2212\u2013\u2014", "''\"\"--,")


class Token(NamedTuple):
    text: str
    stem: str
    scene: Scene


Tokens = Sequence[Token]


def split(text: str) -> list[str]:
    # A hyphen between numbers is a range, and any other joins words.
    ranged = re.sub(r"(?<=[\ds])-(?=\d)|(?<=\d) - (?=\d)", " to ", text.translate(_TYPOGRAPHY).lower())
    return [word for word in _TOKEN.findall(ranged) if word not in ("-", "?")]


def tokens_of(words: Sequence[str], scene: Scene) -> list[Token]:
    return [Token(word, _inflectionless(word), scene) for word in words]


def _inflectionless(word: str) -> str:
    """A full stem would make "increasingly" an "increase", and "intensity" "intense"."""
    single = word.removesuffix("s")
    return single if single.endswith(("ly", "ity", "nes", "ion", "ful", "ive", "ent", "al")) else stem(word)


@cache
def vocabulary() -> dict[str, dict[str, str]]:
    return word_lists(__package__, "vocabulary.toml")


@cache
def listed(table: str, name: str) -> frozenset[str]:
    return frozenset(vocabulary()[table][name].split())


@cache
def known_words() -> frozenset[str]:
    phrases = (
        phrase for name, entries in vocabulary().items() for key in entries for phrase in listed(name, key)
    )
    return frozenset(word for phrase in phrases for word in phrase.split("-") if word)


def _stems(phrase: str) -> tuple[str, ...]:
    return tuple(map(_inflectionless, phrase.split("-")))


def _longest(meanings: Mapping[tuple[str, ...], Any]) -> Parser:
    sizes = sorted(set(map(len, meanings)), reverse=True)

    def parse(stream: Tokens, index: int) -> Result:
        for size in sizes:
            stems = tuple(token.stem for token in stream[index : index + size])
            if len(stems) == size and stems in meanings:
                return Result.success(index + size, meanings[stems])
        return Result.failure(index, "a known word")

    return Parser(parse)


@cache
def table(name: str) -> Parser:
    """Gives the key under which the phrase is listed."""
    return _longest({_stems(phrase): key for key in vocabulary()[name] for phrase in listed(name, key)})


@cache
def said(*phrases: str) -> Parser:
    return _longest({_stems(phrase): phrase for phrase in phrases})


def words(name: str) -> Parser:
    return said(*listed("words", name))


def exactly(*texts: str) -> Parser:
    """For words whose stem is another word's."""
    return where(lambda token: token.text in texts).map(lambda token: token.text)


def where(test: Callable[[Token], object]) -> Parser:
    return test_item(test, "a fitting word")
