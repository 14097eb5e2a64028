"""One file's bytes as a note's title and text."""

import json
import re
import subprocess
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath

from common.text import NotText, decode, typed_text
from notes import frontmatter
from notes.importing import pdf
from notes.limits import MAX_PDF_SECONDS, MAX_TEXT

TEXT_SUFFIXES = (".md", ".markdown", ".mdown", ".mdx", ".txt", ".text")
SUFFIXES = (*TEXT_SUFFIXES, ".pdf")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


class Unreadable(Exception):
    """Its text is the cause, in words for the user."""


@dataclass(frozen=True)
class Document:
    title: str
    front_matter: str
    text: str
    remark: str


def is_pdf(path: str) -> bool:
    return path.lower().endswith(".pdf")


def read(path: str, content: bytes) -> Document:
    text, remark = _from_pdf(content) if is_pdf(path) else _from_text(content)
    if len(text) > MAX_TEXT:
        raise Unreadable(f"It has more than {MAX_TEXT:,} characters, the limit for a note. Split it up.")
    front_matter, text = frontmatter.split(typed_text(text))
    titles = frontmatter.properties(front_matter).get("title") or [PurePosixPath(path).stem]
    return Document(titles[0], front_matter, text.lstrip("\n").rstrip(), remark)


def _from_text(content: bytes) -> tuple[str, str]:
    if content.startswith(b"{\\rtf"):
        raise Unreadable("It is rich text (RTF) under another name. Save it as plain text.")
    try:
        decoded = decode(content)
    except NotText:
        raise Unreadable("It is not a text file, whatever its name says.") from None
    return decoded.text, decoded.guess and f"Read as {decoded.guess}. If it looks wrong, save it as UTF-8."


def _from_pdf(content: bytes) -> tuple[str, str]:
    command = [sys.executable, "-P", pdf.__file__, str(MAX_TEXT)]
    try:
        done = subprocess.run(
            command, input=content, capture_output=True, timeout=MAX_PDF_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(f"This PDF took over {MAX_PDF_SECONDS} seconds to read. Split it up.") from None
    except subprocess.CalledProcessError:
        raise Unreadable("It is damaged, or is not a PDF. Open it and save it again.") from None
    found = json.loads(done.stdout)
    if found.get("locked"):
        raise Unreadable("This PDF is locked with a password. Save a copy without one.")
    pages = [page.strip() for page in found["pages"]]
    if not any(pages):
        raise Unreadable("This PDF has no text, so it is probably scanned. Run text recognition (OCR) on it.")
    text = _LIGATURE.sub(
        lambda letters: unicodedata.normalize("NFKC", letters[0]), "\n\n".join(filter(None, pages))
    )
    blank = pages.count("")
    return (
        text,
        f"No text was found on {blank} of its {len(pages)} pages: scanned, or blank." if blank else "",
    )
