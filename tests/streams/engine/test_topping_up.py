"""A driver that is asked for more while its calls are in flight."""

import threading
from collections import Counter
from types import SimpleNamespace

import pytest

from providers.catalogue import choices
from providers.models import Connection, OfferedModel
from streams import commands, drivers
from streams.backlog import Backlog, key_of
from streams.models import Reply
from tests.streams.conftest import OnceDriver
from tests.streams.money.support import offer, pooled_connection
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all, driving, fresh
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("local")

EACH = 12


class ToppingDriver(OnceDriver):
    kind = "topping"
    tops_up = True
    pausable = True
    models = ["alpha", "beta"]

    def top_up(self, backlog):
        asked = Counter(self.run.replies.values_list("model_id", flat=True))
        models = [choices.resolve(self.run.owner, f"local/{name}") for name in self.models]
        while model := backlog.take([each for each in models if asked[each.model_id] < EACH]):
            commands.queue_reply(self.run, model, Reply.Purpose.SET_ANSWER)
            asked[model.model_id] += 1


drivers.register(ToppingDriver)


@pytest.fixture
def slots(user):
    return lambda count: user.connections.update(max_parallel=count)


def done(model):
    return Reply.objects.filter(model_id=model, status="done").count()


def test_a_slow_model_does_not_stall_another_on_its_connection(start, provider, slots):
    slots(4)
    gate = threading.Event()
    provider.default = lambda request: Says("Yes.", gate=gate if request.body["model"] == "alpha" else None)
    [run] = start(kind="topping")

    with driving():
        wait_until(lambda: done("beta") == EACH)
        assert done("alpha") == 0
        gate.set()

    assert (fresh(run).reason, done("alpha"), len(provider.requests)) == ("done", EACH, 2 * EACH)


def test_a_pause_ends_the_topping_up(start, provider, slots):
    slots(4)
    gate = threading.Event()
    provider.default = lambda request: Says("Yes.", gate=gate)
    [run] = start(kind="topping")

    with driving():
        wait_until(lambda: len(provider.requests) == 4)
        commands.pause(run)
        gate.set()

    assert (fresh(run).status, Reply.objects.count()) == ("paused", 4)


def test_topping_up_ends_at_the_budget(start, provider, slots, monkeypatch):
    slots(4)
    monkeypatch.setattr(ToppingDriver, "models", ["paid"])
    provider.default = lambda request: Says("Yes.", usage=(0, 100))
    [run] = start(kind="topping", budget_nanos=10**9)

    drive_all()

    assert (fresh(run).reason, run.spent_nanos, len(provider.requests)) == ("budget", 8 * 10**8, 4)


def test_a_model_that_meets_a_rate_limit_goes_on_with_half_as_many(start, provider, slots, monkeypatch):
    slots(8)
    monkeypatch.setattr(ToppingDriver, "models", ["alpha"])
    allowances, init = [], Backlog.__init__
    monkeypatch.setattr(
        Backlog,
        "__init__",
        lambda self, live, allowed: allowances.extend(allowed.values()) or init(self, live, allowed),
    )
    provider.script("alpha", *[refuses(429)] * 8)
    start(kind="topping")

    drive_all()

    assert done("alpha") == EACH
    assert 0 < max(allowances) < 6


def test_a_connection_has_at_most_twice_its_slots_live(user, slots):
    slots(2)
    connection = user.connections.get()
    models = [
        SimpleNamespace(connection_id=connection.pk, connection_name="local", model_id=str(n))
        for n in range(8)
    ]
    backlog = Backlog([], {key_of(models[0]): 0})

    assert list(iter(lambda: backlog.take(models), None)) == models[1:5]


@pytest.fixture
def two_pooled(user, provider):
    """Alpha is on a connection of the site's with 16 slots, and beta on another with 2."""
    for model, count in {"alpha": 16, "beta": 2}.items():
        offer(connection := pooled_connection(provider, f"for-{model}"), model)
        Connection.objects.filter(pk=connection.pk).update(max_parallel=count)
    OfferedModel.objects.update(site_input_price=0, site_output_price=1)
    return [choices.resolve(user, f"pooled/{model}") for model in ("alpha", "beta")]


def taken(models):
    backlog = Backlog([], {})
    return Counter(model.model_id for model in iter(lambda: backlog.take(models), None))


def test_pooled_models_on_two_connections_each_fill_their_own(two_pooled):
    assert taken(two_pooled) == {"alpha": 16, "beta": 2}


def test_a_pooled_model_that_was_moved_has_the_slots_of_its_new_connection(two_pooled):
    alpha, beta = two_pooled
    OfferedModel.objects.filter(model_id="beta").update(connection=alpha.connection_id)

    assert taken([beta]) == {"beta": 16}
