"""Background work that is not a model call. A job is a row, and a Celery message only wakes a worker."""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from celery import shared_task
from django.db import transaction
from django.db.models import Expression, F
from django.db.models.functions import Now
from kombu.exceptions import OperationalError
from redis import RedisError

from common.database import DATABASE_AWAY, run_and_release
from common.models import Job, JobQuerySet

logger = logging.getLogger(__name__)

AT_ONCE = 4  # In one process, and never two of one name, so that no kind of job keeps the others waiting.
LEASE_SECONDS = 20
RETRY_SECONDS = 10
MAX_ATTEMPTS = 5
GIVEN_UP_SECONDS = 600  # How long a new request then waits.
WAKE_EXPIRY_SECONDS = 10

# Takes the job's key, and must be safe to repeat. It returns True to go on after others have had a turn.
Work = Callable[[str], bool | None]


@dataclass(frozen=True)
class Kind:
    work: Work
    give_up: Work | None = None  # Runs in place of work that has failed, or killed its worker, too often.
    rest: float = 0  # Before it runs again, as a multiple of how long it took.
    every: float = 0  # Seconds, for a chore that nobody requests.


_kinds: dict[str, Kind] = {}
_running: dict[str, Job] = {}  # In this process, by name.
_claiming = threading.Lock()


def register(name: str, kind: Kind) -> None:
    """Call it in AppConfig.ready()."""
    _kinds[name] = kind


def every(seconds: float, name: str, chore: Callable[[], None]) -> None:
    register(name, Kind(lambda key: chore(), every=seconds))


def request(name: str, key: object = "") -> None:
    """Part of the caller's transaction. Requests that wait become one; a job that is running runs again."""
    if name not in _kinds:
        raise LookupError(f"No job is called {name}.")
    Job.objects.bulk_create(
        [Job(name=name, key=str(key))],
        update_conflicts=True,
        unique_fields=["name", "key"],
        update_fields=["wanted"],
    )
    transaction.on_commit(_wake)


def request_after_commit(name: str, key: object = "") -> None:
    """For a job that many transactions request, which would otherwise queue for its row.

    A crash just after the commit loses the request.
    """
    transaction.on_commit(lambda: request(name, key), robust=True)


def withdraw(name: str, key: object = "") -> bool:
    """Whether a request was waiting."""
    return bool(Job.objects.filter(name=name, key=str(key), wanted=True).update(wanted=False))


def is_pending(name: str, key: object = "") -> bool:
    return Job.objects.pending().filter(name=name, key=str(key)).exists()


def reserve(name: str, key: object, seconds: float) -> Job:
    """A new job that the caller begins itself. Workers take it over unless it is released in time."""
    return Job.objects.create(
        name=name, key=str(key), wanted=False, holder=uuid.uuid4(), not_before=_in(seconds)
    )


def release(job: Job, *, again: bool = False, rest: float = 0) -> None:
    _held(job).update(holder=None, attempts=0, wanted=True if again else F("wanted"), not_before=_in(rest))
    if again and not rest:
        transaction.on_commit(_wake)


def run_due() -> None:
    """Work until nothing is due that this process has room for."""
    while job := _claim():
        try:
            _run(job)
        finally:
            with _claiming:
                del _running[job.name]


@shared_task(name="common.run_jobs")
def run_jobs() -> None:
    try:
        run_and_release(run_due)
    except DATABASE_AWAY:
        logger.warning("The database is away; jobs wait")


def start_chores() -> None:
    """Once a chore has a row, it keeps its own time."""
    chores = [Job(name=name) for name, kind in _kinds.items() if kind.every]
    Job.objects.bulk_create(chores, ignore_conflicts=True)


def sweep() -> None:
    """Wake a worker for whatever a lost message, a lost worker or a rest has left due."""
    if _startable().exists():
        _wake()


def renew_leases() -> None:
    for job in _running.copy().values():
        _held(job).update(not_before=_in(LEASE_SECONDS))


def forget_finished() -> None:
    Job.objects.filter(wanted=False, holder=None, not_before__lte=Now()).delete()


def _startable() -> JobQuerySet:
    busy = _running.copy()
    return Job.objects.due().filter(name__in=_kinds.keys() - busy.keys() if len(busy) < AT_ONCE else [])


def _claim() -> Job | None:
    with _claiming:
        while job := _startable().first():
            unchanged = Job.objects.due().filter(pk=job.pk, attempts=job.attempts)
            job.holder, job.attempts = uuid.uuid4(), job.attempts + 1
            if unchanged.update(
                wanted=False, holder=job.holder, attempts=job.attempts, not_before=_in(LEASE_SECONDS)
            ):
                _running[job.name] = job
                return job
    return None


def _run(job: Job) -> None:
    kind, began = _kinds[job.name], time.monotonic()
    try:
        if job.attempts > MAX_ATTEMPTS:
            _give_up(job, kind)
        else:
            more = kind.work(job.key)
            rest = kind.every or kind.rest * (time.monotonic() - began)
            release(job, again=bool(more or kind.every), rest=rest)
    except DATABASE_AWAY:
        logger.warning("The database is away; %s waits", job)
        _retry(job, job.attempts - 1)
    except Exception:
        logger.exception("%s failed", job)
        _retry(job, job.attempts)


def _retry(job: Job, attempts: int) -> None:
    _held(job).update(holder=None, wanted=True, attempts=attempts, not_before=_in(RETRY_SECONDS))


def _give_up(job: Job, kind: Kind) -> None:
    logger.error("Giving up on %s after %s attempts", job, MAX_ATTEMPTS)
    # Giving up may itself be what fails.
    if kind.give_up and job.attempts <= 2 * MAX_ATTEMPTS and kind.give_up(job.key):
        release(job, again=True)
    else:
        release(job, again=bool(kind.every), rest=kind.every or GIVEN_UP_SECONDS)


def _held(job: Job) -> JobQuerySet:
    """Nothing, once another worker has taken it over."""
    return Job.objects.filter(pk=job.pk, holder=job.holder)


def _in(seconds: float) -> Expression:
    return Now() + timedelta(seconds=seconds) if seconds else Now()


def _wake() -> None:
    try:
        run_jobs.apply_async(expires=WAKE_EXPIRY_SECONDS)
    except (OperationalError, RedisError, OSError):
        logger.warning("The queue is away; the sweeper will start the jobs that are due")
