import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import faults_of
from tests.browser.test_chat import send
from tests.support.provider import Says
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

COUNT = 70
NUMBERS = "[...document.querySelectorAll('.exchange')].map(({id}) => Number(id.split('-')[1]))"


def test_a_long_chat_is_scrolled_linked_to_printed_and_branched(page, script, provider):
    provider.default = lambda request: Says("A line.\n\n" * 3)
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    for number in range(1, COUNT + 1):
        script.post(f"{chat}send/", {"prompt": f"prompt{number}x"})
        wait_until(lambda: len(provider.requests) == number)  # noqa: B023
    page.goto(chat)
    expect(page.locator("#exchange-70").get_by_label("Regenerate")).to_be_in_viewport()
    assert page.evaluate(NUMBERS) == list(range(61, 71))

    top = page.locator("#exchange-61").evaluate("e => (e.scrollIntoView(), e.getBoundingClientRect().top)")
    expect(page.locator("#exchange-60")).to_be_attached()
    assert page.locator("#exchange-61").bounding_box()["y"] == pytest.approx(top, abs=2)

    page.goto(f"{chat}#exchange-5")
    expect(page.locator("#exchange-5 .question")).to_be_in_viewport(ratio=1)
    send(page, "One more")
    expect(page.locator("#exchange-71 footer")).to_contain_text("tokens")
    expect(page.get_by_label("Regenerate")).to_have_count(1)
    expect(page.locator(".unloaded")).to_have_count(1)
    page.pdf()
    assert page.evaluate(NUMBERS) == list(range(1, 72))

    page.get_by_label("Search chats").fill("prompt21x")
    page.locator("#chat-links a[href*='at=21']").click()
    expect(page.locator("#exchange-21")).to_be_focused()
    expect(page.locator("#exchange-20")).to_be_attached()
    expect(page.locator("#exchange-21 .question")).to_be_in_viewport(ratio=1)
    page.locator("#exchange-20").get_by_label("Branch from here").click()
    page.get_by_role("button", name="New chat").click()
    expect(page.locator("h1")).to_have_text("prompt1x (branch)")
    expect(page.locator(".exchange")).to_have_count(20)
    assert page.evaluate(NUMBERS) == list(range(1, 21))

    page.goto("/providers/reliability/")
    expect(page.locator(".holds-up")).to_contain_text("71 of 71")
    assert faults_of(page) == []
