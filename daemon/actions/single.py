"""Requests that need no project."""

import numpy as np

from foleyd.bridge import protocol, results
from foleyd.bridge.errors import Refused
from foleyd.bridge.model import refusing_invalid
from foleyd.bridge.otio_adapters.timeline_files import read_timeline
from foleyd.bridge.plan import Event
from foleyd.bridge.timecode import samples
from foleyd.bridge.words import description, words_in
from foleyd.daemon.actions.job import Job
from foleyd.daemon.actions.takes import guide_contour
from foleyd.daemon.engines.choice import make_sounds, request_for
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.files import replacing
from foleyd.daemon.media.audio import excerpt
from foleyd.daemon.media.bwf import Tags, WavWriter, is_ours, quantized

_LEAD_IN = 0.005
_FADE_OUT = 0.01


def sound(request: protocol.MakeSound, job: Job) -> results.SoundMade:
    path = request.file
    if path.suffix.lower() != ".wav":
        raise Refused(f"{path.name} would be a WAV file, so its name must end in .wav")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_ours(path))):
        raise Refused(f"{path} exists and foleyd did not make it; choose another name")
    contour = guide_contour(request.like, trimmed=False) if request.like else None
    if not (seconds := request.seconds or (contour and contour.seconds)):
        raise Refused("a sound needs a length: give --seconds, or a guide with --like")
    with refusing_invalid("the description"):
        fields = {"start": 0, "end": seconds, "seed": request.seed, "contour": contour}
        event = Event.model_validate(fields | words_in(request.text))
    engines = job.sources.engines(request.library, [request.engine])
    (made,) = make_sounds([request_for(event, None, handle=_LEAD_IN)], [request.engine], engines)
    if isinstance(made, Declined):
        raise Refused(str(made))
    length = samples(seconds)
    fade_in = samples(_LEAD_IN / 2) if made.sustained else 1
    path.parent.mkdir(parents=True, exist_ok=True)
    tags = Tags(description(event), f"{made.origin}: {made.source}")
    with replacing(path) as scratch, WavWriter(scratch, made.channels, tags) as writer:
        for block in excerpt(made.blocks, 0, length, made.channels):
            job.report("Making the sound", writer.length / length)
            at = np.arange(writer.length, writer.length + len(block))
            fades = np.minimum(np.minimum((at + 1) / fade_in, (length - 1 - at) / samples(_FADE_OUT)), 1)
            writer.write(quantized(block * fades[:, None].astype(np.float32)))
    return results.SoundMade(origin=made.origin, source=made.source, path=str(path))


def inspect(request: protocol.Inspect, job: Job) -> results.Inspection:
    snapshot = read_timeline(request.file, request.rate)
    for item in snapshot.items:
        item.gain_db = item.gain_db or 0.0
    return results.Inspection(name=snapshot.name, rate=snapshot.rate, items=snapshot.items)
