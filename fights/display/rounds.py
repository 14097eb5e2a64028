"""What a round is made of, with the words that every view uses for it."""

from dataclasses import dataclass, field

from django.utils.safestring import SafeString

from fights.display.exhibits import ShownExhibits
from fights.display.lineup import Member
from fights.exhibits.checks import CheckedQuote
from fights.models import SPOKEN, Attempt, Card, Fighter, Question, Reading
from fights.modes.base import Phase
from fights.modes.tournament import Match
from streams.models import Reply, Run
from streams.viewers import SeenReply, Viewer

TIE_BREAKS = {"scores": " on summed scores", "seed": " as the better seed"}
SELF_JUDGED = "Self-judged: the referee was the same model as a fighter, and models favour their own words."
CUT_SHORT = "The referee was cut short, so do not rely on this card."
SHORTENED = (
    "Its model could not hold everything, so it was given the openings and the latest rounds, cut to fit."
)
SHORTENED_WITH_EXHIBITS = (
    "Its model could not hold everything, so the debate, the exhibits or both were cut to fit."
)
REDONE = "This turn was asked for again."
READ_IN_PART = "The referee could not hold everything, so it read the openings and the latest rounds."


@dataclass(frozen=True)
class ShownQuestion:
    question: Question
    is_answered: bool
    note: str = ""


@dataclass(frozen=True)
class ShownTurn:
    attempt: Attempt
    reply: SeenReply
    member: Member
    match: tuple[int, ...]
    opponent: Fighter | None  # Where several matches share a round.
    was_redone: bool
    exhibits: ShownExhibits

    @property
    def quotes(self) -> list[CheckedQuote]:
        return self.exhibits.quotes_in(self.attempt)

    @property
    def body(self) -> SafeString:
        return self.exhibits.marked(self.attempt, self.reply.body)

    @property
    def fighter(self) -> Fighter:
        return self.attempt.turn.fighter

    @property
    def is_speech(self) -> bool:
        return self.reply.status in SPOKEN and bool(self.reply.text.strip())

    @property
    def side(self) -> str:
        """In a bracket, the latest one may be that of a later match."""
        return self.fighter.position or self.attempt.turn.position if self.opponent else self.member.side

    @property
    def milestone(self) -> str:
        """Most turns are rebuttals, which need no label."""
        phase = self.attempt.turn.phase
        return "" if phase == Phase.REBUTTAL else phase.capitalize()

    @property
    def needs_model(self) -> bool:
        """The line-up alone does not tell which model this was."""
        return [each.model for each in self.member.stints] != [self.reply.model]

    @property
    def notes(self) -> list[str]:
        shortened = SHORTENED_WITH_EXHIBITS if self.exhibits else SHORTENED
        return [shortened] * self.attempt.shortened + [REDONE] * self.was_redone


@dataclass(frozen=True)
class ShownMatch:
    stage: int
    match: Match
    fighters: list[Fighter]
    advances: Fighter

    @property
    def walkover_round(self) -> int:
        return max(
            self.match.rounds[0] - 1, min(filter(None, (each.left_in_round for each in self.fighters)))
        )

    @property
    def walkover(self) -> str:
        first, second = self.fighters
        if self.advances.left_in_round in range(1, self.match.rounds.stop):
            return f"{first} v {second} has no winner, as both left."
        return f"{self.advances} advances by walkover, as {second if self.advances == first else first} left."


@dataclass(frozen=True)
class ShownReading:
    reading: Reading
    reply: SeenReply

    @property
    def is_counted(self) -> bool:
        return bool(self.reading.marks and self.reading.card.scores) and not self.reading.set_aside

    @property
    def fault(self) -> str:
        if self.reading.set_aside:
            return "Set aside, and asked again."
        if self.reading.marks or self.reply.status not in SPOKEN or not self.reading.card.has_outcome:
            return ""
        return "Cut short." if self.reading.reply.was_cut else "Not a valid card."

    @property
    def notes(self) -> list[str]:
        if not self.reading.shortened:
            return []
        return [SHORTENED_WITH_EXHIBITS if self.reading.card.fight.exhibits.exists() else READ_IN_PART]


@dataclass(frozen=True)
class ShownCard:
    card: Card
    viewer: Viewer
    decides: ShownMatch | None
    is_self_judged: bool
    run: Run

    @property
    def title(self) -> str:
        return "The verdict" if self.card.deciding else "The referee's card"

    @property
    def readings(self) -> list[ShownReading]:
        return [ShownReading(each, self.viewer.see(each.reply)) for each in self.card.readings.all()]

    @property
    def models(self) -> list[str]:
        """Whose card it is. Release 0.1 let a new referee finish a card, which then has two."""
        if self.card.unscored_because == Card.Unscored.NO_REFEREE:
            return []
        made = [each for each in self.readings if each.is_counted]
        made = made or [each for each in self.readings if not each.reading.set_aside][-1:]
        return list(dict.fromkeys(each.reply.model for each in made if each.reply.model))

    @property
    def ruling(self) -> str:
        card = self.card
        if not card.has_outcome:
            if self.run.is_live:
                return "The referee is scoring…"
            halted = "ended" if self.run.status == Run.Status.FINISHED else "paused"
            return f"Not scored: the fight {halted} first."
        if not card.scores:
            verdict = f"Unscored: {card.get_unscored_because_display()}. No score is guessed."
        elif not card.deciding:
            verdict = ""
        else:
            scores = [f"{first:g} to {second:g}" for (first, _), (second, _) in card.marks]
            verdict = (
                f"{card.winner or 'A draw: neither'} won both readings. "
                f"The scores were {', then '.join(scores)} with the speakers in each other's places."
            )
        if self.decides is None:
            return verdict
        return f"{verdict} {self.decides.advances} advances{TIE_BREAKS.get(self.decides.match.how, '')}."

    @property
    def caveats(self) -> list[str]:
        # Release 0.1 scored cards that were cut short.
        was_cut = self.card.scores and any(each.reply.was_cut for each in self.card.counted_readings)
        return [SELF_JUDGED] * self.is_self_judged + [CUT_SHORT] * bool(was_cut)

    @property
    def sides(self) -> list[tuple[Fighter, float, list[str]]]:
        card = self.card
        return list(zip([card.first, card.second], card.scores or [], card.reasons, strict=False))


@dataclass
class Round:
    number: int
    questions: list[ShownQuestion] = field(default_factory=list)
    turns: list[ShownTurn] = field(default_factory=list)
    cards: list[ShownCard] = field(default_factory=list)
    events: list[str] = field(default_factory=list)  # Who left, and who advanced without a fight.
    is_folded: bool = False  # It is on another page of a long fight, so nothing of it has been read.

    @property
    def is_fought(self) -> bool:
        """Otherwise it is no round, though it may hold a question that was put for it."""
        return bool(self.turns or self.cards or self.events)

    @property
    def can_be_branched(self) -> bool:
        return any(turn.is_speech for turn in self.turns) and not any(
            turn.reply.is_live for turn in self.turns
        )

    @property
    def is_empty(self) -> bool:
        return not (self.is_fought or self.questions)

    @property
    def replies(self) -> list[Reply]:
        readings = [reading for shown in self.cards for reading in shown.card.readings.all()]
        return [turn.attempt.reply for turn in self.turns] + [reading.reply for reading in readings]
