"""Reading an event's words as a model and its settings."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from foleyd.daemon.engines.interface import Declined, SoundRequest
from foleyd.daemon.language.stems import stems_of, word_lists

_PREPOSITIONS = {"on", "onto", "in", "into", "against", "with", "at", "over", "across", "through", "from"}
_BRITTLE = ("glass", "ceramic")


class Design(NamedTuple):
    model: str
    material: str
    shoe: str = "plain"
    size: float = 1  # lowers the modes
    hardness: float = 1  # shortens the contact, and so brightens it
    ring: float = 1
    pace: float = 1


@cache
def _lexicon() -> dict[str, dict[str, str]]:
    tables = word_lists(__package__, "lexicon.toml")
    return {
        table: {stem: meaning for meaning, words in entries.items() for stem in stems_of(words)}
        for table, entries in tables.items()
    }


@cache
def _beside() -> dict[tuple[str, str], str]:
    return {
        (models.split()[0], stem): models.split()[1]
        for models, words in word_lists(__package__, "lexicon.toml")["beside"].items()
        for stem in stems_of(words)
    }


def _first(table: str, stems: list[str]) -> str | None:
    return next((_lexicon()[table][stem] for stem in stems if stem in _lexicon()[table]), None)


def design_for(request: SoundRequest) -> Design:
    subject, action, target, timbre = map(
        stems_of, (request.subject, request.action, request.object, request.timbre)
    )
    doing = subject + action + target
    if ("room", "tone") in pairwise(doing):
        subject = stems_of("roomtone")
    # The main clause, without "on a table" or "with a stick".
    clause = doing[
        : next((index for index, stem in enumerate(doing) if index and stem in _PREPOSITIONS), None)
    ]
    said = [*action, *subject[::-1], *clause] if set(action) & set(clause) else clause[::-1]
    model = _model(request, said, subject, action, clause, doing + timbre)
    model = next((_beside()[model, stem] for stem in doing if (model, stem) in _beside()), model)
    rest = target if model != "shatter" or not _first("materials", subject) else subject
    material = _first("materials", timbre + rest + doing) or _first("tools", doing)
    if model == "shatter" and material and material not in _BRITTLE:
        model = "crack"
    if model == "impact" and material in _BRITTLE and {"smash", "crash"} & set(doing):
        model = "shatter"
    if model == "door" and material not in ("wood", "metal", "glass", "plastic"):
        model = "impact"
    if model == "step" and _first("materials", [*subject[-1:], *action]) == "water":
        model = "pour"
    if model in ("impact", "knock", "bounce") and material == "water":
        model = "drip" if "drop" in doing else "splash"
    qualities = {_lexicon()["qualities"].get(stem) for stem in doing + timbre}

    def scale(more: str, less: str, by: float) -> float:
        return float(by ** ((more in qualities) - (less in qualities)))

    return Design(
        model=model,
        material=material
        or {"shatter": "glass", "rustle": "soft", "jingle": "metal", "click": "plastic"}.get(model, "wood"),
        shoe=_first("shoes", timbre + doing) or "plain",
        size=scale("large", "small", 1.6),
        hardness=scale("bright", "dull", 2) * 2 ** (2 * request.intensity - 1),
        ring=scale("ringing", "dull", 2.2),
        pace=scale("fast", "slow", 1.5),
    )


def _model(
    request: SoundRequest,
    said: list[str],
    subject: list[str],
    action: list[str],
    clause: list[str],
    everything: list[str],
) -> str:
    element = _first("elements", subject[-1:] or clause)
    handled = element in ("gunshot", "engine", "explosion") and _first("actions", action) in (
        "impact",
        "click",
        "scrape",
    )
    if element and not handled:
        return element
    # A thing that makes music or talks can still be dropped, so the action decides before the subject.
    if not _first("actions", action) or _first("declined", subject) == "crowds":
        if kind := _first("declined", clause):
            raise Declined(f"the physical models do not make {kind}")
    elif _first("actions", action) in ("bell", "engine", "rev", "step", "wind", "creak") and (
        kind := _first("declined", clause)
    ):
        raise Declined(f"the physical models do not make {kind}")
    model = _first("actions", said) or _first("elements", clause) or _first("actions", everything)
    if not (model := model or _first("things", clause)):
        raise Declined(f'the physical models do not know how "{request.words or request.timbre}" sounds')
    return model
