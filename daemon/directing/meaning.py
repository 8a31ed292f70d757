"""What a clause does to its events."""

from collections.abc import Sequence

from foleyd.bridge import edits
from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import Event
from foleyd.daemon.directing import amounts, describing, levels, times
from foleyd.daemon.directing.clauses import Clause, Unknown
from foleyd.daemon.directing.order import Order
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.language.meanings import meaning_of

_SWEEP_PAN = 0.8


def carry_out(scene: Scene, clause: Clause) -> None:
    verbs = clause.take_all("verb")
    if verbs[:1] == ["add"] and clause.has("words", "another") and not clause.has("targets"):
        times.add(scene, clause)
    else:
        _obey(Order(scene, clause, set(verbs)))
    clause.finish()


def _obey(order: Order) -> None:
    is_repeat, ids = "repeat" in order.verbs, order.targets()
    events = order.scene.present(ids)
    acted = (
        _remove(order, events)
        or _arrange(order, events)
        or _describe(order, events) | amounts.change(order, ids)
    )
    if not acted or order.verbs:
        raise Refused(f'"{order.clause.text}" does not say clearly what should change')
    if not is_repeat:
        order.scene.focus = ids


def _remove(order: Order, events: Sequence[Event]) -> bool:
    scene, clause = order.scene, order.clause
    if "drop" in order.verbs and clause.has(
        "amount", "to", "dimension", "degree", "change", "state", "factor"
    ):
        is_length = "seconds" in {
            one.unit for one in clause.peek("to") + clause.peek("amount")
        } or clause.has("state", "factor")
        order.verbs = order.verbs - {"drop"} | {"shorten" if is_length else "reduce"}
    if clause.has("quality") and order.did("delete", "drop"):
        clause.peek("less").extend(clause.take_all("quality"))
    way = (
        clause.take_if("way", "off", "out", "away", "on")
        if order.verbs <= {"delete", "drop", "mute", "unmute", "keep", "swap"}
        else None
    )
    if way and not order.verbs & {"delete", "drop", "mute", "unmute"}:
        order.verbs = {{"on": "unmute", "off": "mute"}.get(way, "delete")}
    ids = {event.id for event in events}
    if order.did("delete", "drop"):
        changes: list[edits.Edit] = [edits.Delete(id=event.id) for event in events]
    elif order.did("solo"):
        # "Keep only the first knock" is about knocks.
        among = (order.named[0].places and order.named[0].noun.ids) or scene.draft.events
        changes = [edits.Adjust(id=name, muted=name not in ids) for name in among]
    elif order.verbs & {"mute", "unmute"}:
        muted = not order.did("unmute") and order.did("mute")
        clause.take_if("way", "back")
        clause.take_if("degree", 9)
        changes = [edits.Adjust(id=event.id, muted=muted) for event in events]
    elif order.did("retake"):
        changes = [edits.Retake(id=event.id) for event in events]
    elif order.verbs == {"keep"} and not clause.has("change", "state", "amount", "to", "until"):
        scene.protected |= ids
        return order.did("keep")
    else:
        return False
    for change in changes:
        scene.apply(change)
    return True


def _arrange(order: Order, events: Sequence[Event]) -> bool:
    scene, clause = order.scene, order.clause
    if order.did("repeat"):
        times.repeat(scene, clause, events)
    elif not clause.has("into") and order.verbs & {"swap", "reverse"}:
        if order.did("swap") and len(events) != 2:
            raise Refused(f"say which two should change places: {scene.candidates(e.id for e in events)}")
        order.did("reverse")
        times.reorder(scene, events)
    elif order.did("fade"):
        way = clause.take_if("way", "in", "out") or {1: "in", -1: "out"}.get(
            getattr(clause.take("change"), "sign", 0)
        )
        clause.take_all("gradually")
        if not way:
            raise Refused("say whether to fade in or out")
        if len(events) == 1:
            times.fade(scene, clause, events[0], way)
        else:
            levels.ramp(scene, events[:: -1 if way == "in" else 1], "gain", -18)
    elif clause.has("fill") and len(events) == 1:
        order.did("last", "start")
        times.fill(scene, events[0], clause.take("fill"))
    elif ends := clause.take("sweep"):
        order.did("move")
        clause.take_if("dimension", "pan")
        clause.take_all("gradually")
        levels.sweep(scene, events, *(_SWEEP_PAN * end.sign for end in ends))
    elif order.did("reset"):
        for name in clause.take_all("dimension") or levels.DIMENSIONS:
            if name not in levels.DIMENSIONS:
                raise Refused(f"the {name} cannot be reset; undo the change instead")
            for event in events:
                levels.set_level(scene, event, name, levels.DIMENSIONS[name].usual)
    else:
        return False
    return True


def _describe(order: Order, events: Sequence[Event]) -> bool:
    scene, clause = order.scene, order.clause
    if not clause.has("quality", "less", "style", "like", "into", "words", "surface", "footwear"):
        return False
    if (
        clause.has("quality")
        and not (order.is_wish or order.verbs)
        and {"is", "are", "sounds"} & set(clause.text.split())
    ):
        # "The whistle is piercing" says how it is now, and an order has to follow.
        clause.take_all("quality")
        clause.take_all("degree")
        return True
    if clause.has("like", "into", "words") and clause.has("change", "amount", "state", "dimension"):
        # In "make the car alarm louder", "alarm" is part of a name that is not in the plan.
        raise Unknown(
            f'"{clause.text}" names a sound that is not in the plan, which has: {scene.inventory()}'
        )
    order.did("replace", "swap", "add")
    clause.take_all("more")
    clause.take_if("way", "on", "in")
    if not clause.has("change", "state"):
        clause.take_all("degree")
    qualities = [*clause.take_all("quality"), *map(describing.check_describes, clause.take_all("style"))]
    text = clause.take("like") or clause.take("into")
    if "be" in clause.text.split() and not text and any(meaning_of(" ".join(clause.peek("words"))).things):
        text = clause.take("words")
    if words := clause.take("words"):
        if (
            not order.is_wish
            or order.verbs
            or text
            or not (order.is_whole or any(meaning_of(words)[:2]) or order.is_heard)
        ):
            raise Unknown(
                f'"{words}" is not understood, or is not in the plan, which has: {scene.inventory()}'
            )
        if meaning_of(words.split()[0]).actions and not order.is_whole:
            describing.change_action(scene, events, " ".join([words, *qualities]))
            return True
        if not order.is_heard:
            raise Unknown(
                f'"{words}" is not understood, or is not in the plan, which has: {scene.inventory()}'
            )
        qualities.append(describing.check_describes(words))
    if order.is_whole and (qualities or text):
        scene.apply(
            edits.Restyle(style=describing.check_describes(" ".join([*qualities, text or ""]).strip()))
        )
        return True
    ids = [event.id for event in events]
    if text:
        describing.replace(scene, events, order.named[0].noun.words, text)
    for quality in qualities:
        describing.colour(scene, scene.present(ids), quality)
    for name, change in (
        ("less", describing.uncolour),
        ("surface", describing.resurface),
        ("footwear", describing.reshoe),
    ):
        for value in clause.take_all(name):
            change(scene, scene.present(ids), value)
    return True
