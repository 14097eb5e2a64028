import io
import json
import threading

import pypdf
import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import faults_at
from tests.fights.exhibits.support import DESIGN, load_test
from tests.fights.memos.support import ONE_MODEL, SPEECHES, WRITTEN, playing, point
from tests.support.forms import fight_form
from tests.support.provider import Says

pytestmark = pytest.mark.slow


def sheets(page):
    return {len(pypdf.PdfReader(io.BytesIO(page.pdf(format=paper))).pages) for paper in ["A4", "Letter"]}


def test_documents_become_a_memo_that_a_visitor_follows_to_a_quote(page, script, provider, browser):
    playing(provider)
    page.goto("/fights/new/?topic=Tea+or+coffee%3F&max_rounds=2")
    files = {"design.md": DESIGN.encode(), "load.pdf": load_test()}
    page.set_input_files(
        "[name=files]", [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    )
    expect(page.locator("#exhibit-picker")).to_contain_text("2 pages")
    page.get_by_label("End with a verdict and a memo").check()
    page.fill("[name=fighters-0-model]", "local/beta")
    for seat, side in enumerate(SPEECHES):
        page.fill(f"[name=fighters-{seat}-position]", side)
    expect(page.locator("[name=fighters-1-model]")).to_have_value("local/beta")
    page.get_by_role("button", name="Set up the fight").click()
    page.get_by_role("button", name="Start").click()

    expect(page.locator(".memo-finding")).to_contain_text("Came through firmly")
    page.get_by_role("link", name="Print, copy or edit the memo").click()
    page.get_by_role("button", name="Strike: Tea costs less.").click()
    expect(page.locator("li.struck")).to_contain_text("Struck by the owner")
    page.get_by_label("Add a note").fill("Finance agrees.")
    page.get_by_role("button", name="Add the note").click()
    expect(page.locator(".memo-notes")).to_contain_text("Finance agrees.")
    assert sheets(page) == {1}
    page.get_by_role("link", name="Share", exact=True).click()
    page.get_by_role("button", name="Make the link").click()
    page.wait_for_url("**/s/*/")

    with browser.new_context() as signed_out:
        visitor = signed_out.new_page()
        visitor.goto(page.url)
        visitor.get_by_role("link", name="No job was lost in the test").click()
        expect(visitor.locator("#quote")).to_have_text("No job was lost in the test")
        expect(visitor.get_by_role("heading")).to_have_text("Exhibit 2, page 2")
        script.post("/settings/links/revoke/")
        expect(visitor.locator("#quote")).to_be_hidden()


@pytest.mark.parametrize("word", ["throughput", "WWWMMM", "吞吐量很高"])
def test_the_fullest_memo_prints_on_one_sheet(page, script, provider, word):
    said = {side: [f"{side} {number} {f'{word} ' * 18}ends" for number in range(8)] for side in SPEECHES}
    speeches = {side: ". ".join(each) for side, each in said.items()}
    tea, coffee = (
        [point(quote[::-1] * 3, quote, letter) for quote in each]
        for letter, each in zip("AB", said.values(), strict=True)
    )
    written = {"reasons": tea + coffee, "conceded": coffee, "unanswered": tea, "would_change": tea}
    playing(provider, written | {"check_next": coffee}, speeches=speeches)
    fight = script.start_fight(*ONE_MODEL, topic=f"{word} " * 60, max_rounds=2, memo="on")
    page.goto(fight)
    expect(page.locator(".memo li")).to_have_count(15)
    for number in range(5):
        script.post(f"{fight}memo/notes/", {"text": (f"{number} " + f"{word} " * 60)[:199]})

    page.goto(f"{fight}memo/")

    assert sheets(page) == {1}


def test_its_pages_are_accessible(page, script, provider):
    playing(provider)
    fight = script.post(
        "/fights/new/",
        fight_form(*ONE_MODEL, max_rounds=2, memo="on"),
        files={"files": ("design.md", DESIGN)},
    )
    script.post(f"{fight}start/")
    page.goto(fight)
    line = page.locator(".memo-quote a").first.get_attribute("href")
    link = script.post(f"{fight}share/")

    pages = [fight, f"{fight}memo/", line, f"{fight}exhibits/1/", f"{fight}share/", link, f"{link}report/"]
    assert faults_at(page, *pages) == []


def test_a_memo_is_asked_for_afterwards_and_then_copied_and_saved(page, script, provider):
    playing(provider)
    fight = script.start_fight(*ONE_MODEL, max_rounds=2)
    page.goto(fight)
    page.get_by_role("link", name="Write a one-page memo").click()
    gate = threading.Event()
    provider.script("alpha", Says(json.dumps(WRITTEN), gate=gate))
    page.get_by_role("button", name="Write the memo").click()
    expect(page.get_by_text("The memo is being written.")).to_be_visible()

    gate.set()

    expect(page.locator(".memo-finding")).to_contain_text("No verdict")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Copy as Markdown").click()
    expect(page.get_by_text("The memo is copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == script.get(f"{fight}memo/export.md").text
    page.get_by_role("button", name="Save as a note").click()
    page.wait_for_url("**/notes/*/")
    expect(page.get_by_role("main")).to_contain_text("Tea costs less.")
