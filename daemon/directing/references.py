"""The grammar of references, such as "all but the last two steps", and which events they mean."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from parsy import Parser, Result, fail, peek, seq, success

from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import MOST_EVENTS, Event
from foleyd.bridge.words import description
from foleyd.daemon.directing.qualities import quality_in
from foleyd.daemon.directing.quantities import count, ordinal
from foleyd.daemon.directing.scene import Ids, Scene
from foleyd.daemon.directing.tokens import Token, Tokens, exactly, listed, said, table, where, words
from foleyd.daemon.language.meanings import meaning_of
from foleyd.daemon.language.stems import stems_of

_NEAR_SECONDS = 0.55
_MIDDLE = 10**9
keyword = (
    table("verbs")
    | table("changes")
    | table("states")
    | table("dimensions")
    | table("degrees")
    | table("words")
)


class Noun(NamedTuple):
    kind: str  # named, any, whole, one, focus, selection, others, preceding or following
    ids: Ids | None = None
    words: tuple[str, ...] = ()
    is_plural: bool = True


class Reference(NamedTuple):
    noun: Noun
    places: tuple[int, ...] = ()  # from 1, or from -1 at the end
    stride: int = 0
    is_pointed_at: bool = False


class Limits(NamedTuple):
    """What the rest of a clause says about which events are meant."""

    at: float | None = None
    after: float | None = None
    before: float | None = None
    during: tuple[float, float] | None = None
    without: Sequence[Reference] = ()
    first: int = 0
    beside: Ids = frozenset()  # what the times were taken from


NO_LIMITS = Limits()


def _is_timbre(token: Token, of: Ids) -> bool:
    if token.text.endswith(("ic", "en")) and quality_in(token.text):
        return True
    return all(token.stem in stems_of(token.scene.seen[name].timbre or "") for name in of)


def _named(stream: Tokens, index: int) -> Result:
    """As many words as still fit some event: in "make the cat bark", that is "cat" alone."""
    ids: Ids | None = None
    end = index
    for token in stream[index:]:
        literal, akin = token.scene.literal(token.text), token.scene.akin(token.text)
        if token.text in token.scene.seen and ids is None and not keyword(stream, end).status:
            return Result.success(end + 1, Noun("named", frozenset([token.text]), (token.text,)))
        if token.text == "s" and ids:
            end += 1
            continue
        if keyword(stream, end).status:
            # An event's word that is also a command, as "drop" is, needs something before it.
            follows = ids or (end and stream[end - 1].text in ("the", "this", "that", "first", "last"))
            literal, akin = literal if follows else frozenset(), frozenset()
        elif ids and (token.text.endswith(("ic", "en", "y")) or token.stem in listed("kinds", "shoes")):
            akin = frozenset()
        if not (fitting := (literal & ids or akin & ids) if ids else literal or akin):
            break
        # In "make the first knock metallic" that is a wish, even if another knock already is.
        goes_on = stream[end + 1 :] and token.scene.literal(stream[end + 1].text) & fitting
        if ids and not goes_on and _is_timbre(token, fitting):
            break
        ids, end = fitting, end + 1
    if not ids or (
        end == index + 1 and stream[index].text.endswith(("ic", "en")) and quality_in(stream[index].text)
    ):
        return Result.failure(index, "an event's words")
    texts = tuple(token.text for token in stream[index:end] if token.text != "s")
    is_plural = texts[-1].endswith(("s", "ing", "feet")) and not texts[-1].endswith("ss")
    return Result.success(end, Noun("named", ids, texts, is_plural))


def _person(token: Token, name: str) -> Any:
    ids = frozenset().union(
        *(token.scene.literal(word) for word in listed("people", name) if len(word) > 3 or word == name)
    )
    return success(Noun("named", ids, (name,))) if ids else fail("a person")


def _group(token: Token, name: str) -> Any:
    members = listed("kinds", name) if name == "animals" else ()
    ids = token.scene.on_track(name).union(*map(token.scene.akin, members))
    return success(Noun("named", ids, (token.text,))) if ids else fail("a group")


def _within(whole: Noun, part: Noun | None) -> Any:
    if not part:
        return success(whole)
    ids = (whole.ids or frozenset()) & (part.ids or frozenset())
    return success(Noun("named", ids, whole.words + part.words, whole.is_plural)) if ids else fail("an event")


_next = peek(where(lambda token: True))
_generic = seq(_next, words("generic")).combine(
    lambda token, _: Noun(
        "any",
        is_plural=(token.text != token.stem and token.text.endswith("s"))
        or token.text in ("sfx", "audio", "foley"),
    )
)
_someone = seq(_next, table("people")).bind(lambda pair: _person(*pair))
_name = Parser(_named) | _someone | seq(_next, table("groups")).bind(lambda pair: _group(*pair))
_no_shoe = where(lambda token: token.stem in listed("kinds", "shoes")).should_fail("")
_owner = seq(_someone << _no_shoe, _name).bind(lambda pair: _within(pair[1], pair[0])) | _name
_qualifier = said("of", "on", "from", "by", "in") >> words("determiner").optional() >> _name
_qualified = _owner.bind(lambda noun: _qualifier.bind(lambda part: _within(noun, part)) | success(noun))
# "Sound" is a noun in "the door sounds louder" too, and may go with it there.
_trailing = seq(_next, words("generic")) << said("like", "as-if", "as-though").should_fail("")
_thing = seq(_qualified, _trailing.optional()).combine(
    lambda noun, more: noun._replace(is_plural=True) if more and more[0].text.endswith("s") else noun
)
_one = exactly("one", "ones").map(lambda word: Noun("one", is_plural=word == "ones"))
_sound_of = words("generic") >> said("of", "from") >> words("determiner").optional() >> _thing
_noun = _sound_of | _thing | _one | _generic

_from_end = (
    (ordinal << said("to-last", "last", "from-last", "from-the-end", "to-the-last")).map(lambda place: -place)
    | said("penultimate", "next-to-last", "last-but-one").result(-2)
    | exactly("last", "final").result(-1)
)
_place = _from_end | ordinal | exactly("opening", "initial").result(1)
_also = said("and", ",", ",-and", "&") >> exactly("the").optional()
_run = seq(exactly("first", "last", "final"), count << table("units").should_fail("")).combine(
    lambda end, many: tuple(range(1, many + 1) if end == "first" else range(-many, 0))
)
_through = seq(ordinal << said("to", "through", "thru") << exactly("the").optional(), ordinal).combine(
    lambda first, last: tuple(range(first, last + 1))
)
_places = _run << exactly("one").should_fail("") | _through | _place.sep_by(_also, min=1).map(tuple)
_numbers = seq(count << said("to", "through", "thru"), count).combine(
    lambda first, last: tuple(range(first, min(last, MOST_EVENTS) + 1))
)
_numbered = said("number", "no", "#").optional() >> (_numbers | count.sep_by(_also, min=1).map(tuple))
_numbered <<= (
    table("units") | said("time", "x", "more", "extra", "and-a-half", "point", "/", "half")
).should_fail("")
_the = words("determiner").optional()
_of_the = said("of-the", "of").optional()


def _plural(noun: Noun) -> Noun:
    return noun._replace(is_plural=True)


def _relative(kind: str) -> Any:
    def joined(noun: Noun) -> Noun:
        return noun._replace(kind=kind, is_plural=noun.is_plural or kind == "others")

    return (words(kind) >> _noun).map(joined)


_stride = exactly("every") >> (exactly("other").result(2) | ordinal)
_alternate = said("odd", "odd-numbered").result(1) | said("even", "even-numbered").result(2)
_unpointed = (
    seq(_stride, _noun).combine(lambda stride, noun: Reference(_plural(noun), stride=stride))
    | seq(_the >> _alternate, _thing).combine(lambda first, noun: Reference(_plural(noun), (first,), 2))
    | (
        words("every").optional()
        >> _the
        >> (_relative("preceding") | _relative("following") | _relative("others"))
    ).map(Reference)
    | (_the >> words("others") >> (said("of-the") >> _noun).optional(Noun("any"))).map(
        lambda noun: Reference(_plural(noun)._replace(kind="others"))
    )
    | seq(_the >> _places, _of_the >> _noun).combine(lambda places, noun: Reference(noun, places))
    | (exactly("the") >> _places).map(lambda places: Reference(Noun("one"), places))
    | (exactly("the") >> exactly("middle") >> (_thing | _one)).map(lambda noun: Reference(noun, (_MIDDLE,)))
    | (_the >> words("selection") >> _noun.optional(Noun("any"))).map(
        lambda noun: Reference(_plural(noun)._replace(kind="selection"))
    )
    | (_the >> words("whole")).result(Reference(Noun("whole")))
    | (words("every") >> _the >> count.optional() >> _noun).map(lambda noun: Reference(_plural(noun)))
    | (exactly("the") >> count >> _thing).map(Reference)
    | seq(_the >> (_sound_of | _thing), _numbered.optional(())).combine(Reference)
    | (words("determiner") >> _noun).map(Reference)
    # "All but the first knock" is about knocks.
    | exactly("all")
    >> peek(words("except") >> (_the >> _places >> _thing).optional(Noun("any"))).map(
        lambda noun: Reference(_plural(noun))
    )
    | (said("whatever", "what") << said("happens", "is", "s", "plays").optional()).result(
        Reference(Noun("any", is_plural=False))
    )
    | exactly("anything").result(Reference(Noun("any")))
    | exactly(*listed("words", "pronoun")).result(Reference(Noun("focus")))
)
reference = _unpointed | (words("pointing") >> (_thing | _one).optional(Noun("focus"))).map(
    lambda noun: Reference(noun, is_pointed_at=True)
)
references = reference.sep_by(said("and", ",", ",-and", "&", "plus", "or", "as-well-as"), min=1)


def resolve(
    scene: Scene, wanted: Sequence[Reference], limits: Limits = NO_LIMITS, among: Ids | None = None
) -> Ids:
    ids = frozenset().union(*(_resolve(scene, one, limits, among) for one in wanted))
    if limits.without:
        ids -= resolve(scene, limits.without, among=ids)
    if not ids:
        raise Refused("that leaves no event")
    return ids


def _pool(scene: Scene, wanted: Reference, among: Ids | None) -> Ids:
    noun, everything = wanted.noun, frozenset(scene.seen)
    ids = noun.ids or among or (noun.kind == "one" and scene.scope) or everything
    if noun.kind in ("named", "any"):
        scene.scope = ids
    if wanted.is_pointed_at and ids & scene.focus:
        return ids & scene.focus
    if noun.kind in ("named", "any", "whole") or (noun.kind == "one" and not wanted.is_pointed_at):
        return ids
    if not (known := scene.selection if noun.kind == "selection" else scene.focus):
        raise Refused(f"nothing is selected, so name the sound. The plan has: {scene.inventory()}")
    if noun.kind in ("preceding", "following"):
        edge = scene.ordered(known)[0 if noun.kind == "preceding" else -1].hit
        side = [e for e in scene.ordered(ids - known) if (e.hit < edge) == (noun.kind == "preceding")]
        nearest = side[-1:] if noun.kind == "preceding" else side[:1]
        return frozenset(event.id for event in (side if noun.is_plural else nearest))
    return ids - known if noun.kind == "others" else ids & known


def _resolve(scene: Scene, wanted: Reference, limits: Limits, among: Ids | None) -> Ids:
    pool, noun = _pool(scene, wanted, among), wanted.noun
    events = _limited(scene.ordered(pool - limits.beside), limits, noun.is_plural)
    name = " ".join(noun.words) or "sound"
    if not events:
        raise Refused(f'no "{name}" is there. The candidates are: {scene.candidates(pool) or "none"}')
    if wanted.stride:
        first = limits.first or next(iter(wanted.places), wanted.stride)
        events = events[first - 1 :: wanted.stride]
    elif wanted.places == (_MIDDLE,) and len(events) % 2:
        events = [events[len(events) // 2]]
    elif wanted.places:
        if not all(0 < abs(place) <= len(events) for place in wanted.places):
            raise Refused(f'there are only {len(events)} of "{name}": {scene.candidates(pool)}')
        events = [events[place - (place > 0)] for place in wanted.places]
    elif limits.first:
        events = events[limits.first - 1 :]
    elif len(events) > 1 and noun.kind in ("named", "any", "one") and not _means_all(noun, events):
        if (limits.after is None) != (limits.before is None):
            events = events[:1] if limits.before is None else events[-1:]
        elif not (events := [event for event in events if event.id in scene.selection]):
            raise Refused(f'"{name}" could be any of: {scene.candidates(pool)}. Say which, or "all"')
    return frozenset(event.id for event in events)


def _means_all(noun: Noun, events: Sequence[Event]) -> bool:
    """ "The dog" is all that the dog does, but "the bark" is one bark."""
    if noun.is_plural or not noun.words:
        return noun.is_plural
    head = noun.words[-1]
    if meaning_of(head).actions and not any(stems_of(head)[0] in stems_of(e.subject or "") for e in events):
        return False
    if any(stems_of(head) == stems_of(event.action or "")[:1] for event in events):
        return False
    subjects = {event.subject for event in events}
    return len(subjects) == 1 and (
        len({description(event) for event in events}) == 1
        or any(
            set(stems_of(head)) & set(stems_of(subject or ""))
            or meaning_of(head).things & meaning_of(subject or "").things
            for subject in subjects
        )
    )


def _limited(events: list[Event], limits: Limits, is_plural: bool) -> list[Event]:
    if limits.after is not None:
        events = [event for event in events if event.hit >= limits.after - 1e-6]
    if limits.before is not None:
        events = [event for event in events if event.hit <= limits.before + 1e-6]
    if limits.during:
        events = [
            event for event in events if event.start < limits.during[1] and event.end > limits.during[0]
        ]
    if (at := limits.at) is None:
        return events
    near = sorted(
        (event for event in events if abs(event.hit - at) < _NEAR_SECONDS), key=lambda e: abs(e.hit - at)
    )
    sounding = [event for event in events if event.start <= at <= event.end]
    if is_plural and sounding:
        return sounding
    if len(near) > 1 and abs(near[1].hit - at) - abs(near[0].hit - at) < 0.05:
        return near
    return near[:1] or sorted(sounding, key=lambda event: event.end - event.start)[:1]
