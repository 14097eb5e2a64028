import re

import pytest
from django.test import Client

from accounts.adapter import AccountAdapter
from accounts.models import User
from tests.accounts.conftest import is_signed_in, sign_in, sign_up
from tests.support.environment import configure
from tests.support.forms import fight_form
from vault import unlock_lease

pytestmark = pytest.mark.django_db(transaction=True)


def test_only_the_first_account_of_a_personal_site_is_staff():
    sign_up(Client(), "first")
    sign_up(Client(), "second")

    rights = User.objects.order_by("username").values_list("is_staff", "is_superuser")
    assert list(rights) == [(True, True), (False, False)]


def test_the_first_account_of_a_public_site_is_not_staff(public, client):
    sign_up(client, is_staff="on", is_superuser="on")

    assert list(User.objects.values_list("is_staff", "is_superuser")) == [(False, False)]


def test_a_name_in_another_letter_case_is_taken(user, client):
    response = sign_up(client, "ADA")

    assert response.status_code == 400
    assert "That username is taken" in response.text
    assert 'value="ADA"' in response.text


def test_a_name_signs_in_in_any_letter_case(user, client):
    assert sign_in(client, "AdA").status_code == 302
    assert is_signed_in(client)


def test_a_name_taken_while_the_form_was_checked_is_a_conflict(user, client, monkeypatch):
    monkeypatch.setattr(AccountAdapter, "clean_username", lambda self, username, **options: username)

    assert sign_up(client, "Ada").status_code == 409
    assert User.objects.count() == 1


@pytest.mark.parametrize("name", ["", "a\0b", "😀", "x" * 100_000, "<b>", "a b"], ids=range(6))
def test_a_bad_name_is_refused_beside_its_field(client, name):
    response = sign_up(client, name)

    assert response.status_code == 400
    assert response.context["form"].errors.keys() == {"username"}
    assert sign_in(client, name).status_code == 400


@pytest.mark.parametrize("name", ["李小龍", "ليلى", "Émile"])
def test_a_name_may_be_in_any_script(client, name):
    sign_up(Client(), name)

    assert sign_in(client, name).status_code == 302


def test_closed_sign_up_makes_no_account_and_is_not_offered(settings, user, client):
    configure(settings, SPARRING_SIGN_UP="false")

    response = sign_up(client)

    assert response.status_code == 403
    assert "Sign-up is closed" in response.text
    assert User.objects.count() == 1
    for page in ["/", "/accounts/login/"]:
        assert "/accounts/signup/" not in client.get(page).text
    assert sign_in(client).status_code == 302


def test_a_suspended_account_is_told_so(user, client):
    User.objects.update(is_active=False)

    assert "suspended" in client.get(sign_in(client).url).text
    assert not is_signed_in(client)


def start_fight(owner, connection):
    models = [f"{connection.name}/paid"] * 2
    owner.post(owner.post("/fights/new/", fight_form(*models)).url + "start/")


def test_signing_out_asks_first_when_a_fight_needs_the_vault(user, owner, keyed):
    start_fight(owner, keyed)

    asked = owner.post("/accounts/logout/")

    assert asked.status_code == 409
    assert "Tea beats coffee." in asked.text
    assert unlock_lease.is_unlocked(user.pk)

    assert owner.post("/accounts/logout/", {"confirmed": "1"}).status_code == 302
    assert not is_signed_in(owner)
    assert not unlock_lease.is_unlocked(user.pk)


def test_signing_out_asks_first_when_only_the_referee_needs_the_vault(owner, local, keyed):
    form = fight_form(mode="refereed", referee_model="keyed/paid", budget_usd=50)
    owner.post(owner.post("/fights/new/", form).url + "start/")

    assert owner.post("/accounts/logout/").status_code == 409


def test_signing_out_does_not_ask_about_a_fight_without_keys(owner, local):
    start_fight(owner, local)

    assert owner.post("/accounts/logout/").status_code == 302
    assert not is_signed_in(owner)


def test_a_link_cannot_sign_someone_out(owner):
    assert owner.get("/accounts/logout/").status_code == 200
    assert is_signed_in(owner)


def test_no_public_name_can_pass_for_another(db):
    names = ["boss", "boss@x", "boss@y", "@boss", "b\u043ess", "boss\u3164", "@"]

    plain, *others = [User(username=name).public_name for name in names]

    assert plain == "boss"
    assert len({name.partition("#")[2] for name in others} - {""}) == len(others)
    assert "@" not in "".join(others)


@pytest.mark.parametrize("page", ["/feed/?tab=top", "/accounts/login/?next=/feed/%3Ftab%3Dtop"])
def test_the_headers_sign_up_returns_to_where_the_visitor_was(client, page):
    link = re.search(r'primary" href="(/accounts/signup/[^"]*)"', client.get(page).text)[1]
    back = re.search(r'name="next" value="([^"]*)"', client.get(link).text)[1]

    assert sign_up(client, next=back).url == "/feed/?tab=top"
