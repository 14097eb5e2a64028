"""Where a stored quote is in its turn today.

Its place was counted in the turn's plain text, and an earlier release may have read the Markdown otherwise:
signs, and whole cells, were dropped or kept. The letters and digits are what stays the same.
"""

import re
from itertools import takewhile

from judging.quotes import Quote

ONCE_TEXT = re.compile(r"</?br ?/?>|^\[[xX]\] ", re.IGNORECASE | re.MULTILINE)


def placed_in(text: str, quote: Quote) -> Quote:
    """An empty quote if its words are not there, so that no others are marked in their place."""
    if text.startswith(quote.text, quote.start):
        return quote
    if starts := _starts(quote.text, text):
        return Quote(min(starts, key=lambda start: abs(start - quote.start)), quote.text)
    words = ONCE_TEXT.sub("", quote.text)
    places = [at for at, character in enumerate(text) if character.isalnum()]
    letters, wanted = "".join(text[at] for at in places), "".join(filter(str.isalnum, words))
    # Its longest opening that is there, and after that its longest ending: a cell may have come between.
    head = _longest_opening(wanted, letters)
    nowhere = Quote(min(quote.start, len(text)), "")
    if not head:
        return nowhere
    first = min(_starts(head, letters), key=lambda at: abs(places[at] - quote.start))
    after = first + len(head)
    tail = _longest_opening(wanted[len(head) :][::-1], letters[after:][::-1])[::-1]
    if 2 * (len(head) + len(tail)) <= len(wanted):
        return nowhere
    start, end = places[first], places[letters.index(tail, after) + len(tail) - 1] + 1
    start -= _shared(_signs_before(words)[::-1], text[:start][::-1])
    end += _shared(_signs_before(words[::-1])[::-1], text[end:])
    return Quote(start, text[start:end])


def _starts(part: str, text: str) -> list[int]:
    return [found.start() for found in re.finditer(re.escape(part), text)]


def _longest_opening(wanted: str, text: str) -> str:
    return next((wanted[:length] for length in range(len(wanted), 0, -1) if wanted[:length] in text), "")


def _shared(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _signs_before(words: str) -> str:
    return re.split(r"[^\W_]", words, maxsplit=1)[0]
