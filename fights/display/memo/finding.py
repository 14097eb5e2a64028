"""Which position came through, and how firmly. Rules decide that from the judging as it stands now."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from fights.display.exhibits import ShownExhibits
from fights.display.rematches import Pair, pairs_of
from fights.models import Fight, Fighter
from fights.record.progress import final_card
from fights.record.queries import speeches
from fights.verdicts.verdict import PanelVerdict, standing, verdicts_of
from judging.panels import Agreement
from providers.catalogue.identity import model_name
from providers.vendors import BUILTIN
from streams.models import Run
from streams.reasons import Reason
from streams.viewers import OWNER, SPECTATOR, Viewer

CUT_SHORT: dict[str, str] = {
    Reason.BUDGET: "The budget ended the debate early.",
    Reason.TIME: "The time limit ended the debate early.",
    Reason.STOPPED: "The debate was stopped early.",
    Reason.FAILED: "The debate ended early, when a model failed.",
}


class Strength(StrEnum):
    FIRM = "firm"
    LEANING = "leaning"
    NONE = "none"


class Swap(StrEnum):
    """What came of a side-swapped rematch. Of several, the first in this order counts."""

    DISAGREES = "disagrees"
    UNDECIDED = "undecided"
    WITHHELD = "withheld"
    AGREES = "agrees"
    LEANS = "leans"
    UNJUDGED = "unjudged"
    UNFINISHED = "unfinished"
    UNLIKE = "unlike"
    NONE = "none"


SWAPS = {
    Swap.DISAGREES: "In a side-swapped rematch another position won, so the result did not hold.",
    Swap.UNDECIDED: "A side-swapped rematch had no winner, so it does not back this up.",
    Swap.WITHHELD: "Its side-swapped rematch is published blind, so that result is left out here.",
    Swap.AGREES: "The same position won a side-swapped rematch.",
    Swap.LEANS: "The same position led in a side-swapped rematch, but less clearly.",
    Swap.UNJUDGED: "Its side-swapped rematch has no verdict to compare.",
    Swap.UNFINISHED: "Its side-swapped rematch has not finished.",
    Swap.UNLIKE: "Its rematch was not a plain swap of sides, so it does not count.",
    Swap.NONE: "No side-swapped rematch agrees.",
}


@dataclass
class Ruling:
    """What one fight's own judges found."""

    basis: str
    winner: Fighter | None = None
    judges: list[str] = field(default_factory=list)  # Their public names. Empty if nobody judged.
    doubts: list[str] = field(default_factory=list)  # Any one keeps it from being firm.


def ruling_of(fight: Fight) -> Ruling:
    verdicts = verdicts_of(fight, SPECTATOR)
    panel, referee = standing(verdicts), _by_referee(fight)
    if panel and panel.is_over and panel.has_votes:
        ruling = _by_panel(panel, verdicts, referee)
    elif panel and not panel.is_over:
        ruling = Ruling("The panel has not finished reading.")
    elif referee:
        ruling = referee
    else:
        ruling = Ruling("The panel gave no vote." if panel else "No panel or referee has judged this debate.")
    if fight.run.status != Run.Status.FINISHED:
        ruling.doubts.append("The debate has been reopened.")
    elif fight.run.reason in CUT_SHORT:
        ruling.doubts.append(CUT_SHORT[fight.run.reason])
    elif fight.fighters.exclude(left_in_round=None).exists():
        ruling.doubts.append("A fighter left before the end.")
    if len({each.persona for each in fight.fighters.all()}) > 1:
        ruling.doubts.append("The sides were told to argue in different ways.")
    if ruling.winner and ShownExhibits(fight, SPECTATOR).counts[ruling.winner.seat].not_found:
        ruling.doubts.append(f"{ruling.winner} quoted words that were not found in the exhibit.")
    return ruling


def _by_panel(panel: PanelVerdict, panels: list[PanelVerdict], referee: Ruling | None) -> Ruling:
    others = [each for each in panels if each.panel.last_round == panel.panel.last_round and each.is_over]
    doubts = {
        "It was not unanimous.": panel.agreement != Agreement.UNANIMOUS,
        "Only one model judged it.": len({model_name(each.row.model_id) for each in panel.judges}) < 2,
        "A judge was a very small built-in model.": any(each.row.vendor == BUILTIN for each in panel.judges),
        "It did not read the latest rounds.": panel.is_partial,
        "A judge read a shortened debate.": any(each.was_shortened for each in panel.judges),
        "Not every side spoke.": len(panel.speakers) < len(panel.fighters),
        "Another panel found otherwise.": any(
            each.has_votes and each.winner != panel.winner for each in others
        ),
        "The referee found otherwise.": referee and referee.winner != panel.winner,
    }
    return Ruling(
        panel.summary,
        panel.winner,
        [each.row.public_id for each in panel.judges],
        [doubt for doubt, applies in doubts.items() if applies and panel.winner],
    )


def _by_referee(fight: Fight) -> Ruling | None:
    """By its card, since a tie-break or a walkover may have made the fight's winner."""
    card = final_card(fight) if fight.rules.has_referee else None
    if not (card and card.scores):
        return None
    judges = [each.reply.public_id for each in card.counted_readings]
    if not card.winner:
        return Ruling("Neither side won both of the referee's readings.", judges=judges)
    basis = f"The referee chose {card.winner} in both readings."
    return Ruling(basis, card.winner, judges, ["One referee's verdict is weak evidence."])


class Finding:
    def __init__(self, fight: Fight, viewer: Viewer, doubts: list[str]) -> None:
        """`doubts` are the memo's own."""
        self.fight, self.viewer, self._own_doubts = fight, viewer, doubts
        self.ruling = ruling_of(fight)

    @property
    def winner(self) -> Fighter | None:
        return None if self.swap == Swap.DISAGREES else self.ruling.winner

    @property
    def strength(self) -> Strength:
        return Strength.NONE if not self.winner else Strength.LEANING if self.doubts else Strength.FIRM

    @property
    def label(self) -> str:
        if self.winner:
            return "Came through firmly" if self.strength == Strength.FIRM else "Ahead, with doubts"
        return "No position came through" if self.ruling.judges else "No verdict"

    @property
    def basis(self) -> str:
        if self.swap == Swap.AGREES:
            return f"{self.ruling.basis} {SWAPS[self.swap]}"
        return self.ruling.basis + " One model argued every side." * (not self.models_differed)

    @cached_property
    def doubts(self) -> list[str]:
        doubts = []
        if self.models_differed and self.swap != Swap.AGREES:
            doubts += [f"{self._difference}, so this may show the better debater, not the better option."]
            doubts += [SWAPS[self.swap]]
        elif self.swap in (Swap.DISAGREES, Swap.UNDECIDED, Swap.WITHHELD):
            doubts += [SWAPS[self.swap]]
        return doubts + self.ruling.doubts + self._own_doubts

    @property
    def models_differed(self) -> bool:
        return bool(self._difference)

    @property
    def offers_rematch(self) -> bool:
        return self.models_differed and self.swap in (Swap.NONE, Swap.UNLIKE)

    @property
    def swap(self) -> Swap:
        return self._rematch[0]

    @property
    def rematch(self) -> Fight | None:
        """The one that counts, if this viewer may open it."""
        other = self._rematch[1]
        return other and Fight.objects.known_to(self.viewer).filter(pk=other.pk).first()

    @cached_property
    def _difference(self) -> str:
        fighters = list(self.fight.fighters.all())
        if any(each.is_human for each in fighters):
            return "A person argued against a model"
        spoke = speeches().filter(turn__fight=self.fight).values_list("reply__model_id", flat=True).distinct()
        if len({*spoke, *(each.model_id for each in fighters)}) > 1:
            return "Different models argued the sides"
        if len({(each.effort, each.max_tokens) for each in fighters}) > 1:
            return "The sides had different reasoning effort or token limits"
        return ""

    @cached_property
    def _rematch(self) -> tuple[Swap, Fight | None]:
        """A private one counts for every reader, so that all of them read the same memo."""
        found: list[tuple[Swap, Fight | None]] = [(Swap.NONE, None)]
        for pair in pairs_of(self.fight, OWNER):
            other = next(leg.fight for leg in pair.legs if leg.fight != self.fight)
            found.append((self._swap_in(pair, other), other))
        return min(found, key=lambda each: list(Swap).index(each[0]))

    def _swap_in(self, pair: Pair, other: Fight) -> Swap:
        if other.run.status != Run.Status.FINISHED:
            return Swap.UNFINISHED
        if not pair.is_like_for_like or (
            self.fight.rules.needs_verdicts and self.fight.fighters.filter(position="").exists()
        ):
            return Swap.UNLIKE
        winner, theirs = self.ruling.winner, ruling_of(other)
        if not (winner and theirs.judges):
            return Swap.UNJUDGED
        if other.is_public and other.blind and not self.viewer.is_owner:
            return Swap.WITHHELD
        if not theirs.winner:
            return Swap.UNDECIDED
        if theirs.winner.seat != winner.seat:
            return Swap.DISAGREES
        # With more than two sides, the rotation may have left this position with the model that it had.
        if self.models_differed and _debater(theirs.winner) == _debater(winner):
            return Swap.UNLIKE
        return Swap.LEANS if theirs.doubts else Swap.AGREES


def _debater(fighter: Fighter) -> tuple[object, ...]:
    return fighter.model_id, fighter.effort, fighter.max_tokens
