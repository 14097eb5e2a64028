from dataclasses import dataclass
from itertools import pairwise

from fights.limits import MAX_FIGHTERS
from fights.modes.base import Mode, Progress, Scene, Scoring
from streams.reasons import Reason


@dataclass(frozen=True)
class Match:
    """Seats are seeds, and 0 is the best. A seat of None is a bye, or is not known yet."""

    rounds: range
    seats: tuple[int | None, int | None]
    advances: int | None = None
    how: str = ""  # One of bye, walkover, verdict, scores and seed.
    scores: dict[int, float] | None = None

    @property
    def pair(self) -> list[int]:
        """In speaking order: the better seed opens."""
        return sorted(seat for seat in self.seats if seat is not None)

    @property
    def is_fought(self) -> bool:
        return len(self.pair) == 2 and self.how != "walkover"


class Tournament(Mode):
    slug = "tournament"
    name = "Tournament"
    summary = "A bracket of duels, until one remains."
    briefing = "You and your opponent speak in turn, and a referee decides who advances."
    fighter_counts = range(3, MAX_FIGHTERS + 1)
    usual_count = 4
    has_referee = True
    needs_verdicts = True
    rounds_label = "Rounds a match"
    open_position = "Its own, by match"
    end_reason = Reason.DECIDED

    def speakers(self, progress: Progress, number: int) -> list[int]:
        matches = self._stage(progress, number)
        return sorted(match.pair[match.rounds.index(number) % 2] for match in matches if match.is_fought)

    def fair_rounds(self, fighter_count: int) -> int:
        return 4

    def total_rounds(self, progress: Progress) -> int:
        return stage_count(progress.fighter_count) * progress.max_rounds

    def scorings(self, progress: Progress, number: int) -> list[Scoring]:
        if number % progress.max_rounds:
            return []
        fought = [match.pair for match in self._stage(progress, number) if match.is_fought]
        return [Scoring(number, first, second, deciding=True) for first, second in fought]

    def winner(self, progress: Progress) -> int | None:
        champion = bracket(progress)[-1][0].advances
        return None if champion in progress.left else champion

    def final_round(self, progress: Progress, latest_round: int) -> int:
        return self.total_rounds(progress)

    def can_go_on(self, progress: Progress, number: int) -> bool:
        matches = self._stage(progress, number)
        return any(seat not in progress.left for match in matches for seat in match.pair)

    def scene(self, progress: Progress, number: int, seat: int) -> Scene:
        match = next(match for match in self._stage(progress, number) if seat in match.seats)
        return Scene(tuple(match.pair), match.rounds[0])

    def scene_rounds(self, progress: Progress, number: int) -> range:
        return self._stage(progress, number)[0].rounds

    def _stage(self, progress: Progress, number: int) -> list[Match]:
        return bracket(progress)[(number - 1) // progress.max_rounds]


def stage_count(fighter_count: int) -> int:
    return (fighter_count - 1).bit_length()


def bracket(progress: Progress) -> list[list[Match]]:
    """The matches of every stage. The best seeds get the byes, and meet as late as they can."""
    seeds = [0]
    while len(seeds) < progress.fighter_count:
        seeds = [seat for seed in seeds for seat in (seed, 2 * len(seeds) - 1 - seed)]
    entrants = [seed if seed < progress.fighter_count else None for seed in seeds]
    stages: list[list[Match]] = []
    while len(entrants) > 1:
        start = len(stages) * progress.max_rounds + 1
        rounds = range(start, start + progress.max_rounds)
        stages.append([_match(progress, rounds, seats) for seats in list(pairwise(entrants))[::2]])
        entrants = [match.advances for match in stages[-1]]
    return stages


def _match(progress: Progress, rounds: range, seats: tuple[int | None, int | None]) -> Match:
    undecided = Match(rounds, seats)
    if len(undecided.pair) < 2:
        return Match(rounds, seats, undecided.pair[0], "bye") if rounds[0] == 1 else undecided
    first, second = undecided.pair
    present = [seat for seat in undecided.pair if seat in progress.present(rounds[-1])]
    if len(present) < 2:
        return Match(rounds, seats, (present or [first])[0], "walkover")
    verdict = progress.verdicts.get(Scoring(rounds[-1], first, second, deciding=True))
    if verdict is None:
        return undecided
    scores = dict(zip(undecided.pair, verdict.scores, strict=True)) if verdict.scores else None
    if verdict.winner is not None:
        return Match(rounds, seats, verdict.winner, "verdict", scores)
    if scores and scores[first] != scores[second]:
        return Match(rounds, seats, max(scores, key=scores.__getitem__), "scores", scores)
    return Match(rounds, seats, first, "seed", scores)
