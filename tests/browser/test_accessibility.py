"""The main pages pass axe-core, and the main tasks need no mouse."""

import json
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.support.provider import Says, hangs

pytestmark = pytest.mark.slow

AXE = (files("axe_playwright_python") / "axe.min.js").read_text()
SERIOUS_FINDINGS = """async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .flatMap(({id, nodes}) => nodes.map(({target}) => `${id}: ${target}`))"""
# Width changes the layout and the scheme changes only colours, so two views cover both of each.
VIEWS = [(1280, "light"), (360, "dark")]
MODELS = ["local/alpha", "local/beta"]
ANSWER = (
    "Use a **lazy** merge.\n\n"
    "```python\nresult = list(merge(left, right, key=lambda item: item.rank, reverse=True))  # O(n)\n```\n\n"
    "| Way | Time | Memory | Stable |\n|---|---|---|---|\n| merge | Linear | Constant | Yes |\n"
)
CARD = json.dumps({f"speaker_{each}": {"reason": "Gave evidence.", "score": 7} for each in "ab"})


def faults_of(page):
    """The `page` fixture adds console errors and CSP violations."""
    page.evaluate(AXE)
    faults = []
    for width, scheme in VIEWS:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found = page.evaluate(SERIOUS_FINDINGS)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append("scrolls sideways")
        faults += [f"{page.url} at {width} px, {scheme}: {fault}" for fault in found]
    return faults


def faults_at(page, *addresses):
    faults = []
    for address in addresses:
        assert page.goto(address).ok, address
        faults += faults_of(page)
    return faults


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def press(page, target):
    tab_to(page, target)
    page.keyboard.press("Enter")


def type_in(page, target, text):
    tab_to(page, target)
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(text)


def test_the_check_finds_a_nameless_button_and_a_wide_page(page):
    page.set_content('<html lang="en"><title>Bad</title><button></button><canvas width="900"></canvas>')

    faults = "\n".join(faults_of(page))

    assert "1280 px, light: button-name" in faults
    assert "360 px, dark: scrolls sideways" in faults


def test_a_visitors_pages_are_accessible(page):
    assert faults_at(page, "/", "/how-it-works/", "/accounts/signup/", "/leaderboard/") == []


def test_the_page_for_a_wrong_address_is_accessible_and_offers_sign_in(page):
    assert page.goto("/fights/nowhere/").status == 404
    assert faults_of(page) == []

    page.get_by_role("main").get_by_role("link", name="Sign in").click()

    expect(page.locator("[name=next]")).to_have_value("/fights/nowhere/")


def test_the_account_pages_are_accessible(page, script):
    assert faults_at(page, "/", "/vault/create/", "/providers/new/", "/settings/", "/notes/") == []
    script.make_token()
    assert faults_at(page, "/settings/tokens/", "/api/v1/docs") == []


def test_the_fight_pages_are_accessible(page, script, provider):
    provider.default = lambda request: Says(CARD if request.body["model"] == "gamma" else ANSWER)
    fight = script.start_fight(*MODELS, mode="refereed", max_rounds=2, referee_model="local/gamma")
    script.wait_for(fight, "finished")
    script.post(f"{fight}publish/")

    assert faults_at(page, "/fights/new/", fight, "/fights/", "/feed/") == []


def test_a_chat_with_an_open_comparison_is_accessible(page, script, provider):
    provider.default = lambda request: Says(ANSWER)
    chat = script.post("/chats/new/", {"model": MODELS[0]})
    script.post(f"{chat}arena/", {"model": [*MODELS, "local/gamma", "local/delta"]})
    script.post(f"{chat}send/", {"prompt": "Merge two lists."})
    page.goto(chat)
    expect(page.locator(".column tbody tr")).to_have_count(4)

    assert faults_of(page) == []


def test_a_fight_is_set_up_started_and_stopped_by_keyboard(page, script, provider):
    provider.script("alpha", Says("Tea calms."))
    provider.script("beta", hangs("Coffee wakes."))
    page.goto("/")

    press(page, page.get_by_role("link", name="Ask your own question"))
    type_in(page, page.locator("[name=topic]"), "Tea beats coffee.")
    for seat, model in enumerate(MODELS):
        type_in(page, page.locator(f"[name=fighters-{seat}-model]"), model)
    press(page, page.get_by_role("button", name="Set up the fight"))
    press(page, page.get_by_role("button", name="Start"))
    expect(page.locator(".turn .prose")).to_have_text(["Tea calms.", "Coffee wakes."])
    press(page, page.get_by_role("button", name="Stop", exact=True))

    expect(page.locator("#bar")).to_contain_text("Finished")


def test_a_comparison_is_run_and_promoted_by_keyboard(page, script, provider):
    provider.script("alpha", Says("The loser's words."))
    provider.script("beta", Says("The winner's words."))
    page.goto("/chats/new/")

    press(page, page.get_by_role("link", name="Arena", exact=True))
    for number, model in enumerate(MODELS, 1):
        type_in(page, page.get_by_label(f"Model {number}"), model)
    page.keyboard.press("Enter")
    expect(page.get_by_text("One prompt, 2 answers")).to_be_visible()
    type_in(page, page.get_by_label("Prompt", exact=True), "Who is best?")
    page.keyboard.press("Enter")
    expect(page.locator(".column .prose")).to_have_text(["The loser's words.", "The winner's words."])
    press(page, page.get_by_role("button", name="Promote to chat").nth(1))

    expect(page.locator(".column")).to_have_count(0)
    expect(page.locator(".answer .prose")).to_have_text(["The winner's words."])
