"""The grammar of numbers, amounts and times."""

import re
from typing import Any, NamedTuple

from parsy import fail, peek, seq, success

from foleyd.bridge.timecode import frames_in
from foleyd.daemon.directing.tokens import Token, exactly, said, table, where, words

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
NUMBER_WORDS = (
    *_SMALL,
    *_TENS,
    *_ORDINALS,
    "half",
    "quarter",
    "hundred",
    "last",
    "final",
    "twice",
    "between",
)
_CONVERSIONS = {
    "fifths": ("semitones", 7),
    "tones": ("semitones", 2),
    "octaves": ("semitones", 12),
    "cents": ("semitones", 0.01),
    "milliseconds": ("seconds", 0.001),
    "minutes": ("seconds", 60),
}


class Amount(NamedTuple):
    value: float
    unit: str  # dB, semitones, seconds, percent, or none
    is_signed: bool = False
    is_clock: bool = False
    is_extra: bool = False


_small = exactly(*_SMALL).map(_SMALL.index)
_tens = seq(exactly(*_TENS).map(_TENS.index), _small.optional(0)).combine(
    lambda ten, one: 20 + 10 * ten + one
)
_hundreds = seq(
    (_small | exactly("a").result(1)) << exactly("hundred"),
    (exactly("and").optional() >> (_tens | _small)).optional(0),
).combine(lambda hundreds, rest: 100 * hundreds + rest)
count = (
    _hundreds
    | _tens
    | _small
    | where(lambda token: token.text.isdecimal()).map(lambda token: int(token.text))
)

_decimal = where(lambda token: re.fullmatch(r"\d*[.,]\d+", token.text)).map(
    lambda token: float(token.text.replace(",", "."))
)
_point = seq(count.optional(0) << exactly("point"), _small.at_least(1)).combine(
    lambda whole, digits: float(f"{whole}.{''.join(map(str, digits))}")
)
_part = said("half").result(0.5) | said("quarter").result(0.25) | said("tenth").result(0.1)
_fraction = seq((count | exactly("a")).optional(1), _part).combine(
    lambda many, part: part * (1 if many == "a" else many)
)
_slash = seq(count << exactly("/"), count).combine(lambda above, below: above / (below or 1))
_and_a_half = said("and-a-half").result(0.5).optional(0)
_couple = said("a-couple-of", "a-couple", "couple-of").result(2) | said("a-few").result(3)
number = (
    _decimal
    | _point
    | (_fraction | _slash) << said("of-a", "of-an", "a", "an").optional()
    | seq(count, _and_a_half).map(sum)
    | _couple
)

_written_sign = where(lambda token: re.fullmatch(r"[-+][\d.,]+", token.text)).map(
    lambda token: float(token.text.replace(",", "."))
)
_signed = _written_sign | seq(exactly("minus", "negative", "plus", "+"), number).combine(
    lambda sign, value: value if sign in ("plus", "+") else -value
)
_any = where(lambda token: True)


def _measured(value: float, is_signed: bool) -> Any:
    def convert(token: Token, unit: str, half: float) -> Amount:
        name, scale = (
            ("seconds", 1 / token.scene.rate) if unit == "frames" else _CONVERSIONS.get(unit, (unit, 1))
        )
        return Amount((value + half) * scale, name, is_signed)

    plain = seq(peek(_any), table("units"), _and_a_half).combine(convert)
    return plain | exactly("more", "extra") >> plain.map(lambda more: more._replace(is_extra=True))


def _clock(token: Token) -> Any:
    fields, scene = re.split("[:;]", token.text), token.scene
    if len(fields) > 4 or any(float(field) >= 60 for field in fields[1:3]):
        return fail("a time")
    seconds = sum(float(field) * 60**place for place, field in enumerate(reversed(fields)))
    if len(fields) == 4:
        if float(fields[3]) >= round(scene.rate) or "." in token.text:
            return fail("a timecode")
        mark = ";" if scene.drop_frame or ";" in token.text else ":"
        timecode = ":".join(field.zfill(2) for field in fields[:3]) + mark + fields[3].zfill(2)
        seconds = frames_in(timecode, scene.rate) / scene.rate
    # A time at or past the picture's start timecode is on its clock.
    is_on_clock = len(fields) > 2 and seconds >= scene.first_second - 1e-6
    return success(Amount(max(seconds - scene.first_second * is_on_clock, 0), "seconds", is_clock=True))


_one_unit = (
    _signed.bind(lambda value: _measured(value, True))
    | number.bind(lambda value: _measured(value, False))
    # "A second later", but not "a second bark".
    | exactly("a", "an")
    >> _measured(1, False)
    << where(lambda token: token.scene.named(token.text)).should_fail("")
)
_minutes_and_seconds = (
    seq(count << said("minute", "min", "m") << exactly("and").optional(), number).combine(
        lambda minutes, seconds: Amount(60 * minutes + seconds, "seconds")
    )
    << said("second", "sec", "s").optional()
)
amount = _minutes_and_seconds | _one_unit
bare_amount = _signed.map(lambda value: Amount(value, "", True)) | number.map(lambda value: Amount(value, ""))

_clock_time = where(lambda token: re.match(r"\d+[:;]\d", token.text)).bind(_clock)
_frame = seq(peek(_any) << exactly("frame"), count).combine(
    lambda token, frame: Amount(frame / token.scene.rate, "seconds", is_clock=True)
)
_of_picture = (
    exactly("of") >> exactly("the") >> (words("whole") | said("clip", "shot", "picture"))
).optional()
_edge = seq(
    peek(_any) << exactly("the").optional() << exactly("very").optional(),
    exactly("start", "beginning", "top", "end") << _of_picture << exactly("of").should_fail(""),
).combine(lambda token, edge: Amount(token.scene.duration * (edge == "end"), "seconds", is_clock=True))
_here = exactly("here") | said("the-playhead", "the-cursor", "the-marker")
here = seq(peek(where(lambda token: token.scene.here is not None)), _here).combine(
    lambda token, _: Amount(token.scene.here, "seconds", is_clock=True)
)
_seconds = amount.bind(lambda found: success(found) if found.unit == "seconds" else fail("a time"))
time = (
    _clock_time << said("second", "s").optional()
    | _frame
    | _edge
    | here
    | exactly("the") >> _seconds << exactly("mark", "point")
    | _seconds << exactly("mark").optional()
    | exactly("second") >> number.map(lambda value: Amount(value, "seconds", is_clock=True))
)
loose_time = time | bare_amount << table("units").should_fail("") << where(
    lambda token: token.scene.named(token.text)
).should_fail("")

ordinal = exactly(*_ORDINALS).map(lambda word: _ORDINALS.index(word) + 1) | count << exactly(
    "st", "nd", "rd", "th"
)
