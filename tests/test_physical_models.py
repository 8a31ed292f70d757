"""What the physical models make of words."""

import numpy as np
import pytest

from foleyd.bridge import Event
from foleyd.bridge.words import words_in
from foleyd.daemon.engines.choice import request_for
from foleyd.daemon.engines.interface import Declined
from foleyd.daemon.engines.kinds import KINDS
from foleyd.daemon.engines.physical.design import design_for
from foleyd.daemon.engines.physical.engine import PhysicalEngine
from foleyd.daemon.spotting.vocabulary import phrases

WORDS_FOR = {
    "air": "room tone",
    "impact": "hit",
    "type": "typing",
    "door": "door closes",
    "bell": "bell rings",
    "engine": "engine idles",
}


def request(name, seconds=0.3, **fields):
    return request_for(Event(start=1, end=1 + seconds, **words_in(name), **fields), None)


def render(name, seconds=0.3, **fields):
    (sound,) = PhysicalEngine().make([request(name, seconds, **fields)])
    if isinstance(sound, Declined):
        raise sound
    return sound, np.concatenate(list(sound.blocks))


def brightness(audio):
    power = np.abs(np.fft.rfft(audio[:, 0], 1 << 18)) ** 2
    return np.average(np.fft.rfftfreq(1 << 18, 1 / 48000), weights=power)


@pytest.mark.parametrize("seconds", [0, 2])
@pytest.mark.parametrize("model", KINDS)
def test_a_sound_is_what_it_says_and_repeatable(model, seconds):
    name = WORDS_FOR.get(model, model)
    sound, audio = render(name, seconds, intensity=1)
    assert model in sound.source
    assert audio.shape == (sound.length, sound.channels)
    assert 0.01 < np.abs(audio).max() < 1
    assert not sound.sustained or sound.length - sound.attack >= seconds * 48000
    assert np.array_equal(audio, render(name, seconds, intensity=1)[1])


@pytest.mark.parametrize(
    ("name", "model", "material"),
    [
        ("hammer hits anvil", "impact", "metal"),
        ("hammer hits a plank", "impact", "wood"),
        ("knuckles knock on a door, metallic", "knock", "metal"),
        ("a metal pipe falls", "impact", "metal"),
        ("wine glass shatters on the stone floor", "shatter", "glass"),
        ("branch breaks", "crack", "wood"),
        ("rain falls on a tin roof", "rain", "metal"),
        ("wind howls", "wind", "wood"),
        ("dog walks on gravel", "step", "gravel"),
        ("stone falls in water", "splash", "water"),
        ("guitar drops", "impact", "wood"),
        ("officer fires pistol", "gunshot", "wood"),
        ("big waves crash on rocks", "waves", "stone"),
        ("clown bursts a balloon", "pop", "wood"),
        ("clerk taps the keyboard", "type", "plastic"),
    ],
)
def test_words_choose_the_model(name, model, material):
    assert design_for(request(name))[:2] == (model, material)


@pytest.mark.parametrize("name", ["dog barks", "crowd claps", "a woman sings by the fire", "zorp flibbers"])
def test_what_cannot_be_made_is_declined(name):
    with pytest.raises(Declined):
        render(name)


def test_the_models_know_or_knowingly_decline_all_that_the_spotter_names():
    unknown = []
    for phrase in (phrase for phrase in phrases() if phrase.kind != "silent"):
        try:
            design_for(
                request_for(
                    Event(start=0, end=1, subject=phrase.subject, action=phrase.action, object=phrase.object),
                    None,
                )
            )
        except Declined as reason:
            unknown += [phrase.caption] * ("do not know" in str(reason))
    assert unknown == []


def test_a_cues_contacts_are_one_body_struck_differently():
    first, second, other = (
        render("stick hits metal", id=name, cue=cue)[1][:, 0] for name, cue in ("ac", "bc", "ad")
    )

    def likeness(a, b):
        spectra = [np.abs(np.fft.rfft(audio[:2048] * np.hanning(2048))) for audio in (a, b)]
        return np.corrcoef(spectra)[0, 1]

    assert likeness(first, other) < likeness(first, second) < 0.995


def test_intensity_changes_level_and_timbre():
    soft, hard = (render("stick hits wood", intensity=intensity)[1] for intensity in (0.1, 0.9))
    assert np.abs(hard).max() > 3 * np.abs(soft).max()
    assert brightness(hard) > 1.2 * brightness(soft)


def test_a_long_sound_has_no_dip_where_its_chunks_join():
    _, audio = render("food sizzles", 45)
    levels = np.sqrt((audio[: len(audio) // 4800 * 4800] ** 2).reshape(-1, 4800).mean(axis=1))
    assert levels.min() > 0.5 * np.median(levels)
