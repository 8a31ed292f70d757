"""EchoVidia's slow-fast thinking: windows are asked about side by side, and hits snapped to the motion."""

import math
import zlib
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial

from foleyd.bridge.plan import Event
from foleyd.bridge.spans import Span
from foleyd.bridge.words import description
from foleyd.daemon.progress import Report
from foleyd.daemon.spotting.contacts import Contact, find_contacts
from foleyd.daemon.spotting.interface import AMBIENCE, Brief, Findings, Footage, share_of
from foleyd.daemon.spotting.network import contact_chances
from foleyd.daemon.spotting.seams import OVERLAP, joined, windows
from foleyd.daemon.spotting.stretches import stretches
from foleyd.daemon.spotting.views import SLOW_RATE, Sighting, examine
from foleyd.daemon.vision.session import Session

_AT_ONCE = 8
_FAINTEST_CONTACT = 0.1
_SNAP_REACH = 0.11
_SHORTEST_SHOT = 0.2
_USUAL_RECHECKS = 0.5


def spot(footage: Sequence[Footage], brief: Brief, report: Report) -> Findings:
    assert brief.model
    session = Session(brief.model)
    size, lengths = session.service.window_seconds, [end - start for _, (start, end) in footage]
    count = sum(math.ceil(length / (size - OVERLAP)) for length in lengths)
    seconds = sum(lengths) + (count - len(lengths)) * OVERLAP
    stage = session.estimate(count * (2 + _USUAL_RECHECKS), seconds * (1 + SLOW_RATE * (1 + _USUAL_RECHECKS)))
    report(stage, 0)
    surveys = list(map(partial(_shots_and_contacts, brief), footage, share_of(report, footage), strict=True))
    asked = [
        (piece.movie, window)
        for piece, (shots, _) in zip(footage, surveys, strict=True)
        for shot in shots
        for window in windows(shot, size)
    ]
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        waiting = set(futures := [pool.submit(examine, session, brief, *part) for part in asked])
        while waiting:
            report(stage, 1 - len(waiting) / len(futures))
            done, waiting = wait(waiting, 0.2, FIRST_EXCEPTION)
            for future in done:
                future.result()
    finally:
        session.abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
    seen = (future.result() for future in futures)
    events = [
        [
            _event(sighting, contacts, number)
            for number, shot in enumerate(shots)
            for sighting in joined(windows(shot, size), seen)
            if brief.ambience or sighting.kind != "ambience"
        ]
        for shots, contacts in surveys
    ]
    return Findings(events, [session.summary()])


def _shots_and_contacts(brief: Brief, piece: Footage, report: Report) -> tuple[list[Span], list[Contact]]:
    cuts, contacts = [piece.span[0]], []
    for stretch in stretches(piece, brief, report):
        start = stretch.span[0]
        if stretch.starts_shot and cuts[-1] + _SHORTEST_SHOT < start < piece.span[1] - _SHORTEST_SHOT:
            cuts.append(start)
        chances = contact_chances(stretch.motion)
        contacts += find_contacts(stretch.times, stretch.motion, chances, _FAINTEST_CONTACT)
    return list(zip(cuts, [*cuts[1:], piece.span[1]], strict=True)), contacts


def _event(sighting: Sighting, contacts: list[Contact], shot: int) -> Event:
    event = sighting.event
    if sighting.kind != "hit":
        return event.but(cue=AMBIENCE) if sighting.kind == "ambience" else event
    by = min((contact.time - event.hit for contact in contacts), key=abs, default=math.inf)
    by = by if abs(by) <= _SNAP_REACH else 0
    cue = zlib.crc32(f"{shot} {description(event)}".encode())
    return event.but(start=event.start + by, end=event.end + by, hit=event.hit + by, cue=f"c{cue}")
