"""How many more replies a driver that tops up may queue."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar
from uuid import UUID

from providers.models import Connection, NamesModel, OfferedModel
from providers.vendors import POOLED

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
        self._read_slots(set(map(self._connection_id, models)))
        sharing = Counter(map(self._line_of, set(map(key_of, models))))
        for model in models:
            key, slots = key_of(model), self._slots[self._connection_id(model)]
            line = self._line_of(key)
            share = min(math.ceil(slots / sharing[line]), self._allowed.get(key, slots))
            in_line = sum(count for other, count in self._live.items() if self._line_of(other) == line)
            if self._live[key] < share and in_line < 2 * slots:
                self._live[key] += 1
                return model
        return None

    def _line_of(self, key: ModelKey) -> str | UUID | None:
        """The same for models that wait for the same slots. All pooled connections go by one name."""
        name, model_id = key
        return self._pooled_connections.get(model_id) if name == POOLED else name

    def _connection_id(self, model: NamesModel) -> UUID | None:
        """A pooled model may have moved since it was picked."""
        is_pooled = model.connection_name == POOLED
        return self._pooled_connections.get(model.model_id) if is_pooled else model.connection_id

    @cached_property
    def _pooled_connections(self) -> dict[str, UUID]:
        return dict(OfferedModel.objects.values_list("model_id", "connection"))

    def _read_slots(self, connection_ids: set[UUID | None]) -> None:
        if unread := connection_ids - self._slots.keys():
            found = Connection.objects.filter(pk__in=list(filter(None, unread)))
            self._slots |= dict.fromkeys(unread, 1) | dict(found.values_list("pk", "max_parallel"))
