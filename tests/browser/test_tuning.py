from itertools import count

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import faults_of
from tests.browser.test_chat import send
from tests.support.provider import Says

pytestmark = pytest.mark.slow

GOOD = '{"name": "Ada", "born": 1815}'


def test_a_prompt_is_tuned_to_an_exact_format(page, script, provider):
    calls = count()

    def answer(request):
        is_sloppy = request.body["model"] == "alpha" and "No fence" not in request.text and next(calls) == 3
        return Says(f"```json\n{GOOD}\n```" if is_sloppy else GOOD, usage=(20, 10))

    provider.default = answer
    page.goto(script.post("/chats/new/arena/", {"model": ["local/alpha", "local/paid"]}))
    headlines, sheet = page.locator(".tally strong"), page.locator("#sheet")

    page.get_by_label("Prompt", exact=True).fill("Describe her in JSON.")
    page.get_by_role("button", name="Samples").click()
    expect(page.get_by_label("Check", exact=True)).to_have_value("json")
    expect(page.locator("#sampling [role=status]")).to_contain_text("20 calls: about $")
    assert provider.requests == []
    page.reload()
    expect(page.get_by_label("Samples of each")).to_have_value("10")
    page.locator("#send").click()
    expect(headlines).to_have_text(["9 of 10 are valid JSON", "10 of 10 are valid JSON"])
    page.get_by_role("button", name="It is in a code fence").click()
    expect(page.locator(".code-bar > span")).to_have_text(["json", ""])
    assert faults_of(page) == []

    page.get_by_role("link", name="Edit and run again").click()
    expect(sheet.get_by_label("Prompt", exact=True)).to_have_js_property("selectionStart", 21)
    page.keyboard.type(" No fence.")
    sheet.get_by_label("Samples of each").select_option("5")
    expect(sheet.locator(".run-actions")).to_contain_text("10 calls: about $")
    sheet.get_by_label("Prompt", exact=True).press("Control+Enter")
    expect(headlines).to_have_text(["5 of 5 are valid JSON"] * 2)

    page.set_viewport_size({"width": 360, "height": 740})
    assert len({each.bounding_box()["y"] for each in page.locator(".board-head .button").all()}) == 1
    expect(headlines.first).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 1366, "height": 650})

    place = page.get_by_label("Runs").bounding_box()["x"]
    page.get_by_role("link", name="Earlier run").click()
    expect(headlines.first).to_have_text("9 of 10 are valid JSON")
    assert page.get_by_label("Runs").bounding_box()["x"] == place
    page.get_by_role("link", name="Later run").click()
    expect(page.locator(".run-notes")).to_contain_text("the prompt now has “…JSON. No fence.”")

    # Samples that are out of sight are not asked for.
    expect(page.locator("#sampling")).to_be_hidden()
    send(page, "Once.")
    expect(page.get_by_label("Runs")).to_contain_text("Run 3 of 3")
    expect(page.locator("#merge")).to_be_visible()
    assert len(provider.requests) == 32


def test_only_a_prompt_that_names_json_is_checked_for_it_and_a_choice_stands(page, script):
    page.goto(script.post("/chats/new/arena/", {"model": ["local/alpha", "local/beta"]}))
    samples, check = page.get_by_role("button", name="Samples"), page.get_by_label("Check", exact=True)

    def offered_for(prompt):
        page.get_by_label("Prompt", exact=True).fill(prompt)
        samples.click()
        expect(check).to_be_visible()
        return check.input_value()

    assert offered_for("Write a poem.") == ""
    samples.click()
    assert offered_for("Answer in json.") == "json"
    check.select_option("No check")
    samples.click()
    assert offered_for("Explain JSON.") == ""


def test_a_refused_run_shows_what_is_wrong(page, script):
    page.set_viewport_size({"width": 390, "height": 640})
    page.goto(script.post("/chats/new/arena/", {"model": ["local/alpha", "local/beta"]}))
    send(page, "Hello.")
    page.get_by_role("link", name="Edit and run again").click()
    sheet = page.locator("#sheet")
    sheet.get_by_text("Own settings").first.click()
    sheet.get_by_label("Temperature").first.fill("warm")
    sheet.get_by_text("Save this line-up").click()
    sheet.get_by_label("Name").fill("Mine")
    sheet.get_by_role("button", name="Run again").click()

    expect(sheet.locator(".slot .errorlist")).to_be_in_viewport(ratio=1)


def test_many_samples_leave_room_for_the_answer_and_print_whole(page, script, provider):
    calls = count()
    provider.default = lambda request: Says(f"Sample {next(calls)}." + "\n\nA line." * 20)
    chat = script.post("/chats/new/arena/", {"model": ["local/alpha", "local/beta"]})
    script.post(f"{chat}send/", {"prompt": "Write.", "samples": 8})
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(chat)
    expect(page.locator(".sample-groups li")).to_have_count(16)
    body = page.locator(".column-body").first

    assert body.bounding_box()["height"] > 190
    page.set_viewport_size({"width": 720, "height": 650})
    page.emulate_media(media="print")
    assert body.evaluate("body => body.scrollHeight === body.clientHeight")
