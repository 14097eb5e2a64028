"""Which API token set a run going, so that its owner can see what each one spends."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from streams.models import Run

_token_id: ContextVar[UUID | None] = ContextVar("token_id", default=None)


@contextmanager
def to_token(token_id: UUID | None) -> Iterator[None]:
    """Runs that are started or resumed inside the block are this token's."""
    earlier = _token_id.set(token_id)
    try:
        yield
    finally:
        _token_id.reset(earlier)


def mark(run: Run) -> None:
    """As it is queued. The caller holds its lock, and saves it."""
    token_id = _token_id.get()
    if token_id or run.token_id:
        run.token_id = token_id
        run.orders.exclude(status=Run.Status.FINISHED).update(token_id=token_id)
