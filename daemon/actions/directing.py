"""An instruction in words. It is read with no lock held, and lands on whatever the plan has become."""

from collections.abc import Sequence

from foleyd.bridge import edits, protocol, results
from foleyd.bridge.conform import listed
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Cancelled, FoleydError, Refused
from foleyd.bridge.plan import Plan
from foleyd.bridge.settings import read_settings
from foleyd.bridge.sync.conflicts import check_mergeable
from foleyd.daemon.actions.job import Change, Job
from foleyd.daemon.delivery.mixer import Mix
from foleyd.daemon.directing import agent, reader
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.language.embedding import nearest_words
from foleyd.daemon.media.audio import decibels
from foleyd.daemon.project.project import Project, open_project
from foleyd.daemon.project.revisions import changed_ids
from foleyd.daemon.project.takes import answers
from foleyd.daemon.vision.session import Session, choose

LONGEST_INSTRUCTION = 2000


def check_instruction(text: str) -> None:
    if not text.strip():
        raise Refused("the instruction is empty")
    if len(text) > LONGEST_INSTRUCTION:
        raise Refused(f"an instruction can have {LONGEST_INSTRUCTION} characters; this has {len(text)}")


def instructed(job: Job, project: Project, text: str, choice: protocol.Directed, scene: Scene) -> Change:
    """Reads `text` against the scene's draft. The change may be applied to a later draft."""
    check_instruction(text)
    home, seen = job.services.home, scene.draft.plan()

    def synonyms(words: list[str], among: list[str]) -> dict[str, str]:
        try:
            return job.services.library.call(job.report, nearest_words, words, among)
        except Cancelled:
            raise
        except FoleydError:
            return {}

    if (director := choice.director or read_settings(home).director) == "local":
        done = reader.read(text, scene, synonyms)
    else:
        session, sounds = Session(choose(director, choice.director_access, home)), _Sounds(job, project)
        done = agent.direct(text, scene, session, agent.Studio(sounds.generate, sounds.mix), job.report)

    def change(draft: Draft) -> None:
        renamed: dict[str, str] = {}
        if draft.base is not scene.draft.base:
            known = {name for event in seen.events for name in (event.id, event.cue)} | {None}
            check_mergeable([e for e in done.edits if getattr(e, "id", None) in known], seen, draft.plan())
        for edit in done.edits:
            if isinstance(edit, edits.Add):
                renamed[edit.event.id] = draft.add(edit.event.but(id=None))
            else:
                draft.apply(
                    edit.but(id=renamed[name]) if (name := getattr(edit, "id", "")) in renamed else edit
                )
        draft.notes += done.notes

    return change


def edit(request: protocol.Instruct, job: Job) -> results.Result:
    with open_project(request.project) as project:
        if earlier := project.outcome_of(job.id):
            return job.finish(request, project, earlier)
        plan = project.plan()
        draft = Draft(plan, project)
        selection = [event.id for name in request.selection for event in draft.targets(name)]
        change = instructed(job, project, request.text, request, Scene(draft, selection))
        if not request.dry_run:
            return job.finish(request, project, job.revise(project, f"edit: {request.text}", change))
        change(trial := Draft(plan, project))
    after = trial.plan()
    remade = [e.id for e in after.events if not (e.take and answers(e.take, e, after.style))]
    notes = [
        *trial.notes,
        "a dry run, so nothing was changed" + f"; it would make {listed(remade)}" * bool(remade),
    ]
    changed = tuple(dict.fromkeys([*changed_ids(plan, after), *remade]))
    return results.Result(plan=after, revision=plan.revision or 0, changed=changed, notes=tuple(notes))


class _Sounds:
    """Takes that are made here are stored, so the revision that follows finds them."""

    def __init__(self, job: Job, project: Project) -> None:
        self._job, self._project = job, project

    def _sounded(self, plan: Plan) -> Plan:
        draft, project = Draft(self._project.plan(), self._project), self._project
        draft.events, draft.picture = {event.id: event for event in plan.events}, plan.picture
        while lacking := project.pin_takes(draft):
            takes = self._job.sources.make_takes(project.folder, lacking, draft.plan(), "auto")
            for event, take in zip(lacking, takes, strict=True):
                project.takes.add(event.id, take)
                self._job.made.add(take.id)
        return draft.plan()

    def generate(self, plan: Plan, changed: Sequence[str]) -> object:
        return {
            event.id: {"origin": take.origin, "source": take.source, "seconds": round(take.seconds, 2)}
            for event in self._sounded(plan).events
            if event.id in changed and (take := event.take)
        }

    def mix(self, plan: Plan, changed: Sequence[str]) -> object:
        mix = Mix(self._project.folder, plan := self._sounded(plan), self._job.report)
        peaks = {
            event.id: round(
                decibels(mix.peak_during(event.start, max(event.end, event.start + 0.05)) + 1e-7), 1
            )
            for event in plan.events
            if event.id in changed
        }
        return mix.loudness().model_dump() | {"peak_db_during": peaks}
