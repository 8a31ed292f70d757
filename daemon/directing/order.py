"""A clause as an order: its verbs, and which events it is about."""

from foleyd.bridge.errors import Refused
from foleyd.daemon.directing import times
from foleyd.daemon.directing.clauses import Clause
from foleyd.daemon.directing.grammar import Anchor, Change
from foleyd.daemon.directing.quantities import Amount
from foleyd.daemon.directing.references import NO_LIMITS, Limits, Noun, Reference, resolve
from foleyd.daemon.directing.scene import Ids, Scene

_PLACING = {"move", "push", "start", "stop", "repeat", "make", "delay", "advance"}


class Order:
    def __init__(self, scene: Scene, clause: Clause, verbs: set[str]) -> None:
        self.scene, self.clause, self.verbs = scene, clause, verbs - {"make"}
        self.is_wish = "make" in verbs
        self.is_heard = bool(clause.take_all("sounding")) or "sound" in clause.text.split()
        self.named: list[Reference] = []
        self.is_whole = False
        self._name()

    def did(self, *verbs: str) -> bool:
        found = self.verbs & set(verbs)
        self.verbs -= found
        return bool(found)

    def _name(self) -> None:
        clause = self.clause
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

    def targets(self) -> Ids:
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
