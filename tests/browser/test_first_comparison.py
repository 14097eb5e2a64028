import pytest
from playwright.sync_api import expect

from tests.browser.test_chat import send

pytestmark = pytest.mark.slow

CONTROLS = """() => {
    const screen = document.querySelector("dialog[open]") ?? document.querySelector("main");
    return [...screen.querySelectorAll("a[href], button, input, select, textarea, summary")]
        .filter((each) => each.checkVisibility({visibilityProperty: true}))
        .map((each) => each.ariaLabel || each.innerText.trim() || each.name);
}"""
IN_0_1 = {"new chat": 17, "picker": 11, "empty arena": 9, "two answers": 23}


def test_a_first_comparison_takes_two_clicks_and_shows_no_more_controls_than_in_0_1(page, script):
    page.goto("/chats/new/")
    seen = {"new chat": page.evaluate(CONTROLS)}

    page.get_by_role("link", name="Arena", exact=True).click()
    for number, model in enumerate(["local/alpha", "local/beta"], 1):
        page.get_by_label(f"Model {number}").fill(model)
    page.get_by_role("button", name="Start arena").focus()
    seen["picker"] = page.evaluate(CONTROLS)

    page.get_by_role("button", name="Start arena").click()
    expect(page.get_by_text("One prompt, 2 answers")).to_be_visible()
    seen["empty arena"] = page.evaluate(CONTROLS)

    send(page, "Who is best?")
    expect(page.locator("#merge")).to_be_visible()
    seen["two answers"] = page.evaluate(CONTROLS)

    assert {screen: names for screen, names in seen.items() if not 0 < len(names) <= IN_0_1[screen]} == {}
