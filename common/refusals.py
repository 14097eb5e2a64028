"""How a rule says no. Pages show the sentence; programs go by the code, which never changes."""

from collections.abc import Sequence


class Refusal(Exception):
    """A view that lets one through answers with its `status`."""

    status: int

    def __init__(self, code: str, message: str, *, link: str = "", link_text: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.link = link
        self.link_text = link_text


class Invalid(Refusal):
    """Input that no state would allow. `field` is its path in the spec, such as `fighters.1.name`."""

    status = 400

    def __init__(self, code: str, message: str, *, field: str = "", **link: str) -> None:
        super().__init__(code, message, **link)
        self.field = field
        self.others: Sequence[Invalid] = ()  # Further faults of the same input.


class Conflict(Refusal):
    """A command that the present state forbids."""

    status = 409


class RateLimited(Conflict):
    """A command that would be allowed later."""

    status = 429

    def __init__(self, code: str, message: str, *, retry_after: int) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after
