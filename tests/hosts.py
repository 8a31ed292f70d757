"""Each host's double behind one interface, for what must hold in all of them."""

from pathlib import Path

import pytest
from doubles.reaper import Reaper
from doubles.resolve import Host
from samples import THREE_EVENTS

from foleyd.bridge import Event, FoleydError, edits
from foleyd.bridge.filenames import parse_file_name
from foleyd.bridge.items import items_of
from foleyd.clients.install import install
from foleyd.clients.resolve.studio import Studio


class Session:
    """A host with a 12-second picture, a foreign item and three events."""

    def __init__(self, client, movie, folder):
        self.client, self.movie = client, movie
        client.start()
        self.open(folder)
        self.picture = self.timeline.insert(movie, 0, 12)
        self.foreign = self.timeline.insert(folder / "dialogue.wav", 0.5, 10, track="Audio 1")
        self.add_first_event()
        self.apply(edits.Delete(id="e1"), *(edits.Add(event=Event(**fields)) for fields in THREE_EVENTS))
        assert self.sync() is None

    def apply(self, *changes):
        return self.client.apply(self.project, *changes)

    def plan(self):
        return self.client.show(self.project, wait=False).plan

    def events(self):
        return {event.id: event for event in self.plan().events}

    def ours(self):
        return sorted(
            (item for item in self.timeline.items if parse_file_name(item.path)), key=lambda item: item.start
        )

    def item(self, event):
        return next(item for item in self.ours() if parse_file_name(item.path).event == event)

    def takes_made(self):
        return len(list((self.project / ".foleyd/takes").iterdir()))

    def check_converged(self):
        """The host plays each take where the plan does, and one more sync changes neither."""
        plan, heard = self.plan(), []
        takes = {event.take.id: event.take for event in plan.events}
        for item in self.ours():
            name = parse_file_name(item.path)
            rate = getattr(item, "rate", 1)
            attack = name.baked.lead + takes[name.take].attack / name.baked.rate
            gain, muted = self.levels(item)
            heard.append(
                (
                    name.take,
                    muted,
                    round(gain + name.baked.gain, 2),
                    item.start + (attack - item.offset) / rate,
                    item.start,
                    item.start + item.length,
                )
            )
            assert Path(item.path).is_file()
        wanted = [
            (item.take, item.muted, round(item.gain_db, 2), item.anchor, item.start, item.end)
            for event in plan.events
            for item in items_of(event)
        ]
        assert len(heard) == len(wanted)
        for item in wanted:
            match = min(
                heard,
                key=lambda other: (
                    other[:3] != item[:3],
                    sum(abs(a - b) for a, b in zip(other[3:], item[3:], strict=True)),
                ),
            )
            assert match[:4] == pytest.approx(item[:4], abs=1e-4)
            assert match[4:] == pytest.approx(item[4:], abs=self.slack)
            heard.remove(match)
        before = self.state()
        assert self.sync() is None
        assert (self.state(), self.plan().revision) == (before, plan.revision)
        assert (self.foreign.start, self.foreign.length) == pytest.approx((0.5, 10), abs=self.slack)
        assert self.foreign in self.timeline.items


class ReaperSession(Session):
    slack = 1e-4

    def open(self, folder):
        install(self.client.home, "reaper", folder)
        self.host = Reaper(folder / "Scripts/foleyd", folder / "film.rpp")
        self.timeline, self.project = self.host.project, folder / "film foley"

    def add_first_event(self):
        self.host.typed = "switch clicks"
        assert self.host.run("Add event") is None

    def sync(self, meanwhile=lambda: None):
        return self.host.run("Sync now", meanwhile)

    def levels(self, item):
        return item.gain_db, item.muted

    def lock(self, item, locked):
        self.timeline.set(item, C_LOCK=float(locked))

    def state(self):
        return self.timeline.change_count


class ResolveSession(Session):
    slack, version, rate = 1 / 23.9, (21, 1, 0), 24.0

    def open(self, folder):
        install(self.client.home, "resolve", folder)
        self.host = Host(folder, self.version, self.rate)
        self.timeline = self.host.timeline
        self.studio = Studio(self.host.python_api(), self.client)

    def add_first_event(self):
        self.project = Path(self.studio.add_event("switch clicks", 0, 1).project)

    def sync(self, meanwhile=None):
        return self.host.run("Sync", meanwhile)

    def levels(self, item):
        return item.properties["AudioVolume"], not item.enabled

    def lock(self, item, locked):
        item.track.locked = locked

    def state(self):
        return [(item.id, item.name, item.enabled, dict(item.properties)) for item in self.timeline.items]


class OldResolveSession(ResolveSession):
    version, rate = (19, 1, 4), 24000 / 1001


class StudioSession(ResolveSession):
    version, rate = (21, 0, 0), 30000 / 1001

    def sync(self, meanwhile=lambda: None):
        ask = self.client.ask

        def ask_slowly(op, **fields):
            reply = ask(op, **fields)
            meanwhile() if op == "host" else None
            return reply

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(self.client, "ask", ask_slowly)
            try:
                self.studio.sync()
            except FoleydError as error:
                return str(error)
        assert self.host.misuses == []
        return None


SESSIONS = [ReaperSession, ResolveSession, OldResolveSession, StudioSession]
