"""A document that was pasted into the question."""

import re

LONGEST_QUESTION = 1200  # Characters. Past it, the text is offered as an exhibit.
LONGEST_KEPT = 400
NAME = "Pasted text.txt"


def is_a_document(topic: str) -> bool:
    return len(topic) > LONGEST_QUESTION


def split(topic: str) -> tuple[str, str]:
    """The question, if the first or the last line asks one, and the document."""
    lines = topic.strip().splitlines()
    for line, rest in [(lines[:1], lines[1:]), (lines[-1:], lines[:-1])]:
        if rest and len(line[0]) <= LONGEST_KEPT and re.search(r"[?？؟](?!\w)", line[0]):
            return line[0].strip(), "\n".join(rest).strip()
    return "", topic.strip()
