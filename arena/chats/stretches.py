"""A long chat's page holds its latest exchanges. The others come a stretch at a time."""

from dataclasses import dataclass

from django.db.models import Max, Min, Q

from arena.models import Chat
from streams.models import Run

LENGTH = 20
FEWEST_SHOWN = 10
MAX_NUMBER = 10**8


@dataclass(frozen=True)
class Stretch:
    """Its bounds never move as the chat grows, so a page can tell which ones it has."""

    first: int

    @classmethod
    def around(cls, number: int) -> "Stretch":
        return cls(max(number - 1, 0) // LENGTH * LENGTH + 1)

    @property
    def last(self) -> int:
        return self.first + LENGTH - 1

    @property
    def exchanges(self) -> Q:
        return Q(number__range=(self.first, self.last))


def older_stretches(chat: Chat) -> list[Stretch]:
    """Those that a page can do without. Nothing in them can change any more."""
    going = Q(answer__run__status__in=Run.LIVE)
    ends = chat.exchanges.aggregate(last=Max("number", default=0), going=Min("number", filter=going))
    needed = min(ends["last"] - FEWEST_SHOWN + 1, ends["going"] or MAX_NUMBER)
    return [Stretch(first) for first in range(1, Stretch.around(needed).first, LENGTH)]
