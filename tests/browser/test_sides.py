import pytest
from playwright.sync_api import expect

from tests.support.provider import Says

pytestmark = pytest.mark.slow


def test_sides_are_proposed_on_the_draft_and_then_edited(page, script, provider):
    provider.script("alpha", Says('{"side_1": "Use Postgres.", "side_2": "Use Kafka."}'))
    page.goto("/fights/new/?topic=Homework+does+more+harm+than+good.")
    position = page.locator("[name=fighters-1-position]")
    expect(position).to_have_attribute("placeholder", "Homework is good for children.")
    expect(page.get_by_label("Length of speeches")).to_be_hidden()
    page.fill("[name=topic]", "Postgres vs Kafka")
    page.fill("[name=fighters-0-model]", "local/alpha")
    expect(position).to_have_attribute("placeholder", "Its own choice")
    page.fill("[name=fighters-1-model]", "local/beta")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Set up the fight").click()

    page.get_by_role("button", name="Propose sides").click()

    expect(page.locator(".bill .position")).to_have_text(["Use Postgres.", "Use Kafka."])
    page.get_by_role("link", name="Edit the sides").click()
    expect(position).to_have_value("Use Kafka.")
