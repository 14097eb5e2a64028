import threading

import pytest
from playwright.sync_api import expect

from tests.fights.ledger.debate import ANSWERS, IGNORES, TURNS, says
from tests.support.provider import Says

pytestmark = pytest.mark.slow

CONCESSION = "I grant that exhaust harms children."


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (390, 844)], ids=["wide", "phone"])
def test_a_dodge_appears_while_the_fight_runs_and_the_fighter_is_made_to_answer(
    script, page, provider, width, height
):
    second, third = threading.Event(), threading.Event()
    provider.script("alpha", Says(TURNS[0]), Says(TURNS[2][:30], rest=TURNS[2][30:], gate=third))
    provider.script("beta", Says(TURNS[1], gate=second), Says(f"{CONCESSION} {TURNS[3]}"))
    provider.script("gamma", *ANSWERS[:3], says(("concedes", CONCESSION), IGNORES, IGNORES, IGNORES))
    page.set_viewport_size({"width": width, "height": height})
    page.goto(script.start_fight(max_rounds=4, ledger_model="local/gamma"))
    expect(page.locator("#ledger")).to_contain_text("has read up to round 1")
    expect(page.locator(".fate-note")).to_have_count(0)

    second.set()

    words, note = page.locator("mark.point").first, page.locator(".fate-note").first
    expect(note).to_contain_text("Dodged by Blue")
    expect(page.locator("[data-live].prose")).to_have_text(TURNS[2][:30])
    page.locator(".latest-dodge").click()
    expect(note).to_be_in_viewport()
    marked, beside = words.bounding_box(), note.bounding_box()
    assert abs(beside["y"] - marked["y"]) < 3 * marked["height"]
    assert beside["x"] + beside["width"] <= width

    note.get_by_role("button", name="Dodged by Blue").click()
    expect(page.get_by_role("dialog")).to_contain_text("Round 2: Blue moves on instead")
    page.keyboard.press("Escape")
    note.get_by_role("button", name="Make them answer").click()
    expect(note).to_contain_text("Put to Blue for round 4.")
    third.set()

    expect(note).to_contain_text("Conceded by Blue")
    expect(note).to_contain_text("Put to Blue in round 4, who then conceded.")
    assert "you have not answered this point" in provider.requests_to("beta")[-1].text
    page.emulate_media(media="print")
    assert "conceded by blue" in page.locator("#round-1").inner_text().lower()
