"""The manual's examples run."""

import re
import shlex
import shutil
from pathlib import Path

import soundfile
from hosts import ResolveSession
from recordings import RATE, hits
from samples import knock, write_cut

from foleyd.bridge import Plan
from foleyd.bridge.plan_file import parse_plan
from foleyd.bridge.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_plan_and_the_client(client, movie, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    client.run(movie, "out", plan=parse_plan(example("editing.md", "json"), "the example"))
    exec(example("protocol.md", "python"))
    assert capsys.readouterr().out == "('e1',) ('e1',)\n"


def test_the_studio_module(client, movie, tmp_path):
    session = ResolveSession(client, movie, tmp_path)
    exec(example("resolve.md", "python"), {"resolve": session.host.python_api()})
    assert session.ours()[-1].name == "door closes"


def test_the_readmes_commands(foleyd, ball, tmp_path, settings_of_test):
    shutil.copy(ball, tmp_path / "scene.mp4")
    write_cut(tmp_path / "recut.otio", [(ball, 2, 3), (ball, 0, 2)])
    (tmp_path / "sfx").mkdir()
    soundfile.write(tmp_path / "sfx/knock.wav", hits([0.01], 0.2), RATE)
    for line in re.findall(r"^foleyd (.*)", (DOCS.parent / "README.md").read_text("utf-8"), re.MULTILINE):
        if line.startswith("sync"):
            shutil.copy(tmp_path / "out/timeline.otio", tmp_path / "edited.otio")
        elsewhere = ["--folder", tmp_path] * line.startswith("install")
        foleyd(*shlex.split(line, comments=True), *elsewhere, as_json=False)
    foleyd("install", "reaper", "--remove")
    assert len(list((tmp_path / "handover").iterdir())) == 5


def test_the_instructions(client, movie, tmp_path):
    step = {"subject": "man", "action": "steps", "object": "on wood"}
    events = [
        *(knock(f"k{n}", 1 + n / 2) for n in range(3)),
        *(knock(f"s{n}", 4 + n / 2, **step) for n in range(4)),
        {"start": 9.5, "end": 10, "subject": "phone", "action": "rings"},
        {"start": 0, "end": 12, "subject": "wind", "action": "blows"},
    ]
    client.run(movie, tmp_path / "out", plan=Plan(events=events), wait=False)
    table = (DOCS / "instructions.md").read_text("utf-8").partition("| To | Say |")[2].partition("\n\n")[0]
    assert len(texts := re.findall("`(.*?)`", table)) > 10
    assert all(client.edit(tmp_path / "out", text, dry_run=True).changed for text in texts)


def test_the_settings_and_the_links():
    assert Settings.model_validate_json(example("settings.md", "json")).spotter == "open"
    assert all(f"`{name}`" in (DOCS / "settings.md").read_text("utf-8") for name in Settings.model_fields)
    for page in (*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
