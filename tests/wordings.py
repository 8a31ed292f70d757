"""Instructions with their right results, in a short notation, judged without a daemon.

A case is `words => outcome; outcome`, or `words => refuse`. An outcome is ids, then what must hold of them:
`gone`, `FIELD=N`, `FIELD>`, `FIELD<`, `FIELD?`, `at=N` (moved whole), `~REGEX` or `!REGEX`. The id `new`
stands for one added event. All else must stay as it was.
"""

import re
from pathlib import Path

from foleyd.bridge import Event, Plan, Refused, Take
from foleyd.bridge.draft import Draft
from foleyd.bridge.otio_adapters.plan_json import PlanArchive
from foleyd.bridge.picture import Picture
from foleyd.bridge.words import description
from foleyd.daemon.directing.reader import read
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.engines.choice import kind_of
from foleyd.daemon.language.embedding import nearest_words
from foleyd.daemon.progress import unreported

FIELDS = {
    "start": "start",
    "end": "end",
    "gain": "gain_db",
    "pan": "pan",
    "pitch": "pitch",
    "force": "intensity",
}


def plan_of(lines):
    events = []
    for line in lines:
        name, start, end, words = line.split(maxsplit=3)
        fields = dict(zip(("subject", "action", "object"), words.split("|"), strict=False))
        event = Event(id=name, start=start, end=end, **fields)
        kind = kind_of(event)
        take = Take(
            id="0" * 12, label="a", origin="synthesized", source="", recipe="", attack=0, channels=1,
            seconds=event.end - event.start, sustained=not kind or kind.shape == "texture",
            track=kind.track if kind else "effects",
        )  # fmt: skip
        events.append(event.but(take=take))
    return Plan(events=events, picture=Picture(name="scene", rate=25, duration=20))


def cases(path):
    """Yields (plan, words, outcomes). Lines that start with `*` are the events of the scene that follows."""
    scene, plan = [], None
    for line in filter(None, Path(path).read_text("utf-8").splitlines()):
        if line.startswith("*"):
            scene, plan = [*([] if plan else scene), line[1:]], None
        elif not line.startswith("#"):
            plan = plan or plan_of(scene)
            yield plan, *(part.strip() for part in line.split("=>"))


def directed(plan, words, selection=()):
    scene = Scene(Draft(plan, PlanArchive(plan)), selection)
    draft = Draft(plan, PlanArchive(plan))
    for edit in read(words, scene, lambda *asked: nearest_words(*asked, unreported)).edits:
        draft.apply(edit)
    return draft.plan()


def verdict(plan, words, outcomes):
    """("right", ""), ("refused", why) or ("wrong", why)"""
    try:
        after = directed(plan, words)
    except Refused as reason:
        return ("right", "") if outcomes == "refuse" else ("refused", str(reason))
    if outcomes == "refuse":
        return "wrong", "it was accepted"
    old, new = ({event.id: event for event in side.events} for side in (plan, after))
    added, wanted = iter(name for name in new if name not in old), {name: [] for name in old}
    for outcome in outcomes.split(";"):
        ids, *checks = outcome.split()
        for name in old if ids == "all" else ids.split(","):
            wanted.setdefault(next(added, "missing") if name == "new" else name, []).extend(checks)
    faults = [f"{name} was added" for name in added]
    faults += [
        f"{name}: {why}"
        for name, checks in wanted.items()
        if (why := fault(old.get(name), new.get(name), checks, after.style))
    ]
    return ("wrong", "; ".join(faults)) if faults else ("right", "")


def fault(was, now, checks, style):
    if (not now or now.muted) or "gone" in checks:
        return None if was and "gone" in checks and (not now or now.muted) else "it is gone, or is not"
    text, free = f"{description(now)} {style or ''}".strip(), set()
    for check in checks:
        if check[0] in "~!":
            free.add("words")
            if bool(re.search(check[1:], text)) != (check[0] == "~"):
                return f"sounds like {text}"
            continue
        name, sign, value = re.fullmatch(r"([a-z]+)([=<>?])(.*)", check).groups()
        if name == "at":
            checks += [f"start={value}", f"end={float(value) + was.end - was.start}"]
            continue
        free.add(name)
        got, before = getattr(now, FIELDS[name]), getattr(was, FIELDS[name], 0)
        if not {
            "=": value and abs(got - float(value)) < 0.011,
            "<": got < before,
            ">": got > before,
            "?": True,
        }[sign]:
            return f"{name} is {got}"
    changed = [
        name
        for name in FIELDS.keys() - free
        if was and abs(getattr(now, FIELDS[name]) - getattr(was, FIELDS[name])) > 0.011
    ]
    changed += ["words"] * bool(was and "words" not in free and text != description(was))
    return changed and f"{changed} changed"
