"""What a panel found, for one viewer. Pages, exports and whatever builds on a verdict read this."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.utils.text import get_text_list

from fights.models import Fight, Fighter, JudgeReading, Panel
from fights.record.queries import speeches
from fights.record.stances import latest_sides
from fights.verdicts.briefs import NOUN
from fights.verdicts.readings import Asking, askings_of
from judging.opinions import Scorecard
from judging.panels import Agreement, BothWays, Decision, Stand, decide
from providers.catalogue.identity import is_same_model, maker_of
from streams.models import Reply, Run
from streams.reasons import Reason
from streams.viewers import Viewer

CAVEAT = "A verdict says who argued better, not who is right."
UNFINISHED: dict[str, str] = {
    Reason.STOPPED: "It was stopped before it had read both ways.",
    Reason.BUDGET: "The budget ran out before it had read both ways.",
    Reason.TIME: "Time ran out before it had read both ways.",
}


@dataclass(frozen=True)
class Mark:
    fighter: Fighter
    score: float  # The mean of both readings.
    reasons: list[str]


class ShownJudge:
    def __init__(self, verdict: "PanelVerdict", first: Asking, second: Asking) -> None:
        self.verdict, self.row, self.askings = verdict, first.judge, (first, second)
        self.model = verdict.viewer.model_name(self.row)
        self.both = BothWays(first.tries.value, second.tries.value)
        self.stand = self.both.stand
        self.winner = None if self.both.winner is None else verdict.speakers[self.both.winner]

    @property
    def has_failed(self) -> bool:
        return any(each.failure for each in self.askings)

    @property
    def vote(self) -> str:
        if self.stand != Stand.UNREAD:
            return (
                f"For {self.winner}" if self.winner else "A tie" if self.stand == Stand.TIE else "Undecided"
            )
        return "Failed" if self.has_failed else "Reading" if self.verdict.run.is_live else "No vote"

    @property
    def marks(self) -> list[Mark]:
        opinions = self.both.opinions if self.stand != Stand.UNREAD else []
        return [
            Mark(
                fighter,
                self.both.scores[place],
                [*{each.reasons[place]: None for each in opinions if each.reasons[place]}],
            )
            for place, fighter in enumerate(self.verdict.speakers if opinions else [])
        ]

    @property
    def explanation(self) -> str:
        """Why it has no vote that counts."""
        if self.stand == Stand.UNDECIDED:
            return self._change_of_mind
        if failure := next((each.failure for each in self.askings if each.failure), None):
            return self._fault(failure)
        return UNFINISHED.get(self.verdict.run.reason, "") if self.stand == Stand.UNREAD else ""

    @cached_property
    def same_model_as(self) -> list[Fighter]:
        return [
            fighter
            for fighter, models in self.verdict.spoke_through.items()
            if any(is_same_model(model_id, self.row.model_id) for model_id, _ in models)
        ]

    @cached_property
    def same_maker_as(self) -> list[Fighter]:
        maker = maker_of(self.row.model_id, self.row.vendor)
        return [
            fighter
            for fighter, models in self.verdict.spoke_through.items()
            if fighter in self.same_model_as or (maker and any(maker_of(*each) == maker for each in models))
        ]

    @property
    def was_shortened(self) -> bool:
        return any(reading.shortened for each in self.askings for reading in each.readings)

    @property
    def caveats(self) -> list[str]:
        has_exhibits = self.was_shortened and self.row.panel.fight.exhibits.exists()
        shortened = "less of the exhibits, of the debate or of both" if has_exhibits else "a shortened debate"
        own = self.same_model_as
        kin = [each for each in self.same_maker_as if each not in own]
        # A judge that is as close to every speaker has none to favour.
        own, kin = ([] if each == self.verdict.speakers else each for each in (own, kin))
        said = {
            f"It is the same model as {_listed(own)}, and models tend to favour their own words.": own,
            f"It comes from the same maker as the model behind {_listed(kin)}, and may favour it.": kin,
            f"It read {shortened}, because its context could not hold all of it.": self.was_shortened,
            "It named a winner to whom it had not given the highest score.": any(
                each.contradicts_itself for each in self.both.opinions
            ),
        }
        return [sentence for sentence, applies in said.items() if applies]

    @property
    def readings(self) -> list[JudgeReading]:
        return list(self.row.readings.all())

    @property
    def _change_of_mind(self) -> str:
        speakers = self.verdict.speakers
        first, second = (
            "a tie" if each.winner is None else speakers[each.winner] for each in self.both.opinions
        )
        change = f"It chose {first}, and then {second} with the labels reversed."
        if (place := self.both.favoured_place) is None:
            return f"{change} A judge that changes its winner counts as undecided."
        label = Scorecard(NOUN, len(speakers)).labels[place]
        habit = "the first speaker listed" if place == 0 else "the same place in the list"
        return (
            f"{change} Both times it picked {habit} ({label}), whoever that was, so its vote does not count."
        )

    def _fault(self, reply: Reply) -> str:
        if reply.prompt_was_cut:
            return "Its server cut the debate short, so it read only a part."
        if reply.was_cut:
            return "Its answer was cut short at its token limit."
        if reply.status == Reply.Status.DONE or reply.is_empty:
            return "It was asked twice, and gave no valid answer."
        return f"The call to it failed. {self.verdict.viewer.see(reply).error}".strip()


class PanelVerdict:
    def __init__(self, panel: Panel, viewer: Viewer) -> None:
        assert panel.run
        self.panel, self.run, self.viewer = panel, panel.run, viewer
        self.fighters = list(panel.fight.fighters.all())
        self.speakers = [each for each in self.fighters if each.seat in panel.seats]
        askings = askings_of(panel, self.speakers)
        self.judges = [ShownJudge(self, *pair) for pair in zip(askings[::2], askings[1::2], strict=True)]
        self.is_over = self.run.status == Run.Status.FINISHED

    @cached_property
    def decision(self) -> Decision:
        return decide([each.both for each in self.judges] if self.is_over else [])

    @property
    def winner(self) -> Fighter | None:
        return None if self.decision.winner is None else self.speakers[self.decision.winner]

    @cached_property
    def winning_side(self) -> str:
        return latest_sides([self.winner])[self.winner] if self.winner else ""

    @property
    def agreement(self) -> Agreement | None:
        return self.decision.agreement if self.is_over else None

    @property
    def unread(self) -> list[ShownJudge]:
        return [each for each in self.judges if each.stand == Stand.UNREAD]

    @property
    def has_votes(self) -> bool:
        return len(self.unread) < len(self.judges)

    @property
    def headline(self) -> str:
        if not self.is_over:
            return "The panel is reading" if self.run.is_live else "The panel has paused"
        if not self.has_votes:
            return "There is no verdict"
        return f"{self.winner} argued better" if self.winner else "The panel names no winner"

    @property
    def summary(self) -> str:
        if not self.is_over:
            return ""
        if not self.has_votes:
            return "No judge gave a vote."
        counts = {f"for {each}": sum(judge.winner == each for judge in self.judges) for each in self.speakers}
        others = {"for a tie": Stand.TIE, "undecided": Stand.UNDECIDED, "without a vote": Stand.UNREAD}
        counts = dict(sorted(counts.items(), key=lambda each: -each[1]))
        counts |= {words: sum(each.stand == stand for each in self.judges) for words, stand in others.items()}
        votes = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
        if len(self.judges) == 1:
            return f"The only judge was {votes.removeprefix('1 ')}."
        summary = f"The panel of {len(self.judges)} judges was {self.decision.agreement}: {votes}."
        return summary + " The missing readings could change who leads." * self.decision.hangs_on_unread

    @cached_property
    def is_partial(self) -> bool:
        later = speeches().filter(turn__fight=self.panel.fight_id, turn__round__gt=self.panel.last_round)
        return bool(self.panel.last_round) and later.exists()

    @property
    def notes(self) -> list[str]:
        last, notes = self.panel.last_round, []
        if self.is_partial:
            rounds = f"rounds 1 to {last}" if last > 1 else "round 1"
            notes.append(f"It read {rounds}. The fight went on after that.")
        if last and len(self.speakers) < 2:
            notes.append("Fewer than two fighters spoke, so there was nothing to judge.")
        elif last and (silent := [each for each in self.fighters if each not in self.speakers]):
            notes.append(f"Not judged, for not having spoken: {_listed(silent)}.")
        return notes

    @property
    def cost_nanos(self) -> int:
        return sum(each.reply.cost_nanos or 0 for judge in self.judges for each in judge.readings)

    @cached_property
    def spoke_through(self) -> dict[Fighter, set[tuple[str, str]]]:
        """The id and vendor of each model that spoke for a fighter, since that can be changed."""
        said = speeches().filter(turn__fight=self.panel.fight_id, turn__round__lte=self.panel.last_round)
        rows = said.exclude(reply__origin=Reply.Origin.TYPED).distinct()
        models = defaultdict(set)
        for seat, model_id, vendor in rows.values_list(
            "turn__fighter__seat", "reply__model_id", "reply__vendor"
        ):
            models[seat].add((model_id, vendor))
        return {each: models[each.seat] for each in self.speakers}


def verdicts_of(fight: Fight, viewer: Viewer) -> list[PanelVerdict]:
    """Of the panels that have begun, the latest first. A blind viewer gets none."""
    begun = fight.panels.exclude(run=None).exclude(run__status=Run.Status.DRAFT).select_related("run")
    return [] if viewer.is_blind else [PanelVerdict(each, viewer) for each in begun.reverse()]


def standing(verdicts: list[PanelVerdict]) -> PanelVerdict | None:
    """The latest, unless it is unfinished or came to nothing, and an earlier one did better."""
    return next((each for each in verdicts if each.is_over and each.has_votes), next(iter(verdicts), None))


def _listed(fighters: list[Fighter]) -> str:
    return str(get_text_list([each.name for each in fighters], "and"))
