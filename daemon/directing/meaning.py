"""From a clause's phrases to edits: which events, and which one thing to do to them."""

from collections.abc import Sequence

from foleyd.bridge import edits
from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import Event
from foleyd.daemon.directing import describing, levels, times
from foleyd.daemon.directing.clauses import Anchor, Change, Clause, Unknown
from foleyd.daemon.directing.quantities import Amount
from foleyd.daemon.directing.references import NO_LIMITS, Limits, Noun, Reference, resolve
from foleyd.daemon.directing.scene import Ids, Scene
from foleyd.daemon.language.meanings import meaning_of

_DIMENSION_OF_UNIT = {"dB": "gain", "semitones": "pitch", "seconds": "time"}
_VERB_CHANGES = {
    "delay": Change("time", 1),
    "advance": Change("time", -1),
    "raise": Change("any", 1),
    "reduce": Change("any", -1),
    "lengthen": Change("length", 1),
    "shorten": Change("length", -1),
}
_PLACING = {"move", "push", "start", "stop", "repeat", "make", "delay", "advance"}
_SWEEP_PAN = 0.8


def carry_out(scene: Scene, clause: Clause) -> None:
    verbs = clause.take_all("verb")
    if verbs[:1] == ["add"] and clause.has("words", "another") and not clause.has("targets"):
        times.add(scene, clause)
    else:
        _Order(scene, clause, set(verbs)).carry_out()
    clause.finish()


class _Order:
    def __init__(self, scene: Scene, clause: Clause, verbs: set[str]) -> None:
        self.scene, self.clause, self.verbs = scene, clause, verbs - {"make"}
        self.is_wish = "make" in verbs
        self.is_heard = bool(clause.take_all("sounding")) or "sound" in clause.text.split()
        self.named: list[Reference] = []
        self.is_whole = False

    def did(self, *verbs: str) -> bool:
        found = self.verbs & set(verbs)
        self.verbs -= found
        return bool(found)

    def carry_out(self) -> None:
        scene, clause = self.scene, self.clause
        groups = clause.take_all("targets")
        if len(groups) > 1 and self.verbs & {"swap"}:
            groups = [[one for group in groups for one in group]]
        # "Make it louder, the dog" and "the dog, turn it down" name one thing twice.
        groups = [group for group in groups if group[0].noun.kind != "focus"] or groups[:1]
        if len(groups) > 1:
            raise Refused(f'"{clause.text}" names two sounds, and what to do with each is not clear')
        self.named = groups[0] if groups else [self._unnamed()]
        if "swap" in self.verbs and (other := clause.peek("anchor")) and other[0].side == "during":
            self.named += clause.take("anchor").of
        self._untangle()
        is_repeat, ids = "repeat" in self.verbs, self._targets()
        events = scene.present(ids)
        acted = self._remove(events) or self._arrange(events) or self._describe(events) | self._change(ids)
        if not acted or self.verbs:
            raise Refused(f'"{clause.text}" does not say clearly what should change')
        if not is_repeat:
            scene.focus = ids

    def _untangle(self) -> None:
        """Phrases that stand for others."""
        clause = self.clause
        if pair := clause.take("between"):
            clause.peek("anchor")[:0] = [Anchor("after", pair[:1], None), Anchor("before", pair[1:], None)]
        if (
            clause.has("span")
            and self._says_where_to(self.verbs - {"last"})
            and not self.verbs & {"stop", "repeat"}
        ):
            first, second = clause.take("span")
            if self.verbs & {"move", "push"}:
                clause.peek("at").append(first)
                clause.peek("to").append(second)
            else:
                clause.peek("fill").append(times.span_of((first, second)))
        is_partial = clause.has("amount", "degree") or "reduce" in self.verbs or "back" in clause.peek("way")
        if is_partial and clause.take_if("way", "off"):
            is_length = any(one.unit == "seconds" for one in clause.peek("amount"))
            self.verbs = self.verbs - {"drop", "shorten", "stop"} | {"shorten" if is_length else "reduce"}
        if sign := clause.take("most"):
            clause.peek("change").append(Change("gain", sign))
            clause.peek("than").append([Reference(Noun("whole"))])
        if "drop" in self.verbs or "delete" in self.verbs:
            clause.take_if("degree", 9)
        if "swap" in self.verbs:
            clause.take_if("dimension", "time")
        if clause.text.endswith(("sound right", "sounds right", "feel right")):
            raise Refused(f'"{clause.text}" does not say what should change')
        if self.named[0].noun.kind == "focus" and not self.scene.focus and clause.has("like", "style"):
            self.named = [Reference(Noun("whole"))]

    def _unnamed(self) -> Reference:
        is_general = self.clause.has("without", "span") or (self.clause.has("style") and not self.scene.focus)
        return Reference(Noun("whole" if is_general else "focus"))

    def _says_where_to(self, verbs: set[str]) -> bool:
        """Whether a time in the clause is where the events go, and not which are meant."""
        clause = self.clause
        if verbs & {"stop", "repeat"}:
            return not clause.has("amount")
        others = ("amount", "to", "change", "quality", "into", "like", "state", "words", "surface", "factor")
        return verbs <= _PLACING and not clause.has(
            *others, "less", "style", "footwear", "ramp", "more", "sweep"
        )

    def _targets(self) -> Ids:
        scene, clause = self.scene, self.clause
        keep = 1 if self._says_where_to(self.verbs) else 0
        limits = Limits(without=clause.take("without") or (), first=clause.take("first") or 0)
        beside: Ids = frozenset()
        if span := clause.take("span"):
            limits = limits._replace(**dict(zip(("after", "before"), times.span_of(span), strict=True)))  # type: ignore[arg-type]
        for name in ("at", "after", "before"):
            if len(clause.peek(name)) > keep:
                limits = limits._replace(**{name: times.seconds(clause.peek(name).pop(0))})  # type: ignore[arg-type]
        while len(clause.peek("anchor")) > (keep and not clause.has("at")):
            anchor = clause.peek("anchor").pop(0)
            others = scene.ordered(ids := resolve(scene, anchor.of))
            if anchor.gap:
                raise Refused(f'"{clause.text}" could choose events or move them')
            beside |= ids
            edges = {
                "after": others[-1].hit,
                "before": others[0].hit,
                "during": (others[0].start, others[-1].end),
            }
            limits = limits._replace(**{anchor.side: edges[anchor.side]})  # type: ignore[arg-type]
        limits = limits._replace(beside=beside)
        self.is_whole = limits == NO_LIMITS and all(
            one.noun.kind in ("whole", "any") and one.noun.is_plural and one[1:3] == ((), 0)
            for one in self.named
        )
        if self.verbs & {"drop", "delete", "mute"} and (cut := self._cut_short(limits)):
            return cut
        return resolve(scene, self.named, limits)

    def _cut_short(self, limits: Limits) -> Ids | None:
        """ "Cut the rain at 9 s" ends it there."""
        at, pool = limits.after if limits.at is None else limits.at, self.named[0].noun.ids
        if (
            at is None
            or limits.before is not None
            or not pool
            or len(pool) > 1
            or self.clause.has("amount", "change")
        ):
            return None
        (event,) = self.scene.ordered(pool)
        if not event.start + 0.6 < at < event.end:
            return None
        self.verbs = {"stop"}
        self.clause.peek("at").append(Amount(at, "seconds"))
        return pool

    def _remove(self, events: Sequence[Event]) -> bool:
        scene, clause = self.scene, self.clause
        if "drop" in self.verbs and clause.has(
            "amount", "to", "dimension", "degree", "change", "state", "factor"
        ):
            is_length = "seconds" in {
                one.unit for one in clause.peek("to") + clause.peek("amount")
            } or clause.has("state", "factor")
            self.verbs = self.verbs - {"drop"} | {"shorten" if is_length else "reduce"}
        if clause.has("quality") and self.did("delete", "drop"):
            clause.peek("less").extend(clause.take_all("quality"))
        way = (
            clause.take_if("way", "off", "out", "away", "on")
            if self.verbs <= {"delete", "drop", "mute", "unmute", "keep", "swap"}
            else None
        )
        if way and not self.verbs & {"delete", "drop", "mute", "unmute"}:
            self.verbs = {{"on": "unmute", "off": "mute"}.get(way, "delete")}
        ids = {event.id for event in events}
        if self.did("delete", "drop"):
            changes: list[edits.Edit] = [edits.Delete(id=event.id) for event in events]
        elif self.did("solo"):
            # "Keep only the first knock" is about knocks.
            among = (self.named[0].places and self.named[0].noun.ids) or scene.draft.events
            changes = [edits.Adjust(id=name, muted=name not in ids) for name in among]
        elif self.verbs & {"mute", "unmute"}:
            muted = not self.did("unmute") and self.did("mute")
            clause.take_if("way", "back")
            clause.take_if("degree", 9)
            changes = [edits.Adjust(id=event.id, muted=muted) for event in events]
        elif self.did("retake"):
            changes = [edits.Retake(id=event.id) for event in events]
        elif self.verbs == {"keep"} and not clause.has("change", "state", "amount", "to", "until"):
            scene.protected |= ids
            return self.did("keep")
        else:
            return False
        for change in changes:
            scene.apply(change)
        return True

    def _arrange(self, events: Sequence[Event]) -> bool:
        scene, clause = self.scene, self.clause
        if self.did("repeat"):
            times.repeat(scene, clause, events)
        elif not clause.has("into") and self.verbs & {"swap", "reverse"}:
            if self.did("swap") and len(events) != 2:
                raise Refused(f"say which two should change places: {scene.candidates(e.id for e in events)}")
            self.did("reverse")
            times.reorder(scene, events)
        elif self.did("fade"):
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
            self.did("last", "start")
            times.fill(scene, events[0], clause.take("fill"))
        elif ends := clause.take("sweep"):
            self.did("move")
            clause.take_if("dimension", "pan")
            clause.take_all("gradually")
            levels.sweep(scene, events, *(_SWEEP_PAN * end.sign for end in ends))
        elif self.did("reset"):
            for name in clause.take_all("dimension") or levels.DIMENSIONS:
                if name not in levels.DIMENSIONS:
                    raise Refused(f"the {name} cannot be reset; undo the change instead")
                for event in events:
                    levels.set_level(scene, event, name, levels.DIMENSIONS[name].usual)
        else:
            return False
        return True

    def _describe(self, events: Sequence[Event]) -> bool:
        scene, clause = self.scene, self.clause
        if not clause.has("quality", "less", "style", "like", "into", "words", "surface", "footwear"):
            return False
        if (
            clause.has("quality")
            and not (self.is_wish or self.verbs)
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
        self.did("replace", "swap", "add")
        clause.take_all("more")
        clause.take_if("way", "on", "in")
        if not clause.has("change", "state"):
            clause.take_all("degree")
        qualities = [*clause.take_all("quality"), *map(describing.check_describes, clause.take_all("style"))]
        text = clause.take("like") or clause.take("into")
        if (
            "be" in clause.text.split()
            and not text
            and any(meaning_of(" ".join(clause.peek("words"))).things)
        ):
            text = clause.take("words")
        if words := clause.take("words"):
            if (
                not self.is_wish
                or self.verbs
                or text
                or not (self.is_whole or any(meaning_of(words)[:2]) or self.is_heard)
            ):
                raise Unknown(
                    f'"{words}" is not understood, or is not in the plan, which has: {scene.inventory()}'
                )
            if meaning_of(words.split()[0]).actions and not self.is_whole:
                describing.change_action(scene, events, " ".join([words, *qualities]))
                return True
            if not self.is_heard:
                raise Unknown(
                    f'"{words}" is not understood, or is not in the plan, which has: {scene.inventory()}'
                )
            qualities.append(describing.check_describes(words))
        if self.is_whole and (qualities or text):
            scene.apply(
                edits.Restyle(style=describing.check_describes(" ".join([*qualities, text or ""]).strip()))
            )
            return True
        ids = [event.id for event in events]
        if text:
            describing.replace(scene, events, self.named[0].noun.words, text)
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

    def _wanted_changes(self) -> list[Change]:
        clause = self.clause
        changes = clause.take_all("change")
        for state in clause.take_all("state"):
            if clause.has("factor") or (state.dimension == "length" and clause.has("amount")):
                clause.peek("dimension").append(state.dimension)
            elif (state.dimension == "time" or clause.has("degree")) and not (
                self.is_wish or self.verbs - {"start", "stop"}
            ):
                changes.append(Change(state.dimension, -state.sign))
            elif self.is_wish or self.verbs:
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
                if self.verbs & {"delay"} or (is_back and "push" in self.verbs) or not (is_back or self.verbs)
                else not is_back
            )
            if way == "ahead" and not (self.verbs or self.is_wish):
                is_later = True
            if not changes and "reduce" not in self.verbs:
                changes.append(Change("time", 1 if is_later else -1))
        changes += [_VERB_CHANGES[verb] for verb in sorted(self.verbs) if verb in _VERB_CHANGES]
        self.did(*_VERB_CHANGES)
        is_extra = not changes and any(one.is_extra for one in clause.peek("amount"))
        if (self.did("add") or is_extra) and clause.has("amount"):
            changes.append(Change("length" if clause.peek("amount")[0].unit == "seconds" else "any", 1))
        if not changes and (more := clause.take("more")):
            changes.append(Change("any", more))
        return list(dict.fromkeys(changes))

    def _change(self, ids: Ids) -> bool:
        scene, clause = self.scene, self.clause
        changes = self._wanted_changes()
        said = set(clause.take_all("dimension")) | {"pitch"} & {"pitch" * self.did("transpose")}
        units = {_DIMENSION_OF_UNIT.get(one.unit) for one in clause.peek("amount") + clause.peek("to")} - {
            None
        }
        if self.did("last") or (clause.has("until", "throughout") and "stop" not in self.verbs):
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
                and not self.verbs
                and clause.has("amount")
                and not clause.peek("amount")[0].is_signed
            )
            is_placing = clause.has("at", "anchor", "after") or clause.has("to")
            names = (
                {"length"}
                if is_length and self.is_wish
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
            self._change_one(scene.present(ids), name, sign)
        return bool(names)

    def _change_one(self, events: Sequence[Event], name: str, sign: int | None) -> None:
        scene, clause = self.scene, self.clause
        self.did("move", "push", "keep")
        if name == "time":
            self.did("start")
            clause.take_if("way", "in")
            (times.stop if self.did("stop") else times.move)(scene, clause, events, sign)
        elif name == "length":
            times.resize(scene, clause, events, sign)
        else:
            self.did("start")
            if name == "repan":
                name = "pan"
                clause.peek("degree")[:] = [0.5]
            levels.change_level(scene, clause, events, name, sign)
