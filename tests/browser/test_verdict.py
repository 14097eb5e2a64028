import pytest
from playwright.sync_api import expect

from tests.fights.verdicts.test_panel import seat_judges
from tests.fights.verdicts.test_referee import SIDES

pytestmark = pytest.mark.slow


def test_the_owner_picks_judges_and_sees_their_verdict_arrive(script, page, provider):
    seat_judges(provider, gamma="Coffee")
    address = script.start_fight(*SIDES, max_rounds=2)
    page.goto(address)

    page.get_by_role("link", name="Ask a panel who argued better").click()
    assert {page.get_by_label(f"Judge {number}").input_value() for number in (1, 2)} == {
        "local/gamma",
        "local/delta",
    }
    page.get_by_label("Judge 1").fill("local/gamma")
    expect(page.get_by_label("Judge 4")).to_be_hidden()
    page.get_by_label("Judge 2").fill("local/paid")
    expect(page.locator("#panel-price")).to_contain_text("About $")
    page.get_by_label("Criteria").fill("Taste")
    page.get_by_role("button", name="Ask the panel").click()

    expect(page.get_by_role("heading", name="Blue argued better")).to_be_visible()
    expect(page.locator(".judge").last).to_contain_text("picked the first speaker")
