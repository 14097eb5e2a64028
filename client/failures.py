FELL_SHORT, COULD_NOT_RUN = 1, 2  # Exit statuses.


class Failure(Exception):
    """The command cannot go on. Its text says why, and what to do."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code  # The API's, if a site refused.
        self.is_unclear = False  # The site may have acted all the same.
