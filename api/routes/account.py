from datetime import date

from django.conf import settings
from django.http import HttpResponse
from ninja import Query, Router

from api import tokens
from api.access import ApiRequest
from api.answers import Export, answer, page_of
from api.schemas import account as schemas
from api.schemas.base import Page, Search
from providers.catalogue import choices, search
from providers.catalogue.choices import Choice
from providers.catalogue.forms import plain
from streams.figures import exact_dollars
from streams.money import credits
from streams.money.spend import Month, Total, this_month
from vault import unlock_lease

router = Router(tags=["Models and spend"])


@router.get("models", response=Page[schemas.CallableModel])
def list_models(request: ApiRequest, query: Query[Search]) -> HttpResponse:
    """The models that you can call. `q` also takes `vision`, `tools`, `reasoning` and `free`."""
    return page_of(request, search.matching(choices.choices(request.user), query.q), query, _model)


@router.get("spend", response=schemas.Spend)
def get_spend(request: ApiRequest, query: Query[schemas.WhichMonth]) -> HttpResponse:
    """What you spent in a month, by default this one."""
    spend = Month(request.user.pk, date.fromisoformat(f"{query.month}-01") if query.month else this_month())
    balance = credits.balance_of(request.user.pk)
    return answer(
        {
            "month": f"{spend.first:%Y-%m}",
            **_total(spend.total),
            "monthly_cap_usd": exact_dollars(balance.monthly_cap_nanos),
            "credit_usd": exact_dollars(balance.credit_nanos),
            "by_connection": [{"name": each.name} | _total(each) for each in spend.by_connection],
            "by_model": [{"name": each.name} | _total(each) for each in spend.by_model],
        }
    )


@router.get("token", response=schemas.Token)
def get_token(request: ApiRequest) -> HttpResponse:
    """The token that this request came with, and whether it can use your keys now."""
    token = request.auth
    return answer(
        {
            "name": token.name,
            "scope": token.scope,
            "expires_at": token.expires_at,
            "spent_usd": exact_dollars(tokens.spent_by(request.user).get(token.pk, 0)),
            "vault_is_open": unlock_lease.is_unlocked(request.user.pk),
            "requests_per_minute": settings.API_REQUESTS_PER_MINUTE or None,
        }
    )


def _model(choice: Choice) -> Export:
    facts, price = choice.facts, choice.facts.price
    return {
        "model": str(choice),
        "vendor": choice.vendor,
        "input_price": price and plain(price.input),
        "output_price": price and plain(price.output),
        "context_length": facts.context_length,
        "max_output": facts.max_output,
        "vision": facts.vision,
        "tools": facts.tools,
        "reasoning": facts.reasoning,
        "needs_vault": choice.connection.needs_vault,
    }


def _total(total: Total) -> Export:
    return {"cost_usd": exact_dollars(total.nanos), "calls": total.calls, "unpriced_calls": total.unpriced}
