import logging
from contextvars import ContextVar
from uuid import UUID

current_run: ContextVar[UUID | None] = ContextVar("current_run", default=None)


class RunFilter(logging.Filter):
    """Gives every log line the id of the run that it came from."""

    def filter(self, record: logging.LogRecord) -> bool:
        run_id = current_run.get()
        record.run = f" run={run_id}" if run_id else ""
        return True
