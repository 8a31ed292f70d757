"""Changing an existing project: typed edits, edited files, undo and redo."""

import math

from foleyd.bridge import protocol, results
from foleyd.bridge.draft import Draft
from foleyd.bridge.items import items_of
from foleyd.bridge.otio_adapters.timeline_files import is_timeline, read_timeline
from foleyd.bridge.plan import Plan
from foleyd.bridge.plan_file import parse_plan
from foleyd.bridge.results import Result
from foleyd.bridge.sync.changes import is_plain
from foleyd.bridge.sync.conflicts import check_mergeable
from foleyd.bridge.textfiles import LARGEST_TEXT_FILE, check_file, read_text
from foleyd.daemon.actions.job import Job
from foleyd.daemon.actions.plan_intake import PlanIntake
from foleyd.daemon.actions.timeline_intake import TimelineIntake
from foleyd.daemon.delivery.ledger import digest_of
from foleyd.daemon.project.project import Project, open_project
from foleyd.daemon.project.revisions import Revisions


def apply(request: protocol.Apply, job: Job) -> Result:
    with open_project(request.project) as project:

        def change(draft: Draft) -> None:
            if request.base is not None and request.base != draft.base.revision:
                check_mergeable(
                    request.edits, project.revisions.plan_at(draft.base, request.base), draft.base
                )
            for edit in request.edits:
                draft.apply(edit)

        label = ", ".join(dict.fromkeys(edit.edit for edit in request.edits))
        return job.finish(request, project, job.revise(project, label, change))


def sync(request: protocol.Sync, job: Job) -> Result:
    with open_project(request.project) as project:
        check_file(request.file, math.inf if request.file.suffix.lower() == ".otioz" else LARGEST_TEXT_FILE)
        digest = digest_of(request.file)
        if is_timeline(request.file) or '"OTIO_SCHEMA"' in (text := read_text(request.file))[:200]:
            result = _sync_timeline(request, job, project, digest)
        else:
            intake = PlanIntake(project, parse_plan(text, request.file.name))
            result = job.revise(project, f"sync {request.file.name}", intake.change, intake.record)
            project.absorb(digest)
        return job.finish(request, project, result)


def _sync_timeline(request: protocol.Sync, job: Job, project: Project, digest: str) -> Result:
    snapshot = read_timeline(request.file)
    intake = TimelineIntake(project, snapshot, request.file.parent, is_live=False)

    def record(plan: Plan) -> None:
        wanted = {event.id: items_of(event) for event in plan.events}
        held = {event: intake.held.get(event, []) for event in wanted | intake.held}
        unlike = {
            event: [sighting.item for sighting in sightings]
            for event, sightings in held.items()
            if not is_plain(sightings, wanted.get(event, []))
        }
        intake.record(plan, unlike, {})
        ours = [sighting.host for sightings in held.values() for sighting in sightings]
        shots = len(plan.picture.shots) if plan.picture else 0
        if len(snapshot.items) <= len(ours) + shots and not any(item.unheard for item in ours):
            project.absorb(digest)

    return job.revise(project, f"sync {request.file.name}", intake.change, record)


def travel(request: protocol.Undo | protocol.Redo, job: Job) -> Result:
    with open_project(request.project) as project:
        result = project.travel(job.id, Revisions.undo if request.op == "undo" else Revisions.redo)
        job.services.deliveries.soon(project.folder)
        return job.finish(request, project, result)


def show(request: protocol.Show, job: Job) -> Result:
    with open_project(request.project) as project:
        return job.finish(request, project, Result(revision=project.plan().revision or 0))


def history(request: protocol.History, job: Job) -> results.HistoryReply:
    with open_project(request.project.resolve()) as project:
        return results.HistoryReply(revisions=tuple(project.revisions.history(project.plan().revision or 0)))
