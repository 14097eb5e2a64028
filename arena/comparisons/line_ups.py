"""Line-ups that are saved under a name."""

from typing import Any

from accounts.models import User
from accounts.storage import check_quota
from arena.comparisons.specs import ArenaSpec
from arena.limits import MAX_LINE_UP_NAME, MAX_LINE_UPS
from arena.models import Contender, LineUp
from common.locks import locked
from common.specs import Checks


def save(owner: User, name: str, arena: ArenaSpec, shared: dict[str, Any]) -> LineUp:
    """It takes the place of one that has this name. `shared` has the settings that columns fall back on."""
    columns = [
        {"model": str(each.model), "connection": str(each.model.connection_id)}
        | shared
        | Contender(**each.settings).own_settings
        for each in arena.columns
    ]
    with locked(owner, "account"):
        with Checks() as checks:
            checks.text("save_as", name, MAX_LINE_UP_NAME, required=True)
            if not arena.columns:
                checks.fail("save_as", "column_count", "Pick at least two models to save.")
            if not checks.faults and owner.line_ups.exclude(name=name).count() >= MAX_LINE_UPS:
                checks.fail(
                    "save_as", "too_many_line_ups", f"You can save {MAX_LINE_UPS} line-ups. Delete one."
                )
        fields = {"columns": columns, "blind": arena.blind, "threads": arena.threads}
        line_up, _ = LineUp.objects.update_or_create(owner=owner, name=name, defaults=fields)
        check_quota(owner.pk, line_up)
    return line_up


def columns_of(line_up: LineUp) -> list[dict[str, Any]]:
    """For the picker, with the names that their connections have now."""
    names = {str(pk): name for pk, name in line_up.owner.connections.values_list("pk", "name")}
    columns = [dict(each) for each in line_up.columns]
    for column in columns:
        if name := names.get(column.pop("connection", None)):
            column["model"] = f"{name}/{column['model'].partition('/')[2]}"
    return columns
