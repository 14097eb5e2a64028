from datetime import timedelta

import pytest
from django.utils import timezone

from providers.catalogue import choices
from providers.models import OfferedModel
from streams.models import Charge, Pool, Reply, SiteDay
from tests.streams.money.support import (
    CENT,
    OPERATOR_KEY,
    assert_books_balance,
    cap_the_day,
    cents_left,
    give,
    pooled_connection,
    site_cents,
    start_fight,
    start_run,
)
from tests.support.forms import PASSWORD
from tests.support.provider import Raw, Says, refuses
from tests.support.runs import drive_all


@pytest.fixture(autouse=True)
def three_cents_a_call(provider):
    provider.default = lambda request: Says("One two three.")


def test_a_user_with_no_key_and_no_vault_fights_on_credits(user, owner, pooled, provider):
    give(user, 100)
    assert "pay for the pooled models" in owner.get("/").text

    address = start_fight(owner)
    drive_all()

    export = owner.get(f"{address}export.json").json()
    assert (export["status"], export["cost_usd"]) == ("finished", "0.06")
    assert [fighter["model"] for fighter in export["fighters"]] == ["pooled/alpha", "pooled/beta"]
    assert {request.headers["authorization"] for request in provider.requests} == {f"Bearer {OPERATOR_KEY}"}
    assert (cents_left(user), site_cents()) == (94, 6)
    assert_books_balance(user)


def test_signing_up_brings_the_grant(client, transactional_db, django_user_model):
    Pool.objects.create(pk=1, signup_grant_nanos=50 * CENT)

    client.post("/accounts/signup/", {"username": "new", "password1": PASSWORD, "password2": PASSWORD})

    assert cents_left(django_user_model.objects.get(username="new")) == 50


def test_empty_credits_pause_a_fight_and_a_grant_lets_it_resume(user, owner, pooled, provider):
    give(user, 12)
    address = start_fight(owner, rounds=4)
    drive_all()

    export = owner.get(f"{address}export.json").json()
    assert (export["status"], export["pause_reason"], len(provider.requests)) == ("paused", "credits", 1)
    assert "staff for more" in owner.get(address).text

    give(user, 100)
    owner.post(f"{address}resume/")
    drive_all()

    assert [turn["status"] for turn in owner.get(f"{address}export.json").json()["turns"]] == ["done"] * 4
    assert cents_left(user) == 100


@pytest.mark.parametrize("arena", [{}, {"model": ["pooled/alpha", "pooled/beta"], "blind": "on"}])
def test_empty_credits_end_a_chat_reply_with_a_message(owner, pooled, provider, arena):
    address = owner.post("/chats/new/", {"model": "pooled/alpha"}).url
    assert owner.post(f"{address}arena/", arena).status_code == 302

    owner.post(f"{address}send/", {"prompt": "Hello"})
    drive_all()

    assert "credits you have left" in owner.get(address).text
    assert not provider.requests


def test_the_daily_cap_pauses_a_fight_until_the_next_day(user, owner, pooled):
    give(user, 100)
    cap_the_day(12)
    address = start_fight(owner)
    drive_all()
    assert owner.get(f"{address}export.json").json()["pause_reason"] == "daily_cap"

    with pytest.MonkeyPatch.context() as patch:
        tomorrow = timezone.localdate() + timedelta(days=1)
        patch.setattr(timezone, "localdate", lambda: tomorrow)
        owner.post(f"{address}resume/")
        drive_all()

    assert owner.get(f"{address}export.json").json()["status"] == "finished"
    assert [day.spent_nanos for day in SiteDay.objects.all()] == [3 * CENT, 3 * CENT]


def test_the_operator_absorbs_an_overrun(user, pooled, provider):
    give(user, 10)
    provider.script("alpha", Says("Brief.", usage=(1, 25)))

    start_run(user)
    drive_all()

    assert (cents_left(user), site_cents(), SiteDay.objects.get().absorbed_nanos) == (0, 25, 15 * CENT)
    assert "The site paid the difference" in Reply.objects.get().notices[0]
    assert_books_balance(user)


def test_users_pay_the_operators_price_and_not_the_providers(user, pooled, provider):
    give(user, 100)
    stream = (
        b'data: {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}\n\n'
        b'data: {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": 2, "cost": 0.07}}\n\n'
        b"data: [DONE]\n\n"
    )
    provider.script("alpha", Raw(200, stream, content_type="text/event-stream"))

    start_run(user)
    drive_all()

    assert cents_left(user) == 98


def test_a_free_pooled_model_needs_no_credits(user, pooled):
    OfferedModel.objects.update(output_price=0, site_input_price=0, site_output_price=0)
    cap_the_day(0)

    start_run(user)
    drive_all()

    assert Reply.objects.get().status == "done"


@pytest.mark.parametrize("status", [400, 401, 402, 404])
def test_the_operators_errors_and_addresses_reach_no_user(user, owner, pooled, provider, status):
    give(user, 100)
    provider.default = lambda request: refuses(status, f"org-acme at {provider.url} said no")

    address = start_fight(owner)
    drive_all()

    pages = [address, f"{address}export.json", "/settings/", "/providers/"]
    seen = "".join(owner.get(page).text for page in pages)
    assert Reply.objects.filter(status="failed").exists()
    assert not [secret for secret in ["org-acme", provider.url, "house-account"] if secret in seen]
    assert cents_left(user) == 100
    pooled.refresh_from_db()
    assert pooled.last_failed_at
    # An answer to a bad request may quote the prompt, so not even staff get it.
    assert ("org-acme" in pooled.last_failure) == (status != 400)


@pytest.mark.parametrize("written", ["pooled/gamma", "pooled/beta", "house-account/alpha"])
def test_only_offered_models_can_be_picked(user, pooled, written):
    OfferedModel.objects.filter(model_id="beta").update(is_offered=False)

    with pytest.raises(choices.ModelUnavailable):
        choices.resolve(user, written)
    assert [str(choice) for choice in choices.choices(user) if "pooled" in str(choice)] == ["pooled/alpha"]


def test_a_withdrawn_model_is_not_called(user, pooled, provider):
    give(user, 100)
    start_run(user)
    OfferedModel.objects.update(is_offered=False)

    drive_all()

    assert "does not offer" in Reply.objects.get().error
    assert not provider.requests


def test_a_model_that_moved_to_another_connection_goes_on(user, pooled, provider):
    give(user, 100)
    start_run(user)
    other = pooled_connection(provider, "second")
    OfferedModel.objects.update(connection=other)
    pooled.delete()

    drive_all()

    assert (Reply.objects.get().status, Charge.objects.get().connection_id) == ("done", other.pk)


def test_a_suspended_account_spends_nothing(user, pooled, provider, django_user_model):
    give(user, 100)
    start_run(user)
    django_user_model.objects.update(is_active=False)

    drive_all()

    assert not provider.requests
