"""Every quote in a speech is looked for once, and the result is kept with the speech."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from typing import Any

from django.utils.text import Truncator

from fights.exhibits.finding import Finder, Place, unmarked
from fights.exhibits.quoting import citations_in, is_a_figure_of_speech, is_put_to_another
from fights.models import SPOKEN, Attempt, Exhibit, Fight
from judging.quotes import Source
from providers.calling.context import quote
from streams.markdown.rendering import plain
from streams.models import Reply
from streams.viewers import Viewer

FEWEST_WORDS = 3  # Of a quote that has no exhibit's number.
SPEECHES_REMEMBERED = 48
MOST_REPORTED, LONGEST_REPORTED = 8, 240
CHECK_TOKENS = 40  # What a report adds to a speech, for estimates.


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
        opponents = cache(partial(self._opponents, attempt))
        for each in citations_in(attempt.reply.text, text):
            if not each.numbers and each.word_count < FEWEST_WORDS:
                continue
            named = each.numbers or each.mentioned
            place = self.finder.find_anywhere(each.words, named)
            is_found = place and (place.exhibit in each.numbers or not each.numbers)
            if not is_found:
                if is_a_figure_of_speech(each, opponents()):
                    continue
                may_repeat = not each.numbers or is_put_to_another(each, opponents())
                if may_repeat and heard().find(each.words):
                    continue
            exhibit = place.exhibit if place and is_found else next(iter(named), None)
            quotes.append(CheckedQuote(each.words, exhibit, each.start, text[each.start : each.end], place))
        return quotes

    def _opponents(self, attempt: Attempt) -> list[str]:
        return [each.stage_name for each in self.fight.fighters.exclude(pk=attempt.turn.fighter_id)]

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
    for each in reversed(citations_in(markdown, text)):
        text = f"{text[: each.start]}\n{text[each.end :]}"
    return text
