"""Runs the examples of docs/command-line.md as they are written, against the stand-in provider."""

import re
from xml.etree import ElementTree

import yaml

from tests.client.support import QUEUE, SUMS, adding, arguing
from tests.support.provider import Says
from tests.support.site import ROOT

MODELS = [{"id": "gpt-5-mini"}, {"id": "gpt-5-nano"}]  # Behind a key, they take OpenAI's published prices.


def blocks(page, language):
    return re.findall(rf"```{language}\n(.+?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def run_examples(shell, provider, *, with_first=True):
    """A comparison, a fight that ends in a memo, and an evaluation that fails a build."""
    first, compare, fight, save = blocks("command-line.md", "sh")
    [workflow] = map(yaml.safe_load, blocks("command-line.md", "yaml"))
    (shell.folder / "plan.md").write_text(QUEUE)
    (shell.folder / "questions.csv").write_text(SUMS)

    for script in [first, compare] if with_first else [compare]:
        done = shell.run_script(script)
        assert done.returncode == 0, done.stderr
        assert re.findall(r"## (\S+)\n\nAnswer", done.stdout) == ["openai/gpt-5-mini", "openai/gpt-5-nano"]
    assert QUEUE in provider.requests[-1].text

    arguing(provider)
    done = shell.run_script(fight)
    assert done.returncode == 0, done.stderr
    assert "The queue is small." in done.stdout.partition("# What survived: Tea or coffee")[2]

    provider.default = adding
    done = shell.run_script(save)
    assert done.returncode == 0, done.stderr

    provider.default = lambda request: Says("It is 1.")
    done = shell.run_script(
        workflow["jobs"]["evaluate"]["steps"][-1]["run"], GITHUB_STEP_SUMMARY="summary.md"
    )
    assert done.returncode == 1, done.stderr
    summary = (shell.folder / "summary.md").read_text()
    assert "accuracy is 12.5%, which is below 80%" in summary
    assert "7 got worse" in summary
    assert ElementTree.parse(shell.folder / "junit.xml").getroot().get("failures") == "9"
    assert list(shell.temporary.iterdir()) == []
