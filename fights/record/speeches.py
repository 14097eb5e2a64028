"""What has been said in a fight."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fights.exhibits.checks import Checker, report
from fights.exhibits.evidence import Evidence
from fights.models import SPOKEN, Attempt, Fight
from fights.modes.base import Scene
from providers.calling.context import cautious_tokens, quote

OWNER = -1  # The seat of a question from the fight's owner.
FRAME_TOKENS = 20  # The label and quoting around a speech.


@dataclass(frozen=True)
class Speech:
    round: int
    seat: int
    text: str
    position: str = ""  # Its speaker took this for itself here. See `stances`.
    was_last: bool = False  # Its speaker was told so.
    put_to: int | None = None  # The one seat that hears this question.
    check: str = ""  # The report on its quotes, in a fight with exhibits.
    has_false_quotes: bool = False

    @cached_property
    def quoted(self) -> str:
        return "\n\n".join(filter(None, [quote(self.text), self.check]))

    @cached_property
    def tokens(self) -> int:
        return cautious_tokens(self.quoted) + FRAME_TOKENS


class Record:
    """Everything said so far. A round that is over never changes, so each is read from the database once."""

    def __init__(self, fight: Fight) -> None:
        self.fight = fight
        self.evidence = Evidence(fight)
        self.speeches: list[Speech] = []
        self.last_round = 0

    def through(self, number: int, scene: Scene) -> list[Speech]:
        """What was said in the scene up to the end of this round, which must be over."""
        if number > self.last_round:
            rounds = (self.last_round + 1, number)
            attempts = Attempt.objects.filter(
                turn__fight=self.fight, turn__round__range=rounds, reply__status__in=SPOKEN
            )
            rows = attempts.values_list(
                "turn__round",
                "turn__fighter__seat",
                "reply__text",
                "turn__position",
                "turn__is_last",
                "pk",
                "quotes",
            )
            new = [self._checked(Speech(*row[:5]), *row[5:]) for row in rows if row[2].strip()]
            new += self.questions(*rounds)
            self.speeches += sorted(new, key=lambda speech: (speech.round, speech.seat))
            self.last_round = number
        audible = {OWNER, *scene.seats}
        return [
            each
            for each in self.speeches
            if scene.first_round <= each.round <= number and each.seat in audible
        ]

    def questions(self, first_round: int, last_round: int) -> list[Speech]:
        asked = self.fight.questions.filter(round__range=(first_round, last_round))
        rows = asked.values_list("round", "text", "fighter__seat")
        return [Speech(number, OWNER, text, put_to=seat) for number, text, seat in rows]

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.fight, self.evidence.exhibits)

    def _checked(self, speech: Speech, attempt_id: int, stored: Any) -> Speech:
        if not self.evidence:
            return speech
        quotes = self.checker.quotes_in(attempt_id, stored)
        return replace(speech, check=report(quotes), has_false_quotes=not all(each.found for each in quotes))
