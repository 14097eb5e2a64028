"""A Jupyter notebook's cells, each with what it printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from files.documents import Document, Part
from files.readers import faults, markup
from files.readers.sources import Source
from files.readers.text import decoded, fenced

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PICTURE = re.compile(r"\(data:image/[^()\s]*\)")


def read(source: Source) -> Document:
    notebook = json.loads(decoded(source.data)[0])
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    parts = tuple(
        Part(f"cell {number}", "\n\n".join(filter(None, _cell(cell, language))))
        for number, cell in enumerate(cells, start=1)
    )
    outputs = (output.get("data", {}) for cell in cells for output in cell.get("outputs", ()))
    pictures = sum(any(kind.startswith("image/") or "plotly" in kind for kind in each) for each in outputs)
    pictures += sum(len(cell.get("attachments") or ()) for cell in cells)
    return Document("notebook", parts, "cell", tuple(faults.unread(picture=pictures)))


def _cell(cell: dict[str, Any], language: str) -> Iterator[str]:
    text = "".join(cell.get("source") or cell.get("input") or "")
    yield fenced(text, language) if cell["cell_type"] == "code" else _PICTURE.sub("()", text)
    for output in cell.get("outputs", ()):
        if shown := _output(output):
            yield f"Output:\n\n{shown}"


def _output(output: dict[str, Any]) -> str:
    if "ename" in output:
        lines = output.get("traceback") or []
        error = f"{output['ename']}: {output.get('evalue', '')}"
        trace = _COLOUR.sub("", "\n".join(lines))
        return fenced(trace if error in trace else f"{trace}\n{error}")
    forms = {kind: "".join(text) for kind, text in output.get("data", {}).items() if kind.startswith("text/")}
    html = markup.markdown(markup.parse(forms["text/html"])) if "text/html" in forms else ""
    plain = forms.get("text/latex") or forms.get("text/plain") or "".join(output.get("text", ""))
    return forms.get("text/markdown") or html or fenced(_COLOUR.sub("", plain))
