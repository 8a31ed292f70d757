"""One contract for every engine, and the finishing and shaping that they share."""

import numpy as np
import pytest
import soundfile
from recordings import RATE, guide, hits, texture

from foleyd.bridge import Event
from foleyd.bridge.results import LibraryReply, Match
from foleyd.bridge.words import words_in
from foleyd.daemon.engines.choice import request_for
from foleyd.daemon.engines.contours import contour_of
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.engines.library.engine import LibraryEngine
from foleyd.daemon.engines.measures import attack_of, hit_starts
from foleyd.daemon.engines.physical.engine import PhysicalEngine
from foleyd.daemon.engines.stable_audio.engine import StableAudioEngine


def request(name, seconds, **fields):
    return request_for(Event(start=1, end=1 + seconds, **words_in(name), **fields), None)


def raw_for(words):
    return texture(2) if "rain" in words else hits([0.3, 0.9, 1.4], 2)


@pytest.fixture(params=["physical", "library", "stable-audio"])
def engine(request, tmp_path):
    def search(texts):
        for text in texts:
            soundfile.write(tmp_path / f"{text}.wav", raw_for(text), RATE)
        return [LibraryReply(matches=[Match(path=f"{text}.wav", words=text, score=1)]) for text in texts]

    return {
        "physical": PhysicalEngine(),
        "library": LibraryEngine(tmp_path, search),
        "stable-audio": StableAudioEngine("model", lambda orders: [raw_for(one.prompt) for one in orders]),
    }[request.param]


def test_a_hit_is_one_hit_with_its_attack_found_and_its_level_set(engine):
    first, again = (engine.make([request("stick hits wood", 0.2)])[0] for _ in range(2))
    audio = np.concatenate(list(first.blocks))
    assert (len(audio), first.attack, first.sustained) == (first.length, attack_of(audio), False)
    assert len(hit_starts(audio)) == 1
    assert 20 * np.log10(np.abs(audio).max()) == pytest.approx(-12, abs=1.1)
    assert np.array_equal(audio, np.concatenate(list(again.blocks)))


def test_a_texture_is_extended_with_handles_and_no_dip_or_loop(engine):
    (sound,) = engine.make([request("rain falls", 20)])
    audio = np.concatenate(list(sound.blocks))[:, 0]
    assert (len(audio), sound.attack, sound.sustained) == (22 * RATE, RATE, True)
    levels = audio.reshape(-1, 4800).std(axis=1)
    assert levels.min() > 0.6 * np.median(levels)
    likeness = np.fft.irfft(np.abs(np.fft.rfft(audio, 2 * len(audio))) ** 2)[: len(audio)]
    assert likeness[4800:].max() < 0.3 * likeness[0]


@pytest.mark.parametrize("fault", ["silent", "not a number", "plain noise"])
def test_bad_output_gets_another_seed_and_is_never_kept(fault):
    noise = np.random.default_rng(0).normal(0, 0.1, (2 * RATE, 2)).astype(np.float32)
    bad = noise * {"silent": 0, "not a number": np.nan, "plain noise": 1}[fault]
    seeds = []

    def generate(orders):
        seeds.append(orders[0].seed)
        return [bad if len(seeds) != 2 else hits([0.5], 2)]

    engine = StableAudioEngine("model", generate)
    assert engine.make([request("dog barks", 0.4)])[0].origin == "generated"
    assert len(set(seeds)) == 2
    (refusal,) = engine.make([request("dog barks", 0.4)])
    assert isinstance(refusal, Declined) and fault in str(refusal)


@pytest.mark.parametrize(
    "words", ["chair scrapes floor", "wind blows", "hammer hits anvil", "sword whooshes"]
)
@pytest.mark.parametrize("manner", ["taps", "swells"])
def test_a_sound_follows_its_guide(client, tmp_path, words, manner):
    performed = guide(manner)
    soundfile.write(tmp_path / "guide.wav", performed, RATE)
    client.sound(words, None, tmp_path / "made.wav", like=tmp_path / "guide.wav")
    made = soundfile.read(tmp_path / "made.wav", dtype="float32", always_2d=True)[0]
    assert np.corrcoef(contour_of(performed).energy, contour_of(made).energy)[0, 1] > 0.9
    # Also by plain loudness, which shares no code with the shaping.
    levels = [np.log(audio[:, 0].reshape(-1, 2400).std(axis=1) + 1e-4) for audio in (performed, made)]
    assert np.corrcoef(levels)[0, 1] > 0.8
