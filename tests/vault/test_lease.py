from datetime import timedelta

import pytest
from django.utils import timezone

from streams.models import Run
from tests.api.support import FIGHT, Api, token_for
from tests.fights.support import stage
from tests.support.runs import drive_all
from vault import unlock_lease
from vault.errors import VaultLocked
from vault.models import Vault
from vault.store import MemoryStore, RedisStore


@pytest.fixture
def store(monkeypatch):
    """In memory in every set-up, since Redis's clock cannot be moved."""
    memory = MemoryStore()
    monkeypatch.setattr(unlock_lease, "store", lambda: memory)
    return memory


@pytest.fixture
def wait(monkeypatch, store):
    now = [timezone.now()]
    monkeypatch.setattr("vault.unlock_lease.timezone.now", lambda: now[0])
    monkeypatch.setattr(store, "_now", lambda: now[0].timestamp())
    return lambda **length: now.__setitem__(0, now[0] + timedelta(**length))


def test_an_idle_hour_locks_it_however_many_pages_are_viewed(wait, user, vault, owner):
    wait(minutes=59)
    assert b"Vault open" in owner.get("/settings/").content
    assert b"Vault open" in owner.get("/vault/badge/").content

    wait(minutes=2)

    assert b"Vault locked" in owner.get("/settings/").content


def test_use_extends_it_up_to_twelve_hours(wait, user, vault):
    for _ in range(14):
        wait(minutes=50)
        unlock_lease.use(vault)

    wait(minutes=21)

    with pytest.raises(VaultLocked):
        unlock_lease.use(vault)


@pytest.mark.parametrize(("second", "stays_open"), [("keyed/paid", True), ("local/beta", False)])
def test_starting_a_fight_that_needs_a_key_renews_it(wait, user, owner, local, keyed, second, stays_open):
    fight = stage(owner, "local/alpha", second)
    wait(minutes=59)

    fight.post("start")
    wait(minutes=59)

    assert unlock_lease.is_unlocked(user.pk) == stays_open


@pytest.mark.parametrize("by_token", [True, False])
def test_the_calls_of_a_run_renew_it_unless_a_token_started_it(wait, user, owner, keyed, provider, by_token):
    api = Api(token_for(user))
    address = f"fights/{api.post('fights', FIGHT | {'fighters': [{'model': 'keyed/alpha'}] * 2})['id']}"
    wait(minutes=20)
    api.post(f"{address}/start") if by_token else owner.post(f"/{address}/start/")
    wait(minutes=30)
    Run.objects.update(due_at=timezone.now() - timedelta(days=1))

    drive_all()
    wait(minutes=11 if by_token else 59)

    assert len(provider.requests) == 2
    assert unlock_lease.is_unlocked(user.pk) != by_token


def test_a_draft_warns_when_under_an_hour_of_the_twelve_is_left(wait, owner, keyed, vault):
    fight = stage(owner, "keyed/paid", "keyed/paid")
    for _ in range(13):
        wait(minutes=50)
        unlock_lease.use(vault)
    assert "Your vault locks itself" not in fight.page()

    wait(minutes=20)

    assert "Your vault locks itself" in fight.page()


def test_an_edited_deadline_does_not_extend_it(user, vault):
    vault.locks_at += timedelta(days=1)

    with pytest.raises(VaultLocked):
        unlock_lease.use(vault)


def test_a_lease_restored_after_a_lock_opens_nothing(store, user, vault):
    copy = dict(store._entries)
    unlock_lease.lock(user.pk)

    store._entries.update(copy)

    with pytest.raises(VaultLocked):
        unlock_lease.use(Vault.objects.get())


def test_use_that_read_the_row_before_a_lock_does_not_reopen_it(user, vault):
    unlock_lease.lock(user.pk)

    with pytest.raises(VaultLocked):
        unlock_lease.use(vault)

    assert not unlock_lease.is_unlocked(user.pk)


def test_the_salt_of_an_expired_lease_is_cleared(wait, user, vault):
    unlock_lease.forget_expired()
    assert Vault.objects.get().lease_salt
    wait(hours=2)

    unlock_lease.forget_expired()

    assert Vault.objects.get().lease_salt is None


@pytest.mark.parametrize(
    "change", [lambda user: user.set_password("a new one"), lambda user: setattr(user, "is_active", False)]
)
def test_a_new_sign_in_password_or_deactivation_locks_it(user, vault, change):
    user.save()
    assert unlock_lease.is_unlocked(user.pk)

    change(user)
    user.save()

    assert Vault.objects.get().lease_salt is None


def test_signing_out_locks_it(user, vault, owner):
    owner.post("/accounts/logout/")

    assert not unlock_lease.is_unlocked(user.pk)


def test_signing_out_asks_first_if_that_would_pause_a_prompt_set(user, owner, keyed):
    address = owner.post("/prompt-sets/new/", {"prompts": "One?", "model": "keyed/alpha"}).url
    owner.post(f"{address}start/")

    asked = owner.post("/accounts/logout/")

    assert (asked.status_code, address in asked.text) == (409, True)
    assert unlock_lease.is_unlocked(user.pk)


def test_only_a_renewing_read_extends_a_value_in_redis(services):
    store = RedisStore(services.redis.url)
    store.put("name", b"value", 100)

    assert store.get("name") == b"value"
    assert store._redis.ttl("name") <= 100
    assert store.get("name", renew_for=5000) == b"value"
    assert store._redis.ttl("name") > 100
    assert store.get("absent", renew_for=5000) is None
