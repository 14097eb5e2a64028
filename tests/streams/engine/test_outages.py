"""The database, or the store of open vaults, fails under a worker that stays alive."""

import sqlite3
import threading
from datetime import timedelta

import pytest
import redis
from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone

from streams import commands
from streams.engine import database, leases, pulse, supervisor
from streams.engine.prompt_store import load_prompt
from streams.models import Charge, Pulse, Reply, Run
from tests.fights.ledger.debate import says
from tests.fights.support import judging, stage
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving, fresh
from tests.support.transcripts import finished_fight
from tests.support.waiting import wait_until
from vault import unlock_lease
from vault.store import RedisStore, store

pytestmark = pytest.mark.usefixtures("local")


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(database, "RETRY_SECONDS", 0.005)
    monkeypatch.setattr("common.database._disk_full_until", 0.0)


@pytest.fixture(params=["rolled back", "committed, but not confirmed"])
def every_job_fails_once(request, monkeypatch):
    """The first commit of each of the worker's jobs fails the first time."""
    commit, run, failed, here = BaseDatabaseWrapper.commit, database.run_and_release, set(), threading.local()

    def fail_once(connection):
        job = getattr(here, "job", None)
        if job is None or job in failed or job.func is leases.claim:
            return commit(connection)
        failed.add(job)
        if request.param != "rolled back":
            commit(connection)
        raise OperationalError("The connection was lost.")

    def run_job(job):
        here.job = job
        return run(job)

    monkeypatch.setattr(BaseDatabaseWrapper, "commit", fail_once)
    monkeypatch.setattr(database, "run_and_release", run_job)
    yield
    assert len(failed) > 3


def test_a_ledger_keeps_every_claim_through_failed_transactions(every_job_fails_once, user, owner, provider):
    red, blue = "Tea calms the nerves at night.", "Coffee is quicker to make."
    address = finished_fight(user, [red, blue]).get_absolute_url()
    provider.script("gamma", says(new=[("Red's", red)]), says(("ignores", ""), new=[("Blue's", blue)]))
    owner.post(f"{address}ledger/", {"model": "local/gamma"})

    drive_all()

    claims = owner.get(f"{address}export.json").json()["ledger"]["claims"]
    assert [claim["gist"] for claim in claims] == ["Red's", "Blue's"]
    assert len(provider.requests) == 2


def test_a_fight_asks_and_pays_once_through_failed_transactions(every_job_fails_once, owner, provider):
    judging(provider, {"Tea": 8, "Coffee": 3})
    paid = {"model": "local/paid", "max_tokens": 100}
    fighters = [paid | {"name": "Red", "position": "Tea"}, paid | {"name": "Blue", "position": "Coffee"}]
    fight = stage(owner, *fighters, mode="refereed", referee_model="local/delta", max_rounds=2, budget_usd=20)

    fight.run()

    run, replies = fight.row.run, Reply.objects.all()
    assert (run.status, fight.row.winner.name) == ("finished", "Red")
    assert [reply.status for reply in replies] == ["done"] * len(provider.requests)
    assert (run.spent_nanos, run.held_nanos) == (sum(reply.cost_nanos for reply in replies), 0)
    assert Charge.objects.count() == len(replies)
    assert all(load_prompt(reply).messages for reply in replies)


def test_a_failed_turn_is_not_asked_again_after_a_failed_transaction(every_job_fails_once, owner, provider):
    provider.script("alpha", refuses(401))

    assert stage(owner, "local/alpha", "local/beta").run()["pause_reason"] == "failed"
    assert len(provider.requests) == 1


def test_text_is_checkpointed_after_a_failed_transaction(every_job_fails_once, start, provider):
    provider.script("alpha", hangs("So far"))
    run, reply = start("local/alpha")

    with driving():
        try:
            wait_until(lambda: fresh(reply).text == "So far", seconds=20)
        finally:
            commands.stop(run)


def test_a_lease_that_lapsed_in_an_outage_is_left_to_its_holder_for_a_while(start):
    run, _ = start("local/alpha")
    lease = leases.claim(run.pk)
    pulse.beat()
    long_ago = timezone.now() - timedelta(minutes=1)
    Run.objects.update(lease_until=long_ago)
    Pulse.objects.update(seen_at=long_ago)

    for _ in ["before the first beat", "after it", "after the next"]:
        assert leases.claim(run.pk) is None
        commands.stop(run)
        assert fresh(run).fence == lease.fence
        pulse.beat()

    Pulse.objects.update(grace_until=long_ago)
    assert leases.claim(run.pk)


@pytest.fixture
def full_disk(monkeypatch):
    """Commits fail while it is set."""
    is_full, commit = threading.Event(), BaseDatabaseWrapper.commit

    def commit_if_room(connection):
        if not is_full.is_set():
            return commit(connection)
        cause = sqlite3.OperationalError("database or disk is full")
        cause.sqlite_errorname = "SQLITE_FULL"
        raise OperationalError(*cause.args) from cause

    monkeypatch.setattr(BaseDatabaseWrapper, "commit", commit_if_room)
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0)
    yield is_full
    is_full.clear()


def test_on_a_full_disk_one_column_can_be_stopped_and_the_other_is_kept(start, provider, full_disk):
    gate = threading.Event()
    provider.script("alpha", hangs("So far"))
    provider.script("beta", Says("Still", gate=gate, rest=" going"))
    _, stopped, other = start("local/alpha", "local/beta")

    with driving():
        wait_until(lambda: fresh(stopped).text)
        full_disk.set()
        with pytest.raises(OperationalError):
            commands.stop_reply(stopped)
        assert provider.requests_to("alpha")[0].hung_up.wait(30)
        gate.set()
        full_disk.clear()

    assert [(fresh(each).status, each.text) for each in (stopped, other)] == [
        ("stopped", "So far"),
        ("done", "Still going"),
    ]


def test_a_stop_that_was_saved_is_obeyed_while_the_worker_cannot_write(
    start, provider, full_disk, monkeypatch
):
    monkeypatch.setattr(supervisor, "UNSAVED_STOP_SECONDS", 0.1)
    refused = threading.Event()
    note = database.note_full_disk
    monkeypatch.setattr(database, "note_full_disk", lambda error: refused.set() or note(error))
    provider.script("alpha", hangs())
    start("local/alpha")

    with driving():
        wait_until(lambda: provider.requests)
        full_disk.set()
        assert refused.wait(30)
        Run.objects.update(wanted="stop")
        assert provider.requests[0].hung_up.wait(30)
        full_disk.clear()


def test_messages_stopped_on_a_full_disk_are_not_sent_when_there_is_room(owner, provider, full_disk):
    chat = owner.post("/chats/new/", {"model": "local/alpha"}).url
    for prompt in ["One", "Two"]:
        owner.post(f"{chat}send/", {"prompt": prompt})
    full_disk.set()

    response = owner.post(f"{chat}stop/")

    assert (response.status_code, "disk is full" in response.text) == (503, True)
    full_disk.clear()
    drive_all()
    assert (provider.requests, [run.reason for run in Run.objects.all()]) == ([], ["stopped"] * 2)


class Flaky:
    """Stands where Redis's client does, and times out when told to."""

    def __init__(self, timeouts):
        self.timeouts = timeouts

    def getex(self, name, px):
        if name.startswith("vault-lease") and self.timeouts:
            self.timeouts -= 1
            raise redis.TimeoutError
        return store().get(name)


def test_timeouts_of_redis_lock_no_vault(start, provider, user, keyed, monkeypatch):
    slow = RedisStore("redis://redis.invalid")
    slow._redis = Flaky(timeouts=5)
    monkeypatch.setattr("vault.store.TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(unlock_lease, "store", lambda: slow)
    run, reply = start("keyed/alpha", kind="pausable")

    unlock_lease.forget_expired()
    drive_all()

    assert (fresh(run).reason, fresh(reply).status, slow._redis.timeouts) == ("done", "done", 0)
    slow._redis.timeouts = 5
    assert unlock_lease.is_unlocked(user.pk)
    monkeypatch.setattr(slow, "delete", store().delete)
    unlock_lease.lock(user.pk)
    assert not unlock_lease.is_unlocked(user.pk)
