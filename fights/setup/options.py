"""The set-up's optional fields. Saving, editing, copying and a rematch all carry them through `OPTIONS`.

To add one, give `FightSpec` and `FightForm` a field of its name, and list it here. The form shows it under
"More options".
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from fights.exhibits.attaching import attach, exhibits_of
from fights.models import Fight, LedgerKeeper, MemoWriter
from fights.verdicts import panels
from providers.models import NamesModel, UsesModel


@dataclass(frozen=True)
class Option:
    """`write` takes the spec's value, or what `read` gave for another fight, and replaces what was there.

    So a model is a `NamesModel`: a choice from the spec, and a row from `read`.
    """

    name: str
    read: Callable[[Fight], Any]
    write: Callable[[Fight, Any], None]
    is_folded: bool = True  # Otherwise the form's template gives it a place of its own.

    def as_typed(self, fight: Fight) -> Any:
        value = self.read(fight)
        return [_typed(each) for each in value] if isinstance(value, list) else _typed(value)


def column(name: str) -> Option:
    """One that is a field of the fight's own row."""

    def write(fight: Fight, value: Any) -> None:
        setattr(fight, name, value)
        fight.save(update_fields=[name])

    return Option(name, attrgetter(name), write)


def one_model(name: str, table: type[LedgerKeeper | MemoWriter], *, is_folded: bool = True) -> Option:
    """One that is a row naming a model."""

    def read(fight: Fight) -> UsesModel | None:
        return table.objects.filter(fight=fight).first()

    def write(fight: Fight, model: NamesModel | None) -> None:
        table.objects.filter(fight=fight).delete()
        if model:
            row = table(fight=fight)
            row.use_model(model)
            row.save()

    return Option(name, read, write, is_folded)


def _typed(value: Any) -> Any:
    return value.model if isinstance(value, UsesModel) else value


OPTIONS = [
    column("length"),
    one_model("ledger_model", LedgerKeeper, is_folded=False),
    Option("judge_model", panels.ordered_judges, panels.order_with),
    column("criteria"),
    one_model("memo_model", MemoWriter),
    Option("exhibits", exhibits_of, attach, is_folded=False),
]
