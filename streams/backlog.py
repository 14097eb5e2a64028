"""How many more replies a driver that tops up may queue."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar
from uuid import UUID

from providers.models import Connection, NamesModel

M = TypeVar("M", bound=NamesModel)
ModelKey = tuple[str, str]


def key_of(model: NamesModel) -> ModelKey:
    return model.connection_name, model.model_id


class Backlog:
    """Good for one transaction.

    A run's models share a connection's slots equally, so a slow one cannot take them all. The run never has
    more than twice the slots live on a connection, so a chat does not wait behind a long line.
    """

    def __init__(self, live: Iterable[ModelKey], allowed: Mapping[ModelKey, int]) -> None:
        self._live = Counter(live)
        self._allowed = allowed  # For models that have met a rate limit.
        self._slots: dict[UUID | None, int] = {}

    def take(self, models: Sequence[M]) -> M | None:
        """The first that may have one more reply, which the caller queues. Pass all that have work left."""
        self._read_slots({model.connection_id for model in models})
        sharing = Counter(name for name, _ in set(map(key_of, models)))
        for model in models:
            key, slots = key_of(model), self._slots[model.connection_id]
            share = min(math.ceil(slots / sharing[model.connection_name]), self._allowed.get(key, slots))
            on_connection = sum(count for (name, _), count in self._live.items() if name == key[0])
            if self._live[key] < share and on_connection < 2 * slots:
                self._live[key] += 1
                return model
        return None

    def _read_slots(self, connection_ids: set[UUID | None]) -> None:
        if unread := connection_ids - self._slots.keys():
            found = Connection.objects.filter(pk__in=list(filter(None, unread)))
            self._slots |= dict.fromkeys(unread, 1) | dict(found.values_list("pk", "max_parallel"))
