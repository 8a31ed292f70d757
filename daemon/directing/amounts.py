"""Orders that change a time, a length or a level."""

from collections.abc import Sequence

from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import Event
from foleyd.daemon.directing import levels, times
from foleyd.daemon.directing.grammar import Change
from foleyd.daemon.directing.order import Order
from foleyd.daemon.directing.scene import Ids

_DIMENSION_OF_UNIT = {"dB": "gain", "semitones": "pitch", "seconds": "time"}
_VERB_CHANGES = {
    "delay": Change("time", 1),
    "advance": Change("time", -1),
    "raise": Change("any", 1),
    "reduce": Change("any", -1),
    "lengthen": Change("length", 1),
    "shorten": Change("length", -1),
}


def _wanted_changes(order: Order) -> list[Change]:
    clause = order.clause
    changes = clause.take_all("change")
    for state in clause.take_all("state"):
        if clause.has("factor") or (state.dimension == "length" and clause.has("amount")):
            clause.peek("dimension").append(state.dimension)
        elif (state.dimension == "time" or clause.has("degree")) and not (
            order.is_wish or order.verbs - {"start", "stop"}
        ):
            changes.append(Change(state.dimension, -state.sign))
        elif order.is_wish or order.verbs:
            changes.append(state)
        else:
            raise Refused(f'"{clause.text}" could be a wish or a complaint; say "too", or "make"')
    if ramps := clause.take_all("ramp"):
        changes += ramps
        clause.peek("gradually")[:] = [True]
    if way := clause.take_if("way", "back", "backward", "backwards", "forward", "forwards", "ahead"):
        is_back = way.startswith("back")
        # Pushing back is later and bringing forward earlier; otherwise back is towards the start.
        is_later = (
            is_back
            if order.verbs & {"delay"} or (is_back and "push" in order.verbs) or not (is_back or order.verbs)
            else not is_back
        )
        if way == "ahead" and not (order.verbs or order.is_wish):
            is_later = True
        if not changes and "reduce" not in order.verbs:
            changes.append(Change("time", 1 if is_later else -1))
    changes += [_VERB_CHANGES[verb] for verb in sorted(order.verbs) if verb in _VERB_CHANGES]
    order.did(*_VERB_CHANGES)
    is_extra = not changes and any(one.is_extra for one in clause.peek("amount"))
    if (order.did("add") or is_extra) and clause.has("amount"):
        changes.append(Change("length" if clause.peek("amount")[0].unit == "seconds" else "any", 1))
    if not changes and (more := clause.take("more")):
        changes.append(Change("any", more))
    return list(dict.fromkeys(changes))


def change(order: Order, ids: Ids) -> bool:
    scene, clause = order.scene, order.clause
    changes = _wanted_changes(order)
    said = set(clause.take_all("dimension")) | {"pitch"} & {"pitch" * order.did("transpose")}
    units = {_DIMENSION_OF_UNIT.get(one.unit) for one in clause.peek("amount") + clause.peek("to")} - {None}
    if order.did("last") or (clause.has("until", "throughout") and "stop" not in order.verbs):
        said.add("length")
    if "time" in units and "pan" not in said:
        changes = [Change("time", one.sign) if one.dimension == "pan" else one for one in changes]
    exact = [one for one in changes if one.dimension != "any"]
    signs = {one.sign for one in changes if one.dimension == "any"}
    names = said | {one.dimension for one in exact}
    if not names and units == {"time"} and signs:
        raise Refused(f'"{clause.text}" does not say whether earlier or later')
    if not names:
        is_length = (
            units == {"time"}
            and not order.verbs
            and clause.has("amount")
            and not clause.peek("amount")[0].is_signed
        )
        is_placing = clause.has("at", "anchor", "after") or clause.has("to")
        names = (
            {"length"}
            if is_length and order.is_wish
            else {str(unit) for unit in units}
            or (
                {"pitch" if "higher" in clause.text.split() else "gain"}
                if signs or clause.has("amount")
                else {"time"}
                if is_placing
                else set()
            )
        )
    if (
        len(signs) > 1
        or len({one.dimension for one in exact}) < len(exact)
        or (len(names) > 1 and clause.has("amount", "to"))
    ):
        raise Refused(f'"{clause.text}" asks for several things at once; give each its own clause')
    for name in sorted(names):
        sign = next((one.sign for one in exact if one.dimension == name), next(iter(signs), None))
        if name not in ("pan", "time") and signs and sign not in signs:
            raise Refused(f'"{clause.text}" asks for opposite things')
        scene.begin_change(name, ids, len(names) == 1 and not clause.has("amount", "to", "factor", "at"))
        _change_one(order, scene.present(ids), name, sign)
    return bool(names)


def _change_one(order: Order, events: Sequence[Event], name: str, sign: int | None) -> None:
    scene, clause = order.scene, order.clause
    order.did("move", "push", "keep")
    if name == "time":
        order.did("start")
        clause.take_if("way", "in")
        (times.stop if order.did("stop") else times.move)(scene, clause, events, sign)
    elif name == "length":
        times.resize(scene, clause, events, sign)
    else:
        order.did("start")
        if name == "repan":
            name = "pan"
            clause.peek("degree")[:] = [0.5]
        levels.change_level(scene, clause, events, name, sign)
