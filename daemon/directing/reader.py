"""The local reader. It finds a division into clauses in which every word is understood, or refuses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from foleyd.bridge import edits
from foleyd.bridge.errors import Refused
from foleyd.bridge.model import refusing_invalid
from foleyd.daemon.directing.clauses import Unknown, parse
from foleyd.daemon.directing.meaning import carry_out
from foleyd.daemon.directing.qualities import quality_in
from foleyd.daemon.directing.quantities import NUMBER_WORDS
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.directing.tokens import known_words, listed, split, table, tokens_of
from foleyd.daemon.directing.tokens import words as any_of
from foleyd.daemon.language.meanings import meaning_of
from foleyd.daemon.language.stems import stem

# Given unknown words and the plan's words, the plan's word for each that has a close one.
Synonyms = Callable[[list[str], list[str]], dict[str, str]]

_command = (table("verbs") | table("changes") | table("dimensions") | any_of("filler")).many()

_LONGEST_CLAUSE = 40
_MOST_READINGS = 200
_MOST_UNKNOWN = 2
_BEFORE_A_NAME = {"the", "all", "every", "last", "first", "second", "third", "that", "this"}
_FULL_STOPS = {";", ".", "!", "\n"}


def read(text: str, scene: Scene, synonyms: Synonyms) -> Scene:
    """Returns the scene after the instruction, with its edits."""
    words = split(text)
    if words and words[0] in listed("words", "question") and text.rstrip().endswith("?"):
        raise Refused("that is a question; say what should change")
    try:
        return _Reading(words).of(scene)
    except Refused:
        for others in _replacements(words, scene, synonyms):
            with suppress(Refused):
                done = _Reading([others.get(word, word) for word in words]).of(scene)
                done.notes += [f'read "{word}" as "{other}"' for word, other in others.items()]
                return done
        raise


def _replacements(words: Sequence[str], scene: Scene, synonyms: Synonyms) -> Iterator[dict[str, str]]:
    known = sorted({*known_words(), *NUMBER_WORDS, *scene.words()})
    stems = set(map(stem, known))
    unknown = [word for word in dict.fromkeys(words) if word.isalpha() and stem(word) not in stems]
    unknown = [word for word in unknown if not (quality_in(word) or any(meaning_of(word)))]
    slips = {}
    for word in unknown:
        alike = [form for other in known if other[0] == word[0] for form in (other, f"{other}s")]
        near = process.extract(word, alike, scorer=OSA.distance, score_cutoff=1)
        # A short word one letter from another, as "cart" is from "cat", is likely meant.
        near = [
            one for one in near if sorted(one[0]) == sorted(word) or len(word) > 4 + (one[0] in scene.words())
        ]
        if near:
            # A dropped letter is the commonest slip.
            slips[word] = max((form for form, _, _ in near), key=lambda form: (form in known, len(form)))
    if slips:
        yield slips
    rest = [word for word in unknown if word not in slips and not scene.named(word)]
    # Only a name can stand for an event, and a sentence of unknown words is not worth a model.
    named = [word for before, word in pairwise(words) if word in rest and before in _BEFORE_A_NAME]
    if named and len(rest) <= _MOST_UNKNOWN and (found := synonyms(named, sorted(scene.words()))):
        yield slips | found


class _Reading:
    def __init__(self, words: Sequence[str]) -> None:
        self._words, self._tries = words, 0
        self._fault: tuple[tuple[int, ...], Refused] = ((), Refused("the instruction is empty"))

    def of(self, scene: Scene) -> Scene:
        for may_borrow in (False, True):
            if done := self._from(0, scene, may_borrow):
                return _without_protected(done)
        raise self._fault[1]

    def _from(self, start: int, scene: Scene, may_borrow: bool, lead: Sequence[str] = ()) -> Scene | None:
        """Short clauses are tried first: in "mute the cat and the dog", "the dog" alone says nothing."""
        words, joints = self._words, listed("words", "conjunction") | _FULL_STOPS
        while start < len(words) and (
            words[start] in joints or words[start] in ("please", "thanks") or _is_step(words, start, scene)
        ):
            start += 1
        if start == len(words):
            if not scene.edits and words:
                self._failed((start,), Refused("the instruction does not say what should change"))
            return scene if scene.edits else None
        for end in range(start + 1, len(words) + 1):
            if end - start > _LONGEST_CLAUSE or self._tries > _MOST_READINGS:
                self._failed((start, 0, 0), Refused("the instruction is too long to follow; split it up"))
                break
            if end < len(words) and (words[end] not in joints or words[end - 1] in joints):
                continue
            for borrowed in ((), lead) if may_borrow and lead else ((),):
                after = self._clause(start, end, scene, borrowed)
                if after and (
                    done := self._from(end, after, may_borrow, borrowed or _lead(words[start:end], scene))
                ):
                    return done
            if end < len(words) and words[end] in _FULL_STOPS:
                break
        return None

    def _clause(self, start: int, end: int, scene: Scene, borrowed: Sequence[str]) -> Scene | None:
        """A clause may borrow the last one's verb: "delay the dog by 1 s and the cat by 2 s"."""
        self._tries += 1
        after = scene.branch()
        try:
            with refusing_invalid("the change"):
                carry_out(after, parse(tokens_of([*borrowed, *self._words[start:end]], after)))
        except Refused as fault:
            self._failed((start, not borrowed, end, isinstance(fault, Unknown)), fault)
            return None
        return after

    def _failed(self, progress: tuple[int, ...], fault: Refused) -> None:
        """The reading that got furthest explains the refusal best."""
        self._fault = max(self._fault, (progress, fault), key=lambda entry: entry[0])


def _is_step(words: Sequence[str], index: int, scene: Scene) -> bool:
    """The "first" of "first mute the cat"."""
    following = tokens_of(words[index + 1 : index + 2], scene)
    is_verb = table("verbs")(following, 0).status and not scene.named(following[0].text)
    return words[index] in ("first", "next") and bool(is_verb or words[index + 1 : index + 2] == [","])


def _lead(words: Sequence[str], scene: Scene) -> Sequence[str]:
    """A clause's opening command, such as "turn up"."""
    return words[: _command(tokens_of(words, scene), 0).index]


def _without_protected(scene: Scene) -> Scene:
    """ "Leave the cat alone" holds for the whole instruction, wherever it is said."""
    if scene.protected and any(isinstance(edit, edits.Restyle) for edit in scene.edits):
        raise Refused('a style colours every event; say "everything except" instead')
    scene.edits = [edit for edit in scene.edits if getattr(edit, "id", None) not in scene.protected]
    if not scene.edits:
        raise Refused("the instruction contradicts itself")
    return scene
