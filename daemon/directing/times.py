"""Instructions about when: moving, lengthening, repeating, reordering, fading and adding."""

from collections.abc import Sequence

from foleyd.bridge import edits
from foleyd.bridge.errors import Refused
from foleyd.bridge.items import take_of
from foleyd.bridge.plan import Event
from foleyd.bridge.timing import moved
from foleyd.bridge.words import words_in
from foleyd.daemon.directing.clauses import Clause
from foleyd.daemon.directing.describing import check_describes
from foleyd.daemon.directing.grammar import Anchor
from foleyd.daemon.directing.quantities import Amount
from foleyd.daemon.directing.references import resolve
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.engines.choice import kind_of

_NUDGE_FRAMES = {0.5: 2, 1: 4}
_LARGE_NUDGE_FRAMES = 12
_NEW_HIT, _NEW_TEXTURE = 0.5, 3.0
_CLOSEST_REPEAT = 0.25
_MOST_REPEATS = 1000


def seconds(amount: Amount) -> float:
    if amount.unit not in ("seconds", ""):
        raise Refused(f"a time is not measured in {amount.unit}")
    return amount.value


def span_of(edges: Sequence[Amount]) -> tuple[float, float]:
    start, end = map(seconds, edges)
    if end <= start:
        raise Refused(f"the range from {start:g} s to {end:g} s is empty")
    return start, end


def _check_inside(scene: Scene, time: float) -> None:
    if not 0 <= time < scene.duration:
        raise Refused(f"{time:g} s is outside the picture, which lasts {scene.duration:g} s")


def _anchored(scene: Scene, anchor: Anchor, length: float) -> float:
    others, gap = scene.present(resolve(scene, anchor.of)), seconds(anchor.gap) if anchor.gap else 0
    if anchor.side == "after":
        return max(other.end for other in others) + gap
    return others[0].hit if anchor.side == "during" else others[0].start - (gap or length)


def destination(scene: Scene, clause: Clause, length: float) -> float | None:
    if time := clause.take("to") or clause.take("at") or clause.take("after"):
        return scene.duration - length if time.is_clock and time.value == scene.duration else seconds(time)
    return _anchored(scene, anchor, length) if (anchor := clause.take("anchor")) else None


def _shift(scene: Scene, event: Event, by: float) -> None:
    _check_inside(scene, max(event.start + by, 0))
    scene.apply(edits.Move(id=event.id, by=by))
    if take_of(event).sustained and event.end + by > scene.duration >= event.end:
        scene.apply(edits.Trim(id=event.id, end=scene.duration))


def _nudge(scene: Scene, clause: Clause, sign: int | None) -> float:
    amount, degree = clause.take("amount"), min(clause.take_all("degree"), default=1)
    if amount and not amount.unit:
        raise Refused(f'"{clause.text}" needs a unit: seconds, ms or frames')
    if not (sign or (amount and amount.is_signed)):
        raise Refused(f'"{clause.text}" does not say whether earlier or later')
    if not amount:
        return (sign or 0) * _NUDGE_FRAMES.get(degree, _LARGE_NUDGE_FRAMES) / scene.rate
    return sign * abs(seconds(amount)) if sign else seconds(amount)


def move(scene: Scene, clause: Clause, events: Sequence[Event], sign: int | None) -> None:
    to = None if clause.has("amount") else destination(scene, clause, events[-1].end - events[0].hit)
    by = _nudge(scene, clause, sign) if to is None else to - events[0].hit
    for event in events:
        _shift(scene, event, by)


def fill(scene: Scene, event: Event, span: tuple[float, float]) -> None:
    _shift(scene, event, span[0] - event.start)
    end_at(scene, scene.draft.events[event.id], span[1])


def end_at(scene: Scene, event: Event, end: float) -> None:
    if end <= event.start:
        raise Refused(f"{event.id} would end before it starts, at {event.start:g} s")
    if event.start >= scene.duration or end > max(scene.duration, event.end) + 1e-6:
        scene.notes.append(f"{event.id} now runs past the end of the picture")
    scene.apply(edits.Trim(id=event.id, end=end))
    take, kind = take_of(event), kind_of(event)
    if not take.sustained and end - event.hit > take.seconds - take.attack and end > event.end:
        if not event.locked and (take.origin == "generated" or (kind and kind.repeats_in(end - event.start))):
            scene.apply(edits.Retake(id=event.id))
        else:
            scene.notes.append(f"{event.id} is one hit, which is never stretched; repeat it to fill the time")


def stop(scene: Scene, clause: Clause, events: Sequence[Event], sign: int | None) -> None:
    anchor: Anchor | None = clause.take("anchor") if not clause.has("at", "until", "amount") else None
    if anchor:
        end = _anchored(scene, anchor, 0)
    elif time := None if sign else clause.take("until") or clause.take("at") or clause.take("after"):
        end = seconds(time)
    else:
        by = _nudge(scene, clause, sign)
        for event in events:
            end_at(scene, event, event.end + by)
        return
    for event in events:
        if event.start >= end and len(events) > 1:
            scene.apply(edits.Delete(id=event.id))
        elif len(events) == 1 or event.end > end:
            end_at(scene, event, end)


def resize(scene: Scene, clause: Clause, events: Sequence[Event], sign: int | None) -> None:
    to, amount, factor = clause.take("to"), clause.take("amount"), clause.take("factor")
    until = clause.take("until") or (to if to and to.is_clock else None)
    if clause.take("throughout"):
        until = Amount(scene.duration, "seconds")
    degree = min(clause.take_all("degree"), default=1)
    if not (until or to or amount or factor or sign):
        raise Refused(f'"{clause.text}" does not say how long')
    for event in events:
        length = event.end - event.start
        if until:
            length = seconds(until) - event.start
        elif amount and amount.unit == "percent":
            length *= 1 + sign * amount.value / 100 if sign else amount.value / 100
        elif to or amount:
            length = seconds(to or amount) if to or not sign else length + sign * abs(seconds(amount))
        elif factor:
            length *= 1 / factor if sign == -1 and factor > 1 else factor
        else:
            length *= (1 + 0.5 * min(degree, 2)) ** (sign or 0)
        end_at(scene, event, event.start + length)


def repeat(scene: Scene, clause: Clause, events: Sequence[Event]) -> None:
    first, last = events[0], events[-1]
    every, until = clause.take("every"), clause.take("until")
    copies = clause.take("more times") or clause.take("factor")
    period = max(last.end - first.start, (last.hit - first.hit) * len(events) / max(len(events) - 1, 1))
    period = seconds(every) if every else max(period, _CLOSEST_REPEAT)
    at = destination(scene, clause, last.end - first.hit)
    if at is None and clause.has("amount"):
        change = clause.take_if("change", ("time", 1), ("time", -1))
        at = first.hit + _nudge(scene, clause, change.sign if change else None)
    at = first.hit + period if at is None else at
    if not copies and (until or every) and period > 0:
        copies = ((seconds(until) if until else scene.duration) - at - 1e-6) // period + 1
    if (copies := 1 if copies is None else copies) != int(copies) or not 0 < copies * len(
        events
    ) <= _MOST_REPEATS:
        raise Refused(f"one instruction can make from 1 to {_MOST_REPEATS} copies")
    added = [moved(event, at - first.hit + turn * period) for turn in range(int(copies)) for event in events]
    _check_inside(scene, added[-1].start)
    scene.add(added)


def reorder(scene: Scene, events: Sequence[Event]) -> None:
    """The events take each other's places, the last first."""
    if len(events) < 2:
        raise Refused("it takes two events to change places")
    for event, other in zip(events, reversed(events), strict=True):
        scene.apply(edits.Move(id=event.id, to=other.hit))


def fade(scene: Scene, clause: Clause, event: Event, way: str) -> None:
    amount, pieces = clause.take("amount"), list(event.placements)
    length = seconds(amount) if amount else min((event.end - event.start) / 2, 2)
    index = 0 if way == "in" else -1
    pieces[index] = pieces[index].but(**{f"fade_{way}": length})
    scene.apply(edits.Place(id=event.id, placements=tuple(pieces)))


def add(scene: Scene, clause: Clause) -> None:
    if like := clause.take("another"):
        like = like._replace(noun=like.noun._replace(is_plural=True))
        model = scene.present(resolve(scene, [like]))[-1]
        if not clause.has("at", "anchor"):
            return repeat(scene, clause, [model])
        new = model.but(seed=model.seed + 1)
    elif text := " ".join(clause.take_all("words")):
        new = Event.model_validate({"start": 0, "end": _NEW_HIT} | words_in(check_describes(text)))
    else:
        raise Refused(f'"{clause.text}" does not say what to add')
    kind, amount = kind_of(new), clause.take("amount")
    is_texture = not like and kind is not None and kind.shape == "texture"
    length = seconds(amount) if amount else _NEW_TEXTURE if is_texture else new.end - new.start
    if span := clause.take("span"):
        start, end = span_of(span)
    else:
        found = destination(scene, clause, length)
        is_bed = clause.take("throughout") or (kind and kind.track == "ambience" and not amount)
        if (found := scene.here if found is None and not is_bed else found) is None and not is_bed:
            raise Refused(f'"{clause.text}" does not say when')
        start, until = found or 0, clause.take("until")
        end = seconds(until) if until else scene.duration if is_bed else min(start + length, scene.duration)
    _check_inside(scene, start)
    level = clause.take("level")
    if level and level.unit != "dB":
        raise Refused(f'"{clause.text}" gives two times')
    placed = moved(new, start - new.start) if like else new.but(start=start, hit=start, end=end)
    return scene.add([placed.but(gain_db=level.value) if level else placed])
