import re
from datetime import timedelta

import pytest
from django.contrib.auth.hashers import make_password
from django.core import mail
from django.db import connection
from django.test import Client
from django.utils import timezone

from api import tokens
from api.models import Token
from feed import moderation
from tests.api.support import FIGHT, Api, token_for
from tests.support.forms import PASSWORD
from tests.support.provider import Says
from tests.support.runs import drive_all

PAID = FIGHT | {"fighters": [{"model": "local/paid", "max_tokens": 50}] * 2, "start": True}


def secret_in(response):
    return re.search(r"spr_\w{64}", response.text)[0]


def works(api):
    return api.send("GET", "token").status_code == 200


def test_a_token_is_shown_once_and_stored_nowhere(owner, user):
    response = owner.post("/settings/tokens/", {"name": "<b>CI</b>", "scope": "run", "days": 30, "once": "a"})
    secret = secret_in(response)

    assert "no-store" in response["Cache-Control"]
    assert Api(secret).get("token")["name"] == "<b>CI</b>"
    assert user.tokens.get().expires_at.date() == (timezone.now() + timedelta(days=30)).date()
    listed = owner.get("/settings/tokens/").text
    assert "&lt;b&gt;CI" in listed
    assert "Last used" in listed
    assert secret[4:] not in listed + str(owner.cookies)
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            assert secret[4:] not in repr(
                [[bytes(v) if isinstance(v, memoryview) else v for v in row] for row in cursor.fetchall()]
            )


def test_the_form_offers_a_token_that_only_reads_and_expires(owner):
    page = owner.get("/settings/tokens/").text

    assert re.search(r'name="days" value="90"', page)
    assert re.search(r'<option value="(\w+)"', page)[1] == "read"


def test_reloading_the_page_of_a_new_token_makes_no_other(owner, user):
    for _ in range(2):
        owner.post("/settings/tokens/", {"name": "CI", "once": "a"})

    assert [token.scope for token in user.tokens.all()] == ["read"]


@pytest.mark.parametrize(
    "fields", [{"name": " "}, {"name": "x" * 61}, {"scope": "admin"}, {"days": 0}, {"days": 10**9}]
)
def test_a_bad_form_makes_no_token(owner, fields):
    response = owner.post("/settings/tokens/", {"name": "CI"} | fields)

    assert response.status_code == 400
    assert not Token.objects.exists()


def test_an_account_has_a_limited_number(owner, user, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 1)
    token_for(user)

    assert owner.post("/settings/tokens/", {"name": "More"}).status_code == 409


def test_a_revoked_or_expired_token_stops_working(owner, user, api):
    owner.post(f"/settings/tokens/{user.tokens.get().pk}/revoke/")
    assert api.refusal("GET", "token") == (401, "invalid_token", None)

    brief = Api(token_for(user, days=1))
    assert works(brief)
    user.tokens.update(expires_at=timezone.now())
    assert not works(brief)
    assert "Expired" in owner.get("/settings/tokens/").text


def test_a_suspension_ends_tokens_for_good(user, api, stranger):
    moderation.suspend(user, stranger.user, "Spam.")
    type(user).objects.update(is_active=True)

    assert not works(api)


def test_a_password_reset_ends_tokens(user, api, settings):
    settings.MAIL = True
    type(user).objects.update(email="ada@example.com")
    visitor = Client()
    visitor.post("/accounts/password/reset/", {"email": "ada@example.com"})
    assert works(api)

    page = visitor.get(re.search(r"/accounts/\S+", mail.outbox[-1].body)[0]).url
    visitor.post(page, {"password1": "another long one", "password2": "another long one"})

    assert not works(api)


def test_signing_in_and_out_leaves_tokens_even_when_the_hash_is_upgraded(user, api):
    weak = make_password(PASSWORD, salt="a")
    type(user).objects.update(password=weak)
    browser = Client()

    browser.post("/accounts/login/", {"login": "ada", "password": PASSWORD})
    browser.post("/accounts/logout/")

    assert type(user).objects.get().password != weak
    assert works(api)


def test_a_token_opens_no_page(api):
    for address in [
        "/settings/tokens/",
        "/settings/",
        "/vault/unlock/",
        "/providers/",
        "/settings/delete/",
    ]:
        assert api.client.get(address).url.startswith("/accounts/login/")


def test_keys_are_used_only_while_the_vault_is_open(owner, user, api, keyed, provider):
    models = [{"model": "keyed/alpha"}] * 2
    owner.post("/vault/lock/")

    assert api.get("token")["vault_is_open"] is False
    for address, body in {
        "fights": FIGHT | {"fighters": models, "start": True},
        "comparisons": {"prompt": "Hello.", "columns": models},
        "chats": {"prompt": "Hello.", "model": "keyed/alpha"},
    }.items():
        assert api.refusal("POST", address, body) == (423, "vault_locked", None)
    assert [user.fights.count(), user.chats.count(), user.runs.count()] == [0, 0, 0]


def test_each_token_has_its_own_spend_which_outlives_the_fight(owner, user, api, local, provider):
    provider.default = lambda request: Says("Yes.", usage=(10, 5))
    other = Api(token_for(user))
    first = api.post("fights", PAID | {"memo_model": "local/alpha"})["id"]
    draft = other.post("fights", PAID | {"start": False})["id"]
    owner.post(f"/fights/{draft}/start/")
    drive_all()
    other.post(f"fights/{draft}/more", {"rounds": 1})
    drive_all()
    api.send("DELETE", f"fights/{first}")

    assert [each.get("token")["spent_usd"] for each in (api, other)] == ["0.04", "0.02"]
    assert api.get("spend")["cost_usd"] == "0.1"
    assert "$0.04 spent" in owner.get("/settings/tokens/").text


def test_every_kind_of_call_counts_as_its_tokens(user, ids):
    assert set(user.charges.values_list("reply__purpose", "token_id")) == {
        (purpose, user.tokens.get().pk) for purpose in ["speech", "verdict", "memo", "ledger", "column"]
    }


@pytest.mark.parametrize(
    ("fields", "said"), [({"days": 90}, "It expires in 90 days."), ({}, "It lasts until you revoke it.")]
)
def test_a_new_token_says_how_long_it_lasts(owner, user, fields, said):
    assert said in owner.post("/settings/tokens/", {"name": "CI", **fields}).text
    assert (user.tokens.get().expires_at is None) == (not fields)
