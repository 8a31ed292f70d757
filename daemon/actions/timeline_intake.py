"""Taking in a timeline, from a file or a live host. A recut and the items' own changes are one operation."""

from collections import defaultdict
from pathlib import Path

from foleyd.bridge import edits
from foleyd.bridge.conform import listed
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.items import take_of
from foleyd.bridge.lanes import Layout
from foleyd.bridge.picture import Picture, Shot, same_cut
from foleyd.bridge.plan import Event, Plan, Take
from foleyd.bridge.shot_pairs import follow
from foleyd.bridge.snapshot import HostItem, Snapshot, find_stamp
from foleyd.bridge.sync.matching import Matching, match
from foleyd.bridge.sync.merge import Held, Merge, retimed
from foleyd.bridge.sync.recognise import Recogniser, Sighting
from foleyd.daemon.actions.cuts import picture_of
from foleyd.daemon.actions.linking import Linker
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.engines.recording import as_recorded
from foleyd.daemon.project.project import Project
from foleyd.daemon.project.takes import write_take
from foleyd.daemon.project.views import Base, View


class TimelineIntake:
    def __init__(
        self,
        project: Project,
        snapshot: Snapshot,
        folder: Path | None,
        is_live: bool,
        skipped: tuple[str, ...] = (),
    ) -> None:
        """`folder` is what the timeline's relative paths start from."""
        self._project, self._snapshot, self._folder = project, snapshot, folder
        self._is_live, self._skipped = is_live, skipped
        self.stamp = find_stamp(snapshot.stamp) or find_stamp(snapshot.name)
        self.held: Held = {}
        self.unreadable: Layout = {}
        self.is_as_given = False
        self._shots: tuple[Shot, ...] = ()

    def change(self, draft: Draft, surveyed: Picture | None = None) -> None:
        recogniser = Recogniser(self._project.id, self._project, self._adopt)
        seen = recogniser.sightings(self._snapshot.items)
        if self.stamp and self.stamp.project != self._project.id:
            recogniser.other_projects.add(self.stamp.project)
            self.stamp = None
        has_picture = any(item.kind == "video" for item in self._snapshot.items)
        if not (seen or recogniser.unreadable or (self._is_live and (has_picture or not draft.base.events))):
            others = ", ".join(sorted(recogniser.other_projects))
            why = (
                f"it belongs to another project ({others})"
                if others
                else ""
                if self._snapshot.items
                else "it is empty"
            )
            raise Refused(
                f"the timeline holds none of this project's items: {why or 'give a new cut to `foleyd run`'}"
            )
        base, matching = self._nearest_base(draft.base, seen, bool(seen or recogniser.unreadable))
        self._conform(draft, base, matching, surveyed)
        merge = Merge(draft, lambda time: self._in_plans_cut(time, draft.picture))
        self.held = merge.take_in(base.layout, matching, recogniser.unreadable)
        self.unreadable = {event: base.layout.get(event, []) for event in recogniser.unreadable}
        if self.unreadable:
            draft.notes.append(
                f"left as they are, being reversed or on missing audio: {listed(list(self.unreadable))}"
            )
        draft.notes += _unheard(self.held)

    def _nearest_base(self, plan: Plan, seen: list[Sighting], has_items: bool) -> tuple[Base, Matching]:
        # With neither stamp nor items, the host has been given nothing, and so has deleted nothing.
        bases = (
            self._project.views.bases(self.stamp, self._skipped, plan)
            if self.stamp or has_items
            else [Base({}, ())]
        )
        best: tuple[Base, Matching] | None = None
        for index, base in enumerate(bases):
            matching = match(base.layout, seen)
            if not best or matching.distance < best[1].distance:
                best = base, matching
            if not matching.distance:
                self.is_as_given = index == 0
                break
        return best or (Base({}, ()), match({}, seen))

    def _conform(self, draft: Draft, base: Base, matching: Matching, surveyed: Picture | None) -> None:
        self._shots = base.shots
        present = draft.picture
        known = present.sources if present else ()
        shown = surveyed or picture_of(self._snapshot, Linker(known, self._folder, trust_paths=True))
        if not shown:
            return
        if not surveyed and not {shot.source for shot in shown.shots} & {source.id for source in known}:
            draft.notes.append(
                "its picture is new to this project: add foley to it, or use `foleyd run`, to conform"
            )
            return
        self._shots = shown.shots
        is_recut = not same_cut(shown.shots, base.shots)
        self.is_as_given &= not is_recut
        # A live host's cut is the cut. A file that was not recut may just be older than the plan.
        if surveyed or (
            (is_recut or self._is_live) and not (present and same_cut(shown.shots, present.shots))
        ):
            picture = shown.but(name=present.name) if present and not shown.name else shown
            draft.apply(edits.Recut(picture=picture, keep=retimed(matching)))

    def _in_plans_cut(self, time: float, picture: Picture | None) -> float:
        if not picture or same_cut(self._shots, picture.shots):
            return time
        followed = follow(time, picture.original_shots(self._shots), picture.original_shots(picture.shots))
        return time if followed is None else followed

    def _adopt(self, item: HostItem, event: Event) -> Take | None:
        """A glued or rendered item, or one given another file, becomes a recorded take of its event."""
        path = (self._folder or Path()) / (item.path or "").replace("\\", "/")
        if not (path.is_absolute() and path.is_file()):
            return None
        key = f"file {path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"
        if take := self._project.takes.with_recipe(key):
            return take
        into_item = event.hit - item.start if item.start <= event.hit < item.end else 0
        try:
            sound = as_recorded(path, item.offset + into_item * item.rate, take_of(event).track)
        except Declined:
            return None
        take = write_take(self._project.folder, event, key, sound, None)
        self._project.takes.add(event.id, take)
        return take

    def record(self, plan: Plan, after: Layout, before_changes: Layout) -> int:
        """Remember what the document holds. `after` need list only the events that are unlike the plan."""
        shots = None if plan.picture and plan.picture.shots == self._shots else self._shots
        view = View.model_construct(
            unlike_plan=after | self.unreadable, before_changes=before_changes, shots=shots
        )
        return self._project.views.add(self.stamp, plan.revision or 0, view)


def _unheard(held: Held) -> list[str]:
    events: dict[str, dict[str, None]] = defaultdict(dict)
    for event, sightings in held.items():
        for sighting in sightings:
            for what in sighting.host.unheard:
                events[what][event] = None
    return [
        f"the host's {what} on {listed(list(names))} are not in foleyd's mix"
        for what, names in events.items()
    ]
