import threading

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import share_session
from tests.support.forms import API_KEY, PASSWORD, VAULT_PASSWORD
from tests.support.provider import Says

pytestmark = pytest.mark.slow


def test_from_sign_up_to_a_streamed_duel_to_a_promote(page, provider):
    gate = threading.Event()
    provider.script(
        "paid", Says("Cars choke **cities**.", gate=gate, rest=" Ban them."), Says("Shops need vans.")
    )
    page.goto("/")
    expect(page.get_by_text("Nothing here checks who is right")).to_be_visible()
    page.get_by_role("link", name="Start your first fight").click()
    page.fill("[name=username]", "newcomer")
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    page.get_by_role("button", name="Create the account").click()

    page.get_by_role("link", name="Create your vault").click()
    page.fill("[name=password1]", VAULT_PASSWORD)
    page.fill("[name=password2]", VAULT_PASSWORD)
    with page.expect_request(lambda request: request.method == "POST") as posted:
        page.get_by_role("button", name="Create the vault").click()
    assert "vault+password" not in posted.value.post_data
    expect(page.get_by_role("link", name="Vault open")).to_be_visible()

    page.get_by_role("link", name="Add a provider").click()
    page.select_option("[name=vendor]", "custom")
    page.fill("[name=base_url]", provider.url)
    page.fill("[name=api_key]", API_KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="paid", exact=True)).to_be_visible()

    page.goto("/")
    page.get_by_role("link", name="Cities should ban cars").click()
    for seat in range(2):
        page.fill(f"[name=fighters-{seat}-model]", "pai")
        page.get_by_role("option", name="custom/paid").click()
    expect(page.get_by_label("Mark the dodges").first).to_have_value("custom/paid")
    page.fill("[name=ledger_model]", "")
    page.fill("[name=max_rounds]", "2")
    page.get_by_role("button", name="Set up the fight").click()
    expect(page.get_by_text("Ready to start")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.set_viewport_size({"width": 1280, "height": 800})
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".turn .prose")).to_have_text(["Cars choke cities."])
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    gate.set()
    expect(page.locator(".turn .prose")).to_have_text(["Cars choke cities. Ban them.", "Shops need vans."])
    expect(page.locator("#bar")).to_contain_text("Finished")

    provider.script("alpha", Says("The loser's words."))
    provider.script("beta", Says("The winner's words."), Says("Carrying on."))
    page.goto("/chats/new/")
    page.get_by_role("link", name="Arena", exact=True).click()
    page.get_by_label("Model 1").fill("custom/alpha")
    page.get_by_label("Model 2").fill("custom/beta")
    page.keyboard.press("Enter")
    expect(page.get_by_text("One prompt, 2 answers")).to_be_visible()
    page.get_by_label("Prompt", exact=True).fill("Who is best?")
    page.keyboard.press("Enter")
    expect(page.locator(".column .prose")).to_have_text(["The loser's words.", "The winner's words."])
    page.get_by_role("button", name="Promote to chat").nth(1).click()
    expect(page.locator(".column")).to_have_count(0)
    page.get_by_label("Prompt", exact=True).fill("Go on.")
    page.keyboard.press("Enter")
    expect(page.locator(".answer .prose")).to_have_text(["The winner's words.", "Carrying on."])
    assert "loser" not in provider.requests[-1].text


def controls_in_sight(page):
    controls = page.locator("main :is(a, button, input, select, textarea, summary):not([aria-hidden])")
    return controls.evaluate_all("all => all.filter((each) => each.checkVisibility()).length")


def test_a_first_fight_takes_three_clicks_and_shows_no_more_controls_than_in_release_0_1(
    page, site, provider
):
    user = site.sign_up()
    share_session(page, user)
    page.goto("/")
    assert controls_in_sight(page) <= 9
    user.connect(provider)

    page.get_by_role("link", name="Cities should ban cars").click()
    for seat in range(2):
        page.fill(f"[name=fighters-{seat}-model]", "local/alpha")
    page.keyboard.press("Escape")
    assert controls_in_sight(page) <= 19
    page.get_by_role("button", name="Set up the fight").click()
    expect(page.get_by_text("Ready to start")).to_be_visible()
    assert controls_in_sight(page) <= 5
    page.get_by_role("button", name="Start").click()

    expect(page.locator(".turn .prose").first).to_contain_text("Answer number")
