"""Reading columns closely: nothing is out of sight, and what differs can be found."""

import threading

import pytest
from playwright.sync_api import expect

from tests.arena.differences.test_marking import fenced
from tests.browser.test_accessibility import faults_of
from tests.browser.test_chat import send
from tests.browser.test_previews import compared
from tests.support.provider import Says

pytestmark = pytest.mark.slow

LONG_LINE = (
    "    let settings = read_settings(&home.join(APPLICATION).join(FILE_NAME), Format::Toml, Depth::All)"
)
STEPS = "".join(f"\n    step({number});" for number in range(60))
CAREFUL, CARELESS = (f"fn main() {{\n{LONG_LINE}{ending};{STEPS}\n}}" for ending in ("?", ".unwrap()"))
ANSWERS = [f"In `main.rs`:\n\n{fenced(code)}\n\nThat is\tall.\u200b" for code in (CAREFUL, CAREFUL, CARELESS)]
PROMPT = f"Tidy this:\n\n{CAREFUL}"
CLIPPED = "pre => pre.scrollWidth > pre.clientWidth"
TOP = "body => body.scrollTop"


def tick(page, name):
    page.get_by_role("button", name="More").click()
    page.get_by_role("checkbox", name=name).click()
    page.keyboard.press("Escape")


def test_a_planted_change_is_in_sight_on_a_small_laptop_and_one_press_finds_it(page, script, provider):
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(compared(script, provider, *ANSWERS, prompt=PROMPT))
    bodies = page.locator(".column-body")

    assert not any(pre.evaluate(CLIPPED) for pre in page.locator(".code pre").all())
    assert min(body.bounding_box()["height"] for body in bodies.all()) > 300
    expect(page.get_by_role("button", name="All bad")).to_be_in_viewport(ratio=1)
    expect(page.locator(".twin")).to_have_text(["Identical to B", "Identical to A"])
    page.get_by_text("65 lines").click()
    assert page.locator(".question").bounding_box()["height"] > 300
    page.get_by_text("65 lines").click()

    bodies.last.evaluate("body => body.scrollTop = 600")
    expect(bodies.last.get_by_role("button", name="Copy")).to_be_in_viewport(ratio=1)
    with page.expect_download() as saving:
        bodies.last.get_by_role("button", name="Download").click()
    assert (saving.value.suggested_filename, saving.value.path().read_text()) == ("main.rs", CARELESS + "\n")

    page.get_by_role("link", name="Differences").click()
    expect(page.locator(".by-line ins")).to_have_text([".unwrap()"])
    page.get_by_label("With", exact=True).focus()
    page.get_by_label("With", exact=True).select_option("b")
    expect(page.get_by_text("A and B are identical.")).to_be_visible()
    expect(page.get_by_label("With", exact=True)).to_be_focused()
    page.get_by_label("Compare", exact=True).select_option("prompt")
    expect(page.locator(".diff h2")).to_contain_text("the same in both")
    page.get_by_label("With", exact=True).select_option("c")
    expect(page.locator(".by-line ins")).to_be_in_viewport()
    assert faults_of(page) == []


def test_the_view_menu_numbers_unwraps_links_and_bares_the_columns_and_is_remembered(page, script, provider):
    page.goto(compared(script, provider, *ANSWERS))
    bodies = page.locator(".column-body")
    number = "line => getComputedStyle(line, '::before').content"
    assert page.locator(".line").first.evaluate(number) == "none"

    for name in ["Wrap long lines", "Line numbers", "Scroll the columns together"]:
        tick(page, name)
    page.reload()
    expect(page.locator(".code pre").first).to_have_css("white-space", "pre")
    assert "counter(line)" in page.locator(".line").first.evaluate(number)
    bodies.first.hover()
    page.mouse.wheel(0, 300)
    page.wait_for_function("() => document.querySelectorAll('.column-body')[2].scrollTop > 250")

    tick(page, "Raw text")
    expect(page.locator(".raw .unseen").first).to_have_attribute("data-code", "U+200B")
    page.get_by_role("button", name="Tie").click()  # The board is drawn again.
    expect(page.get_by_role("button", name="Tie")).to_have_count(0)
    assert page.locator(".raw").all_text_contents() == ANSWERS
    expect(page.locator(".prose").first).to_be_hidden()

    height = bodies.first.bounding_box()["height"]
    tick(page, "Fill the window")
    assert bodies.first.bounding_box()["height"] > height + 100
    page.keyboard.press("Escape")
    expect(page.get_by_label("Prompt", exact=True)).to_be_visible()
    page.get_by_role("button", name="More").click()
    assert faults_of(page) == []


def test_a_finished_column_shows_its_beginning_unless_the_reader_moved_it(page, script, provider):
    gate = threading.Event()
    provider.default = lambda request: Says("A line.\n\n" * 60 + "Halfway", gate=gate, rest=" and done.")
    page.goto(script.post("/chats/new/arena/", {"model": ["local/alpha", "local/beta"]}))
    send(page, "Write.")
    left, right = (page.locator(".column-body").nth(place) for place in (0, 1))
    for body in (left, right):
        expect(body.get_by_text("Halfway")).to_be_in_viewport()

    right.evaluate("body => body.scrollTop = 200")
    gate.set()
    expect(page.get_by_role("button", name="Retry")).to_have_count(2)

    assert [left.evaluate(TOP), right.evaluate(TOP)] == [0, 200]
    page.reload()
    assert [left.evaluate(TOP), right.evaluate(TOP)] == [0, 0]


def test_on_a_phone_the_verdict_and_the_sheets_heading_are_in_sight_and_targets_are_large(
    page, script, provider
):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(compared(script, provider, *ANSWERS, prompt=PROMPT))

    for name in ["Tie", "All bad"]:
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    targets = page.locator(":is(.masthead, .chat-head, .board-tools, .calls) :is(a, button):visible").all()
    assert len(targets) > 10
    assert [
        each.inner_text() for each in targets if min(map(each.bounding_box().get, ["width", "height"])) < 44
    ] == []

    page.get_by_role("link", name="Models").click()
    expect(page.get_by_role("button", name="Start arena")).to_be_focused()
    expect(page.locator("#sheet-title")).to_be_in_viewport(ratio=1)
