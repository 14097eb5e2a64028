import re
import subprocess
import sys

import pytest

from tests.support.forms import PASSWORD
from tests.support.site import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    outside_code = re.sub(r"`[^`\n]+`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", outside_code):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.+?\]\(docs/(.+?)\)", (ROOT / "README.md").read_text(), re.MULTILINE))

    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.slow
def test_the_example_script_holds_a_duel(site, provider):
    user = site.sign_up()
    user.connect(provider)
    [script] = re.findall(r"```python\n(.+?)```", (ROOT / "docs" / "addresses.md").read_text(), re.DOTALL)

    command = [sys.executable, "-c", script, site.url, user.username, PASSWORD, "local/alpha"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout

    assert re.findall(r"^(\w+): \S", printed, re.MULTILINE) == ["Red", "Blue"]
