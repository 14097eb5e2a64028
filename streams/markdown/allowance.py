import time


class TooCostly(Exception):
    """The text is not worth what its formatting would take, and is shown plain."""


class Allowance:
    """An allowance of this thread's processor time, so that a busy machine does not use it up."""

    def __init__(self, seconds: float) -> None:
        self.until = time.thread_time() + seconds

    @property
    def is_spent(self) -> bool:
        return time.thread_time() >= self.until

    def check(self) -> None:
        if self.is_spent:
            raise TooCostly
