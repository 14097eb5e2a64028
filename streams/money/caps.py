"""The limits that span runs: the site's day, a user's credits, and a user's month."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Sum
from django.utils import timezone

from providers.catalogue.required_prices import require_prices
from providers.models import UsesModel
from streams.drivers import Outcome
from streams.models import PAID, STILL_HELD, Balance, Charge, Pool, SiteDay
from streams.money import credits
from streams.reasons import Reason

NO_CREDITS = Outcome(
    Reason.CREDITS,
    "The next call could cost more than the credits you have left. Ask the site's staff for more, "
    "or use a model on a key of your own. Your balance is in Settings.",
    resumable=True,
)
DAILY_CAP = Outcome(
    Reason.DAILY_CAP,
    "The next call could take this site past its daily limit for pooled models. Your credits are kept. "
    "Go on tomorrow, or use a model on a key of your own.",
    resumable=True,
)
MONTHLY_CAP = Outcome(
    Reason.MONTHLY_CAP,
    "The next call could take you past your monthly cap. Raise the cap in Settings, or go on next month.",
    resumable=True,
)
UNPRICED = Outcome(
    Reason.MONTHLY_CAP,
    "This model's price is unknown, so your monthly cap cannot be kept. "
    "Enter the price under Providers, or remove the cap in Settings.",
    resumable=True,
)
SUSPENDED = Outcome(
    Reason.SUSPENDED, "This account is suspended, so it cannot use pooled models.", resumable=True
)


@dataclass(frozen=True)
class Cap:
    outcome: Outcome  # For a call that would not fit even if every hold were released.
    unspent: int
    held: int

    def takes_of(self, charge: Charge) -> int | None:
        """What the charge's hold counts as here. None if its price is unknown."""
        if self.outcome == DAILY_CAP:
            return charge.site_held_nanos
        return charge.held_nanos if charge.is_pooled or self.outcome == MONTHLY_CAP else 0


def locked_for_pool(user_id: UUID) -> tuple[SiteDay, list[Cap]]:
    """Today's account, and the caps on pooled calls. They stay locked until the transaction ends."""
    pool = Pool.locked()
    day = SiteDay.objects.get_or_create(date=timezone.localdate())[0]
    return day, _pooled(pool, day, credits.locked_balance(user_id))


def locked_for_month(user_id: UUID) -> list[Cap]:
    capped = Balance.objects.filter(user=user_id, monthly_cap_nanos__isnull=False)
    return [cap for balance in capped.select_for_update() for cap in _monthly(balance)]


def require_prices_under_cap(user_id: UUID, models: Iterable[UsesModel]) -> None:
    """Without a cap, a chat may call a model whose price is unknown."""
    if credits.balance_of(user_id).monthly_cap_nanos is not None:
        require_prices(models, user_id, "your monthly cap")


def as_they_stand(user_id: UUID) -> list[Cap]:
    """All that could apply to this user's calls, without a lock."""
    today, balance = timezone.localdate(), credits.balance_of(user_id)
    day = SiteDay.objects.filter(date=today).first() or SiteDay(date=today)
    return [*_pooled(Pool.objects.first() or Pool(), day, balance), *_monthly(balance)]


def _pooled(pool: Pool, day: SiteDay, balance: Balance) -> list[Cap]:
    held_today = Charge.objects.filter(day=day.date).held_by_site()
    return [
        Cap(NO_CREDITS, balance.credit_nanos, credits.held_credits(balance.user_id)),
        Cap(DAILY_CAP, pool.daily_cap_nanos - day.spent_nanos, held_today),
    ]


def _monthly(balance: Balance) -> list[Cap]:
    if balance.monthly_cap_nanos is None:
        return []
    charges = Charge.objects.filter(user=balance.user_id).in_month(timezone.localdate())
    # One statement, so that a charge that settles meanwhile is counted exactly once.
    sums = charges.aggregate(spent=Sum(PAID, default=0), held=STILL_HELD)
    return [Cap(MONTHLY_CAP, balance.monthly_cap_nanos - sums["spent"], sums["held"])]
