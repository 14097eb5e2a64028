"""Whether an answer is the expected one."""

import re
import unicodedata

from arena.models import SetPrompt
from files.terms import UNSPACED

_TYPOGRAPHY = str.maketrans("‘’“”−–", "''\"\"--")
_EMPHASIS = re.compile(r"```\w*\n|`|\*\*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_AROUND = " \"'*_。"
_LETTER = rf"[^\W_{UNSPACED}]"


def is_correct(answer: str, expected: str, match: str) -> bool:
    answer, expected = _plain(answer), _plain(expected) or expected
    if match == SetPrompt.Match.EXACT:
        return answer == expected
    # Whole words and numbers only: "no" is not in "know", nor 4 in 42, 4.5 or -4.
    before = f"(?<!{_LETTER})" if re.match(_LETTER, expected[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, expected[-1]) else ""
    if expected[0].isdigit():
        before += r"(?<!\d[.,])(?<!(?<!\w)-)"
    if expected[-1].isdigit():
        after = r"(?!\d|[.,](?!0{1,2}\b)\d)"  # A unit may follow, as in 4kg.
    return bool(re.search(before + re.escape(expected) + after, answer))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)
    text = _THOUSANDS.sub("", text)
    return " ".join(_EMPHASIS.sub("", text).split()).lstrip(_AROUND).rstrip(f"{_AROUND}.!")
