"""Choosing takes, and placing sounds in space."""

import numpy as np
import pytest
import soundfile
from recordings import RATE, guide, hits
from samples import attack_near, by_id, files_in, listen, rms

from foleyd.bridge import Refused, edits


def in_use(result):
    return [listed.number for listed in result.takes if listed.in_use]


def test_takes_are_listed_added_chosen_and_locked(foleyd, client, project):
    first = by_id(client.show(project))["cup"].audio
    listing = foleyd("takes", project, "cup", "--more", 3)["takes"]
    assert [take["in_use"] for take in listing] == [False, False, False, True]
    assert len({(project / take["audio"]).read_bytes() for take in listing}) == 4
    chosen = client.takes(project, "cup", use="1", locked=True)
    assert (in_use(chosen), chosen.synthesized, by_id(chosen)["cup"].audio) == ([1], (), first)
    assert "cup" not in client.apply(project, edits.Restyle(style="huge")).synthesized
    with pytest.raises(Refused, match="locked"):
        client.takes(project, "cup", more=1)
    with pytest.raises(Refused, match="no take 9"):
        client.takes(project, "knock", use="9")


def test_an_own_file_lands_on_the_hit(client, project, tmp_path):
    soundfile.write(tmp_path / "mine.flac", hits([0.4], 1), 44100)
    take = by_id(client.takes(project, "cup", file=tmp_path / "mine.flac"))["cup"].take
    assert (take.origin, take.source) == ("recorded", "mine.flac")
    assert attack_near(project / "mix.wav", 3.01) == pytest.approx(3.01, abs=0.001)
    (tmp_path / "junk.wav").write_text("junk")
    with pytest.raises(Refused, match=r"junk\.wav cannot be read"):
        client.takes(project, "cup", file=tmp_path / "junk.wav")


def test_an_event_follows_a_guide_from_its_hit(client, project, tmp_path):
    soundfile.write(tmp_path / "desk.wav", guide("taps"), RATE)
    assert client.takes(project, "cup", like=tmp_path / "desk.wav").synthesized == ("cup",)
    for tap in (3.01, 3.41, 4.31, 5.01):
        assert rms(project / "mix.wav", tap, tap + 0.05) > 3 * rms(
            project / "mix.wav", tap - 0.08, tap - 0.03
        )


def test_width_and_travel_change_the_image_and_make_no_new_sound(foleyd, project):
    assert foleyd("adjust", project, "cup", "--width", 2)["synthesized"] == []
    assert np.corrcoef(listen(project / "mix.wav", 3, 3.3).T)[0, 1] < 0.9
    assert foleyd("adjust", project, "rain", "--pan", -1, "--pan-to", 1)["synthesized"] == []
    early, late = (listen(project / "mix.wav", at, at + 0.3).std(axis=0) for at in (6.1, 8.6))
    assert early[0] > 3 * early[1] and late[1] > 3 * late[0]


def test_a_room_is_a_stem_and_the_events_stay_dry(foleyd, project):
    dry = files_in(project / "events"), (project / "stems/props.wav").read_bytes()
    assert foleyd("room", project, "hall", "--to", 2)["changed"] == ["knock"]
    assert (files_in(project / "events"), (project / "stems/props.wav").read_bytes()) == dry
    assert rms(project / "stems/room.wav", 1.4, 1.8) > 1e-4 > rms(project / "stems/room.wav", 4, 9)
    stems = sum(listen(stem) for stem in (project / "stems").iterdir())
    assert np.array_equal(stems, listen(project / "mix.wav"))
    foleyd("room", project, "none")
    assert not (project / "stems/room.wav").exists()
