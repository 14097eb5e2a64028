"""Source code, JSON and any other text."""

import codecs
import json
import re

from common.refusals import Invalid
from common.text import NotText, decode
from files.documents import Document, Part
from files.readers.sources import Source

KINDS = {".json": "JSON", ".jsonl": "JSON", ".md": "Markdown"}
_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-9])[0-9a-fA-F]{4})+")


def read(source: Source) -> Document:
    text, doubts = decoded(source.data)
    kind = KINDS.get(source.suffix, "text")
    if kind == "JSON":  # Many programs write é as \u00e9, which no search would find.
        text = _ESCAPES.sub(
            lambda found: found[0] if found[0] == "\\\\" else json.loads(f'"{found[0]}"'), text
        )
    return Document(kind, (Part("", text),), omissions=doubts)


def decoded(data: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, and a sentence if its encoding was a guess."""
    try:
        found = decode(data)
    except NotText:
        message = "It is not a text file, nor a kind of document that can be read. Save it as PDF or text."
        raise Invalid("unsupported", message) from None
    doubt = f"Read as {found.guess}. If it looks wrong, save it as UTF-8."
    return found.text, (doubt,) if found.guess else ()


def codec_for(label: str) -> str:
    """What calls itself Latin-1 is Windows-1252, with its € and curly quotes, as browsers know."""
    name = codecs.lookup(label).name
    return "cp1252" if name == "iso8859-1" else name


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return "\n".join([fence + language, code.strip("\n"), fence]) if code.strip() else ""
