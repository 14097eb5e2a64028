from django.db.models import Sum

from providers.catalogue import choices
from providers.connections import pooled_keys
from providers.models import OfferedModel, PooledConnection
from providers.prompts import Message, Prompt
from streams import commands, drivers
from streams.models import PAID, Charge, Grant, Pool, Reply, Room, Run, SiteDay
from streams.money import credits
from tests.support.forms import fight_form
from vault.secret import Secret

CENT = 10**7
OPERATOR_KEY = "sk-operator-0123456789abcdef"


class TenTokens(drivers.Driver):
    """Each call may write ten tokens, and so holds ten cents on an offered model."""

    kind = "ten tokens"

    def prompt(self, reply, model):
        return Prompt(messages=(Message("user", "Go."),), max_tokens=10)


drivers.register(TenTokens)


def pooled_connection(provider, name="house-account"):
    connection = PooledConnection(name=name, vendor="custom", base_url=provider.url, max_parallel=100)
    pooled_keys.seal_key(connection, Secret(OPERATOR_KEY))
    connection.save()
    return connection


def offer(connection, model_id, output_price=10_000):
    return OfferedModel.objects.create(
        connection=connection, model_id=model_id, input_price=0, output_price=output_price
    )


def give(user, cents):
    credits.give(Grant(user=user, nanos=cents * CENT))


def cap_the_day(cents):
    Pool.objects.update_or_create(pk=1, defaults={"daily_cap_nanos": cents * CENT})


def cents_left(user):
    return credits.balance_of(user.pk).credit_nanos / CENT


def site_cents():
    return SiteDay.objects.aggregate(spent=Sum("spent_nanos", default=0))["spent"] / CENT


def start_run(user, *models):
    run = Run.objects.create(room=Room.objects.create(owner=user), owner=user, kind=TenTokens.kind)
    for model in models or ["pooled/alpha"]:
        commands.queue_reply(run, choices.resolve(user, model), Reply.Purpose.ANSWER)
    commands.start(run)
    return run


def start_fight(client, *models, rounds=2):
    fighters = [{"model": model, "max_tokens": 10} for model in models or ["pooled/alpha", "pooled/beta"]]
    address = client.post("/fights/new/", fight_form(*fighters, max_rounds=rounds)).url
    assert client.post(f"{address}start/").url == address
    return address


def assert_books_balance(*users):
    assert not Charge.objects.open().exists()
    for user in users:
        given = user.grants.aggregate(total=Sum("nanos", default=0))["total"]
        paid = user.charges.pooled().aggregate(total=Sum(PAID, default=0))["total"]
        assert credits.balance_of(user.pk).credit_nanos == given - paid
