"""A fight's page for a reader, wide and at phone width."""

import threading

import pytest
from playwright.sync_api import expect

from tests.fights.support import card
from tests.support.forms import PASSWORD
from tests.support.provider import Says

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("size", [(1440, 900), (390, 844)], ids=["wide", "phone"]),
]

QUESTION = "Should our city close its centre to private cars?"
FIGHTERS = [
    {"model": "local/alpha", "position": "Close it next spring"},
    {"model": "local/beta", "position": "Charge drivers instead"},
]
PARAGRAPH = "The streets are narrow, the buses are slow, and the air has broken the limit for six years. " * 3


def speech(start, paragraphs=6):
    return "\n\n".join([start, *[PARAGRAPH] * paragraphs])


@pytest.fixture
def visitor(browser, site, size):
    page, errors = browser.new_page(base_url=site.url, viewport={"width": size[0], "height": size[1]}), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    assert errors == []


def expect_on_screen(page, head, start):
    for words in [QUESTION, *(each["position"] for each in FIGHTERS)]:
        expect(page.locator(head).get_by_text(words).first).to_be_in_viewport()
    expect(page.locator(".prose").get_by_text(start)).to_be_in_viewport(ratio=1)


def test_a_visitor_reads_a_blind_fight_votes_signs_up_and_sees_the_reveal(script, provider, visitor, size):
    provider.script("alpha", Says(speech("Red begins.")))
    provider.script("beta", Says(speech("Blue answers.")))
    provider.script("delta", card(7, 7), card(7, 7))
    fields = {"topic": QUESTION, "mode": "refereed", "max_rounds": 2, "referee_model": "local/delta"}
    address = script.start_fight(*FIGHTERS, **fields)
    script.wait_for(address, "finished")
    script.post(f"{address}publish/", {"blind": "on"})

    visitor.goto(address)
    expect_on_screen(visitor, "#poster", "Red begins.")
    assert "alpha" not in visitor.content()
    visitor.get_by_role("link", name="Vote").click()
    visitor.locator("#vote").get_by_role("button", name="Blue").click()
    visitor.locator("main").get_by_role("link", name="Sign up").click()
    visitor.fill("[name=username]", f"reader{size[0]}")
    for field in ["password1", "password2"]:
        visitor.fill(f"[name={field}]", PASSWORD)
    visitor.keyboard.press("Enter")

    expect(visitor.locator(".reveal").get_by_text("custom/alpha")).to_be_in_viewport()
    expect(visitor.get_by_role("heading", name="A draw")).to_be_in_viewport()
    expect(visitor.get_by_role("button", name="Blue", pressed=True)).to_be_visible()


def test_a_live_page_opens_at_the_current_speech_and_follows_it(script, provider, visitor):
    gates = [threading.Event() for _ in range(3)]
    provider.script("alpha", Says(speech("Red begins.")), Says("Red again.", gate=gates[0], rest=speech("")))
    provider.script(
        "beta", Says(speech("Blue answers.")), Says("Blue again.", gate=gates[1], rest=speech(""))
    )
    provider.script("alpha", Says(speech("Red closes.") + "\n\nLast words.", gate=gates[2]))
    address = script.start_fight(*FIGHTERS, topic=QUESTION, max_rounds=5)
    script.post(f"{address}publish/")
    visitor.goto(address)
    expect(visitor.get_by_text("Red again.")).to_be_in_viewport()

    visitor.reload()
    expect_on_screen(visitor, ".running-head", "Red again.")
    gates[0].set()
    expect_on_screen(visitor, ".running-head", "Blue again.")

    visitor.mouse.wheel(0, -600)
    follow = visitor.get_by_role("button", name="Follow the fight")
    expect(follow).to_be_visible()
    gates[1].set()
    expect(visitor.get_by_text("Last words.")).to_be_attached()
    expect(visitor.get_by_text("Last words.")).not_to_be_in_viewport()

    follow.click()
    expect(visitor.get_by_text("Last words.")).to_be_in_viewport()
    expect(follow).to_be_hidden()
    gates[2].set()


def test_the_tick_for_blind_survives_the_stream(script, page, provider, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    gate = threading.Event()
    provider.script("alpha", Says("Red begins.", gate=gate))
    page.goto(script.start_fight(max_rounds=2))
    page.get_by_label("Blind").check()

    gate.set()
    expect(page.locator("#bar")).to_contain_text("Finished")
    page.get_by_role("button", name="Publish").click()

    expect(page.locator("#sharing")).to_contain_text("Public and blind")
