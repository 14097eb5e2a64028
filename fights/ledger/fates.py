"""The model says what each turn did about a claim. What became of the claim follows from that, by rule."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from judging.quotes import Quote


class Kind(StrEnum):
    MAKES = "makes"
    ATTACKS = "attacks"
    DEFENDS = "defends"
    CONCEDES = "concedes"
    IGNORES = "ignores"
    UNREAD = "unread"  # Nothing checkable is known of this turn, so it must not pass for silence.


class Fate(StrEnum):
    """The most telling first."""

    DODGED = "dodged"
    DROPPED = "dropped"
    CONCEDED = "conceded"
    CHALLENGED = "challenged"
    DEFENDED = "defended"
    UNTESTED = "untested"
    UNCLEAR = "unclear"


UNANSWERED = [Fate.DODGED, Fate.DROPPED]
ANSWERED = [Fate.CONCEDED, Fate.CHALLENGED, Fate.DEFENDED]
UNMARKED = [Fate.UNTESTED, Fate.UNCLEAR]  # Nothing is known to have happened to these.


@dataclass(frozen=True)
class Step:
    round: int
    seat: int
    kind: Kind
    quote: Quote
    turn_id: int = 0  # Of the Attempt.
    lead_in: str = ""


@dataclass
class ClaimHistory:
    """A claim and all that followed it, in order."""

    id: int
    gist: str
    made: Step
    later: list[Step] = field(default_factory=list)
    presses: list[tuple[int, int]] = field(default_factory=list)  # The owner put it to a (round, seat).

    @cached_property
    def last_word(self) -> Step:
        spoken = [step for step in self.later if step.kind not in (Kind.IGNORES, Kind.UNREAD)]
        return spoken[-1] if spoken else self.made

    @cached_property
    def silences(self) -> list[Step]:
        """The turns since the last word, by whoever owed the next."""
        last = self.last_word
        return [step for step in self.later if step.round > last.round and self.is_owed_by(step.seat)]

    @cached_property
    def fate(self) -> Fate:
        last, silences = self.last_word.kind, {step.kind for step in self.silences}
        if last == Kind.CONCEDES:
            return Fate.CONCEDED
        if last == Kind.DEFENDS:
            return Fate.DEFENDED
        if last == Kind.ATTACKS and any(step.kind == Kind.DEFENDS for step in self.later):
            return Fate.CHALLENGED
        if Kind.UNREAD in silences:
            return Fate.UNCLEAR
        if last == Kind.ATTACKS:
            return Fate.DROPPED if silences else Fate.CHALLENGED
        return Fate.DODGED if silences else Fate.UNTESTED

    @property
    def dodgers(self) -> list[int]:
        """The seats that left it, or the attack on it, unanswered."""
        return sorted({step.seat for step in self.silences}) if self.fate in UNANSWERED else []

    def is_owed_by(self, seat: int) -> bool:
        """An attack is for the maker to answer, and anything else for the other side."""
        return (seat == self.made.seat) == (self.last_word.kind == Kind.ATTACKS)

    def is_due_from(self, seat: int) -> bool:
        """It is owed, and this seat has had no turn since the last word."""
        return self.is_owed_by(seat) and all(step.seat != seat for step in self.silences)

    def options(self, seat: int) -> list[Kind]:
        """What a turn by this seat could do about the claim. Nothing else is in a possible order."""
        if self.last_word.kind == Kind.CONCEDES:
            return []
        if seat != self.made.seat:
            return [Kind.ATTACKS, Kind.CONCEDES, Kind.IGNORES]
        return [Kind.DEFENDS, Kind.CONCEDES, Kind.IGNORES] if self.is_owed_by(seat) else []
