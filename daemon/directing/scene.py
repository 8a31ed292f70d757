"""What an instruction can refer to, and what its clauses have done so far."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from foleyd.bridge import edits
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.items import take_of
from foleyd.bridge.plan import Event
from foleyd.bridge.words import description
from foleyd.daemon.language.meanings import meaning_of
from foleyd.daemon.language.stems import stem, stems_of

Ids = frozenset[str]

_MOST_LISTED = 12
_SMALL_WORDS = frozenset(stems_of("a an the on in into of to with and at over across through"))


@lru_cache(maxsize=4096)
def _keys(text: str) -> frozenset[str]:
    """Stems as they are, and shared meanings with a mark. Every animal "calls", so that is left out."""
    meaning = meaning_of(text)
    concepts = {f"={concept}" for facet in meaning for concept in facet if concept != "call"}
    return frozenset(stems_of(text)) - _SMALL_WORDS | concepts


class Scene:
    """References count and name events as they were before the instruction, as the editor saw them."""

    def __init__(self, draft: Draft, selection: Sequence[str] = (), here: float | None = None) -> None:
        if not (picture := draft.picture):
            raise Refused("the project has no picture yet")
        self.rate, self.duration, self.drop_frame = float(picture.rate), picture.duration, picture.drop_frame
        self.first_second, self.here = picture.start_frame / self.rate, here
        self.draft, self.seen = draft, dict(draft.events)
        self.selection = self.focus = frozenset(selection)
        self.scope: Ids | None = None  # what "one" stands for
        self.protected: Ids = frozenset()
        self._guess: tuple[object, int, list[Event]] | None = None
        self.edits: list[edits.Edit] = []
        self.notes: list[str] = []
        self._index = self._indexed(self.seen.values())
        self._new_words: dict[str, Ids] = {}

    @staticmethod
    def _indexed(events: Iterable[Event]) -> dict[str, Ids]:
        alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        for event in events:
            alike[description(event), take_of(event).track if event.take else ""].append(event.id)
        index: dict[str, set[str]] = defaultdict(set)
        for (text, track), ids in alike.items():
            # Rain "falls", but is no impact.
            for key in (_keys(text) - {"=impact"} if track == "ambience" else _keys(text)) | {f"+{track}"}:
                index[key].update(ids)
        return {key: frozenset(ids) for key, ids in index.items()}

    def branch(self) -> Scene:
        """A copy on which a reading of the next clause can be tried."""
        other = copy.copy(self)
        other.draft = copy.copy(self.draft)
        other.draft.events, other.seen = dict(self.draft.events), dict(self.seen)
        other.edits, other.notes = list(self.edits), list(self.notes)
        return other

    def literal(self, word: str) -> Ids:
        return self._index.get(stem(word)) or self._new_words.get(stem(word), frozenset())

    def akin(self, word: str) -> Ids:
        """A word that names a thing must match in that thing: a horse's hooves are no woman's steps."""
        meaning = meaning_of(word)
        concepts = meaning.things or meaning.actions | meaning.materials
        return frozenset().union(*(self._index.get(f"={concept}", ()) for concept in concepts))

    def named(self, word: str) -> Ids:
        return self.literal(word) or self.akin(word)

    def on_track(self, name: str) -> Ids:
        return self._index.get(f"+{name}", frozenset())

    def words(self) -> set[str]:
        texts = {description(event).lower().replace(",", "") for event in self.seen.values()}
        return {word for text in texts for word in text.split() if stem(word) not in _SMALL_WORDS}

    def ordered(self, ids: Iterable[str]) -> list[Event]:
        return sorted(
            (self.seen[name] for name in ids), key=lambda event: (event.hit, len(event.id), event.id)
        )

    def present(self, ids: Iterable[str]) -> list[Event]:
        events = [self.draft.events[event.id] for event in self.ordered(ids) if event.id in self.draft.events]
        if not events:
            raise Refused("that sound was removed earlier in the instruction")
        return events

    def apply(self, edit: edits.Edit) -> None:
        self.draft.apply(edit)
        if self._guess and not isinstance(edit, edits.Adjust | edits.Move | edits.Trim):
            self._guess = None
        self.edits.append(edit)
        if isinstance(edit, edits.Rename | edits.Describe):
            for key in stems_of(description(self.draft.events[edit.id])):
                self._new_words = self._new_words | {key: self._new_words.get(key, frozenset()) | {edit.id}}

    def begin_change(self, dimension: str, ids: Ids, is_guess: bool) -> None:
        """In "it is too loud, turn it down 3 dB", the guess made for the complaint gives way to the order."""
        if self._guess and self._guess[0] == (dimension, ids) and not is_guess:
            del self.edits[self._guess[1] :]
            self.draft.events |= {event.id: event for event in self._guess[2]}
        self._guess = ((dimension, ids), len(self.edits), self.present(ids)) if is_guess else None

    def add(self, events: Iterable[Event]) -> None:
        added = [event.but(id=self.draft.fresh_id()) for event in events]
        for event in added:
            self.apply(edits.Add(event=event))
            self.seen[event.id] = event
        new = self._indexed(added)
        self._index = self._index | {key: ids | self._index.get(key, frozenset()) for key, ids in new.items()}
        self.focus = frozenset(event.id for event in added)

    def candidates(self, ids: Iterable[str]) -> str:
        events = self.ordered(ids)
        shown = [f"{event.id} {description(event)} at {event.hit:.2f} s" for event in events[:_MOST_LISTED]]
        return "; ".join(shown) + f"; and {len(events) - _MOST_LISTED} more" * (len(events) > _MOST_LISTED)

    def inventory(self) -> str:
        names = list(dict.fromkeys(description(event) for event in self.seen.values()))
        return "; ".join(names[:_MOST_LISTED]) + "; and more" * (len(names) > _MOST_LISTED) or "no events"
