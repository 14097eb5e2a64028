import pytest

from tests.support.forms import API_KEY, VAULT_PASSWORD
from vault import crypto, keys, lifecycle, unlock_lease
from vault.errors import ServerKeyMismatch, UnreadableKey, VaultLocked, WrongPassword
from vault.models import Credential, Vault
from vault.secret import Secret

HOME = ["custom", "openai", "https://one.example/v1"]


def secret(user, password=VAULT_PASSWORD):
    return crypto.stretch(password, user.pk)


@pytest.fixture
def credential(user, vault):
    return keys.store_key(user.pk, Secret(API_KEY), HOME)


def test_a_key_comes_back_after_a_lock_and_an_unlock(user, vault, credential):
    unlock_lease.lock(user.pk)
    with pytest.raises(VaultLocked):
        keys.read_key(user.pk, credential.pk, HOME)

    lifecycle.unlock(Vault.objects.get(), secret(user))

    assert keys.read_key(user.pk, credential.pk, HOME).reveal() == API_KEY


def test_a_key_does_not_open_for_another_address(user, credential):
    elsewhere = ["custom", "openai", "https://two.example/v1"]
    Credential.objects.update(destination=elsewhere)

    with pytest.raises(UnreadableKey):
        keys.read_key(user.pk, credential.pk, elsewhere)


def test_a_key_does_not_open_in_another_row(user, credential):
    other = keys.store_key(user.pk, Secret("sk-other"), HOME)
    Credential.objects.filter(pk=other.pk).update(ciphertext=credential.ciphertext)

    with pytest.raises(UnreadableKey):
        keys.read_key(user.pk, other.pk, HOME)


def test_a_key_does_not_open_for_another_user(credential, stranger):
    theirs = lifecycle.create(stranger.user.pk, secret(stranger.user))
    with pytest.raises(UnreadableKey):
        keys.read_key(stranger.user.pk, credential.pk, HOME)

    Credential.objects.update(vault=theirs)

    with pytest.raises(UnreadableKey):
        keys.read_key(stranger.user.pk, credential.pk, HOME)


def test_a_short_key_leaves_no_hint(user, credential):
    assert credential.last_four == API_KEY[-4:]
    assert keys.store_key(user.pk, Secret("sk-1"), HOME).last_four == ""


def test_a_key_does_not_show_in_a_repr():
    assert API_KEY not in f"{Secret(API_KEY)} {Secret(API_KEY)!r} {[Secret(API_KEY)]}"


def test_a_new_password_keeps_the_keys_and_replaces_the_data_key(user, vault, credential):
    old_data_key = unlock_lease.use(vault)

    lifecycle.change_password(vault, secret(user), secret(user, "another password"))

    assert unlock_lease.use(vault) != old_data_key
    assert keys.read_key(user.pk, credential.pk, HOME).reveal() == API_KEY
    with pytest.raises(WrongPassword):
        lifecycle.unlock(vault, secret(user))


def test_an_unlock_that_raced_with_a_password_change_does_not_undo_it(user, vault, credential):
    read_before = Vault.objects.get()
    lifecycle.change_password(vault, secret(user), secret(user, "another password"))

    with pytest.raises(WrongPassword):
        lifecycle.unlock(read_before, secret(user))

    assert keys.read_key(user.pk, credential.pk, HOME).reveal() == API_KEY


def test_an_unlock_upgrades_weak_parameters(user, vault, credential, monkeypatch):
    monkeypatch.setattr(crypto, "CURRENT_COST", crypto.Argon2Cost(16, 2, 1))

    lifecycle.unlock(vault, secret(user))
    lifecycle.unlock(Vault.objects.get(memory_kib=16, iterations=2), secret(user))

    assert keys.read_key(user.pk, credential.pk, HOME).reveal() == API_KEY


def test_a_changed_server_key_is_not_reported_as_a_wrong_password(user, vault, settings):
    settings.VAULT_KEY = "x" * 48

    with pytest.raises(ServerKeyMismatch):
        lifecycle.unlock(vault, secret(user))

    assert Vault.objects.get().failed_attempts == 0


def test_a_password_is_the_same_however_its_accents_are_encoded(user, cheap_derivation):
    assert secret(user, "caf\u00e9 au lait, please") == secret(user, "cafe\u0301 au lait, please")
