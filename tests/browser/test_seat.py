import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.fights.ledger.debate import ANSWERS, TURNS
from tests.support.provider import Says

pytestmark = pytest.mark.slow


def test_the_owner_takes_a_seat_and_then_branches(page, script, provider):
    provider.script("beta", Says("Coffee wakes you."))
    page.goto("/fights/new/?topic=Tea+beats+coffee.&max_rounds=3")
    page.get_by_text("or take this seat").first.click()
    page.get_by_role("button", name="Take this seat").click()
    expect(page.get_by_text("You argue this side")).to_be_visible()
    page.fill("[name=fighters-1-model]", "local/beta")
    page.get_by_role("button", name="Set up the fight").click()
    page.get_by_role("button", name="Start").click()

    opening = page.get_by_label("Your opening")
    opening.fill("Tea is")
    page.reload()
    expect(opening).to_have_value("Tea is")
    opening.fill("Tea is calmer.")
    expect(page.locator(".speech-count")).to_have_text("3 words · Saved")
    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(opening).to_have_value("Tea is calmer.")
    page.get_by_role("button", name="Speak").click()

    closing = page.get_by_label("Your closing")
    expect(closing).to_have_value("")
    closing.fill("Then sleep more.")
    closing.press("Control+Enter")
    speeches = ["Tea is calmer.", "Coffee wakes you.", "Then sleep more."]
    expect(page.locator(".turn .prose")).to_have_text(speeches)
    expect(page.locator("#bar")).to_contain_text("Finished")

    page.get_by_role("button", name="Branch after round 2").click()
    page.get_by_role("link", name="Change the model of Blue").click()
    page.fill("[name=model]", "local/gamma")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Change the model").click()
    expect(page.locator(".branch-choices")).to_contain_text("local/gamma")
    page.get_by_role("button", name="Resume the branch").click()
    expect(closing).to_be_visible()
    expect(page.locator(".turn .prose")).to_have_text(speeches[:2])


def test_the_owner_sees_and_presses_a_dodge_while_typing_their_speech(page, script, provider):
    gate = threading.Event()
    provider.script("beta", Says(TURNS[1]))
    provider.script("gamma", ANSWERS[0], replace(ANSWERS[1], gate=gate))
    page.goto(script.start_fight("me", "local/beta", max_rounds=4, ledger_model="local/gamma"))
    expect(page.get_by_label("Your opening")).to_be_visible()
    expect(page.locator("#bar dd").first).to_have_text("1 of 4")
    page.get_by_label("Your opening").fill(TURNS[0])
    page.get_by_role("button", name="Speak").click()
    page.get_by_label("Your closing").fill("As I was saying")

    gate.set()

    note = page.locator(".fate-note").first
    expect(note).to_contain_text("Dodged by Blue")
    note.get_by_role("button", name="Make them answer").click()
    expect(note).to_contain_text("Put to Blue for round 4.")
    expect(page.get_by_label("Your closing")).to_have_value("As I was saying")


def test_a_seat_taken_just_before_the_form_is_sent_is_kept(page, script):
    page.goto("/fights/new/?topic=Tea+beats+coffee.")
    for seat in range(2):
        page.fill(f"[name=fighters-{seat}-model]", "local/beta")
    page.keyboard.press("Escape")
    held = []
    page.route("**/fights/new/*", lambda route: held.append(route))
    page.get_by_text("or take this seat").first.click()
    page.get_by_role("button", name="Take this seat").click()
    page.get_by_role("button", name="Set up the fight").click(no_wait_after=True)

    page.unroute_all()  # Lets what was held go on.

    page.get_by_role("button", name="Start").click()
    expect(page.get_by_label("Your opening")).to_be_visible()


def test_the_focus_goes_from_pause_to_the_speech_and_never_to_stop(page, script, provider):
    gate = threading.Event()
    provider.script("beta", Says("Coffee wakes you.", gate=gate))
    page.goto(script.start_fight("local/beta", "me"))
    page.get_by_role("button", name="Pause").focus()

    gate.set()

    expect(page.get_by_label("Your opening")).to_be_focused()
