"""Who took part in a fight, on which models. It goes by the calls that were made, since models change."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any
from uuid import UUID

from django.db.models import F, Max, Min, QuerySet

from fights.models import SPOKEN, Fight, Fighter, Reading, Referee
from fights.public import reveals
from fights.record.queries import speeches
from fights.record.stances import latest_sides
from streams.models import Reply, Run
from streams.viewers import Viewer


@dataclass(frozen=True)
class Stint:
    """The rounds from one model's first words for a member to its last. None if it has had no turn."""

    model: str | None
    public_id: str
    first_round: int | None = None
    last_round: int | None = None
    when: str = ""  # In words, if the member had several models.

    def __str__(self) -> str:
        return f"{self.model or ''}{self.when and f' ({self.when})'}"


@dataclass(frozen=True)
class Member:
    """A fighter or the referee."""

    row: Fighter | Referee
    model: str | None  # The latest that it was given.
    stints: list[Stint]
    is_done: bool  # It will not be called again.
    side: str = ""  # A fighter's, as given or as it took it. Blank until it has one.
    persona: str = ""  # A fighter's, if the viewer may read it.

    @property
    def models(self) -> str:
        return ", ".join(map(str, self.stints))

    @property
    def public_ids(self) -> str:
        """Shorter, and the same for every viewer who may know."""
        return ", then ".join(dict.fromkeys(each.public_id for each in self.stints))

    @property
    def has_spoken(self) -> bool:
        return self.stints[0].first_round is not None

    @property
    def mark(self) -> str:
        """What must be said wherever it is listed."""
        if isinstance(self.row, Referee):
            return "Dismissed after it failed" if self.row.dismissed else ""
        if left := self.row.left_in_round:
            return f"Left in round {left}" + ("" if self.has_spoken else ", and never spoke")
        return "Never spoke" if self.is_done and not self.has_spoken else ""

    @property
    def has_changed(self) -> bool:
        return bool(self.mark) or len(self.stints) > 1


def lineups(fights: Sequence[Fight], viewers: Mapping[UUID, Viewer]) -> dict[UUID, list[Member]]:
    """Two queries at most, provided that the runs and the fighters have been fetched."""
    said = speeches().filter(turn__fight__in=[fight.pk for fight in fights])
    calls = defaultdict(list)
    for call in _by_model(said, "turn__round", member=F("turn__fighter")):
        calls[call["member"]].append(call)
    fighters = {fight: list(fight.fighters.all()) for fight in fights}
    sides = latest_sides(chain.from_iterable(fighters.values()))
    return {
        fight.pk: [
            _member(
                each,
                calls[each.pk],
                viewers[fight.pk],
                _is_over(fight) or bool(each.left_in_round),
                sides[each],
            )
            for each in fighters[fight]
        ]
        for fight in fights
    }


def lineup_of(fight: Fight, viewer: Viewer) -> list[Member]:
    return lineups([fight], {fight.pk: viewer})[fight.pk]


def public_lineup(fight: Fight) -> list[Member]:
    """For what a link unfolds into, whoever asks for it."""
    return lineup_of(fight, reveals.anyone(fight))


def referee_of(fight: Fight, viewer: Viewer) -> Member:
    read = Reading.objects.filter(card__fight=fight, set_aside=False, reply__status__in=SPOKEN)
    is_done = _is_over(fight) or fight.referee.dismissed
    return _member(fight.referee, _by_model(read, "card__round"), viewer, is_done)


def _is_over(fight: Fight) -> bool:
    return fight.run.status == Run.Status.FINISHED


def _by_model(rows: QuerySet[Any], number: str, **apart: F) -> Iterable[dict[str, Any]]:
    names = rows.values("reply__connection_name", "reply__vendor", "reply__model_id", **apart)
    return names.annotate(first=Min(number), last=Max(number)).order_by("first", "last")


def _member(
    row: Fighter | Referee, calls: Iterable[dict[str, Any]], viewer: Viewer, is_done: bool, side: str = ""
) -> Member:
    # By the name that this viewer sees, which two connections may share.
    rounds: dict[tuple[str | None, str], list[int]] = defaultdict(list)

    def rounds_on(model: Reply | Fighter | Referee) -> list[int]:
        return rounds[viewer.model_name(model), "" if viewer.is_blind else model.public_id]

    for call in calls:
        names = {key: call[f"reply__{key}"] for key in ("connection_name", "vendor", "model_id")}
        rounds_on(Reply(**names)).extend([call["first"], call["last"]])
    latest = rounds_on(row)
    stints = []
    for name, numbers in rounds.items():
        first, last = min(numbers, default=None), max(numbers, default=None)
        when = _when(first, last, goes_on=numbers is latest and not is_done) if len(rounds) > 1 else ""
        stints.append(Stint(*name, first, last, when))
    persona = row.persona if isinstance(row, Fighter) and not viewer.by_link else ""  # It is a system prompt.
    return Member(row, viewer.model_name(row), stints, is_done, side, persona)


def _when(first: int | None, last: int | None, *, goes_on: bool) -> str:
    if first is None:
        return "from now on" if goes_on else "no turn"
    if goes_on:
        return f"from round {first}"
    return f"round {first}" if first == last else f"rounds {first} to {last}"
