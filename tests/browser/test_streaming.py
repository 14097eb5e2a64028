import threading

import pytest
from playwright.sync_api import expect

from tests.support.forms import VAULT_PASSWORD
from tests.support.provider import Says, hangs

pytestmark = pytest.mark.slow


def numbers(first, last):
    return "".join(f" {n}\n\n" if n % 30 == 0 else f" {n}" for n in range(first, last + 1))


def test_a_reload_mid_turn_shows_every_word_once(page, script, provider):
    provider.script("alpha", Says(numbers(1, 200), delay=0.02, gate=threading.Event()))
    page.goto(script.start_fight())
    expect(page.locator(".prose")).to_contain_text("50")

    page.reload()

    # The turn never ends, so this is the streamed text and not the saved one.
    expect(page.locator(".prose")).to_contain_text("200")
    assert page.locator(".prose").inner_text().split() == numbers(1, 200).split()


def test_the_page_stays_put_for_a_reader_who_has_scrolled_away(page, script, provider):
    gate = threading.Event()
    provider.script("alpha", Says("Line.\n\n" * 60, gate=gate, rest="More.\n\n" * 60 + "End."))
    page.goto(script.start_fight(max_rounds=1))
    expect(page.locator(".prose p")).to_have_count(60)
    page.evaluate("scrollTo(0, 500)")
    being_read = page.locator(".prose p").nth(10)
    place = being_read.bounding_box()["y"]

    gate.set()

    expect(page.locator("#bar")).to_contain_text("Finished")
    assert being_read.bounding_box()["y"] == pytest.approx(place, abs=1)


def test_a_selection_survives_the_stream_and_its_end(page, script, provider):
    gate = threading.Event()
    provider.script("alpha", Says("Chosen words and", delay=0.3, gate=gate, rest=" then more.\n\nAnd more."))
    page.goto(script.start_fight(max_rounds=1))
    expect(page.locator(".prose")).to_have_text("Chosen words and")
    page.evaluate(
        "const text = document.querySelector('.prose p').firstChild;"
        "getSelection().setBaseAndExtent(text, 0, text, 6)"
    )

    gate.set()

    expect(page.locator("#bar")).to_contain_text("Finished")
    assert page.evaluate("getSelection().toString()") == "Chosen"


def test_markup_from_a_model_stays_text_and_code_can_be_copied(page, script, provider):
    attack = '<img src=x onerror=alert(1)> <p hx-swap-oob="delete:#bar">x</p>'
    provider.script("alpha", Says(f"{attack}\n\n```python\nif a < b:\n    pass\n```", delay=0.02))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(script.start_fight(max_rounds=1))
    expect(page.locator("#bar")).to_contain_text("Finished")

    page.locator(".copy-code").click()

    expect(page.locator(".prose > p")).to_have_text(attack)
    assert page.evaluate("navigator.clipboard.readText()") == "if a < b:\n    pass\n"


def test_stop_keeps_the_text_and_hangs_up(page, script, provider):
    provider.script("alpha", hangs("So far"))
    page.goto(script.start_fight())
    expect(page.locator(".prose")).to_have_text("So far")

    page.get_by_role("button", name="Stop").click()

    expect(page.locator(".turn")).to_contain_text("Stopped")
    expect(page.locator(".prose")).to_have_text("So far")
    assert provider.requests[0].hung_up.wait(30)


def test_a_vault_made_by_a_script_opens_in_the_browser_and_the_prompt_is_kept(page, script, provider):
    script.create_vault()
    script.connect(provider, "keyed", api_key="sk-1")
    page.goto(script.post("/chats/new/", {"model": "keyed/alpha"}))
    script.post("/vault/lock/")
    page.get_by_label("Prompt", exact=True).fill("Keep this.")
    page.keyboard.press("Enter")

    page.get_by_label("Vault password").fill(VAULT_PASSWORD)
    page.keyboard.press("Enter")

    expect(page.get_by_label("Prompt", exact=True)).to_have_value("Keep this.")
    expect(page.get_by_role("link", name="Vault open")).to_be_visible()


def test_long_code_is_whole_while_it_streams_and_coloured_once_it_ends(page, script, provider):
    code = "".join(f"if a < {n} and b > '&{n}':\n    return {n}\n\n" for n in range(60))
    gate = threading.Event()
    provider.script("alpha", Says(f"```python\n{code}", delay=0.002, gate=gate, rest="```\n\nDone."))
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    page.goto(chat)
    script.post(f"{chat}send/", {"prompt": "Write it."})
    shown = page.locator(".prose code")

    expect(shown).to_contain_text("return 59")
    assert shown.text_content().strip() == code.strip()
    gate.set()

    expect(page.locator(".prose:not([data-live]) .line")).to_have_count(180)
    assert (shown.text_content(), shown.locator(".k").count()) == (code, 120)
    shown.locator(".k").first.evaluate("word => window.word = word")
    script.post(f"{chat}send/", {"prompt": "Thanks."})
    expect(page.locator(".prose:not([data-live])")).to_have_count(2)
    assert page.evaluate("word.isConnected")
