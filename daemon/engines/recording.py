"""The editor's own audio file as a take."""

from pathlib import Path

import numpy as np
import soundfile

from foleyd.bridge.plan import LONGEST_EVENT_SECONDS, Pass
from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.engines.interface import Declined, Sound
from foleyd.daemon.engines.measures import attack_of
from foleyd.daemon.media.audio import Audio, resampled


def read_audio(path: Path, most_seconds: float | None = None) -> Audio:
    try:
        with soundfile.SoundFile(path) as file:
            if not 0 < file.frames <= LONGEST_EVENT_SECONDS * file.samplerate:
                raise Declined(f"{path.name} is empty or over {LONGEST_EVENT_SECONDS // 3600} hours long")
            audio: Audio = np.nan_to_num(
                file.read(
                    round(most_seconds * file.samplerate) if most_seconds else -1, "float32", always_2d=True
                )[:, :2]
            )
            return (
                audio if file.samplerate == SAMPLE_RATE else resampled(audio, file.samplerate / SAMPLE_RATE)
            )
    except soundfile.LibsndfileError as error:
        raise Declined(f"{path.name} cannot be read as audio ({error.error_string})") from None


def as_recorded(path: Path, attack: float | None, track: Pass) -> Sound:
    """Untouched, as the editor has already heard it. With no `attack` given, the audible one is found."""
    audio = read_audio(path)
    at = attack_of(audio) if attack is None else min(max(samples(attack), 0), len(audio))
    return Sound([audio], len(audio), at, audio.shape[1], False, track, "recorded", path.name)
