"""Double clicks, Back, the vault's badge and the focus."""

import re
import socket
import threading
import time

import pytest
from playwright.sync_api import expect

from tests.arena.support import picture
from tests.support.forms import VAULT_PASSWORD, fight_form
from tests.support.provider import Says, hangs

pytestmark = pytest.mark.slow


def slow_down(page):
    conditions = {"offline": False, "latency": 250, "downloadThroughput": -1, "uploadThroughput": -1}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click_twice(page, control, *, gap_ms):
    """As two single clicks, which is what a slow double click or two taps are."""
    expect(control).to_be_enabled()
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    # The page's clock stands still, or a busy machine would make it two deliberate clicks.
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 30)
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(gap_ms)
    page.clock.resume()


def test_a_double_click_on_a_command_does_not_undo_it(page, script, provider):
    provider.default = lambda request: hangs("So far")
    fight = script.post("/fights/new/", fight_form())
    page.clock.install()
    page.goto(fight)
    slow_down(page)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url.split("/")[-2]))

    click_twice(page, button(page, "Start"), gap_ms=400)
    expect(page.locator(".prose")).to_contain_text("So far")
    assert set(sent) == {"start"}

    for gap_ms in [60, 400]:
        for name, opposite in [("Pause", "Resume"), ("Resume", "Pause")]:
            sent.clear()
            click_twice(page, button(page, name), gap_ms=gap_ms)
            expect(button(page, opposite)).to_be_enabled()
            assert set(sent) == {name.lower()}

    click_twice(page, button(page, "Publish"), gap_ms=400)
    expect(button(page, "Make private")).to_be_enabled()
    assert "unpublish" not in sent
    script.post(f"{fight}stop/")


def test_a_form_whose_first_answer_is_dropped_acts_once(site, script):
    form = {"title": "Only once", "text": "Words.", "once": "key"}
    request = script.http.build_request(
        "POST", "/notes/new/", data=form | {"csrfmiddlewaretoken": script.http.cookies["csrftoken"]}
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(("127.0.0.1", site.port)) as hanging_up:
        hanging_up.sendall(f"POST /notes/new/ HTTP/1.1\r\n{head}\r\n".encode() + request.content)
        time.sleep(0.01)

    note = script.post("/notes/new/", form)

    assert set(re.findall(r"/notes/[0-9a-f-]{36}/", script.get("/notes/").text)) == {note}


def test_the_fight_form_survives_modes_typing_and_back(page, script):
    page.goto("/fights/new/")
    page.fill("[name=topic]", "Tea beats coffee.")
    page.get_by_text("Refereed", exact=False).first.click()
    page.fill("[name=referee_model]", "local/delta")
    page.keyboard.press("Escape")
    slow_down(page)

    page.check("[value=free-for-all]", force=True)
    page.locator("[name=fighters-0-position]").press_sequentially("Meanwhile", delay=60)
    expect(page.locator("#referee")).to_have_count(0)
    page.check("[value=tournament]", force=True)
    page.fill("[name=fighters-3-position]", "Fourth")
    button(page, "Set up the fight").click()
    page.wait_for_url(re.compile(r"/fights/[0-9a-f-]{36}/"))
    draft = page.url

    page.go_back()
    expect(page.locator("[name=fighters-3-position]")).to_have_value("Fourth")
    expect(page.locator("[name=referee_model]")).to_have_value("local/delta")
    page.fill("[name=topic]", "Coffee beats tea.")
    button(page, "Set up the fight").click()

    page.wait_for_url(draft)
    saved = script.export(draft)
    assert (saved["topic"], saved["mode"]) == ("Coffee beats tea.", "tournament")
    assert (saved["fighters"][0]["position"], saved["referee_model"]) == ("Meanwhile", "local/delta")


def test_the_badge_unlocks_over_the_page(page, script):
    script.create_vault()
    script.post("/vault/lock/")
    page.goto("/chats/new/")
    page.set_input_files(
        "[name=files]", {"name": "a.png", "mimeType": "image/png", "buffer": picture().read()}
    )

    page.get_by_role("link", name="Vault locked").click()
    page.get_by_label("Vault password").fill("not the password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("That is not the vault")
    page.get_by_label("Vault password").fill(VAULT_PASSWORD)
    with page.expect_request(lambda request: request.method == "POST") as posted:
        page.keyboard.press("Enter")

    expect(page.get_by_role("link", name="Vault open")).to_be_focused()
    expect(button(page, "Remove a.png")).to_be_visible()
    assert VAULT_PASSWORD not in posted.value.post_data


def test_a_half_typed_question_and_the_focus_outlast_the_fight(page, script, provider):
    gate = threading.Event()
    provider.script("alpha", Says("So far", gate=gate))
    page.goto(script.start_fight(max_rounds=2))
    page.get_by_text("Cross-examine the fighters").click()
    page.get_by_label("Your question").fill("But wh")
    button(page, "Stop").focus()

    gate.set()

    expect(page.locator("#bar")).to_contain_text("Finished")
    expect(page.locator("#bar:focus-within")).to_have_count(1)
    expect(page.get_by_label("Your question")).to_be_visible()
    expect(page.get_by_text("No round is left")).to_be_visible()


def test_the_focus_stays_near_when_its_button_goes(page, script, provider):
    provider.script("alpha", hangs("So far"))
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    page.goto(chat)
    prompt = page.get_by_role("textbox", name="Prompt")
    prompt.fill("Hello.")

    for name in ["Send", "Stop"]:
        expect(button(page, name)).to_be_enabled()
        button(page, name).press("Enter")
        expect(button(page, name)).to_have_count(0)
        expect(prompt).to_be_focused()

    script.post(f"{chat}arena/", {"model": ["local/beta", "local/gamma"]})
    script.post(f"{chat}send/", {"prompt": "Compare."})
    expect(button(page, "Send")).to_be_visible()
    expect(button(page, "Promote to chat").last).to_be_enabled()
    button(page, "Promote to chat").last.press("Enter")
    expect(prompt).to_be_focused()

    page.goto("/fights/new/?mode=free-for-all")
    button(page, "Add a fighter").click()
    last = page.get_by_role("button", name="Remove fighter 3")
    expect(last).to_be_enabled()
    page.get_by_role("button", name="Remove fighter").last.press("Enter")
    expect(page.locator("#lineup .corners:focus")).to_have_count(1)
