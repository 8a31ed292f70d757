"""Choosing where sounds come from: the library and Stable Audio."""

from typing import Any

from foleyd.bridge import protocol
from foleyd.bridge.errors import FoleydError
from foleyd.bridge.plan import Event
from foleyd.bridge.settings import StableAudio, read_settings
from foleyd.daemon.actions.job import Job
from foleyd.daemon.engines.choice import request_for
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.engines.stable_audio.setup import weights_in
from foleyd.daemon.files import replacing
from foleyd.daemon.media.bwf import Tags, write_wav

_TEST_SOUND = {"start": 0, "end": 1, "subject": "ceramic mug", "action": "hits", "object": "oak table"}


def _save(job: Job, **changes: Any) -> None:
    home = job.services.home
    with replacing(home.settings_file) as scratch:
        scratch.write_text(read_settings(home).but(**changes).model_dump_json(indent=2), "utf-8")


def library(request: protocol.Library, job: Job) -> protocol.LibraryReply:
    reply = (
        job.sources.search(request.folder, [request.text], rescan=not request.text)[0]
        if request.folder
        else protocol.LibraryReply()
    )
    if request.use:
        _save(job, library=request.folder)
    return reply


def stable_audio(request: protocol.UseStableAudio, job: Job) -> protocol.SoundMade:
    """The model is chosen only once it has made a usable sound."""
    if not request.folder:
        _save(job, stable_audio=None)
        return protocol.SoundMade(origin="none", source="", path="")
    weights_in(request.folder)
    model = StableAudio(name=request.name or request.folder.name, folder=request.folder)
    (sound,) = job.sources.stable_audio(model).make([request_for(Event.model_validate(_TEST_SOUND), None)])
    if isinstance(sound, Declined):
        raise FoleydError(f"{sound}, so it was not switched on; check the weights in {request.folder}")
    path = job.services.home.folder / "stable-audio-test.wav"
    write_wav(path, sound.blocks, sound.channels, Tags("test sound", f"{sound.origin}: {sound.source}"))
    _save(job, stable_audio=model)
    return protocol.SoundMade(origin=sound.origin, source=sound.source, path=str(path))
