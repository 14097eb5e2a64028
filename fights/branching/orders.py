"""Other models for what a new branch has ordered: its ledger, its judges and its memo."""

from common.refusals import Conflict
from common.specs import Checks
from fights import orders
from fights.models import Fight, Ledger, LedgerKeeper, MemoWriter
from providers.catalogue.choices import Choice
from providers.catalogue.required_prices import require_price
from providers.models import UsesModel
from streams import commands


def require_new_branch(fight: Fight) -> None:
    if not fight.is_new_branch:
        raise Conflict("not_new_branch", "This model can be changed only in a branch, before you resume it.")


def substitute(branch: Fight, row: UsesModel, model: Choice) -> None:
    with Checks() as checks, checks.on("model"):
        require_price(model)
    with commands.locked(branch.run):
        require_new_branch(branch)
        rows = [row]
        if isinstance(row, Ledger):
            rows += LedgerKeeper.objects.filter(fight=branch)
            if row.model != str(model):
                _empty(row)
        elif isinstance(row, MemoWriter):
            rows += branch.memos.all()
        for each in rows:
            each.use_model(model)
            each.save(update_fields=UsesModel.MODEL_FIELDS)
        # One that had lost its model when the branch was made has no run yet.
        placed = {order.kind for order, _ in orders.unfinished(branch)}
        orders.place(
            each for each in orders.ordered_with(branch) if each.kind not in placed and each.can_be_priced()
        )


def _empty(ledger: Ledger) -> None:
    """A ledger is one model's reading, so the new model reads the copied rounds too."""
    ledger.claims.all().delete()
    ledger.run.replies.all().delete()
    ledger.rounds_read = 0
    ledger.save(update_fields=["rounds_read"])
