"""Extra headers as people paste them: a `Name: value` a line. No error quotes what may be secret."""

import re

from common.refusals import Invalid
from providers.dialects import DIALECTS
from providers.endpoints import Endpoint
from providers.vendors import Vendor
from vault.secret import Secret

MAX_HEADERS = 20
# A key or a header that is copied from a web page or a shell line brings these along.
WRAPPING = "\"'“”‘’\u200b\ufeff\u00a0 \t\r\n"
BLANKS = "\u200b\ufeff\u00a0 \t"
NAME = r"[A-Za-z0-9!#$%&*+.^_`|~-]+"
# These say where a request goes and how its bytes are framed.
TRANSPORT = {
    *["host", "connection", "keep-alive", "upgrade", "expect", "te", "trailer", "transfer-encoding"],
    *["content-length", "content-type", "content-encoding", "accept-encoding", "proxy-authorization"],
}


def tidy(typed: str) -> Secret | None:
    """The text to seal. Raises Invalid."""
    headers: dict[str, str] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", typed), start=1):
        if line.strip(WRAPPING):
            name, value = _parted(line)
            if fault := _fault(name, value, headers):
                raise Invalid("bad_header", f"Line {number} {fault} Enter the headers again.")
            headers[name] = value
    return Secret("\n".join(f"{name}: {value}" for name, value in headers.items())) if headers else None


def read(sealed: Secret) -> dict[str, Secret]:
    pairs = (line.split(": ", 1) for line in sealed.reveal().split("\n"))
    return {name: Secret(value) for name, value in pairs}


def require_key_kept(sealed: Secret, vendor: Vendor, dialect: str) -> None:
    """For a connection with a key, which a header of the same name would silently replace."""
    sent = DIALECTS[dialect].headers(Endpoint(vendor, dialect, "", Secret("\0")))
    for name in read(sealed):
        if "\0" in sent.get(name, ""):
            raise Invalid("bad_header", f"The API key is sent in {name}. Leave out that header, or the key.")


def _parted(line: str) -> tuple[str, str]:
    line = re.sub(r"^(-H|--header)\s+", "", line.strip(BLANKS).removesuffix(" \\"))
    if line.startswith(tuple(WRAPPING)):  # From curl, or from JSON.
        line = line.rstrip(BLANKS + ",").strip(WRAPPING)
        name, _, value = line.partition(":")
        return name.strip(WRAPPING).lower(), value.strip(WRAPPING)
    name, _, value = line.partition(":")
    return name.strip(BLANKS).lower(), value.strip(BLANKS)


def _fault(name: str, value: str, earlier: dict[str, str]) -> str:
    if not (value and re.fullmatch(NAME, name)):
        return "is not written as Name: value."
    if not re.fullmatch(r"[ -~]+", value):
        return "has a character that no header can carry. Use only plain letters, digits and punctuation."
    if name in TRANSPORT:
        return f"sets {name}, which Sparring sets itself."
    if name in earlier:
        return "repeats the name of an earlier line."
    return f"is over the limit of {MAX_HEADERS} headers." if len(earlier) >= MAX_HEADERS else ""
