import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.forms import PASSWORD, VAULT_PASSWORD
from vault import crypto, unlock_lease
from vault.models import Credential, Vault


@pytest.fixture
def locked(user, vault):
    unlock_lease.lock(user.pk)


def test_creating_a_vault_opens_it_at_the_real_cost(user, owner):
    response = owner.post("/vault/create/", {"password1": VAULT_PASSWORD, "password2": VAULT_PASSWORD})

    assert response.status_code == 302
    assert unlock_lease.is_unlocked(user.pk)
    assert Vault.objects.values_list("memory_kib", "iterations", "lanes").get() == (65_536, 3, 4)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("too short", "too short", "at least 12"),
        ("long enough, one", "long enough, two", "differ"),
        ("x" * 1025, "x" * 1025, "at most 1024"),
        ("", "", "required"),
    ],
    ids=["short", "different", "long", "empty"],
)
def test_a_bad_new_password_is_refused(owner, first, second, message):
    response = owner.post("/vault/create/", {"password1": first, "password2": second})

    assert response.status_code == 400
    assert message in response.text
    assert not Vault.objects.exists()


def test_a_second_vault_cannot_replace_the_first(owner, vault):
    response = owner.post(
        "/vault/create/", {"password1": "another password", "password2": "another password"}
    )

    assert response.status_code == 409
    assert Vault.objects.get() == vault


def test_a_stretched_secret_opens_the_same_vault(user, owner, locked):
    owner.post("/vault/unlock/", {"secret": crypto.stretch(VAULT_PASSWORD, user.pk).hex()})

    assert unlock_lease.is_unlocked(user.pk)


@pytest.mark.parametrize("data", [{"password": "not the password"}, {"secret": "ab" * 32}])
def test_a_wrong_password_is_refused_and_not_echoed(user, owner, locked, data):
    response = owner.post("/vault/unlock/", data)

    assert response.status_code == 400
    assert "not the vault" in response.text
    assert next(iter(data.values())) not in response.text
    assert "no-store" in response["Cache-Control"]
    assert not unlock_lease.is_unlocked(user.pk)


@pytest.mark.parametrize(
    ("given", "expected"),
    [("/settings/", "/settings/"), ("https://evil.example/", "/"), ("//evil.example/", "/")],
)
def test_an_unlock_goes_back_only_within_the_site(owner, locked, given, expected):
    assert owner.post("/vault/unlock/", {"password": VAULT_PASSWORD, "next": given}).url == expected


def test_five_failures_bring_a_delay_that_doubles_and_never_a_lockout(user, owner, locked):
    def attempt(password):
        return owner.post("/vault/unlock/", {"password": password})

    def wait_it_out():
        Vault.objects.update(next_attempt_at=timezone.now() - timedelta(seconds=1))

    assert [attempt("wrong").status_code for _ in range(5)] == [400] * 5
    assert attempt(VAULT_PASSWORD).status_code == 429
    wait_it_out()
    attempt("wrong")
    assert 30 < int(attempt(VAULT_PASSWORD)["Retry-After"]) <= 60
    wait_it_out()

    assert attempt(VAULT_PASSWORD).status_code == 302
    assert Vault.objects.get().failed_attempts == 0


def test_even_right_passwords_are_rate_limited(owner, locked, settings):
    settings.ACCOUNT_RATE_LIMITS = {"vault_password": "2/m/user"}

    statuses = [owner.post("/vault/unlock/", {"password": VAULT_PASSWORD}).status_code for _ in range(3)]

    assert statuses == [302, 302, 429]


def test_a_busy_server_says_when_to_come_back_and_counts_no_failure(owner, locked, monkeypatch):
    monkeypatch.setattr(crypto, "_derivations", threading.Semaphore(0))
    monkeypatch.setattr(crypto, "DERIVATION_WAIT_SECONDS", 0)

    response = owner.post("/vault/unlock/", {"password": VAULT_PASSWORD})

    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert Vault.objects.get().failed_attempts == 0


def test_locking_takes_a_post(user, owner, vault):
    assert owner.get("/vault/lock/").status_code == 405
    assert unlock_lease.is_unlocked(user.pk)

    owner.post("/vault/lock/")

    assert not unlock_lease.is_unlocked(user.pk)


def test_changing_the_password_needs_the_old_one(owner, vault):
    new = {"password1": "another password", "password2": "another password"}

    assert owner.post("/vault/password/", {"password": "wrong", **new}).status_code == 400
    assert owner.post("/vault/password/", {"password": VAULT_PASSWORD, **new}).status_code == 302
    assert owner.post("/vault/unlock/", {"password": "another password"}).status_code == 302


def test_a_reset_needs_the_sign_in_password_and_takes_only_the_keys(user, owner, keyed):
    chat = owner.post("/chats/new/", {"model": "keyed/alpha"}).url
    assert owner.post("/vault/reset/", {"password": VAULT_PASSWORD}).status_code == 400
    assert Credential.objects.exists()

    owner.post("/vault/reset/", {"password": PASSWORD})

    assert not Vault.objects.exists()
    assert not Credential.objects.exists()
    assert user.connections.get() == keyed
    assert owner.get(chat).status_code == 200
