"""Text with its case and typography evened out, so that two copies of the same words can be compared."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

# After folding, these stand for what a dash or a quote mark meant where it stood.
MINUS, RANGE, APOSTROPHE, SOFT_HYPHEN = "\N{MINUS SIGN}", "\N{FIGURE DASH}", "ʼ", "\N{SOFT HYPHEN}"
GAPS = f" \n'—{SOFT_HYPHEN}-"  # What is left of spaces, quote marks and dashes between words.


def _of_category(prefix: str) -> str:
    return "".join(each for each in map(chr, range(0x3100)) if unicodedata.category(each).startswith(prefix))


ACCENTS = _of_category("M")
CURRENCY = f"[{_of_category('Sc')}]"
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
LETTER = rf"(?:[^\W\d{UNSPACED}]|(?![{UNSPACED}])[{ACCENTS}])"
LETTER_OR_DIGIT = rf"(?:\d|{LETTER})"

_AMOUNT = rf"{CURRENCY}?\.?\d"
_MARK = re.compile(
    rf"""[-—{MINUS}{SOFT_HYPHEN}'](?:
        (?P<range>(?<=[\d%][-—{MINUS}])(?=\n?-?{_AMOUNT}) | (?<=[\d%][ ][-—{MINUS}])(?=[ \n]-?{_AMOUNT}))
        | (?P<minus>(?={_AMOUNT}) (?: (?<=-)(?<!{LETTER}-)(?<![^\d]--) | (?<=—)(?<!\S—) ))
        | (?P<line_end>(?<={LETTER}[-{SOFT_HYPHEN}])[ ]*+\n\s*+(?={LETTER}))
        | (?P<apostrophe>(?<={LETTER_OR_DIGIT}')(?={LETTER_OR_DIGIT}))
    )""",
    re.VERBOSE,
)
_MEANINGS = {"range": RANGE, "minus": MINUS, "line_end": SOFT_HYPHEN, "apostrophe": APOSTROPHE}
_BLOCK = 1024


class _Folds(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = _fold(chr(code))
        return folded


def _fold(character: str) -> str:
    category, parts = unicodedata.category(character), unicodedata.decomposition(character)
    if character.isspace():
        return "\n" if character in "\t\n\v\f\x85\u2028\u2029" else " "
    if category in ("Cf", "Pd"):
        return "-" if category == "Pd" else ""
    # Taken apart, 10² would be 102, 1½ would begin with 11, and ≠ with =.
    if category == "No" or parts.startswith(("<super>", "<sub>")) or parts.endswith("0338"):
        return character
    return unicodedata.normalize("NFKD", character).casefold().translate(_SPELLINGS)


_SPELLINGS = str.maketrans(
    dict.fromkeys('"`´“”‘’„‚‟«»‹›「」『』ʼ', "'")
    | dict.fromkeys("≤⩽≦", "<=")
    | dict.fromkeys("≥⩾≧", ">=")
    | {"—": "—", "―": "—", "〜": "~", "İ": "i", SOFT_HYPHEN: SOFT_HYPHEN}
)
_FOLDS = _Folds(_SPELLINGS)


class Folded:
    """It can tell where each of its characters came from, without keeping a number for each."""

    def __init__(self, original: str) -> None:
        self._original = original
        blocks = [original[at : at + _BLOCK].translate(_FOLDS) for at in range(0, len(original), _BLOCK)]
        self._starts = [0, *accumulate(map(len, blocks))]
        self.text = _MARK.sub(lambda mark: _MEANINGS[str(mark.lastgroup)] * len(mark[0]), "".join(blocks))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where this stretch is in the original."""
        return self._origin(start), self._origin(end - 1) + 1

    def _origin(self, at: int) -> int:
        block = bisect_right(self._starts, at) - 1
        characters = self._original[block * _BLOCK : (block + 1) * _BLOCK]
        ends = list(accumulate(len(_FOLDS[ord(each)]) for each in characters))
        return block * _BLOCK + bisect_right(ends, at - self._starts[block])
