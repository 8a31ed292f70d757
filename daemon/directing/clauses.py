"""The grammar of a clause: phrases in any order, none of which may be left over."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from parsy import ParseError, Parser, Result, alt, eof, fail, peek, seq, success

from foleyd.bridge.errors import Refused
from foleyd.daemon.directing import quantities
from foleyd.daemon.directing.qualities import quality_in
from foleyd.daemon.directing.quantities import Amount, amount, bare_amount, count, loose_time, number, ordinal
from foleyd.daemon.directing.references import Reference, keyword, reference, references
from foleyd.daemon.directing.tokens import Token, Tokens, exactly, listed, said, table, where, words
from foleyd.daemon.language.meanings import meaning_of


class Unknown(Refused):
    """A word was not understood. It may be a slip, or another word for an event."""


class Change(NamedTuple):
    dimension: str
    sign: int


class Anchor(NamedTuple):
    side: str  # before, after or during
    of: Any  # references
    gap: Amount | None


def _change(key: str, turn: int = 1) -> Change:
    dimension, sign = key.split()
    return Change(dimension, turn * {"+": 1, "-": -1, "0": 0}[sign])


def _tag(name: str, parser: Parser) -> Parser:
    return parser.map(lambda value: (name, value))


def _longest(*parsers: Parser) -> Parser:
    """Of equals, the first."""

    def parse(stream: Tokens, index: int) -> Result:
        return max((parser(stream, index) for parser in parsers), key=lambda result: result.index)

    return Parser(parse)


_the, _a = words("determiner").optional(), words("article").optional()
_degree = table("degrees").map(float)
_not = said("not", "isn-t", "aren-t", "isnt", "is-not")
_pan_side = table("changes").map(_change).bind(lambda c: success(c) if c.dimension == "pan" else fail(""))
_changes = _longest(
    table("complaints").map(_change),
    exactly("too")
    >> said("much", "far", "far-to-the", "much-to-the")
    >> _pan_side.map(lambda c: Change("repan", -c.sign)),
    (exactly("too") | exactly("less")) >> table("states").map(lambda key: _change(key, -1)),
    _not >> table("states").map(_change) << exactly("enough"),
    _not >> exactly("so", "as") >> table("states").map(lambda key: _change(key, -1)),
    exactly("more") >> table("states").map(_change),
    said("too-much").result(Change("gain", -1)),
    said("not-enough").result(Change("gain", 1)),
    said(
        "to-the",
        "off-to-the",
        "over-to-the",
        "in-the",
        "on-the",
        "toward-the",
        "towards-the",
        "into-the",
        "to",
        "the",
        "from-the",
    )
    >> _pan_side,
    table("changes").map(_change),
)
_ramp = seq(table("changes") << exactly("and"), table("changes")).bind(
    lambda pair: success(_change(pair[0])) if pair[0] == pair[1] else fail("")
)
_sweep = seq(exactly("from").optional() >> _the >> _pan_side << exactly("to") << _the, _pan_side)

_times = (
    said("twice", "double").result(2) | said("triple", "thrice").result(3) | number << exactly("times", "x")
)
_factor = (
    _times
    | said("halve", "in-half", "by-half", "to-half").result(0.5) << exactly("a", "an").should_fail("")
    | exactly("half").result(0.5) << peek(exactly("as", "the", "its") | table("dimensions"))
) << exactly("as").optional()
_more_times = count << said("more-time") | said("once-more", "once").result(1)

_span = seq(exactly("between") >> loose_time << exactly("and"), loose_time) | seq(
    exactly("from").optional() >> loose_time << (words("until") | exactly("to")), loose_time
)
_part_of_picture = seq(
    said("in-the", "during-the", "from-the") >> peek(where(lambda token: True)),
    exactly("first", "last", "final", "second"),
    exactly("half") << said("of-the-video", "of-the-clip", "of-the-scene").optional() | amount,
).combine(lambda token, end, size: _edge_span(token.scene.duration, end, size))


def _edge_span(duration: float, end: str, size: Amount | str) -> list[Amount]:
    length = size.value if isinstance(size, Amount) else duration / 2
    return [
        Amount(edge, "seconds") for edge in ((0, length) if end == "first" else (duration - length, duration))
    ]


_side = alt(*(words(side).result(side) for side in ("before", "after", "during")))
_happens = said("happen", "start", "begin", "end", "finish", "stop", "occur").optional() << peek(
    eof | keyword
)
_anchor = seq(
    said("that-comes", "that-come", "which-comes", "that-happens").optional()
    >> (amount | words("promptly").result(None)).optional(),
    _side,
    (reference << _happens | reference).map(lambda one: [one]),
).combine(lambda gap, side, of: Anchor(side, of, gap))

# Free words run to the next phrase about time or level.
_stop = _longest(
    _span, words("at") >> loose_time, _anchor, words("until") >> loose_time, words("throughout"),
    quantities.here,
    said("for", "lasting", "that-lasts", "from", "starting-at", "starting", "beginning-at") >> loose_time,
    said("instead", "rather-than", "please", "in-the-background"), amount,
    exactly("from") >> loose_time, words("except") >> reference,
)  # fmt: skip
_word = _stop.should_fail("") >> where(lambda token: token.text[0].isalnum() or token.text == ",")
_free = _word.at_least(1).map(
    lambda tokens: " ".join(token.text for token in tokens).replace(" ,", ",").strip(",")
)
_open_word = keyword.should_fail("") >> where(lambda token: token.text[0].isalpha()).map(
    lambda token: token.text
)


def _quality(stream: Tokens, index: int) -> Result:
    for size in (2, 1):
        if len(part := stream[index : index + size]) == size and (
            found := quality_in("-".join(t.text for t in part))
        ):
            return Result.success(index + size, found)
    return Result.failure(index, "a quality")


_qualities = Parser(_quality)
_style_words = (
    words("style").should_fail("") >> (_qualities | _open_word) << exactly(",", "and").optional()
).at_least(1)
_styled = (
    (words("article") >> _degree.optional() >> exactly("more").optional() >> _style_words << words("style"))
    | _the
    >> exactly("overall").optional()
    >> exactly("style")
    >> said("to", "should-be", ":")
    >> _free.map(str.split)
    | said("in-the-style-of") >> _a >> _free.map(str.split)
    | _style_words << exactly("style")
).map(" ".join)
_as_if = said("as-if", "as-though", "like") >> said(
    "it-s", "it-is", "they-re", "they-are", "it-were", "it-was", "she-s", "he-s"
)
_walking = said("walking", "walk", "stepping", "running", "happening", "recorded", "coming").optional()

_COMMON = (
    _tag("without", words("except") >> references),
    _tag(
        "first",
        said("starting-with", "starting-from", "beginning-with", "from")
        >> _the
        >> ordinal
        << exactly("one").optional()
        << said("on", "onward").optional(),
    ),
    _tag("span", _span | _part_of_picture),
    _tag(
        "at",
        said("starting", "beginning").optional() >> words("at") >> loose_time
        | exactly("on") >> quantities.time
        | quantities.here,
    ),
    _tag("until", words("until") >> loose_time),
    _tag(
        "after",
        (words("after") | said("from", "starting-from")) >> loose_time << said("on", "onward").optional(),
    ),
    _tag("before", words("before") >> loose_time),
    _tag("throughout", words("throughout")),
    _tag("anchor", _anchor),
    _tag("between", seq(exactly("between") >> reference << exactly("and"), reference)),
    _tag(
        "every",
        exactly("every") >> (amount | exactly("second").result(Amount(1, "seconds")))
        | amount << exactly("apart"),
    ),
)
_FILLER = _tag("filler", words("filler"))

_phrase = _longest(
    *_COMMON,
    _tag("sweep", _sweep),
    _tag(
        "ramp", _ramp | words("rising").result(Change("any", 1)) | words("falling").result(Change("any", -1))
    ),
    _tag("gradually", words("gradually")),
    _tag("than", exactly("than") >> references),
    _tag(
        "most",
        _the
        >> (exactly("loudest").result(1) | exactly("quietest").result(-1))
        << words("generic").optional(),
    ),
    _tag("to", exactly("to", "at") >> amount | exactly("to") >> loose_time),
    _tag("more times", _more_times),
    _tag("factor", _factor),
    _tag(
        "amount",
        said("another", "an-extra", "by-another", "for-another", "for-an-extra")
        >> amount.map(lambda more: more._replace(is_extra=True)),
    ),
    _tag("amount", words("article") >> amount << peek(table("verbs") | table("dimensions"))),
    _tag("way", said("out-of-the-mix", "out-of-the-scene", "out-of-there").result("out")),
    _tag("amount", said("by", "for", "over").optional() >> amount | exactly("by") >> bare_amount),
    _tag("change", _changes),
    _tag("targets", references),
    _tag("amount", bare_amount),
    _tag("dimension", said("the", "its", "their", "in", "the-overall").optional() >> table("dimensions")),
    _tag("verb", table("verbs")),
    _tag("state", table("states").map(_change)),
    _tag("degree", _degree),
    _tag("style", _styled),
    _tag("less", (exactly("less", "too") | _not << exactly("so", "as").optional()) >> _qualities),
    _tag("quality", exactly("more") >> _qualities | _qualities | _not >> _qualities << exactly("enough")),
    _tag(
        "quality",
        words("article")
        >> _degree.optional()
        >> exactly("of").optional()
        >> _qualities
        << exactly("to", "on"),
    ),
    _tag("colouring", table("colourings")),
    _tag(
        "way",
        exactly(
            "back", "backward", "backwards", "forward", "forwards", "ahead", "in", "out", "off", "on", "away"
        ),
    ),
    _tag("more", exactly("more", "further").result(1) | exactly("less").result(-1)),
    _tag("sounding", words("sounding")),
    _tag(
        "filler",
        said("instead-of", "rather-than") >> said("a", "the", "on").optional() >> _open_word.at_least(1),
    ),
    _tag("filler", words("article") << peek(table("changes") | table("dimensions") | exactly("more"))),
    _FILLER,
)
_footwear = peek(where(lambda token: True).at_most(4)).bind(
    lambda rest: _a >> _free if any(token.stem in listed("kinds", "shoes") for token in rest) else fail("")
)
_surface = exactly("a", "the").optional() >> (peek(_qualities) | keyword.should_fail("")) >> _free
_own_action = reference.bind(lambda one: success(one) if one.noun.ids else fail("")) >> peek(_stop | keyword)
_new_words = (
    (amount | _own_action).should_fail("")
    >> (keyword.should_fail("") | peek(words("article") | exactly("the") | _qualities))
    >> (words("article") | exactly("the")).optional()
    >> _free
)
# These take the rest of the clause, and so are tried only after the sound has been named.
_describing = (
    _tag("surface", _as_if.optional() >> _walking >> words("surface") >> _surface)
    | _tag(
        "footwear",
        _as_if.optional() >> _walking >> words("footwear").optional() >> keyword.should_fail("") >> _footwear
        | words("article") >> _footwear,
    )
    | _tag("like", (_as_if | exactly("more").optional() >> exactly("like")) >> _a >> _free)
    | _tag("into", exactly("into", "with", "to", "for", "as", "by") >> _new_words)
)
_renamed = _tag("into", words("article") >> _free) | _tag("words", _open_word.at_least(1).map(" ".join))
_rather = said("instead-of", "in-place-of", "rather-than", "than")
_instead = seq(
    said("use", "make-it", "have", "put", "i-want", "i-d-rather-have", "let-s-have", "try").optional() >> _a
    >> (_rather.should_fail("") >> keyword.should_fail("") >> where(lambda token: True)).at_least(1),
    _rather >> references,
)  # fmt: skip

_adding = _longest(
    *_COMMON,
    _tag(
        "amount",
        (words("article") | said("for", "lasting", "that-lasts")).optional()
        >> amount
        << said("long", "of").optional(),
    ),
    _tag("another", (said("another", "one-more", "an-extra") | exactly("a") >> ordinal) >> reference),
    _tag("level", exactly("at") >> amount),
    _tag("filler", said("please", ",", "in-the-background", "in", "to-the-scene", "to-the-video")),
) | _tag(
    "words",
    _a >> said("sound-of-a", "the-sound-of-a", "the-sound-of", "sound-of", "the", "new").optional() >> _free,
)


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
        (_longest(*_COMMON) | table("verbs").should_fail("") >> _FILLER).many(), table("verbs").optional()
    ).parse_partial(tokens)
    introduces = (
        verb == "make" and words("article")(rest, 0).status and not (_degree | _styled)(rest, 0).status
    )
    if not (verb == "add" or introduces):
        return None
    onto = (
        where(lambda token: token.text not in ("to", "on")).many() >> exactly("to", "on") >> references << eof
    )(rest, 0)
    if onto.status and onto.value[0].noun.kind != "whole":
        return None
    with suppress(ParseError):
        return [("verb", "add"), *before, *_adding.many().parse(rest)]
    return None


def _as_exchange(tokens: Tokens) -> list[tuple[str, Any]] | None:
    with suppress(ParseError):
        new, old = _instead.parse(tokens)
        return [("targets", old), ("into", " ".join(token.text for token in new))]
    return None


def _as_change(tokens: Tokens) -> list[tuple[str, Any]]:
    phrases: list[tuple[str, Any]] = []
    index = 0
    while index < len(tokens):
        is_named = any(name == "targets" for name, _ in phrases)
        found = _phrase(tokens, index)
        if is_named and tokens[index].text in ("sound", "sounds"):
            found = _tag("sounding", words("sounding"))(tokens, index)
        is_bare = (
            found.status and found.value[0] in ("targets", "quality") and not keyword(tokens, index).status
        )
        is_weak = not found.status or is_bare or found.value[0] in ("filler", "way", "more", "verb", "state")
        may_describe = is_named or (tokens[0].scene.focus and not _names_next(tokens, index))
        if (
            may_describe
            and (is_weak or ("verb", "replace") in phrases)
            and (long := _describing(tokens, index)).status
            and (is_named or long.value[0] != "into" or ("verb", "replace") in phrases)
        ):
            found = long
        elif (
            is_named
            and is_bare
            and found.index == index + 1
            and (quality := _tag("quality", _qualities)(tokens, index)).status
        ):
            found = quality
        elif is_named and is_bare and _is_action(tokens[index]) and _narrow(phrases, found.value):
            index = found.index
            continue
        elif is_named and (not found.status or (found.value[0] == "targets" and _is_action(tokens[index]))):
            found = _renamed(tokens, index)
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
