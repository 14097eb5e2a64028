import pytest
from playwright.sync_api import expect

from tests.fights.ledger.debate import ANSWERS, TURNS
from tests.support.provider import Says
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

QUESTION = "Should the city close its centre to cars? " * 8 + "Mind the ambulances."
POSITION = "Close it, street by street. " * 6 + "Keep the buses."


def test_a_fight_and_its_ledger_print_whole_and_without_controls(script, page, provider):
    provider.script("alpha", Says(TURNS[0]), *ANSWERS[:2])
    provider.script("beta", Says(TURNS[1]))
    fighters = [{"model": "local/alpha", "position": POSITION}, "local/beta"]
    address = script.start_fight(*fighters, topic=QUESTION, max_rounds=2)
    script.wait_for(address, "finished")
    script.post(f"{address}ledger/", {"model": "local/alpha"})
    wait_until(lambda: script.export(address)["ledger"])

    for each in [address, f"{address}ledger/"]:
        page.goto(each)
        page.emulate_media(media="screen")
        assert QUESTION not in page.inner_text("body")
        page.emulate_media(media="print")
        printed = page.inner_text("body")
        assert (printed.count(QUESTION), printed.count(POSITION)) == (1, 1)
        assert "…" not in printed
        expect(page.locator(":is(button, .button, input, select, textarea, summary):visible")).to_have_count(
            0
        )
