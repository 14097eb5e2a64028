import pytest
from playwright.sync_api import expect

from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def test_a_chosen_folder_is_imported_with_its_paths(page, script, tmp_path):
    files = {"Work/Plan.md": "See [[Home/Plan]].", "Home/Plan.md": "Dig the garden.", ".git/a.md": "no"}
    for name, text in files.items():
        path = tmp_path / "Vault" / name
        path.parent.mkdir(parents=True)
        path.write_text(text)
    page.goto("/notes/import/")

    page.get_by_label("A whole folder").set_input_files(tmp_path / "Vault")
    page.get_by_role("button", name="Import").click()

    expect(page.get_by_role("listitem").filter(has_text="Vault/.git")).to_contain_text("Skipped")
    page.get_by_role("link", name="Vault/Work/Plan.md").click()
    page.get_by_role("link", name="Home/Plan").click()
    expect(page.get_by_role("article")).to_have_text("Dig the garden.")


def test_a_prompt_set_is_run_and_judged_by_keyboard(page, script):
    form = {"prompts": "One?\nTwo?", "model": ["local/alpha", "local/beta"]}
    page.goto(script.post("/prompt-sets/new/", form))
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="Judge 2 prompts blind").click()

    for number, key in [(1, "b"), (2, "t")]:
        page.wait_for_url(f"**/{number}/judge/")
        page.keyboard.press(key)

    expect(page.get_by_role("main")).to_contain_text("on 1 prompt, lost on 0 and tied on 1")


def test_the_command_for_ci_can_be_copied(page, script):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(script.post("/prompt-sets/new/", {"prompts": "One?", "model": ["local/alpha", "local/beta"]}))
    page.get_by_role("button", name="Start").click()

    page.locator(".set-command").get_by_role("button", name="Copy").click()

    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "sparring eval prompts.txt -m custom/alpha -m custom/beta"


def test_passages_are_shown_before_they_go_and_can_be_unticked(page, script, provider):
    script.post("/notes/new/", {"title": "Boiler", "text": "The boiler is serviced in March by Warm Ltd."})
    script.post("/notes/new/", {"title": "Bills", "text": "We pay 90 to have the boiler serviced."})
    script.post("/notes/new/", {"title": "Keys", "text": "The spare key is under the heron."})
    page.goto("/chats/new/")
    prompt, offer = page.get_by_label("Prompt", exact=True), page.locator("#offer")

    prompt.fill("Where is the spare key?")
    page.get_by_role("switch", name="Notes").check()
    expect(offer).to_contain_text("under the heron")
    prompt.press("Enter")
    expect(page.get_by_label("Regenerate")).to_be_visible()

    page.route("**/chats/passages/", lambda route: route.fulfill(status=404))  # Send is pressed first.
    prompt.fill("When do we have the boiler serviced?")
    prompt.press("Enter")
    expect(offer).to_contain_text("Warm Ltd")
    assert len(provider.requests) == 1
    offer.get_by_label("Bills").uncheck()
    page.unroute("**/chats/passages/")
    page.reload()
    expect(offer.get_by_label("Bills")).not_to_be_checked()
    prompt.press("Enter")
    expect(page.locator(".passages")).to_have_count(2)
    expect(offer).to_have_text("")

    page.get_by_label("Edit the last prompt").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Where is my spare key?")
    expect(page.locator("#edit-offer")).to_contain_text("under the heron")
    page.get_by_role("button", name="Send again").click()
    wait_until(lambda: len(provider.requests) == 3)

    went = [[word for word in ["heron", "Warm", "pay 90"] if word in each.text] for each in provider.requests]
    assert went == [["heron"], ["Warm"], ["heron"]]
