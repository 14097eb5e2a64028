import pytest
from playwright.sync_api import expect

from tests.support.forms import API_KEY, VAULT_PASSWORD
from tests.support.provider import Says, refuses

pytestmark = pytest.mark.slow


def test_the_form_fits_its_vendor_and_keeps_the_key_while_the_vault_is_made(page, script, provider):
    page.goto("/providers/new/?vendor=groq")
    expect(page.get_by_label("Base URL")).to_be_hidden()
    expect(page.get_by_role("link", name="Get a key from Groq")).to_be_visible()

    page.get_by_label("Vendor").select_option("custom")
    page.get_by_label("Base URL").fill(provider.url.removesuffix("/v1"))
    page.get_by_label("API key").fill(API_KEY)
    page.get_by_role("button", name="Save").click()
    page.fill("[name=password1]", VAULT_PASSWORD)
    page.fill("[name=password2]", VAULT_PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("so is the key")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Test connection").click()

    expect(page.get_by_text("It works:")).to_be_visible()
    assert provider.requests[0].headers["authorization"] == f"Bearer {API_KEY}"


def test_the_picker_works_by_keyboard_and_shows_the_chosen_models_price(page, script):
    page.goto("/fights/new/")
    picker = page.locator(".picker:has([name=fighters-0-model])")

    picker.get_by_role("combobox").fill("pai")
    expect(picker.get_by_role("option", selected=True)).to_contain_text("local/paid")
    page.keyboard.press("Enter")

    expect(picker.get_by_role("combobox")).to_have_value("local/paid")
    expect(picker.get_by_role("listbox")).to_be_hidden()
    expect(picker.locator(".picker-chosen")).to_contain_text("$1,000 in, $2,000 out")


def test_the_page_counts_down_a_rate_limit_and_then_shows_the_answer(page, script, provider):
    provider.script("alpha", refuses(429, "Account 42", retry_after="5"), Says("At last."))
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    page.goto(chat)

    script.post(f"{chat}send/", {"prompt": "Hello."})

    expect(page.get_by_text("Trying again in")).to_be_visible()
    assert "Account 42" not in page.content()
    expect(page.locator(".prose", has_text="At last.")).to_be_visible()


@pytest.fixture
def gateway(script, provider):
    """Its models' prices are unknown."""
    script.create_vault()
    form = {"vendor": "custom", "name": "gate", "base_url": provider.url, "api_key": API_KEY}
    script.post("/providers/new/", form)


def test_the_fight_form_takes_an_unknown_price_on_the_spot(page, gateway):
    page.goto("/fights/new/")
    page.fill("[name=topic]", "Tabs beat spaces.")
    for seat, model in enumerate(["gate/alpha", "gate/beta"]):
        page.fill(f"[name=fighters-{seat}-model]", model)
        page.locator("[name=topic]").click()
    alpha, beta = (page.get_by_role("group", name=f"The price of gate/{name}") for name in ["alpha", "beta"])

    alpha.get_by_role("button", name="It is free").click()
    expect(page.locator(".picker-chosen").first).to_have_text("free")
    beta.get_by_label("Input").fill("3")
    beta.get_by_label("Output").fill("15")
    page.get_by_role("button", name="Set up the fight").click()

    expect(page.get_by_role("heading", name="Tabs beat spaces.")).to_be_visible()
    expect(page.locator(".cost")).to_contain_text("Likely cost")


def test_a_chat_under_a_cap_takes_an_unknown_price_and_keeps_the_prompt(page, script, gateway, provider):
    provider.script("alpha", Says("Priced at last."))
    script.post("/settings/spend/", {"monthly_cap_usd": "5"})
    page.goto(script.post("/chats/new/", {"model": "gate/alpha"}))
    page.get_by_label("Prompt", exact=True).fill("Hello.")
    page.keyboard.press("Enter")
    box = page.locator("#notices .price-box")

    box.get_by_label("Input").fill("3")
    box.get_by_label("Input").press("Enter")
    expect(box.get_by_role("alert")).to_contain_text("Output")
    box.get_by_label("Output").fill("15")
    box.get_by_label("Output").press("Enter")
    expect(page.locator("#notices")).to_contain_text("The price is saved")
    page.keyboard.press("Enter")

    expect(page.locator(".prose", has_text="Priced at last.")).to_be_visible()


def test_the_full_test_shows_its_cost_runs_and_gives_a_report_to_copy(page, script, provider):
    page.goto("/providers/")
    page.get_by_role("link", name="local", exact=True).click()
    page.get_by_role("link", name="Full test").click()
    page.get_by_label("Model").select_option("paid")
    expect(page.get_by_text("It will probably cost")).to_be_visible()
    page.get_by_label("Model").select_option("alpha")
    expect(page.get_by_text("costs nothing")).to_be_visible()

    page.get_by_role("button", name="Run the test").click()
    page.get_by_role("button", name="Copy the report").click()

    expect(page.get_by_text("The report is")).to_be_visible()
    expect(page.locator("#report")).to_contain_text("Text: passed")
