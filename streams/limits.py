"""No run passes these. They are constants, and the database holds them too."""

from decimal import Decimal

from common.specs import Checks
from providers.facts import to_nanos

MAX_BUDGET_USD = Decimal(50)
MAX_BUDGET_NANOS = to_nanos(MAX_BUDGET_USD)
MAX_SECONDS = 3600


def check_budget(checks: Checks, budget_usd: Decimal | None) -> None:
    checks.number("budget_usd", budget_usd, 0, MAX_BUDGET_USD, f"The hard limit is ${MAX_BUDGET_USD}.")
