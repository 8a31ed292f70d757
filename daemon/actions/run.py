"""The main job, and spotting alone."""

import shutil
import tempfile
from pathlib import Path

from foleyd.bridge import edits, protocol, results
from foleyd.bridge.conform import listed
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.items import take_of
from foleyd.bridge.otio_adapters.plan_json import PlanArchive
from foleyd.bridge.plan import Plan
from foleyd.bridge.sync.plan_merge import merge_plan
from foleyd.bridge.textfiles import check_file
from foleyd.daemon.actions.cut_reader import spotter_of
from foleyd.daemon.actions.cuts import Cut, load_cut
from foleyd.daemon.actions.directing import check_instruction, instructed
from foleyd.daemon.actions.job import Change, Job, in_turn
from foleyd.daemon.actions.plan_intake import PlanIntake
from foleyd.daemon.actions.survey import Search, brief_for, survey, survey_for_project
from foleyd.daemon.directing.scene import Scene
from foleyd.daemon.project.database import STATE_FOLDER, is_project
from foleyd.daemon.project.forking import fork


def _search(request: protocol.OfPicture, job: Job, cut: Cut) -> Search:
    end = cut.picture.duration if request.end is None else min(request.end, cut.picture.duration)
    if request.start >= end:
        raise Refused(f"the range to spot is empty; the picture lasts {cut.picture.duration:g} s")
    brief = brief_for(job, request.spotter, request.access)._replace(
        only=request.only.strip(), ambience=request.ambience, guide_track=request.guide_track
    )
    again = bool(brief.only) or brief.ambience or brief.guide_track or getattr(request, "again", False)
    return Search(brief, [(request.start, end)], again)


def run(request: protocol.Run, job: Job) -> results.Result:
    if request.based_on and is_project(request.based_on) and not request.project.exists():
        fork(request.based_on, request.project)
        try:
            return _run(request, job)
        except Refused as refusal:
            shutil.rmtree(request.project)
            if protocol.UNRELATED not in str(refusal):
                raise
    return _run(request, job)


def _run(request: protocol.Run, job: Job) -> results.Result:
    check_file(request.picture)
    if request.say is not None:
        check_instruction(request.say)
    if request.library:
        job.sources.search(request.library, [""], rescan=True)
    with job.taking_picture(request.project) as project:
        cut = load_cut(request, project.plan().picture, project.folder / STATE_FOLDER / "bundles")
        job.services.deliveries.prepare()
        is_first = not project.plan().revision
        search = (
            Search(None, given=request.plan.events * is_first) if request.plan else _search(request, job, cut)
        )
        found = survey_for_project(job, project, cut, search)
        own_plan = (
            PlanIntake(project, request.plan) if request.plan and request.plan.project == project.id else None
        )
        given: list[Plan] = []

        def change(draft: Draft) -> None:
            draft.notes += cut.notes
            if found.picture != draft.picture:
                draft.apply(edits.Recut(picture=found.picture))
            if request.library and draft.library != str(request.library):
                draft.library = str(request.library)
                for event in list(draft.events.values()):
                    if take_of(event).origin == "none" and not event.locked:
                        draft.apply(edits.Retake(id=event.id))
            known = set(draft.events)
            found.add_events(draft)
            if not is_first and (new := [name for name in draft.events if name not in known]):
                draft.notes.append(f"{len(new)} newly spotted: {listed(new)}")
            if own_plan:
                own_plan.change(draft)
            elif request.plan:
                # Running again with an edited list brings its changes and keeps the editor's.
                last_given = next(project.views.plans_given("given", None, draft.base), None)
                if not last_given:
                    draft.events.clear()
                given[:] = [merge_plan(draft, last_given or Plan(events=()), request.plan)]

        def record(plan: Plan) -> None:
            if own_plan:
                own_plan.record(plan)
            for named in given:
                project.views.add_plan("given", None, plan.revision or 0, named)

        label, steps = f"run {request.picture.name}", list[Change]([change])
        if request.say is not None and not project.outcome_of(job.id):
            change(trial := Draft(project.plan(), project))
            steps.append(instructed(job, project, request.say, request, Scene(trial)))
            label += f": {request.say}"
        result = job.revise(project, label, in_turn(*steps), record, request.engine)
        return job.finish(request, project, result)


def spot(request: protocol.Spot, job: Job) -> results.Spotted:
    with tempfile.TemporaryDirectory() as bundles:
        cut = load_cut(request, None, Path(bundles))
        found = survey(cut, _search(request, job, cut), spotter_of(job), job.report)
    empty = Plan(events=(), picture=found.picture)
    draft = Draft(empty, PlanArchive(empty))
    found.add_events(draft)
    return results.Spotted(plan=draft.plan(), notes=(*cut.notes, *draft.notes))
