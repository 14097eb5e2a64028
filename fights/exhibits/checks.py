"""Every quote in a speech is looked for once, and the result is kept with the speech."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from typing import Any

from django.utils.text import Truncator

from fights.exhibits.finding import Finder, Place, unmarked
from fights.models import SPOKEN, Attempt, Exhibit, Fight
from judging.citations import Citation, citations
from judging.quotes import Source, Span
from providers.calling.context import quote
from streams.markdown.rendering import parse, plain
from streams.models import Reply
from streams.viewers import Viewer

# Without an exhibit's number, a few words in quotation marks are more often a turn of phrase than a quote.
FEWEST_WORDS, FEWEST_WORDS_OF_NO_SOURCE = 3, 5
SPEECHES_REMEMBERED = 48
MOST_REPORTED, LONGEST_REPORTED = 8, 240
CHECK_TOKENS = 40  # What a report adds to a speech, for estimates.
SAYS = r"(?:quot|cit|claim|sa[iy]|invent|fabricat|assert|attribut|wr[oi]te)\w*"
DISOWNED = re.compile(
    r"\b(?:fabricat|invented|invention|made[- ]up|misquot|phantom|non-?existent|nowhere|supposed\b|alleged)"
    r"|(?:\bnot|n['’]t|\bnever) (?:\w+ )?(?:found|appear|exist|there\b|in (?:the|any|exhibit)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CheckedQuote:
    text: str  # The speaker's words, never the exhibit's.
    exhibit: int | None  # Where it is, or else where it was said to be.
    start: int  # In the speech's plain text, of `as_written`.
    as_written: str  # With its marks and number.
    place: Place | None = None  # It may be in another exhibit than the speaker said.

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "CheckedQuote":
        return replace(cls(**stored), place=Place(**stored["place"]) if stored["place"] else None)

    @property
    def found(self) -> bool:
        return self.place is not None and self.place.exhibit == self.exhibit

    @property
    def finding(self) -> str:
        """The same words for readers, exports and models."""
        if self.found:
            return f"Found in {self.place}"
        missing = "Not found in " + ("any exhibit" if self.exhibit is None else f"Exhibit {self.exhibit}")
        return f"{missing}, but in {self.place}" if self.place else missing

    def seen_by(self, viewer: Viewer) -> "CheckedQuote":
        return replace(self, place=self.place and self.place.seen_by(viewer))


class Checker:
    def __init__(self, fight: Fight, exhibits: Sequence[Exhibit]) -> None:
        self.fight, self.finder = fight, Finder(exhibits)

    def quotes_in(self, attempt_id: int, stored: list[dict[str, Any]] | None) -> list[CheckedQuote]:
        """`stored` is the attempt's `quotes`. Whoever first needs them does the check, worker or page."""
        if stored is not None or not self.finder.exhibits:
            return [CheckedQuote.load(each) for each in stored or []]
        ended = Attempt.objects.filter(pk=attempt_id).exclude(reply__status__in=Reply.LIVE)
        attempt = ended.select_related("turn", "reply").defer("reply__prompt").first()
        if attempt is None:
            return []
        quotes = self._check(attempt)
        Attempt.objects.filter(pk=attempt_id).update(quotes=[asdict(each) for each in quotes])
        return quotes

    def _check(self, attempt: Attempt) -> list[CheckedQuote]:
        text, quotes = plain(attempt.reply.text), []
        heard = cache(partial(self._heard_before, attempt))
        for each in citations(text, _block_quotes(attempt.reply.text, text)):
            if not each.numbers and each.word_count < FEWEST_WORDS:
                continue
            named = each.numbers or each.mentioned
            place = self.finder.find_anywhere(each.words, named)
            is_found = place and (place.exhibit in each.numbers or not each.numbers)
            if not is_found:
                if _is_a_turn_of_phrase(each):
                    continue
                if (not each.numbers or self._is_put_to_another(each, attempt)) and heard().find(each.words):
                    continue
            exhibit = place.exhibit if place and is_found else next(iter(named), None)
            quotes.append(CheckedQuote(each.words, exhibit, each.start, text[each.start : each.end], place))
        return quotes

    def _is_put_to_another(self, citation: Citation, attempt: Attempt) -> bool:
        """As in `Red's “…” [2] is not there`. Exposing an invented quote is not inventing one."""
        if DISOWNED.search(f"{citation.lead_in}\n{citation.follow_on}"):
            return True
        others = self.fight.fighters.exclude(pk=attempt.turn.fighter_id)
        names = "|".join([*(re.escape(each.stage_name) for each in others), "you", "opponent"])
        pattern = rf"\b(?:{names})(?:(?:['’]s|r)$|(?:['’]s|r)?,? (?:\w+ ){{0,2}}{SAYS})"
        return bool(re.search(pattern, citation.lead_in, re.IGNORECASE))

    def _heard_before(self, attempt: Attempt) -> Source:
        fight, turn = self.fight, attempt.turn
        earlier = Attempt.objects.filter(
            turn__fight=fight, turn__round__lt=turn.round, reply__status__in=SPOKEN
        )
        said = earlier.order_by("-turn__round").values_list("turn__fighter", "reply__text")
        texts = [
            fight.topic,
            *fight.fighters.values_list("position", flat=True),
            *fight.questions.values_list("text", flat=True),
            *(_own_words(text) if by == turn.fighter_id else text for by, text in said[:SPEECHES_REMEMBERED]),
        ]
        return Source(unmarked("\n".join(texts)))


def report(quotes: Sequence[CheckedQuote]) -> str:
    """For a prompt. Whatever a speaker wrote is on lines that begin with ">", so it cannot pass for this."""
    missing = [each.seen_by(Viewer()) for each in quotes if not each.found]
    counts = (
        f"{len(missing)} NOT FOUND, {len(quotes) - len(missing)} found"
        if missing
        else f"all {len(quotes)} found"
    )
    lines = [f"Quote check of the speech above: {counts if quotes else 'it quotes no exhibit'}."]
    for each in missing[:MOST_REPORTED]:
        lines += [f"{each.finding}:", quote(Truncator(" ".join(each.text.split())).chars(LONGEST_REPORTED))]
    return "\n".join(lines)


def _own_words(markdown: str) -> str:
    """Without what it quoted, or a speaker could vouch for its own invention by repeating it."""
    text = plain(markdown)
    for each in reversed(citations(text, _block_quotes(markdown, text))):
        text = f"{text[: each.start]}\n{text[each.end :]}"
    return text


def _is_a_turn_of_phrase(citation: Citation) -> bool:
    has_a_source = citation.numbers or citation.mentioned or any(map(str.isdigit, citation.words))
    return not has_a_source and citation.word_count < FEWEST_WORDS_OF_NO_SOURCE


def _block_quotes(markdown: str, text: str) -> list[Span]:
    """Where they are in `text`, which is the Markdown's plain text."""
    if ">" not in markdown:
        return []
    lines, spans, end = re.split(r"\r\n?|\n", markdown), [], 0
    for token in parse(markdown):
        if token.type == "blockquote_open" and token.map:
            words = plain(
                "\n".join(
                    line[line.find(">") :] if ">" in line[:12] else line for line in lines[slice(*token.map)]
                )
            )
            if words and (start := f"\n{text}\n".find(f"\n{words}\n", end)) >= 0:
                end = start + len(words)
                spans.append((start, end))
    return spans
