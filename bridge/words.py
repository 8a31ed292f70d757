"""An event's words as an item's name, and back."""

import hashlib
import re

from foleyd.bridge.plan import Event

WORD_FIELDS = ("subject", "action", "object", "timbre", "note")

_VERB_ENDING = re.compile(r"[a-z]{2,}(ing|ed|[^su]s)$")


def description(event: Event) -> str:
    """What the event sounds like: "knuckles knock door, hollow"."""
    doing = " ".join(filter(None, (event.subject, event.action, event.object)))
    return ", ".join(filter(None, (doing, event.timbre)))


def item_name(event: Event) -> str:
    return f"{description(event)} // {event.note}" if event.note else description(event)


def words_in(name: str, former: Event | None = None) -> dict[str, str | None]:
    """Split a typed name into an event's fields, keeping the former split where it still fits."""
    text, _, note = name.partition("//")
    text = " ".join(text.split())
    if former and (not text.strip(", ") or text == description(former)):
        return {"note": note}
    doing, _, timbre = text.partition(",")
    words = doing.split()
    verb = _verb_position(words, former.action if former else None)
    return {
        "subject": " ".join(words[:verb]),
        "action": " ".join(words[verb : verb + 1]),
        "object": " ".join(words[verb + 1 :]),
        "timbre": timbre,
        "note": note,
    }


def _verb_position(words: list[str], former_action: str | None) -> int:
    if former_action in words:
        return words.index(former_action)
    inflected = (index for index, word in enumerate(words) if index and _VERB_ENDING.match(word.lower()))
    return next(inflected, 1)


def recipe(event: Event, style: str | None) -> str:
    """A digest of all that decides an event's sound. While it holds, the event keeps its take."""
    sound = f"{description(event)}|{style or ''}|{event.intensity:.3f}|{event.seed}"
    sound += f"|{event.engine}|{event.contour.model_dump_json() if event.contour else ''}"
    return hashlib.sha256(sound.casefold().encode()).hexdigest()[:12]
