import threading

import pytest
from playwright.sync_api import expect

from tests.fights.ledger.debate import ANSWERS, TURNS
from tests.support.forms import PASSWORD
from tests.support.provider import Says

pytestmark = pytest.mark.slow

APPOINT = """
from accounts.models import User
from feed import moderation
user = User.objects.get(username={!r})
moderation.appoint(user, user, "For a test.")
"""


def test_a_live_fight_is_published_watched_voted_on_reported_and_hidden(
    site, script, page, browser, provider
):
    gate = threading.Event()
    provider.script("alpha", Says("Tea is calming", gate=gate, rest=" and cheap."))
    reader = site.sign_up()
    appointing = site.spawn("shell", "--command", APPOINT.format(reader.username))
    address = script.start_fight(topic="Tea is the better drink.", max_rounds=2)
    page.goto(address)
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#sharing")).to_contain_text("Public")

    visitor, errors = browser.new_page(base_url=site.url), []
    visitor.on("console", lambda message: message.type == "error" and errors.append(message.text))
    visitor.goto("/feed/?tab=live")
    visitor.get_by_role("link", name="Tea is the better drink.").click()
    expect(visitor.locator("#transcript")).to_contain_text("Tea is calming")
    expect(visitor.get_by_role("button", name="Stop")).to_have_count(0)
    expect(visitor.get_by_text("Who argued better?")).to_be_hidden()  # Only one side has spoken.
    gate.set()
    expect(visitor.locator("#transcript")).to_contain_text("Tea is calming and cheap.")
    expect(visitor.locator("#bar")).to_contain_text("Finished")

    visitor.locator("#vote").get_by_role("button", name="Blue").click()
    visitor.fill("[name=login]", reader.username)
    visitor.fill("[name=password]", PASSWORD)
    visitor.keyboard.press("Enter")
    expect(visitor.get_by_role("button", name="Blue", pressed=True)).to_be_visible()
    expect(page.locator("#vote .tally")).to_contain_text("Blue 1")
    visitor.locator("#vote").get_by_role("button", name="Red").click()
    expect(visitor.get_by_role("button", name="Red", pressed=True)).to_be_focused()

    visitor.get_by_role("link", name="Report").click()
    visitor.get_by_label("Spam or advertising").check()
    visitor.get_by_role("button", name="Send the report").click()
    expect(visitor.locator("#notices")).to_contain_text("moderators have your report")

    spectator = browser.new_page(base_url=site.url)
    spectator.goto(address)
    assert appointing.wait() == 0
    visitor.goto("/admin/feed/publishedfight/?state=reported")
    visitor.locator("#action-toggle").check()
    expect(visitor.locator(".action-counter")).to_contain_text("1 of 1")
    visitor.get_by_role("link", name="Tea is the better drink.").click()
    expect(visitor.locator(".desk")).to_contain_text("Tea is calming and cheap.")
    visitor.get_by_role("button", name="Hide").click()
    visitor.get_by_label("Why?").fill("It advertises tea.")
    visitor.get_by_role("button", name="Hide").click()

    expect(spectator.locator("main")).to_contain_text("Error 404")
    expect(page.locator("#sharing")).to_contain_text("It advertises tea.")
    assert errors == []  # Among them, any breach of the CSP in the admin.


def test_a_visitor_on_a_phone_votes_blind_signs_up_and_sees_who_was_who(script, page):
    address = script.start_fight(max_rounds=2)
    page.goto(address)
    expect(page.locator("#bar")).to_contain_text("Finished")
    page.get_by_label("Blind:").check()
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#sharing")).to_contain_text("Public and blind")
    page.goto("about:blank")
    page.context.clear_cookies()
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(address)
    assert "alpha" not in page.content()

    page.locator("#vote").get_by_role("button", name="Blue").click()
    kept = page.locator(".notice").bounding_box()
    assert kept["y"] + kept["height"] <= page.get_by_role("heading", name="Sign in").bounding_box()["y"]
    page.get_by_role("main").get_by_role("link", name="Sign up").click()
    page.fill("[name=username]", "reader")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")

    reveal, notices = page.locator(".reveal"), page.locator("#notices")
    expect(reveal).to_contain_text("custom/alpha")
    expect(reveal).to_be_in_viewport(ratio=1)
    expect(notices).to_contain_text("Your vote for Blue is cast.")
    names = reveal.bounding_box()
    assert notices.bounding_box()["y"] > names["y"] + names["height"]


def test_one_click_draws_the_ledger_and_another_finds_the_words(script, page, provider):
    provider.script("alpha", Says(TURNS[0]), Says(TURNS[2]), *ANSWERS)
    provider.script("beta", Says(TURNS[1]), Says(TURNS[3]))
    page.goto(script.start_fight(max_rounds=4))

    expect(page.locator("#ledger")).to_contain_text("It is free.")
    page.get_by_role("button", name="Make the ledger").click()
    words = page.locator("mark.dropped")
    expect(words).to_have_text("buses can carry everyone who drives today.")
    page.locator(".lane.dropped .claim a").click()

    expect(words).to_be_in_viewport()
