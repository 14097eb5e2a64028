"""Whether a file is a later version of a note, or other text under the same name."""

import re
from collections import deque
from collections.abc import Iterator

from files.terms import UNSPACED, fold

SHORT = 200  # Characters. In so few, one changed word would spoil most runs of three.
SAMPLE = 50_000

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def share_kept(old: str, new: str) -> float:
    """The share of the old text's runs of words that the new one has too. Single words prove little."""
    length = 2 if len(old) <= SHORT else 3
    step = len(old) // SAMPLE + 1
    runs = {run for run in _runs(old, length) if run % step == 0}
    return len(runs.intersection(_runs(new, length))) / len(runs) if runs else float(not old.strip())


def _runs(text: str, length: int) -> Iterator[int]:
    run = deque([""], maxlen=length)  # The empty word stands for either end.
    for word in _WORD.finditer(fold(text)):
        run.append(word[0])
        yield hash(tuple(run))
    if len(run) > 1:
        yield hash((run[-1], ""))
