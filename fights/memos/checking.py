"""A point is kept only if its quote is there, in a place that supports it."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any

from django.utils.text import Truncator

from common.text import storable
from fights.exhibits.checks import CheckedQuote
from fights.exhibits.finding import FIGURE
from fights.exhibits.quoting import citations_in
from fights.ledger.fates import Fate
from fights.ledger.store import spoken_turns
from fights.ledger.turn_text import TurnText
from fights.memos.material import Material, is_withdrawn
from fights.memos.prompt import MOST, SIDED, Section, reasons_each
from fights.memos.verdict_words import gives_a_verdict
from fights.models import Attempt, Fighter, Memo, MemoPoint
from fights.verdicts.briefs import NOUN
from judging.names import unmask
from judging.opinions import Scorecard
from judging.quotes import Quote

MOST_READ = 40  # Points of one section.
LONGEST_POINT, LONGEST_QUOTE = 240, 600
FEWEST_QUOTED_BYTES = 10  # A word or two is found anywhere, and proves nothing.
GAP = re.compile(r"\w\W*(?:…|\. ?\. ?\.)\W*\w")
ADMITTED_OR_RAISED = [Section.CONCEDED, Section.UNANSWERED]  # Only a turn can show that.


class Flaw(StrEnum):
    NO_QUOTE = "no_quote"
    INVENTED = "invented"
    WRONG_SIDE = "wrong_side"
    CONTRADICTED = "contradicted"
    VERDICT = "verdict"


FLAWS = {
    Flaw.NO_QUOTE: "with no quote that could be found",
    Flaw.INVENTED: "based on words that are not in the exhibit",
    Flaw.WRONG_SIDE: "credited to the wrong side",
    Flaw.CONTRADICTED: "contradicting the debate",
    Flaw.VERDICT: "giving a verdict of its own",
}


class Spoken:
    """A turn that points may quote."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.round, self.fighter = attempt, attempt.turn.round, attempt.turn.fighter

    @cached_property
    def words(self) -> TurnText:
        return TurnText(self.attempt.reply.text)

    def find(self, readings: list[str]) -> Quote | None:
        return next(filter(None, map(self.words.find, readings)), None)

    def reported_in(self, quote: Quote) -> Iterator[str]:
        """The words in quotation marks that make up most of this quote."""
        for each in citations_in(self.attempt.reply.text, self.words.text):
            if 2 * (min(each.end, quote.end) - max(each.start, quote.start)) > len(quote.text):
                yield each.words


class Checker:
    def __init__(self, memo: Memo, material: Material) -> None:
        self.memo, self.material, self.speakers = memo, material, material.speakers
        read = {(each.round, each.seat) for each in material.said}
        turns = map(Spoken, spoken_turns(material.fight))
        self.quote_check = material.record.checker
        self.turns = [each for each in turns if (each.round, each.fighter.seat) in read]

    def check(self, answer: dict[str, Any]) -> tuple[list[MemoPoint], Counter[str]]:
        """The points that fit on the page, and how many were dropped for each flaw."""
        kept: list[MemoPoint] = []
        dropped: Counter[str] = Counter()
        for section in Section:
            for written in (answer.get(section) or [])[:MOST_READ]:
                point = self._point(section, written if isinstance(written, dict) else {})
                if isinstance(point, Flaw):
                    dropped[point.value] += 1
                elif self._has_room(point, kept):
                    kept.append(point)
        return kept, dropped

    def _point(self, section: Section, written: dict[str, Any]) -> MemoPoint | Flaw:
        text, quoted, source = (_line(written.get(key)) for key in ("point", "quote", "source"))
        if not text or len(quoted.encode()) < FEWEST_QUOTED_BYTES:
            return Flaw.NO_QUOTE
        names = [each.name for each in self.speakers]
        text = Truncator(unmask(text, NOUN, names)).chars(LONGEST_POINT)
        if gives_a_verdict(text, names, self.material.fight.topic):
            return Flaw.VERDICT
        if section == Section.REASONS and self._invented_figures.intersection(FIGURE.findall(text)):
            return Flaw.INVENTED
        point = MemoPoint(memo=self.memo, section=section, text=text)
        if section in SIDED:
            point.fighter = self._speaker(_line(written.get("speaker")))
        # The writer read labels where the speakers had said names.
        stage_names = [each.stage_name for each in self.speakers]
        readings = list(
            dict.fromkeys([quoted, *(unmask(quoted, NOUN, each) for each in (names, stage_names))])
        )
        if self._place_in_exhibit(point, readings, source):
            return Flaw.CONTRADICTED if self._was_given_up(point, readings) else point
        return self._place_in_turn(point, readings, source) or point

    def _place_in_exhibit(self, point: MemoPoint, readings: list[str], source: str) -> bool:
        """A document is the better source for words that a speaker took from it."""
        if point.section in ADMITTED_OR_RAISED or (point.section in SIDED and not point.fighter):
            return False
        named = [int(each) for each in re.findall(r"(?i)exhibit (\d{1,2})\b", source)]
        place = next(
            filter(None, (self.quote_check.finder.find_anywhere(each, named) for each in readings)), None
        )
        if place is None or len(place.words) > LONGEST_QUOTE:
            return False
        # What the writer left out would have to be put back, and readers may have only quoted words.
        if len(GAP.findall(readings[0])) > len(GAP.findall(place.words)):
            return False
        point.exhibit, point.page = place.exhibit, place.page
        point.start, point.quote = place.start, place.words
        return True

    def _was_given_up(self, point: MemoPoint, readings: list[str]) -> bool:
        """Whether the ledger has its speaker abandon every claim that it made with these words."""
        found = [(turn, turn.find(readings)) for turn in self.turns if turn.fighter == point.fighter]
        flaws = {self._flaw(point, turn, quote) for turn, quote in found if quote}
        return flaws == {Flaw.CONTRADICTED}

    def _place_in_turn(self, point: MemoPoint, readings: list[str], source: str) -> Flaw | None:
        """Give the point the first turn that supports it, beginning with the one that the writer named."""
        flaws = []
        for turn in self._turns_from(source):
            quote = turn.find(readings)
            if quote is None or len(quote.text) > LONGEST_QUOTE:
                continue
            if flaw := self._flaw(point, turn, quote):
                flaws.append(flaw)
                continue
            point.attempt, point.start, point.quote = turn.attempt, quote.start, quote.text
            return None
        return min(
            flaws, key=[Flaw.INVENTED, Flaw.CONTRADICTED, Flaw.WRONG_SIDE].index, default=Flaw.NO_QUOTE
        )

    def _turns_from(self, source: str) -> list[Spoken]:
        speaker, numbers = self._speaker(source.partition(",")[0]), re.findall(r"\d+", source)
        return sorted(self.turns, key=lambda each: (each.fighter != speaker, str(each.round) not in numbers))

    def _flaw(self, point: MemoPoint, turn: Spoken, quote: Quote) -> Flaw | None:
        if any(Quote(each.start, each.as_written).overlaps(quote) for each in self._invented_in(turn)):
            return Flaw.INVENTED
        if point.section not in SIDED:
            return None
        if turn.fighter != point.fighter or self._is_an_opponents(turn, quote):
            return Flaw.WRONG_SIDE
        claims = [
            each
            for each in self.material.claims
            if each.made.turn_id == turn.attempt.pk and each.made.quote.overlaps(quote)
        ]
        if point.section == Section.UNANSWERED:
            could_answer = any(
                each.round > turn.round and each.fighter != turn.fighter for each in self.turns
            )
            if not could_answer or (claims and all(each.fate != Fate.DODGED for each in claims)):
                return Flaw.CONTRADICTED
        if point.section == Section.REASONS and claims:
            standing = [each for each in claims if each.fate != Fate.DROPPED and not is_withdrawn(each)]
            if not standing:
                return Flaw.CONTRADICTED
            point.fate = standing[0].fate
        return None

    def _invented_in(self, turn: Spoken) -> list[CheckedQuote]:
        quotes = self.quote_check.quotes_in(turn.attempt.pk, turn.attempt.quotes)
        return [each for each in quotes if not each.place]

    @cached_property
    def _invented_figures(self) -> set[str]:
        """A reason could quote an honest sentence, and yet repeat the figure of an invented one."""
        figures = {
            figure
            for turn in self.turns
            for each in self._invented_in(turn)
            for figure in FIGURE.findall(each.text)
        }
        given = " ".join([self.material.fight.topic, *(each.position for each in self.speakers)])
        return figures and figures - set(FIGURE.findall(given)) - self.quote_check.finder.figures()

    def _is_an_opponents(self, turn: Spoken, quote: Quote) -> bool:
        """A speaker that quotes its opponent has not said those words itself."""
        earlier = [each for each in self.turns if each.round < turn.round]
        for words in turn.reported_in(quote):
            first = next((each for each in earlier if each.words.find(words)), turn)
            if first.fighter != turn.fighter:
                return True
        return False

    def _speaker(self, written: str) -> Fighter | None:
        letter = written.upper().removeprefix(NOUN.upper()).strip(" _")
        letters = Scorecard(NOUN, len(self.speakers)).letters
        return self.speakers[letters.index(letter)] if letter in letters else None

    def _has_room(self, point: MemoPoint, kept: list[MemoPoint]) -> bool:
        beside = [each for each in kept if each.section == point.section]
        if any(point.repeats(each) for each in beside):
            return False
        if point.section == Section.REASONS:
            return sum(each.fighter == point.fighter for each in beside) < reasons_each(len(self.speakers))
        return len(beside) < MOST[Section(point.section)]


def _line(value: Any) -> str:
    return " ".join(storable(value).split()) if isinstance(value, str) else ""
