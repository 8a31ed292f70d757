"""The main job, and spotting alone."""

import tempfile
from pathlib import Path

from foleyd.bridge import edits, protocol
from foleyd.bridge.draft import Draft
from foleyd.bridge.otio_adapters.plan_json import PlanArchive
from foleyd.bridge.plan import Plan
from foleyd.bridge.sync.plan_merge import merge_plan
from foleyd.bridge.textfiles import check_file
from foleyd.daemon.actions.cuts import load_cut
from foleyd.daemon.actions.job import Job
from foleyd.daemon.actions.plan_intake import PlanIntake
from foleyd.daemon.actions.survey import EVERYWHERE, survey, survey_for_project
from foleyd.daemon.project.database import STATE_FOLDER


def run(request: protocol.Run, job: Job) -> protocol.Result:
    check_file(request.picture)
    with job.taking_picture(request.project) as project:
        cut = load_cut(request, project.plan().picture, project.folder / STATE_FOLDER / "bundles")
        found = survey_for_project(job, project, cut, None if request.plan else request.spotter, EVERYWHERE)
        own_plan = (
            PlanIntake(project, request.plan) if request.plan and request.plan.project == project.id else None
        )
        given: list[Plan] = []

        def change(draft: Draft) -> None:
            draft.notes += cut.notes
            if found.picture != draft.picture:
                draft.apply(edits.Recut(picture=found.picture))
            found.add_events(draft)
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

        result = job.revise(project, f"run {request.picture.name}", change, record, request.engine)
        return job.finish(request, project, result)


def spot(request: protocol.Spot, job: Job) -> protocol.Spotted:
    with tempfile.TemporaryDirectory() as bundles:
        cut = load_cut(request, None, Path(bundles))
        found = survey(job, cut, request.spotter, EVERYWHERE)
    empty = Plan(events=(), picture=found.picture)
    draft = Draft(empty, PlanArchive(empty))
    found.add_events(draft)
    return protocol.Spotted(plan=draft.plan(), notes=tuple(cut.notes))
