"""A clause: phrases in any order, none of which may be left over."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from parsy import ParseError, Parser, eof, fail, seq, success

from foleyd.bridge.errors import Refused
from foleyd.daemon.directing import grammar
from foleyd.daemon.directing.references import Reference, keyword, reference, references
from foleyd.daemon.directing.tokens import Token, Tokens, exactly, table, where, words
from foleyd.daemon.language.meanings import meaning_of


class Unknown(Refused):
    """A word was not understood. It may be a slip, or another word for an event."""


class Clause:
    """Reading takes each phrase out. Whatever then remains was not understood."""

    def __init__(self, phrases: Sequence[tuple[str, Any]], text: str) -> None:
        self.text, self._phrases = text, defaultdict(list)
        for name, value in phrases:
            self._phrases[name].append(value)
        self._phrases.pop("filler", None)

    def has(self, *names: str) -> bool:
        return any(self._phrases.get(name) for name in names)

    def peek(self, name: str) -> list[Any]:
        return self._phrases[name]

    def take_all(self, name: str) -> list[Any]:
        return self._phrases.pop(name, [])

    def take(self, name: str) -> Any:
        return self._phrases[name].pop() if self._phrases.get(name) else None

    def take_if(self, name: str, *values: Any) -> Any:
        found = next((value for value in self._phrases[name] if value in values), None)
        if found is not None:
            self._phrases[name].remove(found)
        return found

    def finish(self) -> None:
        if any(self._phrases.values()):
            raise Refused(f'"{self.text}" was not fully understood; say it more simply')


def parse(tokens: Tokens) -> Clause:
    text = " ".join(token.text for token in tokens)
    return Clause(_as_addition(tokens) or _as_exchange(tokens) or _as_change(tokens), text)


def _as_addition(tokens: Tokens) -> list[tuple[str, Any]] | None:
    """ "Add a knock at 3 s", but not "add 3 dB to the knock"."""
    (before, verb), rest = seq(
        (grammar.longest(*grammar.COMMON) | table("verbs").should_fail("") >> grammar.FILLER).many(),
        table("verbs").optional(),
    ).parse_partial(tokens)
    introduces = (
        verb == "make"
        and words("article")(rest, 0).status
        and not (grammar.degree | grammar.styled)(rest, 0).status
    )
    if not (verb == "add" or introduces):
        return None
    onto = (
        where(lambda token: token.text not in ("to", "on")).many() >> exactly("to", "on") >> references << eof
    )(rest, 0)
    if onto.status and onto.value[0].noun.kind != "whole":
        return None
    with suppress(ParseError):
        return [("verb", "add"), *before, *grammar.adding.many().parse(rest)]
    return None


def _as_exchange(tokens: Tokens) -> list[tuple[str, Any]] | None:
    with suppress(ParseError):
        new, old = grammar.instead.parse(tokens)
        return [("targets", old), ("into", " ".join(token.text for token in new))]
    return None


def _as_change(tokens: Tokens) -> list[tuple[str, Any]]:
    phrases: list[tuple[str, Any]] = []
    index = 0
    while index < len(tokens):
        is_named = any(name == "targets" for name, _ in phrases)
        found = grammar.phrase(tokens, index)
        if is_named and tokens[index].text in ("sound", "sounds"):
            found = grammar.tag("sounding", words("sounding"))(tokens, index)
        is_bare = (
            found.status and found.value[0] in ("targets", "quality") and not keyword(tokens, index).status
        )
        is_weak = not found.status or is_bare or found.value[0] in ("filler", "way", "more", "verb", "state")
        may_describe = is_named or (tokens[0].scene.focus and not _names_next(tokens, index))
        if (
            may_describe
            and (is_weak or ("verb", "replace") in phrases)
            and (long := grammar.describing(tokens, index)).status
            and (is_named or long.value[0] != "into" or ("verb", "replace") in phrases)
        ):
            found = long
        elif (
            is_named
            and is_bare
            and found.index == index + 1
            and (quality := grammar.tag("quality", grammar.qualities)(tokens, index)).status
        ):
            found = quality
        elif is_named and is_bare and _is_action(tokens[index]) and _narrow(phrases, found.value):
            index = found.index
            continue
        elif is_named and (not found.status or (found.value[0] == "targets" and _is_action(tokens[index]))):
            found = grammar.renamed(tokens, index)
        # A quality before its sound would be part of the name: "wooden door louder".
        if not found.status or (
            found.value[0] == "quality" and not is_named and _names_next(tokens, found.index)
        ):
            word = next((t.text for t in tokens[index:] if not keyword([t], 0).status), tokens[index].text)
            raise Unknown(
                f'"{word}" is not understood, or is not in the plan, which has: {tokens[0].scene.inventory()}'
            )
        # In "slam the door harder", the first word only says which sound of the door.
        if (
            found.value[0] == "targets"
            and _is_action(tokens[index])
            and found.index == index + 1
            and not is_named
        ):
            both = (_with_object(found.value[1][0]))(tokens, found.index)
            found = both if both.status else found
        phrases.append(("quality", found.value[1]) if found.value[0] == "colouring" else found.value)
        index = found.index
    return phrases


def _is_action(token: Token) -> bool:
    return bool(meaning_of(token.text).actions)


def _narrow(phrases: list[tuple[str, Any]], action: tuple[str, Any]) -> bool:
    """In "the door should slam later", the slam is part of the name."""
    named = next(value for name, value in phrases if name == "targets")
    noun = named[-1].noun
    if action[0] != "targets" or not (
        ids := (noun.ids or frozenset()) & (action[1][0].noun.ids or frozenset())
    ):
        return False
    named[-1] = named[-1]._replace(noun=noun._replace(ids=ids))
    return True


def _with_object(action: Reference) -> Parser:
    def narrowed(other: Reference) -> Parser:
        ids = (other.noun.ids or frozenset()) & (action.noun.ids or frozenset())
        return success(("targets", [other._replace(noun=other.noun._replace(ids=ids))])) if ids else fail("")

    return exactly("on").optional() >> reference.bind(narrowed)


def _names_next(tokens: Tokens, index: int) -> bool:
    return bool(tokens[index:] and tokens[index].scene.named(tokens[index].text))
