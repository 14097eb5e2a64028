import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import press
from tests.browser.test_chat import prompt_box, send
from tests.support.provider import Says

pytestmark = pytest.mark.slow

NUMBERS = {"alpha": "4172", "beta": "8305", "gamma": "9661"}


def remembering(request):
    """A column can give its number again only if its request holds it."""
    *earlier, last = [message["content"] for message in request.body["messages"]]
    if "# Response 1" in last:
        read = re.findall(r"^> (It was \d+\.)", last, re.MULTILINE)
        quotes = "".join(f"  - Response {label}: “{words}”\n" for label, words in enumerate(read, 1))
        return Says(f"Any will do.\n\n## How the responses compare\n\n- Contradicted: The number.\n{quotes}")
    if last == "Pick a number.":
        return Says(f"I pick {NUMBERS[request.body['model']]}.")
    if last == "Which was it?":
        return Says(f"It was {' or '.join(re.findall(r'[0-9]{4}', ' '.join(earlier)))}.")
    return Says("A line. " * 300)


def test_three_threads_keep_their_numbers_and_are_merged_promoted_and_carried_on(page, script, provider):
    provider.default = remembering
    page.goto(script.post("/chats/new/arena/", {"model": [f"local/{name}" for name in NUMBERS]}))
    answers = page.locator(".column-body > .prose")
    send(page, "Pick a number.")
    expect(answers).to_have_text([f"I pick {number}." for number in NUMBERS.values()])
    prompt_box(page).fill("Write")
    press(page, page.get_by_role("button", name="Keep threads"))
    expect(page.get_by_role("button", name="Keep threads", pressed=True)).to_be_visible()
    expect(page.locator("#merge")).to_be_visible()
    send(page, "Write a poem.")
    expect(answers).to_contain_text(["A line."] * 3)
    expect(page.locator("#merge")).to_be_visible()
    send(page, "Which was it?")
    expect(answers).to_have_text([f"It was {number}." for number in NUMBERS.values()])
    for answer in answers.all():
        expect(answer).to_be_in_viewport()
    for request in provider.requests:
        assert set(re.findall(r"(?:pick|was) (\d{4})", request.text)) <= {NUMBERS[request.body["model"]]}

    press(page, page.get_by_role("link", name="Differences"))
    expect(page.locator(".diff-rows ins")).to_have_text(["8305"])
    page.keyboard.press("Escape")
    press(page, page.locator("#merge"))
    merge = page.locator(".column.merge")
    expect(merge.locator(".citation")).to_have_count(3)
    expect(merge.locator(".prose")).to_have_text("Any will do.")
    # The columns are narrower now, and their earlier turns taller.
    for answer in answers.all():
        expect(answer).to_be_in_viewport()
    page.get_by_role("button", name="Widen column A").click()
    for answer in answers.all():
        expect(answer).to_be_in_viewport()
    press(page, merge.get_by_role("link", name="B It was 8305."))
    expect(page.locator(".column-body").nth(1)).to_be_focused()
    assert page.evaluate("[...CSS.highlights.get('quoted')].map(String)") == ["It was 8305."]

    press(page, merge.get_by_role("button", name="Promote to chat"))
    expect(page.locator(".answer .prose")).to_have_text(["Any will do."])
    send(page, "Go on.")
    expect(page.locator(".answer .prose").nth(1)).to_contain_text("A line.")
    assert [message["content"] for message in provider.requests[-1].body["messages"]] == [
        "Pick a number.\n\nWrite a poem.\n\nWhich was it?",
        "Any will do.",
        "Go on.",
    ]


def test_the_buttons_below_blind_threads_stay_on_one_line(page, script):
    form = {"model": ["local/alpha", "local/paid"], "blind": "on", "threads": "on"}
    page.goto(script.post("/chats/new/arena/", form))
    send(page, "One?")
    expect(page.locator("#merge")).to_be_visible()

    assert len({each.bounding_box()["y"] for each in page.locator(".verdict .button").all()}) == 1
