"""`foleyd eval`, and that each of its figures falls when it should."""

import json
import shutil

import numpy as np
import pytest
import torch
from recordings import RATE, hits, texture

from foleyd.bridge import Event
from foleyd.daemon.cli.demo import BOUNCE_FRAMES
from foleyd.daemon.evaluation.cases import Label
from foleyd.daemon.evaluation.control import Hearing
from foleyd.daemon.evaluation.listeners import quality_judge, timbre_judge
from foleyd.daemon.evaluation.spotting import pooled, score_clip

LABELS = [
    Label(start=1, end=2, volume="high"),
    Label(start=3, end=3.5, volume="medium"),
    Label(start=4, end=6, volume="low"),
]


def figures(spans, gains):
    mix = np.zeros((8 * RATE, 2), np.float32)
    for (start, end), gain in zip(spans, gains, strict=True):
        mix[round(start * RATE) : round(end * RATE)] = texture(end - start) * gain
    hearing = Hearing(mix)
    return (
        np.mean([hearing.temporal_control(label) for label in LABELS]),
        np.mean([hearing.volume_class(label) == label.volume for label in LABELS]),
    )


def test_control_falls_when_audio_is_shifted_swapped_or_levelled_wrongly():
    spans, gains = [(label.start, label.end) for label in LABELS], [1, 0.6, 0.2]
    assert figures(spans, gains) == pytest.approx((1, 1), abs=0.01)
    assert figures([(start + 0.3, end + 0.3) for start, end in spans], gains)[0] < 0.6
    assert figures([(1, 3), (3.2, 3.7), (5, 6)], gains[::-1])[0] < 0.6
    assert figures(spans, gains[::-1])[1] < 0.5
    assert figures(spans, [1, 1, 1]) == pytest.approx((1, 1 / 3), abs=0.01)
    assert figures(spans, [0, 0, 0]) == (0, 0)


def test_spotting_figures_count_each_label_once():
    labels = [Label(start=at, end=at + 0.2, action="hits") for at in (1, 2)]
    found = [Event(start=at, end=at + 0.2, action="strikes") for at in (1, 1.05, 2.3, 5)]
    assert pooled([score_clip(found, labels)]) == pytest.approx(
        {"clips": 1, "precision": 0.25, "recall": 0.5, "f1": 0.333, "iou": 1, "action_named": 1}
    )
    assert pooled([score_clip([], labels)])["action_named"] == 0


def test_both_layouts_are_scored_and_a_missing_model_is_not_measured(foleyd, ball, tmp_path):
    shutil.copy(ball, tmp_path / "Ball.MP4")
    bounces = [
        {"start": frame / 24, "end": frame / 24 + 0.15, "action": "bounces"} for frame in BOUNCE_FRAMES
    ]
    (tmp_path / "Ball.json").write_text(json.dumps({"events": bounces}))
    rain = {"start_timestamp": 1000, "end_timestamp": 3000, "description": "rain", "volume": "MEDIUM"}
    case = {"video": "Ball.MP4", "instruction": "mute everything, add rain from 1 to 3 s", "events": [rain]}
    (tmp_path / "echo.jsonl").write_text(json.dumps(case) + "\n")
    scores = foleyd("eval", ".", "--clap", tmp_path / "absent")
    assert scores["spotting"]["all"]["f1"] == scores["spotting"]["5 to 10 s"]["action_named"] == 1
    control = scores["control"]["all"]
    assert (control["TempCtl"], control["VolCtl"], control["TimbCtl"]) == (
        pytest.approx(1, abs=0.03),
        1,
        None,
    )
    assert "holds no labels" in foleyd("eval", "absent", refused=True)


def test_quality_falls_when_audio_is_damaged():
    if not (judge := quality_judge()):
        pytest.skip("see tests/without-requirements.txt")
    clean = hits([0.3, 1, 1.8], 3)
    assert judge(np.clip(clean * 60 + texture(3) * 4, -1, 1))["PQ"] < judge(clean)["PQ"] - 0.5


def test_timbre_is_a_cosine_of_the_audio_and_the_words(tmp_path):
    """On random weights, so this shows only that both reach the model."""
    from tokenizers import pre_tokenizers
    from transformers import ClapConfig, ClapFeatureExtractor, ClapModel, ClapProcessor, RobertaTokenizer

    torch.manual_seed(0)
    letters = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = RobertaTokenizer(vocab={letter: number for number, letter in enumerate(letters)}, merges=[])
    ClapProcessor(ClapFeatureExtractor(truncation="rand_trunc"), tokenizer).save_pretrained(tmp_path)
    text = {"vocab_size": len(letters), "hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 8}
    audio = {"depths": [1, 1, 1, 1], "patch_embeds_hidden_size": 8, "hidden_size": 64}
    ClapModel(ClapConfig(text_config=text, audio_config=audio)).save_pretrained(tmp_path)
    judge = timbre_judge(str(tmp_path))
    cosines = {judge(sound, words) for sound in (hits([0.1], 1), texture(1)) for words in ("a knock", "rain")}
    assert len(cosines) == 4 and all(-1 <= cosine <= 1 for cosine in cosines)
