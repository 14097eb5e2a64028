"""What a memo is written from. The writer reads the debate as a judge does, and the ledger after it."""

from collections.abc import Sequence
from functools import cached_property

from fights.ledger import store
from fights.ledger.book import book_of
from fights.ledger.fates import ClaimHistory, Fate, Kind
from fights.memos import prompt
from fights.models import Fight, Fighter
from fights.modes.base import Scene
from fights.record.speeches import OWNER, Record, Speech
from fights.verdicts.briefs import Debate, Task, labels_of, reader_prompt
from providers.calling.context import cautious_tokens
from providers.facts import ModelFacts
from providers.prompts import Prompt
from providers.vendors import BUILTIN

LEDGER_TOKENS = 2000
LEDGER = "From the ledger that another model kept of the claims"
CRITERIA = "The reader cares above all about this, so prefer points that bear on it:"
FATES = {
    Fate.DODGED: "was never answered",
    Fate.CONCEDED: "was granted by the other side",
    Fate.DROPPED: "was attacked and never defended",
    Fate.DEFENDED: "was attacked and defended",
    Fate.CHALLENGED: "was attacked, and the attack had the last word",
}


class Material:
    def __init__(self, fight: Fight) -> None:
        self.fight, self.fighters = fight, list(fight.fighters.all())
        self.record = Record(fight)

    @cached_property
    def said(self) -> list[Speech]:
        """In a bracket a fighter may change sides, and only its speeches for its last side count."""
        everyone = Scene(tuple(each.seat for each in self.fighters))
        said = self.record.through(self.fight.latest_round(), everyone)
        took_side_in = {each.seat: each.round for each in said if each.position}
        return [each for each in said if each.round >= took_side_in.get(each.seat, 0)]

    @cached_property
    def speakers(self) -> list[Fighter]:
        seats = {each.seat for each in self.said}
        return [each for each in self.fighters if each.seat in seats]

    @property
    def last_round(self) -> int:
        return max((each.round for each in self.said if each.seat != OWNER), default=0)

    @cached_property
    def claims(self) -> list[ClaimHistory]:
        """Only a capable model's, that has read to the end, can say what became of a claim."""
        book = book_of(self.fight)
        if book is None or book.is_partial or book.ledger.vendor == BUILTIN:
            return []
        return store.histories(book.claims.filter(fate__in=FATES), through=book.ledger.rounds_read)

    def prompt(self, model: ModelFacts, reminders: Sequence[str]) -> tuple[Prompt, bool]:
        count = len(self.speakers)
        task = Task(
            prompt.BRIEFING,
            CRITERIA,
            [prompt.request(count), *reminders],
            prompt.asked_schema(count),
            prompt.answer_tokens(model, count),
            self._ledger(min(LEDGER_TOKENS, (model.context_length or 16 * LEDGER_TOKENS) // 16)),
        )
        absent = [each for each in self.fighters if each not in self.speakers]
        fight = self.fight
        debate = Debate(fight.topic, self.speakers, self.said, fight.criteria, absent, self.record.evidence)
        return reader_prompt(task, debate, model)

    def _ledger(self, room: int) -> list[tuple[str, str]]:
        """The most telling fates first, and of those the latest."""
        label_of, entries = labels_of(self.speakers), []
        for claim in sorted(self.claims, key=lambda each: (list(FATES).index(each.fate), -each.made.round)):
            fate = "was withdrawn" if is_withdrawn(claim) else FATES[claim.fate]
            title = f"{LEDGER}: this one by {label_of[claim.made.seat]}, round {claim.made.round}, {fate}:"
            if (room := room - cautious_tokens(f"{title}\n> {claim.made.quote.text}\n\n")) < 0:
                break
            entries.append((title, claim.made.quote.text))
        return entries


def is_withdrawn(claim: ClaimHistory) -> bool:
    return claim.last_word.kind == Kind.CONCEDES and claim.last_word.seat == claim.made.seat
