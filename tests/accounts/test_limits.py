import threading
import time

import pytest
from django.core.cache import cache, caches
from django.db import connection
from django.test import Client

from accounts.models import CacheEntry, User
from streams.models import Run
from tests.accounts.conftest import PUBLIC, is_signed_in, sign_in, sign_up
from tests.support.environment import configure
from tests.support.forms import fight_form

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def shared_cache(settings):
    settings.CACHES = {"default": {"BACKEND": "accounts.cache.JSONDatabaseCache"}}


def test_sign_ups_from_one_address_are_limited(public, shared_cache):
    responses = [sign_up(Client(), f"user{number}") for number in range(21)]

    assert [response.status_code for response in responses] == [302] * 20 + [429]
    assert "Wait a few minutes" in responses[-1].text
    assert User.objects.count() == 20


def test_a_personal_site_does_not_limit_a_script():
    assert {sign_up(Client(), f"user{number}").status_code for number in range(35)} == {302}
    assert {sign_in(Client(), "user1").status_code for _ in range(35)} == {302}


@pytest.mark.parametrize("variables", [{}, PUBLIC], ids=["personal", "public"])
def test_guessing_a_password_is_limited_on_any_site(settings, variables, user, client):
    configure(settings, **variables)
    for _ in range(10):
        sign_in(client, password="wrong")

    assert "Wait five minutes" in sign_in(client).text
    assert not is_signed_in(client)


@pytest.mark.parametrize(("proxies", "statuses"), [("1", [302, 429, 302]), ("0", [302, 429, 429])])
def test_only_the_address_that_the_proxy_saw_counts(settings, proxies, statuses):
    configure(
        settings, **PUBLIC, SPARRING_TRUSTED_PROXIES=proxies, SPARRING_RATE_LIMITS='{"signup": "1/m/ip"}'
    )
    forwarded = ["192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2"]

    responses = [
        sign_up(Client(), f"user{number}", headers={"X-Forwarded-For": addresses})
        for number, addresses in enumerate(forwarded)
    ]

    assert [response.status_code for response in responses] == statuses


def test_the_shared_cache_holds_json_that_any_process_can_read(shared_cache):
    other = caches.create_connection("default")

    assert cache.add("key", [1.5], 60)
    assert not other.add("key", [2.5], 60)
    assert other.get("key") == CacheEntry.objects.get().value == [1.5]
    with pytest.raises(TypeError):
        cache.set("key", object())


def test_an_expired_entry_is_gone_and_can_be_added_again(shared_cache):
    cache.set("key", "old", -1)

    assert cache.get("key") is None
    assert not cache.touch("key")
    assert cache.add("key", "new", None)
    assert cache.get("key") == "new"


def draft(client):
    return client.post("/fights/new/", fight_form()).url


def test_a_run_past_the_limit_waits_for_another_to_end(settings, owner, local):
    settings.RUNS_AT_ONCE = 2
    first, second, third = (draft(owner) for _ in range(3))
    owner.post(f"{first}start/")
    owner.post(f"{second}start/")

    refused = owner.post(f"{third}start/")
    assert refused.status_code == 409
    assert "run 2 at a time" in refused.text
    assert owner.post(f"{first}start/").status_code == 302  # A second click is not a second run.

    owner.post(f"{first}pause/")
    assert owner.post(f"{third}start/").status_code == 302
    assert owner.post(f"{first}resume/").status_code == 409


def test_another_users_runs_do_not_count(settings, owner, local, stranger, provider):
    settings.RUNS_AT_ONCE = settings.RUNS_PER_HOUR = 1
    stranger.post("/providers/new/", {"vendor": "custom", "name": "local", "base_url": provider.url})

    assert [client.post(f"{draft(client)}start/").status_code for client in [owner, stranger]] == [302, 302]


def test_each_message_that_waits_in_a_chat_counts_as_a_run(settings, owner, local):
    settings.RUNS_AT_ONCE = 2
    chat = owner.post("/chats/new/", {"model": "local/alpha"}).url

    sends = [owner.post(f"{chat}send/", {"prompt": f"Hello {n}"}).status_code for n in range(3)]

    assert sends == [302, 302, 409]
    assert owner.post(f"{draft(owner)}start/").status_code == 409


def test_starts_at_the_same_moment_do_not_pass_the_limit(settings, user, owner, local):
    settings.RUNS_AT_ONCE = 2
    drafts = [draft(owner) for _ in range(6)]
    together = threading.Barrier(len(drafts))

    def start(address):
        client = Client()
        client.cookies = owner.cookies
        together.wait()
        client.post(f"{address}start/")
        connection.close()

    threads = [threading.Thread(target=start, args=[address]) for address in drafts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert Run.objects.live().count() == 2


def test_runs_an_hour_are_limited_and_the_message_says_how_long(
    settings, shared_cache, owner, local, monkeypatch
):
    settings.RUNS_PER_HOUR = 1
    first, second = draft(owner), draft(owner)
    owner.post(f"{first}start/")

    refused = owner.post(f"{second}start/", headers={"HX-Request": "true"})

    assert refused.status_code == 429
    assert "Try again in 60 min" in refused.text
    assert 3500 < int(refused["Retry-After"]) <= 3600
    assert Run.objects.live().count() == 1

    later = time.time() + 3601
    monkeypatch.setattr("streams.quotas.time.time", lambda: later)
    assert owner.post(f"{second}start/").status_code == 302
