import logging
import re

LINK = re.compile(r"/s/[\w-]{20,}")


class TokenHidingFormatter(logging.Formatter):
    """Whoever read a private link's address in a log could open it."""

    def format(self, record: logging.LogRecord) -> str:
        return LINK.sub("/s/[token]", super().format(record))
