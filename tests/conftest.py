import gc
from contextlib import nullcontext

import pytest
from django.conf import settings
from django.core.cache import cache
from django.test import Client, TransactionTestCase
from hypothesis import settings as hypothesis_settings

from accounts.models import User
from providers.calling import retries
from streams.engine import worker
from tests.support import migrated
from tests.support.database import empty_tables
from tests.support.forms import API_KEY, PASSWORD, VAULT_PASSWORD
from tests.support.needs import skip_without
from tests.support.passes import is_same_on_both_set_ups
from tests.support.provider import Provider
from tests.support.services import missing_services, running_services
from tests.support.site import Site
from vault import crypto, lifecycle

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.register_profile("thorough", hypothesis_settings.get_profile("seeded"), max_examples=1000)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--second-pass", action="store_true", help="leave out what is the same on both set-ups")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--second-pass"):
        config.hook.pytest_deselected(items=[item for item in items if is_same_on_both_set_ups(item)])
        items[:] = [item for item in items if not is_same_on_both_set_ups(item)]


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk all that has been imported.
    gc.set_threshold(50_000)


def pytest_sessionfinish():
    worker.shut_down()


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """Django starts from a migrated copy. On PostgreSQL, tests/settings.py names one."""
    if not settings.SERVICE:
        migrated.copy_sqlite(settings.DATABASES["default"]["TEST"]["NAME"])
    return not settings.SERVICE


@pytest.fixture(scope="session", autouse=True)
def quick_flush():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", lambda case: empty_tables())
        yield


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    """A second of waiting between attempts takes a millisecond. A `site` keeps real time."""
    monkeypatch.setattr(retries, "SECOND", 0.001)


@pytest.fixture
def user(transactional_db):
    # Real transactions, because the worker's threads and on_commit callbacks must see what a test writes.
    return User.objects.create_user("ada", password=PASSWORD)


@pytest.fixture
def owner(user):
    """A client signed in as `user`."""
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def stranger(transactional_db):
    client = Client()
    client.user = User.objects.create_user("bob", password=PASSWORD)
    client.force_login(client.user)
    return client


@pytest.fixture
def cheap_derivation(monkeypatch):
    monkeypatch.setattr(crypto, "CURRENT_COST", crypto.Argon2Cost(memory_kib=8, iterations=1, lanes=1))
    monkeypatch.setattr(crypto, "STRETCH_ITERATIONS", 1)


@pytest.fixture
def vault(user, cheap_derivation):
    """Open, under VAULT_PASSWORD."""
    return lifecycle.create(user.pk, crypto.stretch(VAULT_PASSWORD, user.pk))


@pytest.fixture
def provider():
    started = Provider()
    yield started
    started.close()


@pytest.fixture
def local(user, owner, provider):
    """A connection to the stand-in, called `local`, with no key."""
    owner.post("/providers/new/", {"vendor": "custom", "name": "local", "base_url": provider.url})
    return user.connections.get(name="local")


@pytest.fixture
def keyed(user, owner, provider, vault):
    """A connection to the stand-in, called `keyed`, with API_KEY in the open vault, and free models."""
    owner.post(
        "/providers/new/", {"vendor": "custom", "name": "keyed", "base_url": provider.url, "api_key": API_KEY}
    )
    connection = user.connections.get(name="keyed")
    for model in connection.listed_models.filter(input_price=None):
        connection.corrections.create(model_id=model.model_id, input_price=0, output_price=0)
    return connection


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A running site, shared by tests that each sign up a user. It is set up as this test run is."""
    with (
        running_services() if settings.SERVICE else nullcontext() as services,
        Site(tmp_path_factory.mktemp("site"), services) as started,
    ):
        yield started
    log = started.log.read_text()
    assert "Traceback" not in log, log


@pytest.fixture
def services():
    skip_without(not missing_services(), missing_services())
    with running_services() as started:
        yield started
