"""An event's takes: listing them, asking for more, and giving it a file or a guide."""

from collections.abc import Callable
from pathlib import Path

from foleyd.bridge import edits, protocol, results
from foleyd.bridge.draft import Draft
from foleyd.bridge.errors import Refused
from foleyd.bridge.filenames import event_file
from foleyd.bridge.items import take_of
from foleyd.bridge.plan import LONGEST_CONTOUR_SECONDS, Contour, Event
from foleyd.bridge.textfiles import check_file
from foleyd.bridge.timecode import samples
from foleyd.daemon.actions.job import Job
from foleyd.daemon.engines.contours import contour_of
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.engines.measures import audible_part, fault_in
from foleyd.daemon.engines.recording import as_recorded, read_audio
from foleyd.daemon.project.project import Project, open_project
from foleyd.daemon.project.takes import ensure_copy, write_take


def guide_contour(path: Path, trimmed: bool) -> Contour:
    check_file(path)
    try:
        audio = read_audio(path, LONGEST_CONTOUR_SECONDS + 1)
    except Declined as reason:
        raise Refused(str(reason)) from None
    if (
        len(audio) > samples(LONGEST_CONTOUR_SECONDS)
        or len(audio) < samples(0.05)
        or fault_in(audio) == "silent"
    ):
        raise Refused(
            f"a guide must be audible and last from 0.05 to {LONGEST_CONTOUR_SECONDS} s; {path.name} does not"
        )
    part = audible_part(audio, 35)
    return contour_of(
        audio[max(part.start - samples(0.05), 0) : part.stop + samples(0.1)] if trimmed else audio
    )


def takes(request: protocol.Takes, job: Job) -> results.Result:
    contour = guide_contour(request.like, trimmed=True) if request.like else None
    with open_project(request.project) as project:

        def change(draft: Draft) -> None:
            if request.locked is False:
                draft.apply(edits.Adjust(id=request.event, locked=False))
            for event in draft.targets(request.event):
                if request.engine:
                    draft.apply(edits.Adjust(id=event.id, engine=request.engine))
                if contour:
                    draft.apply(edits.Shape(id=event.id, contour=contour))
                if request.more:
                    draft.apply(edits.Retake(id=event.id, seed=event.seed + request.more))
                if request.use or request.file:
                    draft.apply(edits.UseTake(id=event.id, take=_chosen(request, project, event)))
            if request.locked:
                draft.apply(edits.Adjust(id=request.event, locked=True))

        if request.more > 1:
            _make_alternates(request, job, project, change)
        result = job.finish(request, project, job.revise(project, "takes", change))
        return result.model_copy(update={"takes": _listing(project, request.event)})


def _make_alternates(
    request: protocol.Takes, job: Job, project: Project, change: Callable[[Draft], None]
) -> None:
    """All but the last of the new takes, which are stored without being used."""
    draft = Draft(project.plan(), project)
    change(draft)
    for back in range(request.more - 1, 0, -1):
        events = [event.but(seed=event.seed - back, take=None) for event in draft.targets(request.event)]
        for event, take in zip(
            events, job.sources.make_takes(project.folder, events, draft.plan(), "auto"), strict=True
        ):
            project.takes.add(event.id, take)


def _chosen(request: protocol.Takes, project: Project, event: Event) -> str:
    if not request.file:
        numbered = {str(number): take.id for number, take in enumerate(project.takes.of_event(event), 1)}
        return numbered.get(request.use, request.use)
    check_file(request.file)
    try:
        sound = as_recorded(request.file, None, take_of(event).track)
    except Declined as reason:
        raise Refused(str(reason)) from None
    picture = project.plan().picture
    take = write_take(project.folder, event, "own file", sound, float(picture.rate) if picture else None)
    project.takes.add(event.id, take)
    return take.id


def _listing(project: Project, name: str) -> tuple[results.ListedTake, ...]:
    listed = []
    for event in Draft(project.plan(), project).targets(name):
        for number, take in enumerate(project.takes.of_event(event), 1):
            audio = event_file(project.id, event.id, take)
            ensure_copy(project.folder, take.id, project.folder / audio)
            in_use = take.id in (take_of(event).id, take_of(event).dry)
            listed.append(
                results.ListedTake(event=event.id, number=number, in_use=in_use, audio=audio, take=take)
            )
    return tuple(listed)
