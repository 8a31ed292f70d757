"""The editor's library, through the daemon and the real embedding model."""

import shutil

import pytest
import soundfile
import wavinfo
from recordings import RATE, hits, texture
from samples import by_id, files_in, knock

from foleyd.bridge import Plan, Refused, edits
from foleyd.daemon.media.bwf import Tags, write_wav


@pytest.fixture
def library(tmp_path):
    folder = tmp_path / "Sons d'été"
    names = [f"Doors/doorKnock_0{take}.wav" for take in (1, 2, 3)]
    names += ["Doors/door_slam.flac", "GLASBrk_Pane_ME_NONE.WAV", "Animals/Dog/0001.wav", "rifle_fire.wav"]
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / name, hits([0.1], 0.6, 300 + 50 * number), 44100)
    write_wav(folder / "T0042.wav", [texture(3)], 1, Tags("heavy rain on a roof"))
    (folder / "thunder.wav").write_text("not audio")
    (folder / "._doorKnock_01.wav").write_text("a resource fork")
    return folder


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("knuckles rap on a door", "Doors/doorKnock_01.wav"),
        ("a door bangs shut", "Doors/door_slam.flac"),
        ("window shatters", "GLASBrk_Pane_ME_NONE.WAV"),
        ("puppy barks", "Animals/Dog/0001.wav"),
        ("a downpour", "T0042.wav"),
        ("logs burning in a fire", None),
        ("thunder", None),
    ],
)
def test_names_folders_categories_and_tags_are_searched(client, library, query, first):
    assert next((match.path for match in client.library(library, query).matches), None) == first


def test_changes_are_noticed_and_bad_files_listed(foleyd, client, library):
    reply = foleyd("library", "index", library)
    assert (reply["files"], list(reply["skipped"])) == (8, ["thunder.wav"])
    soundfile.write(library / "Animals/cat_meow.wav", hits([0.1], 1), RATE)
    shutil.rmtree(library / "Animals/Dog")
    assert foleyd("library", "search", library, "cat meows")["matches"][0]["path"] == "Animals/cat_meow.wav"
    assert client.library(library, "dog barks").matches == ()
    with pytest.raises(Refused, match="not a folder"):
        client.library(library / "absent", "dog")


def test_variations_rotate_and_the_project_outlives_the_library(client, library, movie, tmp_path):
    before, out = files_in(library), tmp_path / "out"
    events = [knock(f"k{at}", at, object="door") for at in (1, 2, 3)]
    events.append({"id": "drip", "start": 5, "end": 5.2, "subject": "water", "action": "drips"})
    made = by_id(client.run(movie, out, plan=Plan(events=events), library=library))
    assert [event.take.origin for event in made.values()] == ["recorded"] * 3 + ["synthesized"]
    assert len({made[f"k{at}"].take.source for at in (1, 2, 3)}) == 3
    assert "recorded: Doors/doorKnock" in wavinfo.WavInfoReader(out / made["k1"].audio).ixml.source.decode()
    assert files_in(library) == before
    shutil.rmtree(library)
    assert client.apply(out, edits.Move(id="k1", by=0.5), wait=True).changed == ("k1",)
    with pytest.raises(Refused, match="drive connected"):
        client.apply(out, edits.Retake(id="k1"))
    assert client.takes(out, "k1", engine="physical").synthesized == ("k1",)
