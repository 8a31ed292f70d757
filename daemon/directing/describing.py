"""Instructions about what a sound is, and what it is like."""

from collections.abc import Sequence

from foleyd.bridge import edits
from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import Event
from foleyd.bridge.words import words_in
from foleyd.daemon.directing.qualities import is_material, opposites, quality_in, with_quality
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.directing.tokens import listed, vocabulary
from foleyd.daemon.language.meanings import meaning_of
from foleyd.daemon.language.stems import stem, stems_of


def check_describes(text: str) -> str:
    said = set(text.split())
    # Such words mean that a command was misread as a description.
    commands = {
        word for key in vocabulary()["changes"] for word in listed("changes", key) if word.endswith("er")
    }
    if said & (commands | {"db", "volume", "pitch"}) or said <= listed("words", "judgement") | listed(
        "words", "generic"
    ):
        raise Refused(f'"{text}" does not say what it should sound like')
    return text


def colour(scene: Scene, events: Sequence[Event], quality: str) -> None:
    for event in events:
        scene.apply(edits.Describe(id=event.id, timbre=with_quality(event.timbre, quality)))
        # Takes are dry, so an echo has to come from a room.
        if quality in listed("qualities", "reverberant") and not event.room:
            scene.apply(edits.Adjust(id=event.id, room="large"))


def uncolour(scene: Scene, events: Sequence[Event], quality: str) -> None:
    for event in events:
        words = (event.timbre or "").split()
        kept = [word for word in words if stem(word) != stem(quality)]
        if kept == words and not opposites(quality):
            raise Refused(f'{event.id} is not described as "{quality}"; say what it should be instead')
        scene.apply(
            edits.Describe(
                id=event.id, timbre=" ".join(kept if kept != words else [*words, opposites(quality)[0]])
            )
        )
        if quality in listed("qualities", "reverberant"):
            scene.apply(edits.SetRoom(room=None, start=max(event.hit, 0), end=max(event.hit, 0) + 1e-5))


def resurface(scene: Scene, events: Sequence[Event], surface: str) -> None:
    """A person's other sounds, such as closing a door, have no surface."""
    if not (_steps(events) or meaning_of(surface).materials):
        raise Refused(f'"{surface}" is not known as a surface')
    for event in _steps(events) or events:
        timbre = " ".join(word for word in (event.timbre or "").split() if not is_material(word))
        scene.apply(edits.Describe(id=event.id, object=f"on {surface}", timbre=timbre))


def _steps(events: Sequence[Event]) -> list[Event]:
    gaits = {"footsteps", "gallop"}
    return [event for event in events if gaits & meaning_of(f"{event.action} {event.subject}").actions]


def reshoe(scene: Scene, events: Sequence[Event], shoes: str) -> None:
    if not (steps := _steps(events)):
        raise Refused(f"there are no footsteps among: {scene.candidates(event.id for event in events)}")
    for event in steps:
        scene.apply(edits.Describe(id=event.id, subject=shoes))


def change_action(scene: Scene, events: Sequence[Event], text: str) -> None:
    """ "Make the cat bark"."""
    for event in events:
        scene.apply(edits.Describe(id=event.id, action=text))


def replace(scene: Scene, events: Sequence[Event], named: Sequence[str], text: str) -> None:
    """With no new action, only the part that was named is replaced: the vase, but not its shattering."""
    meaning, said = meaning_of(check_describes(text)), set(stems_of(" ".join(named)))
    words = text.split()
    for event in events:
        field = next(
            (name for name in ("subject", "object") if said & set(stems_of(getattr(event, name) or ""))), None
        )
        is_part = (
            field and not said & set(stems_of(event.action or "")) and len(words) < 4 and not meaning.actions
        )
        is_part = is_part and "call" not in meaning_of(event.action or "").actions and any(meaning[1:])
        if _steps([event]) and is_material(words[-1]) and field != "subject":
            resurface(scene, [event], text)
        elif is_part and field:
            scene.apply(edits.Describe.model_validate({"id": event.id, field: text}))
        elif all(map(quality_in, words)):
            colour(scene, [event], text)
        else:
            scene.apply(edits.Describe.model_validate({"id": event.id} | _fields(text)))


def _fields(text: str) -> dict[str, str]:
    return {name: value or "" for name, value in words_in(text).items() if name != "note"}
