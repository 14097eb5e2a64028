"""A model that billed more than was held for it in a room is expected to do so again.

Each run keeps the most by which each of its models did, so that no hold has to read the room's charges.
"""

from functools import cached_property
from uuid import UUID

from providers.models import NamesModel
from streams.models import Charge, Run
from streams.money.meter import Cost


class Overruns:
    def __init__(self, room_id: UUID) -> None:
        self._room_id = room_id

    def of(self, model: NamesModel) -> Cost:
        found = [each.get(_name(model), (0, 0)) for each in self._of_runs]
        return Cost(*map(max, zip((0, 0), *found, strict=True)))

    @cached_property
    def _of_runs(self) -> list[dict[str, list[int]]]:
        runs = Run.objects.filter(room=self._room_id, overruns__isnull=False)
        return list(filter(None, runs.values_list("overruns", flat=True)))


def note(run: Run, charge: Charge, cost: Cost) -> None:
    """The caller saves the run."""
    of_user = 0 if cost.nanos is None or charge.held_nanos is None else cost.nanos - charge.held_nanos
    over = (of_user, cost.site_nanos - charge.site_held_nanos)
    if max(over) > 0:
        known = run.overruns or {}
        run.overruns = known | {_name(charge): list(map(max, over, known.get(_name(charge), (0, 0))))}


def _name(model: NamesModel) -> str:
    return f"{model.connection_id}/{model.model_id}"
