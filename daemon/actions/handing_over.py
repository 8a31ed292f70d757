"""Exporting a project, and freeing its space."""

from foleyd.bridge import protocol, results
from foleyd.daemon.actions.job import Job
from foleyd.daemon.handover import exports
from foleyd.daemon.project.cleaning import unneeded
from foleyd.daemon.project.project import open_project


def export(request: protocol.Export, job: Job) -> results.Files:
    names = job.services.media.call(
        job.report, exports.export, request.project, request.format, request.target
    )
    return results.Files(files=tuple(names))


def clean(request: protocol.Clean, job: Job) -> results.Files:
    with open_project(request.project.resolve()) as project:
        with project.exclusively():
            takes, files = unneeded(project, request.history)
            size = sum(path.stat().st_size for path in files)
            if request.remove:
                project.takes.forget(takes)
        for path in files if request.remove else ():
            path.unlink(missing_ok=True)
        return results.Files(
            files=tuple(path.relative_to(project.folder).as_posix() for path in files), size=size
        )
