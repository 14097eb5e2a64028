from functools import cached_property

from judging.quotes import MAX_QUOTE, Quote, Source
from judging.sentences import sentences
from streams.markdown.rendering import plain

FEWEST_BYTES = 6  # “I agree” and two Chinese characters are quotes. “It” is in every turn.
LONGEST_QUOTE = 400  # That a model is asked for.
LONGEST_LEAD_IN = 240


class TurnText:
    """A turn as its reader sees it: the words without the Markdown, a line for each paragraph."""

    def __init__(self, markdown: str) -> None:
        self.text = plain(markdown)
        self._source = Source(self.text)

    @cached_property
    def sentences(self) -> list[Quote]:
        return list(sentences(self.text, LONGEST_QUOTE))

    def find(self, quoted: str) -> Quote | None:
        found = self._source.find(quoted)
        if found is None and len(quoted) <= MAX_QUOTE:
            found = self._source.find(plain(quoted))
        return found if found and _size(found) >= FEWEST_BYTES else None

    def lead_in(self, quote: Quote) -> str:
        """From the start of the sentence before the quote's own, in its paragraph. A long one by its end."""
        paragraph = self.text.rfind("\n", 0, quote.start) + 1
        starts = [each.start for each in self.sentences if paragraph <= each.start <= quote.start]
        before = " ".join(self.text[starts[-2:][0] : quote.start].split()) if starts else ""
        return before if len(before) <= LONGEST_LEAD_IN else f"…{before[-LONGEST_LEAD_IN:]}"


def _size(quote: Quote) -> int:
    quoted = "".join(words for words, is_left_out in quote.parts if not is_left_out)
    return len("".join(quoted.rstrip(".!?。").split()).encode(errors="replace"))
