import logging
import re

LINK = re.compile(r"/s/[\w-]{20,}")
API_TOKEN = re.compile(r"spr_\w{20,}")


class TokenHidingFormatter(logging.Formatter):
    """Whoever read a private link's address or an API token in a log could use it."""

    def format(self, record: logging.LogRecord) -> str:
        return API_TOKEN.sub("spr_[token]", LINK.sub("/s/[token]", super().format(record)))
