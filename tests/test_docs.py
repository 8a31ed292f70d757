"""The manual's examples run."""

import re
from pathlib import Path

from hosts import ResolveSession

from foleyd.bridge.plan_file import parse_plan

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
