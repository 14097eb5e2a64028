import io
import re
import threading

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.arena.support import picture
from tests.support.forms import API_KEY, VAULT_PASSWORD
from tests.support.provider import Says, hangs
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

CODE = (
    "```python\n" + "result = merge(left, right, key=lambda item: item.rank, reverse=True)\n" * 60 + "```\n\n"
)
TABLE = "| Way | Time | Memory | Stable | Notes |\n|---|---|---|---|---|\n" + "| a | b | c | d | e |\n" * 20


def prompt_box(page):
    return page.get_by_label("Prompt", exact=True)


def send(page, text):
    prompt_box(page).fill(text)
    page.keyboard.press("Enter")


def test_four_long_columns_are_stopped_reloaded_promoted_mid_stream_and_carried_on(page, script, provider):
    gate = threading.Event()
    first, last = (" ".join(map(str, numbers)) for numbers in (range(1, 151), range(151, 201)))
    provider.script("alpha", hangs(CODE + TABLE))
    provider.script("beta", Says(f"{CODE}{TABLE}\n{first}", delay=0.004, gate=gate, rest=f" {last}"))
    provider.script("gamma", hangs(CODE + "Losing words"))
    provider.script("delta", Says(CODE + TABLE))
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    script.post(f"{chat}arena/", {"model": [f"local/{name}" for name in ["alpha", "beta", "gamma", "delta"]]})
    page.goto(chat)
    send(page, "Merge two lists")
    columns = page.locator(".column")
    expect(columns.nth(0).locator("tbody tr")).to_have_count(20)
    for column in columns.all():
        expect(column.locator("h2")).to_be_in_viewport(ratio=1)
        expect(column.get_by_role("button", name="Promote to chat")).to_be_in_viewport(ratio=1)

    reading = columns.nth(2).locator(".column-body")
    expect(reading).to_contain_text("Losing words")
    reading.evaluate("body => body.scrollTop = 100")
    columns.nth(0).get_by_role("button", name="Stop").click()
    expect(columns.nth(0)).to_contain_text("Stopped")
    assert reading.evaluate("body => body.scrollTop") == 100

    page.reload()
    expect(columns.get_by_role("button", name="Stop")).to_have_count(2)
    page.set_viewport_size({"width": 390, "height": 800})
    assert len({column.bounding_box()["x"] for column in columns.all()}) == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    columns.nth(1).get_by_role("button", name="Promote to chat").click()
    expect(columns).to_have_count(0)
    expect(page.locator(".answer .prose > p")).to_have_text(first)
    gate.set()
    expect(page.locator(".answer .prose > p")).to_have_text(f"{first} {last}")
    send(page, "Go on")
    expect(page.locator(".answer .prose").nth(1)).to_have_text("Answer number 5.")
    assert provider.requests[-1].body["model"] == "beta"
    assert "Losing" not in provider.requests[-1].text


def test_the_composer_keeps_a_draft_completes_notes_and_takes_images(page, script, provider):
    script.post("/notes/import/", files={"files": ("Boiler care.md", b"Service it in March.")})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/chats/new/")
    page.get_by_role("switch", name="Notes").uncheck()
    box = prompt_box(page)
    box.press_sequentially("See @boi")
    expect(page.get_by_role("option", name="Boiler care")).to_be_visible()
    box.press("Enter")
    box.press("Shift+Enter")
    box.press_sequentially("ni")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.reload()
    expect(box).to_have_value("See @Boiler care \nni")
    assert provider.requests == []

    for event, holder in {"paste": "clipboardData", "drop": "dataTransfer"}.items():
        box.evaluate(
            """(box, [type, holder, bytes]) => {
                const data = new DataTransfer();
                data.items.add(new File([new Uint8Array(bytes)], `${type}.png`));
                box.dispatchEvent(Object.assign(new Event(type, {bubbles: true}), {[holder]: data}));
            }""",
            [event, holder, list(picture().read())],
        )
    provider.script("alpha", Says("**March**."))
    box.press("Enter")

    page.get_by_label("Copy the answer").click()
    expect(page.locator(".copied")).to_have_count(1)
    assert page.evaluate("navigator.clipboard.readText()") == "**March**."
    assert provider.requests[0].text.count("data:image/png") == 2
    assert "<note title" in provider.requests[0].text
    page.goto("/chats/new/")
    expect(box).to_have_value("")


def test_a_late_frame_leaves_a_finished_answer_alone(page, script, provider):
    provider.script("alpha", Says("Finished."))
    chat = script.post("/chats/new/", {"model": "local/alpha", "prompt": "Go."})
    wait_until(lambda: script.export(chat)["messages"][-1]["status"] == "done")
    sockets = []
    page.route_web_socket(f"**/ws{chat}*", lambda socket: sockets.append(socket))
    page.goto(chat)
    reply = page.locator(".answer .prose").get_attribute("id")[1:]
    wait_until(lambda: page.evaluate("true") and sockets)

    swaps = [f"type:#t{reply}", f"innerHTML:#f{reply}", f"innerHTML:#w{reply}"]
    late = "".join(f'<p hx-swap-oob="{swap}">Stale</p>' for swap in swaps)
    sockets[0].send(f'<!--1-->{late}<p hx-swap-oob="innerHTML:#announcer">Arrived</p>')

    expect(page.locator("#announcer")).to_have_text("Arrived")
    expect(page.locator(".answer")).not_to_contain_text("Stale")


def test_promote_keeps_the_focus_when_its_column_finishes(page, script, provider):
    gate = threading.Event()
    provider.script("alpha", Says("Almost", gate=gate, rest=" done."))
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    script.post(f"{chat}arena/", {"model": ["local/alpha", "local/beta"]})
    script.post(f"{chat}send/", {"prompt": "Go."})
    page.goto(chat)
    column = page.locator(".column").first
    column.get_by_role("button", name="Promote to chat").focus()

    gate.set()

    expect(column.get_by_role("button", name="Retry")).to_be_visible()
    expect(column.get_by_role("button", name="Promote to chat")).to_be_focused()


def test_a_new_chat_keeps_its_attached_notes_while_the_vault_is_unlocked(page, script, provider):
    script.post("/notes/import/", files={"files": ("Boiler care.md", b"Service it in March.")})
    script.create_vault()
    script.connect(provider, "keyed", api_key=API_KEY)
    script.post("/vault/lock/")
    page.goto("/chats/new/")
    page.get_by_role("combobox", name="Model").fill("keyed alpha")
    page.get_by_role("option", name="keyed/alpha").click()
    prompt_box(page).press_sequentially("See @boi")
    page.get_by_role("option", name="Boiler care").click()
    prompt_box(page).press("Enter")

    page.fill("[name=password]", VAULT_PASSWORD)
    page.keyboard.press("Enter")

    expect(prompt_box(page)).to_have_value("See @Boiler care ")
    expect(page.get_by_role("button", name="Remove @Boiler care")).to_be_visible()


def test_the_model_the_title_and_the_last_prompt_change_in_place(page, script, provider):
    page.goto(script.post("/chats/new/", {"model": "local/alpha", "prompt": "Tpyo"}))
    page.get_by_role("combobox", name="Model").fill("gam")
    with page.expect_response(lambda response: response.url.endswith("/settings/")):
        page.get_by_role("option", name="local/gamma").click()
    page.get_by_label("Edit the last prompt").click()
    page.locator("dialog textarea").fill("Typo")
    page.get_by_role("button", name="Send again").click()
    expect(page.locator(".question")).to_have_text("Typo")
    expect(page.locator(".answer .model-name")).to_have_text("local/gamma")

    page.get_by_label("Chat settings").click()
    page.get_by_label("Title").fill("Spelling")
    page.keyboard.press("Enter")
    expect(page.locator(".chat-links [aria-current=page]")).to_have_text("Spelling")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Chat settings").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("The chat is deleted.")).to_be_visible()


def test_no_frame_of_a_blind_comparison_tells_its_models(page, script, provider):
    gate, frames = threading.Event(), []
    provider.default = lambda request: Says("Some words " * 15, 0.05, gate, "End.", reasoning="Secret")
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    script.post(f"{chat}arena/", {"model": ["local/alpha", "local/paid"], "blind": "on"})
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.goto(chat)
    send(page, "Hi")
    expect(page.locator(".column .prose")).to_contain_text(["words", "words"])
    page.reload()
    gate.set()
    expect(page.get_by_role("button", name="Retry")).to_have_count(2)

    seen = "".join(frames) + page.content()
    assert "Some" in "".join(frames)
    assert re.findall(r".{0,60}(?:alpha|paid|Secret|\$\d|tokens/s).{0,20}", seen) == []
    page.get_by_role("button", name="Tie").click()
    expect(page.locator(".column h2", has_text="local/paid")).to_be_visible()


def test_what_was_entered_on_a_new_chat_moves_into_its_arena(page, script, provider):
    page.goto("/chats/new/")
    prompt_box(page).fill("Typed first")
    page.set_input_files(
        "[name=files]", {"name": "a.png", "mimeType": "image/png", "buffer": picture().read()}
    )
    page.get_by_label("Set a system prompt").click()
    page.locator("#first-system-prompt").fill("Be terse.")
    page.get_by_role("button", name="Done").click()
    page.get_by_role("link", name="Arena", exact=True).click()
    page.get_by_role("button", name="Start arena").click()
    expect(page.get_by_text("One prompt, 2 answers")).to_be_visible()
    expect(prompt_box(page)).to_have_value("Typed first")

    page.get_by_role("button", name="Send").click()

    expect(page.get_by_role("button", name="Retry")).to_have_count(2)
    assert all(part in provider.requests[0].text for part in ["Typed first", "Be terse.", "data:image/png"])


def test_a_reload_keeps_photos_once_and_brings_back_nothing_that_was_discarded(page, script, provider):
    photo = io.BytesIO()
    Image.effect_noise((3000, 2000), 60).save(photo, "JPEG", quality=95)
    script.create_vault()
    script.connect(provider, "keyed", api_key=API_KEY)
    script.post("/vault/lock/")
    chat = script.post("/chats/new/", {"model": "keyed/alpha"})
    page.goto(chat)
    chips = page.locator("#attached li")

    def attach(name, kind, content):
        page.set_input_files("[name=files]", {"name": name, "mimeType": kind, "buffer": content})
        wait_until(lambda: name in page.evaluate("JSON.stringify(sessionStorage)"))

    attach("big.jpg", "image/jpeg", photo.getvalue())
    attach("dot.png", "image/png", picture().read())
    page.reload()
    expect(chips).to_have_text(["big.jpg", "dot.png"])
    send(page, "Second thoughts")
    page.wait_for_url("**/vault/unlock/**")
    page.goto(chat)
    expect(chips).to_have_text(["big.jpg", "dot.png"])

    page.route("**/discard/", lambda route: None, times=2)  # The reload comes before the server has heard.
    prompt_box(page).fill("")
    page.get_by_role("button", name="Remove").last.click()
    page.reload()
    expect(chips).to_have_text(["big.jpg"])
    expect(prompt_box(page)).to_have_value("")
    wait_until(lambda: page.title() and "Second thoughts" not in script.get(chat).text)
    assert "dot.png" not in script.get(chat).text

    script.post("/vault/unlock/", {"password": VAULT_PASSWORD})
    send(page, "Look")
    expect(page.locator(".thumbnail")).to_have_attribute("width", "1568")
    page.reload()
    expect(chips).to_have_count(0)


def test_a_blind_column_says_why_it_waits_and_its_versions_are_an_arrow_away(page, script, provider):
    provider.script("alpha", Says("First try."), Says("Second try."))
    provider.script("beta", hangs())
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    script.post(f"{chat}arena/", {"model": ["local/alpha", "local/beta"], "blind": "on"})
    page.goto(chat)
    send(page, "Hi")
    expect(page.get_by_text("Waiting for the first words")).to_be_visible()
    expect(page.get_by_role("button", name="Promote to chat")).to_have_count(1)

    page.get_by_role("button", name="Retry").click()
    expect(page.get_by_text("Second try.")).to_be_visible()
    page.get_by_role("button", name="Earlier version").click()
    expect(page.get_by_text("First try.")).to_be_visible()
    page.get_by_role("link", name="Models").click()
    page.get_by_role("button", name="Start arena").click()
    page.get_by_role("button", name="Promote to chat").click()

    expect(page.locator(".answer .prose")).to_have_text("First try.")
