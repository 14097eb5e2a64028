class Conflict(Exception):
    """A command that the present state forbids. A view that lets it through answers 409."""

    def __init__(self, message: str, *, link: str = "", link_text: str = "") -> None:
        super().__init__(message)
        self.link = link
        self.link_text = link_text


class RateLimited(Conflict):
    """A command that would be allowed later. A view that lets it through answers 429."""

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after
