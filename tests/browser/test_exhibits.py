import pytest
from playwright.sync_api import expect

from tests.fights.exhibits.support import speaking

pytestmark = pytest.mark.slow


def test_a_pasted_document_and_a_note_become_exhibits_and_an_invented_quote_is_marked(page, script, provider):
    speaking(
        provider, alpha="It says “the queue holds forty jobs” [1].", beta="No: “Kafka is free of charge” [2]."
    )
    script.post("/notes/new/", {"title": "Costs", "text": "Kafka is dear."})
    page.goto("/fights/new/?max_rounds=2")
    page.fill("[name=topic]", "Which queue?\n" + "The queue holds forty jobs. " * 60)
    page.get_by_role("button", name="Make it an exhibit").click()
    expect(page.locator("[name=topic]")).to_have_value("Which queue?")
    page.get_by_text("Add notes").click()
    page.get_by_label("Costs").check()
    for seat, model in enumerate(["alpha", "beta"]):
        page.fill(f"[name=fighters-{seat}-model]", f"local/{model}")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Set up the fight").click()
    expect(page.locator("#exhibits h3 a")).to_have_text(["Pasted text.txt", "Costs"])
    page.get_by_role("button", name="Start").click()

    expect(page.locator(".quote-check")).to_have_text(["Found in Exhibit 1", "Not found in Exhibit 2"])
    page.locator(".quote-check a").click()
    expect(page.locator("#quote")).to_have_text("The queue holds forty jobs")
