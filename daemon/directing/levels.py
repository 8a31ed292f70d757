"""Instructions about gain, pitch, pan, intensity and width."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from foleyd.bridge import edits
from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import CONTOUR_STEP, LONGEST_CONTOUR_SECONDS, Contour, Event
from foleyd.daemon.directing.clauses import Clause
from foleyd.daemon.directing.quantities import Amount
from foleyd.daemon.directing.references import resolve
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.engines.choice import natural_level


class _Dimension(NamedTuple):
    field: str
    unit: str
    step: float
    limits: tuple[float, float]
    usual: float = 0


DIMENSIONS = {
    "gain": _Dimension("gain_db", "dB", 4, (-144, 48)),
    "pitch": _Dimension("pitch", "semitones", 3, (-48, 48)),
    "pan": _Dimension("pan", "percent", 0.6, (-1, 1)),
    "intensity": _Dimension("intensity", "percent", 0.25, (0, 1), 0.5),
    "width": _Dimension("width", "percent", 0.5, (0, 2), 1),
}
_RAMP_STEPS = 2.5


def set_level(scene: Scene, event: Event, name: str, value: float) -> None:
    dimension = DIMENSIONS[name]
    held = min(max(value, dimension.limits[0]), dimension.limits[1])
    if held != value and dimension.unit != "percent":
        raise Refused(f"{name} can be from {dimension.limits[0]} to {dimension.limits[1]} {dimension.unit}")
    if name == "pan" and event.pan_path:
        scene.apply(edits.Travel(id=event.id, to=None))
    scene.apply(edits.Adjust.model_validate({"id": event.id, dimension.field: round(held, 3)}))


def _size(amount: Amount, name: str, sign: int) -> float:
    unit = DIMENSIONS[name].unit
    if amount.unit == "percent" and name == "gain":
        share = 1 + sign * abs(amount.value) / 100 if sign else amount.value / 100
        return 20 * math.log10(max(share, 1e-7))
    if amount.unit not in ("", unit):
        raise Refused(f"{name} is not measured in {amount.unit}")
    is_percent = unit == "percent" and (amount.unit or abs(amount.value) > 1)
    value = amount.value / 100 if is_percent else amount.value
    return sign * abs(value) if sign else value


def change_level(scene: Scene, clause: Clause, events: Sequence[Event], name: str, sign: int | None) -> None:
    """A `sign` of None means that no direction was said."""
    dimension = DIMENSIONS[name]
    to, amount, factor = clause.take("to"), clause.take("amount"), clause.take("factor")
    degree = max(clause.take_all("degree"), default=1, key=lambda size: abs(size - 1))
    is_relative = bool(clause.take_if("more", 1)) or name != "pan" or degree < 1
    if name == "pan" and not (to or amount) and degree >= 2:
        is_relative = False
    if to:
        by, is_relative = _size(to, name, (sign or 0) if name == "pan" else 0), False
    elif factor and name == "gain":
        by = 20 * math.log10(factor or 1e-7) * (sign or 1) * (-1 if factor < 1 and sign == -1 else 1)
    elif factor or (sign is None and not (amount and amount.is_signed)):
        raise Refused(f'"{clause.text}" does not say which way the {name} should go')
    elif amount:
        by = _size(amount, name, sign or 0)
    else:
        by = (sign or 0) * dimension.step * (degree if name == "pan" else min(degree, 2))
    is_relative = is_relative and sign != 0
    if others := clause.take("than"):
        if name not in ("gain", "pitch") or not sign or to:
            raise Refused(f'"{clause.text}" cannot be compared in that way')
        scene.focus = frozenset(event.id for event in events)
        among = (
            scene.scope if len(scene.scope or ()) > len(events) and others[0].noun.kind != "whole" else None
        )
        _outdo(scene, events, scene.present(resolve(scene, others, among=among) - scene.focus), name, by)
    elif clause.take("gradually"):
        ramp(scene, events, name, by if amount else by * _RAMP_STEPS)
    else:
        for event in events:
            set_level(scene, event, name, by + getattr(event, dimension.field) * is_relative)


def _outdo(scene: Scene, events: Sequence[Event], others: Sequence[Event], name: str, by: float) -> None:
    field, most = DIMENSIONS[name].field, max if by > 0 else min
    setting = most(getattr(other, field) for other in others) + by
    heard = most(natural_level(other) + other.gain_db for other in others) + by
    for event in events:
        # Kinds differ in natural level, so the fader alone does not say which is louder.
        needed = [setting, heard - natural_level(event)] if name == "gain" else [setting]
        set_level(scene, event, name, most(getattr(event, field), *needed))


def ramp(scene: Scene, events: Sequence[Event], name: str, by: float) -> None:
    first, length = events[0], events[0].end - events[0].start
    if len(events) > 1:
        for index, event in enumerate(events):
            set_level(
                scene, event, name, getattr(event, DIMENSIONS[name].field) + by * index / (len(events) - 1)
            )
    elif name == "gain" and first.take and first.take.sustained and 0.1 < length <= LONGEST_CONTOUR_SECONDS:
        steps = round(length / CONTOUR_STEP)
        energy = [round(max(by * step / steps - max(by, 0), -120), 2) for step in range(steps + 1)]
        scene.apply(
            edits.Shape(
                id=first.id, contour=Contour(lead=max(first.hit - first.start, 0), energy=tuple(energy))
            )
        )
    else:
        raise Refused("a gradual change needs several events, or the level of one sustained sound")


def sweep(scene: Scene, events: Sequence[Event], start: float, end: float) -> None:
    for index, event in enumerate(events):
        set_level(scene, event, "pan", start + (end - start) * index / max(len(events) - 1, 1))
    if len(events) == 1:
        scene.apply(edits.Travel(id=events[0].id, to=end))
