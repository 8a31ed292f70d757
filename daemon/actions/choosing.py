"""Choosing where sounds come from: the library, Stable Audio and a shared machine."""

from typing import Any

from foleyd.bridge import protocol, results
from foleyd.bridge.errors import FoleydError
from foleyd.bridge.plan import Event
from foleyd.bridge.settings import Lending, Peer, StableAudio, read_settings
from foleyd.daemon.actions.job import Job
from foleyd.daemon.engines.choice import request_for
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.engines.stable_audio.setup import weights_in
from foleyd.daemon.files import replacing
from foleyd.daemon.media.bwf import Tags, write_wav
from foleyd.daemon.sharing.link import Hello, ask, connection_to, identity_of

_TEST_SOUND = {"start": 0, "end": 1, "subject": "ceramic mug", "action": "hits", "object": "oak table"}


def _save(job: Job, **changes: Any) -> None:
    home = job.services.home
    with replacing(home.settings_file) as scratch:
        scratch.write_text(read_settings(home).but(**changes).model_dump_json(indent=2), "utf-8")


def library(request: protocol.Library, job: Job) -> results.LibraryReply:
    reply = (
        job.sources.search(request.folder, [request.text], rescan=not request.text)[0]
        if request.folder
        else results.LibraryReply()
    )
    if request.use:
        _save(job, library=request.folder)
    return reply


def stable_audio(request: protocol.UseStableAudio, job: Job) -> results.SoundMade:
    """The model is chosen only once it has made a usable sound."""
    if not request.folder:
        _save(job, stable_audio=None)
        return results.SoundMade(origin="none", source="", path="")
    weights_in(request.folder)
    model = StableAudio(name=request.name or request.folder.name, folder=request.folder)
    (sound,) = job.sources.stable_audio(model).make([request_for(Event.model_validate(_TEST_SOUND), None)])
    if isinstance(sound, Declined):
        raise FoleydError(f"{sound}, so it was not switched on; check the weights in {request.folder}")
    path = job.services.home.folder / "stable-audio-test.wav"
    write_wav(path, sound.blocks, sound.channels, Tags("test sound", f"{sound.origin}: {sound.source}"))
    _save(job, stable_audio=model)
    return results.SoundMade(origin=sound.origin, source=sound.source, path=str(path))


def share(request: protocol.Share, job: Job) -> results.Sharing:
    home, lender = job.services.home, job.services.lender
    if request.action == "lend":
        lending = None if request.off else Lending(address=request.address, keys=request.keys)
        lender.listen(lending.address, lending.keys) if lending else lender.stop()
        _save(job, lending=lending)
    elif request.action == "use":
        peer = None if request.off else Peer(address=request.address, key="".join(request.keys))
        _save(
            job,
            shared_machine=peer
            and peer.but(generates=ask(connection_to(peer, home), Hello(), job.report)[0].result),
        )
    settings = read_settings(home)
    using = (
        f"Using {settings.shared_machine.address}" if settings.shared_machine else "Using no other machine"
    )
    lent = f"lending at {settings.lending.address}" if settings.lending else "not lending"
    return results.Sharing(key=identity_of(home).key, message=f"{using}; {lent}.")
