from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import migrations


def fate_of(maker: int, made_in: int, later: list[Any]) -> str:
    """The rule as it stood when fates were first stored. `later` holds (round, seat, kind)."""
    later = sorted(later, key=lambda step: (step[0], step[2] == "concedes", step[2] == "attacks"))
    spoken = [step for step in later if step[2] not in ("ignores", "unread")]
    last_round, _, last = spoken[-1] if spoken else (made_in, maker, "makes")
    is_attacked = last == "attacks"
    silences = {
        kind for number, seat, kind in later if number > last_round and (seat == maker) == is_attacked
    }
    if last in ("concedes", "defends"):
        return {"concedes": "conceded", "defends": "defended"}[last]
    if is_attacked and any(kind == "defends" for _, _, kind in later):
        return "challenged"
    if "unread" in silences:
        return "unclear"
    if is_attacked:
        return "dropped" if silences else "challenged"
    return "dodged" if silences else "untested"


def fill(apps: Any, schema_editor: Any) -> None:
    claims, moves = apps.get_model("fights", "Claim").objects, apps.get_model("fights", "Move").objects
    for ledger in apps.get_model("fights", "Ledger").objects.all():
        rows = moves.filter(claim__ledger=ledger).order_by("claim", "attempt__turn__round")
        rows = rows.values_list("claim", "attempt__turn__round", "attempt__turn__fighter__seat", "kind")
        for claim_id, steps in groupby(list(rows), itemgetter(0)):
            (made_in, maker, _), *later = (step[1:] for step in steps)
            later = [step for step in later if step[0] <= ledger.rounds_read]
            claims.filter(pk=claim_id).update(
                round=made_in,
                moved_in=later[-1][0] if later else made_in,
                fate=fate_of(maker, made_in, later) if made_in <= ledger.rounds_read else "",
            )


class Migration(migrations.Migration):
    dependencies = [
        ("fights", "0012_live_ledger"),
    ]

    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
