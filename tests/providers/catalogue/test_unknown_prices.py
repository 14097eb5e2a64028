"""A price that nobody knows is never taken for free. It is asked for once, where the need arises."""

import pytest

from providers.catalogue import choices
from providers.facts import FREE, Price
from providers.models import Correction
from streams.models import Reply
from tests.arena.support import ChatPage
from tests.fights.support import stage
from tests.support.forms import fight_form
from tests.support.runs import drive_all

BOX = 'data-url="/providers/model/price/?model=keyed%2Falpha"'


@pytest.fixture
def gateway(keyed):
    """On a private address, behind a key."""
    keyed.corrections.all().delete()
    return keyed


def enter_price(client, model="keyed/alpha", input_price="1", output_price="$2"):
    price = {"input_price": input_price, "output_price": output_price}
    return client.post(f"/providers/model/price/?model={model}", price)


def test_an_id_that_a_priced_gateway_does_not_list_has_no_price(user, local):
    local.corrections.create(model_id="added", vision=True)

    def prices():
        in_picker = {choice.model_id: choice.facts.price for choice in choices.choices_on([local])}
        return [choices.resolve(user, "local/other").facts.price, in_picker["added"], in_picker["alpha"]]

    assert prices() == [None, None, FREE]
    local.listed_models.filter(model_id="paid").delete()
    assert prices() == [FREE, FREE, FREE]


def test_the_fight_form_asks_and_keeps_what_was_typed(owner, gateway):
    form = fight_form("keyed/alpha", "keyed/paid", topic="A long question.")

    refused = owner.post("/fights/new/", form)

    assert (refused.status_code, refused.text.count(BOX)) == (400, 1)
    assert "A long question." in refused.text
    assert enter_price(owner).status_code == 302
    assert owner.post("/fights/new/", form).status_code == 302


@pytest.mark.parametrize("command", ["start", "resume"])
def test_a_fight_whose_model_has_lost_its_price_asks_for_it_once(owner, keyed, command):
    fight = stage(owner, "keyed/alpha", "keyed/alpha")
    if command == "resume":
        fight.post("start")
        fight.post("pause")
    Correction.objects.all().delete()

    assert fight.post(command, expect=409).text.count(BOX) == 1
    assert fight.page().count(BOX) == (command == "start")
    enter_price(owner)
    assert fight.run(command)["stop_reason"] == "max_rounds"


def test_a_set_asks_in_its_form_and_before_it_starts(owner, gateway):
    form = {"prompts": "One?", "model": ["keyed/alpha", "keyed/paid"], "max_tokens": 10}
    assert BOX in owner.post("/prompt-sets/new/", form).text
    enter_price(owner)
    address = owner.post("/prompt-sets/new/", form).url
    Correction.objects.all().delete()

    assert BOX in owner.get(address).text
    assert BOX in owner.post(f"{address}start/").text
    assert not Reply.objects.exists()


def test_a_chat_asks_only_under_a_monthly_cap_and_keeps_the_prompt(owner, gateway, provider):
    chat = ChatPage.start(owner, "keyed/alpha")
    chat.say("First.")
    assert Reply.objects.get().cost_nanos is None
    owner.post("/settings/spend/", {"monthly_cap_usd": "1"})

    assert BOX in chat.post("send", prompt="Second.", expect=409).text
    assert BOX in chat.post("regenerate", expect=409).text
    drive_all()
    assert len(provider.requests) == 1
    assert "Second.</textarea>" in owner.get(chat.address).text

    enter_price(owner)
    chat.say("Second.")
    assert Reply.objects.latest("created_at").cost_nanos > 0


def test_entering_a_price_keeps_the_other_corrections(user, owner, gateway):
    gateway.corrections.create(model_id="alpha", context_length=500)

    enter_price(owner, "keyed/ALPHA", "0,5")

    facts = choices.resolve(user, "keyed/alpha").facts
    assert (facts.price, facts.context_length) == (Price(0.5, 2), 500)


@pytest.mark.parametrize("typed", ["", "-1", "cheap", "1e30"])
def test_a_bad_price_is_refused(owner, gateway, typed):
    refused = enter_price(owner, output_price=typed)

    assert (refused.status_code, "Output:" in refused.text, Correction.objects.count()) == (400, True, 0)


def test_nobody_prices_someone_elses_model(stranger, gateway):
    assert enter_price(stranger).status_code == 404
