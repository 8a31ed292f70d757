"""Mel-QCD: a sound's movement as energy, spread and a coarse shape, and making another sound follow it."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.signal import ShortTimeFFT, find_peaks, get_window, oaconvolve

from foleyd.bridge.plan import CONTOUR_STEP, Contour
from foleyd.bridge.timecode import SAMPLE_RATE, samples
from foleyd.daemon.engines.interface import Sound, SoundRequest
from foleyd.daemon.engines.measures import attack_of
from foleyd.daemon.media.audio import Audio, amplitude

Table = NDArray[np.float64]

_MELS, _BANDS = 64, 8
_RANGE_DB = 60
_LEVELS = np.array([-1.1, 0, 1.1])  # in standard deviations
_TRANSFORM = ShortTimeFFT(get_window("hann", 1024), samples(CONTOUR_STEP), SAMPLE_RATE)
# The guide's colour moves the sound's, and must not replace it.
_COLOUR_SHARE = 0.4
_LARGEST_BOOST_DB = 30


def _mel(frequency: Table) -> Table:
    return np.log1p(frequency / 700)


@cache
def _filters() -> Table:
    edges = np.linspace(_mel(np.array(40.0)), _mel(np.array(16_000.0)), _MELS + 2)
    weights = np.maximum(1 - np.abs(_mel(_TRANSFORM.f) - edges[1:-1, None]) / (edges[1] - edges[0]), 1e-9)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _frames(audio: Audio) -> slice:
    return slice(-_TRANSFORM.p_min, -_TRANSFORM.p_min + len(audio) // _TRANSFORM.hop + 1)


def _log_mel(audio: Audio) -> Table:
    padded = np.pad(audio.mean(axis=1), (0, _TRANSFORM.m_num))
    power = _filters() @ _TRANSFORM.spectrogram(padded)[:, _frames(audio)]
    return np.asarray(10 * np.log10(power + power.max() * 1e-9 + 1e-20))


def contour_of(audio: Audio) -> Contour:
    mel = _log_mel(audio)
    energy, spread = mel.mean(axis=0), mel.std(axis=0)
    bands = ((mel - energy) / (spread + 1e-6)).reshape(_BANDS, -1, len(energy)).mean(axis=1)
    codes = np.abs(bands.T[..., None] - _LEVELS).argmin(axis=2)
    return Contour(
        lead=attack_of(audio) / SAMPLE_RATE,
        energy=np.maximum(energy - energy.max(), -_RANGE_DB).round(1).tolist(),
        spread=spread.round(1).tolist(),
        shape=["".join(map(str, code)) for code in codes],
    )


def following(sound: Sound, request: SoundRequest) -> Sound:
    """The sound with the movement of the request's contour, if it has one."""
    if not (contour := request.contour):
        return sound
    if contour.shape:
        return _performed(sound, request, contour)
    return _swelling(sound, contour) if sound.sustained else sound


def _swelling(sound: Sound, contour: Contour) -> Sound:
    """Energy alone, as the picture gives it, is a level to ride. The sound keeps its grain and handles."""
    times = sound.attack + (np.arange(len(contour.energy)) * CONTOUR_STEP - contour.lead) * SAMPLE_RATE
    gains = 10 ** (np.array(contour.energy) / 20)

    def blocks() -> Iterator[Audio]:
        first = 0
        for block in sound.blocks:
            yield block * np.interp(first + np.arange(len(block)), times, gains).astype(np.float32)[:, None]
            first += len(block)

    return sound._replace(blocks=blocks())


def _performed(sound: Sound, request: SoundRequest, contour: Contour) -> Sound:
    """A one-shot is struck at each of the contour's onsets."""
    energy, length = np.array(contour.energy), samples(contour.seconds)
    material = np.concatenate(list(sound.blocks))
    peak = float(np.abs(material).max())
    if sound.sustained:
        audio = np.resize(material[max(sound.attack - samples(contour.lead), 0) :], (length, sound.channels))
    else:
        audio = _struck(material, sound.attack, contour, length)
    # Between contacts there must be something of the same colour to bring up.
    hiss = np.random.default_rng(request.contact_seed).standard_normal((length + samples(0.2), 1))
    bed = oaconvolve(hiss, material[sound.attack : sound.attack + samples(0.2)], axes=0)[samples(0.2) :][
        :length
    ]
    audio = _coloured(
        (audio + bed * (0.003 * peak / (np.abs(bed).max() + 1e-12))).astype(np.float32), contour
    )
    times = np.arange(len(energy)) * _TRANSFORM.hop
    for _ in range(3):
        heard = _log_mel(audio).mean(axis=0)[: len(energy)]
        lacking = energy - heard + heard.max()
        gains = np.minimum(lacking, _LARGEST_BOOST_DB)
        audio = audio * (10 ** (np.interp(np.arange(length), times, gains) / 20)).astype(np.float32)[:, None]
    audio *= np.float32(min(peak * (1.5 if sound.sustained else 1), amplitude(-1.5)) / np.abs(audio).max())
    source = f"{sound.source}, shaped by a contour"
    return sound._replace(
        blocks=[audio], length=length, attack=samples(contour.lead), sustained=True, source=source
    )


def _struck(material: Audio, attack: int, contour: Contour, length: int) -> Audio:
    energy = np.maximum(np.array([-_RANGE_DB] * 2 + list(contour.energy)), -40)
    rises, _ = find_peaks(np.append(energy[2:] - energy[:-2], 0), 8, distance=round(0.07 / CONTOUR_STEP))
    onsets = [time for rise in rises if (time := rise * CONTOUR_STEP) > contour.lead + 0.06]
    pulses = np.zeros((length, 1), np.float32)
    pulses[[min(samples(time), length - 1) for time in (contour.lead, *onsets)]] = 1
    return np.asarray(oaconvolve(pulses, material, axes=0)[attack : attack + length], np.float32)


def _coloured(audio: Audio, contour: Contour) -> Audio:
    """Tilt the sound wherever the contour's shape departs from its own average."""
    if not contour.shape:
        return audio
    shape = (
        _LEVELS[np.array([list(map(int, code)) for code in contour.shape])]
        * np.array(contour.spread)[:, None]
    )
    weights = 10 ** (np.array(contour.energy) / 20)
    tilt = gaussian_filter1d(shape - np.average(shape, axis=0, weights=weights), 2, axis=0) * _COLOUR_SHARE
    per_bin = np.repeat(tilt.clip(-9, 9), _MELS // _BANDS, axis=1) @ (_filters() / _filters().sum(axis=0))
    padded = np.pad(audio.T, ((0, 0), (0, _TRANSFORM.m_num)))
    spectrum = _TRANSFORM.stft(padded)
    spectrum[..., _frames(audio)] *= 10 ** (per_bin[: len(audio) // _TRANSFORM.hop + 1].T / 20)
    return np.asarray(_TRANSFORM.istft(spectrum, k1=padded.shape[1]).T[: len(audio)], np.float32)
