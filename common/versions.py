"""Stops an editor from saving by accident over a change that was made after it was opened.

The page carries the version that it opened. The rule compares it under its lock, and a script need send none.
"""

from django.utils.crypto import salted_hmac

from common.refusals import Conflict


class Changed(Conflict):
    def __init__(self, noun: str, version: str, link: str) -> None:
        message = f"{noun} has changed since you opened it."
        super().__init__("changed", message, link=link, link_text="See the other version")
        self.version = version


def version_of(*values: object) -> str:
    """Made from what an editor overwrites, so no other change counts. It cannot be read back."""
    return salted_hmac(__name__, repr(values), algorithm="sha256").hexdigest()[:32]


def require_version(opened: str, current: str, noun: str, link: str) -> None:
    """`link` is a page that shows what is saved now."""
    if opened and opened != current:
        raise Changed(noun, current, link)
