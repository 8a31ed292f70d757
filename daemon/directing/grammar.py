"""The phrases of which a clause is made."""

from typing import Any, NamedTuple

from parsy import Parser, Result, alt, eof, fail, peek, seq, success

from foleyd.daemon.directing import quantities
from foleyd.daemon.directing.qualities import quality_in
from foleyd.daemon.directing.quantities import Amount, amount, bare_amount, count, loose_time, number, ordinal
from foleyd.daemon.directing.references import keyword, reference, references
from foleyd.daemon.directing.tokens import Tokens, exactly, listed, said, table, where, words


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


def tag(name: str, parser: Parser) -> Parser:
    return parser.map(lambda value: (name, value))


def longest(*parsers: Parser) -> Parser:
    """Of equals, the first."""

    def parse(stream: Tokens, index: int) -> Result:
        return max((parser(stream, index) for parser in parsers), key=lambda result: result.index)

    return Parser(parse)


_the, _a = words("determiner").optional(), words("article").optional()
degree = table("degrees").map(float)
_not = said("not", "isn-t", "aren-t", "isnt", "is-not")
_pan_side = table("changes").map(_change).bind(lambda c: success(c) if c.dimension == "pan" else fail(""))
_changes = longest(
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
_stop = longest(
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


qualities = Parser(_quality)
_style_words = (
    words("style").should_fail("") >> (qualities | _open_word) << exactly(",", "and").optional()
).at_least(1)
styled = (
    (words("article") >> degree.optional() >> exactly("more").optional() >> _style_words << words("style"))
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

COMMON = (
    tag("without", words("except") >> references),
    tag(
        "first",
        said("starting-with", "starting-from", "beginning-with", "from")
        >> _the
        >> ordinal
        << exactly("one").optional()
        << said("on", "onward").optional(),
    ),
    tag("span", _span | _part_of_picture),
    tag(
        "at",
        said("starting", "beginning").optional() >> words("at") >> loose_time
        | exactly("on") >> quantities.time
        | quantities.here,
    ),
    tag("until", words("until") >> loose_time),
    tag(
        "after",
        (words("after") | said("from", "starting-from")) >> loose_time << said("on", "onward").optional(),
    ),
    tag("before", words("before") >> loose_time),
    tag("throughout", words("throughout")),
    tag("anchor", _anchor),
    tag("between", seq(exactly("between") >> reference << exactly("and"), reference)),
    tag(
        "every",
        exactly("every") >> (amount | exactly("second").result(Amount(1, "seconds")))
        | amount << exactly("apart"),
    ),
)
FILLER = tag("filler", words("filler"))

phrase = longest(
    *COMMON,
    tag("sweep", _sweep),
    tag(
        "ramp", _ramp | words("rising").result(Change("any", 1)) | words("falling").result(Change("any", -1))
    ),
    tag("gradually", words("gradually")),
    tag("than", exactly("than") >> references),
    tag(
        "most",
        _the
        >> (exactly("loudest").result(1) | exactly("quietest").result(-1))
        << words("generic").optional(),
    ),
    tag("to", exactly("to", "at") >> amount | exactly("to") >> loose_time),
    tag("more times", _more_times),
    tag("factor", _factor),
    tag(
        "amount",
        said("another", "an-extra", "by-another", "for-another", "for-an-extra")
        >> amount.map(lambda more: more._replace(is_extra=True)),
    ),
    tag("amount", words("article") >> amount << peek(table("verbs") | table("dimensions"))),
    tag("way", said("out-of-the-mix", "out-of-the-scene", "out-of-there").result("out")),
    tag("amount", said("by", "for", "over").optional() >> amount | exactly("by") >> bare_amount),
    tag("change", _changes),
    tag("targets", references),
    tag("amount", bare_amount),
    tag("dimension", said("the", "its", "their", "in", "the-overall").optional() >> table("dimensions")),
    tag("verb", table("verbs")),
    tag("state", table("states").map(_change)),
    tag("degree", degree),
    tag("style", styled),
    tag("less", (exactly("less", "too") | _not << exactly("so", "as").optional()) >> qualities),
    tag("quality", exactly("more") >> qualities | qualities | _not >> qualities << exactly("enough")),
    tag(
        "quality",
        words("article") >> degree.optional() >> exactly("of").optional() >> qualities << exactly("to", "on"),
    ),
    tag("colouring", table("colourings")),
    tag(
        "way",
        exactly(
            "back", "backward", "backwards", "forward", "forwards", "ahead", "in", "out", "off", "on", "away"
        ),
    ),
    tag("more", exactly("more", "further").result(1) | exactly("less").result(-1)),
    tag("sounding", words("sounding")),
    tag(
        "filler",
        said("instead-of", "rather-than") >> said("a", "the", "on").optional() >> _open_word.at_least(1),
    ),
    tag("filler", words("article") << peek(table("changes") | table("dimensions") | exactly("more"))),
    FILLER,
)
_footwear = peek(where(lambda token: True).at_most(4)).bind(
    lambda rest: _a >> _free if any(token.stem in listed("kinds", "shoes") for token in rest) else fail("")
)
_surface = exactly("a", "the").optional() >> (peek(qualities) | keyword.should_fail("")) >> _free
_own_action = reference.bind(lambda one: success(one) if one.noun.ids else fail("")) >> peek(_stop | keyword)
_new_words = (
    (amount | _own_action).should_fail("")
    >> (keyword.should_fail("") | peek(words("article") | exactly("the") | qualities))
    >> (words("article") | exactly("the")).optional()
    >> _free
)
# These take the rest of the clause, and so are tried only after the sound has been named.
describing = (
    tag("surface", _as_if.optional() >> _walking >> words("surface") >> _surface)
    | tag(
        "footwear",
        _as_if.optional() >> _walking >> words("footwear").optional() >> keyword.should_fail("") >> _footwear
        | words("article") >> _footwear,
    )
    | tag("like", (_as_if | exactly("more").optional() >> exactly("like")) >> _a >> _free)
    | tag("into", exactly("into", "with", "to", "for", "as", "by") >> _new_words)
)
renamed = tag("into", words("article") >> _free) | tag("words", _open_word.at_least(1).map(" ".join))
_rather = said("instead-of", "in-place-of", "rather-than", "than")
instead = seq(
    said("use", "make-it", "have", "put", "i-want", "i-d-rather-have", "let-s-have", "try").optional() >> _a
    >> (_rather.should_fail("") >> keyword.should_fail("") >> where(lambda token: True)).at_least(1),
    _rather >> references,
)  # fmt: skip

adding = longest(
    *COMMON,
    tag(
        "amount",
        (words("article") | said("for", "lasting", "that-lasts")).optional()
        >> amount
        << said("long", "of").optional(),
    ),
    tag("another", (said("another", "one-more", "an-extra") | exactly("a") >> ordinal) >> reference),
    tag("level", exactly("at") >> amount),
    tag("filler", said("please", ",", "in-the-background", "in", "to-the-scene", "to-the-video")),
) | tag(
    "words",
    _a >> said("sound-of-a", "the-sound-of-a", "the-sound-of", "sound-of", "the", "new").optional() >> _free,
)
