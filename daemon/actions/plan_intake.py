"""Taking in an edited plan."""

from itertools import chain

from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.plan import Plan
from foleyd.bridge.snapshot import Stamp
from foleyd.bridge.sync.plan_merge import merge_plan, plan_distance
from foleyd.daemon.project.project import Project


class PlanIntake:
    def __init__(self, project: Project, given: Plan) -> None:
        if given.project and given.project != project.id:
            raise Refused(f"the plan belongs to another project ({given.project}; this is {project.id})")
        self._project, self._given, self._named = project, given, given
        self._stamp = Stamp(project.id, "r", given.revision) if given.project and given.revision else None

    def change(self, draft: Draft) -> None:
        views, given = self._project.views, self._given
        hand_written = () if self._stamp else views.plans_given("given", None, draft.base)
        base = min(
            chain(views.plan_bases(self._stamp, draft.base), hand_written),
            key=lambda plan: plan_distance(plan, given),
        )
        shared = {event.id for event in given.events} & {event.id for event in base.events}
        if not (
            given.project
            or shared
            or {event.start for event in given.events} & {event.start for event in base.events}
        ):
            raise Refused("the plan holds none of this project's events")
        self._named = merge_plan(draft, base, given)

    def record(self, plan: Plan) -> None:
        self._project.views.add_plan("plan", self._stamp, plan.revision or 0, self._named)
