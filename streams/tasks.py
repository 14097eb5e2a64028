from uuid import UUID

from celery import shared_task

from streams.engine import worker
from streams.live.messaging import DRIVE_TASK


@shared_task(name=DRIVE_TASK)
def drive(run_id: str) -> None:
    """Safe to run twice: only one worker gets the lease."""
    worker.drive(UUID(run_id))
