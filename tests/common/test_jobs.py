import sys
import time
from contextlib import suppress

import pytest
from django.db import OperationalError, transaction

from common import jobs
from common.models import Job
from tests.common.support import let_leases_lapse, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def done(monkeypatch):
    """The keys that the job `note` has run for. No other kind is known."""
    keys = []
    monkeypatch.setattr(jobs, "_kinds", {"note": jobs.Kind(keys.append)})
    return keys


def test_requests_that_wait_become_one(done):
    for key in "aaba":
        jobs.request("note", key)

    run_jobs()
    run_jobs()

    assert done == ["a", "b"]


def test_a_request_is_undone_with_its_transaction():
    with suppress(ValueError), transaction.atomic():
        jobs.request("note")
        raise ValueError

    assert not jobs.is_pending("note")


def test_a_misspelt_name_is_an_error():
    with pytest.raises(LookupError, match="nope"):
        jobs.request("nope")


def test_a_job_that_is_requested_as_it_runs_runs_again(done):
    def work(key):
        done.append(key)
        if len(done) == 1:
            jobs.request("twice", key)

    jobs.register("twice", jobs.Kind(work))
    jobs.request("twice", "a")

    run_jobs()

    assert done == ["a", "a"]


def test_long_jobs_take_turns(done):
    def work(key):
        time.sleep(0.002)  # SQLite's clock counts milliseconds.
        done.append(key)
        return done.count(key) < 3

    jobs.register("long", jobs.Kind(work))
    jobs.request("long", "a")
    jobs.request("long", "b")

    run_jobs()

    assert "".join(done) == "ababab"


def test_a_request_does_not_cut_a_rest_short(done):
    jobs.register("fit", jobs.Kind(done.append, rest=10**8))
    for _ in range(2):
        jobs.request("fit", "a")
        jobs.run_due()
        jobs.forget_finished()
    assert done == ["a"]

    run_jobs()
    assert done == ["a", "a"]


def test_a_process_runs_only_so_many_and_one_of_a_name(done, monkeypatch):
    def work(key):
        done.append(f"+{key}")
        jobs.run_due()  # As another thread would, while this job runs.
        done.append(f"-{key}")

    monkeypatch.setattr(jobs, "AT_ONCE", 2)
    for name, key in ["a1", "a2", "b3", "c4"]:
        jobs.register(name, jobs.Kind(work))
        jobs.request(name, key)

    run_jobs()

    assert done == ["+1", "+3", "-3", "+4", "-4", "-1", "+2", "-2"]


def test_a_running_job_keeps_its_lease(done):
    def work(key):
        let_leases_lapse()
        jobs.renew_leases()
        done.append(Job.objects.due().count())

    jobs.register("slow", jobs.Kind(work))
    jobs.request("slow")

    run_jobs()

    assert done == [0]


def test_the_sweep_wakes_a_worker_only_once_a_lease_has_lapsed(monkeypatch):
    woken = []
    monkeypatch.setattr(jobs.run_jobs, "apply_async", lambda **options: woken.append(options))
    jobs.reserve("note", "a", 60)
    jobs.sweep()
    assert not woken

    let_leases_lapse()
    jobs.sweep()
    assert len(woken) == 1


def test_a_holder_that_was_replaced_changes_nothing(done):
    lost = jobs.reserve("note", "a", 0)
    run_jobs()

    jobs.release(lost, again=True)

    assert (done, jobs.is_pending("note", "a")) == (["a"], False)


@pytest.mark.parametrize("fail", [sys.exit, lambda: 1 / 0], ids=["kills its worker", "raises"])
def test_a_job_that_always_fails_is_given_up(done, fail):
    jobs.register("bad", jobs.Kind(lambda key: done.append("try") or fail(), give_up=done.append))
    jobs.request("bad", "given up")

    for _ in range(jobs.MAX_ATTEMPTS + 3):
        let_leases_lapse()
        with suppress(SystemExit):
            jobs.run_due()

    assert done == ["try"] * jobs.MAX_ATTEMPTS + ["given up"]


def test_an_outage_of_the_database_is_not_the_jobs_fault(done):
    def work(key):
        done.append(key)
        raise OperationalError

    jobs.register("unlucky", jobs.Kind(work))
    jobs.request("unlucky")

    for _ in range(jobs.MAX_ATTEMPTS + 3):
        run_jobs()

    assert len(done) == jobs.MAX_ATTEMPTS + 3


def test_a_chore_comes_round_again_and_other_finished_jobs_are_forgotten(done):
    jobs.every(3600, "chore", lambda: done.append("chore"))
    jobs.request("note", "a")
    for _ in range(2):
        jobs.start_chores()
        jobs.run_due()
        jobs.forget_finished()
    assert (done, Job.objects.get().name) == (["a", "chore"], "chore")

    run_jobs()
    assert done == ["a", "chore", "chore"]
