import signal
import threading

import pytest
from django.core.management import CommandError, call_command

from config import startup
from tests.config.conftest import command, refusal
from tests.support.environment import configure
from tests.support.needs import skip_without
from tests.support.services import Redis, free_port, missing_services, new_secrets
from tests.support.site import clean_environment


@pytest.mark.parametrize("host", ["0.0.0.0", "0", "::", "", "192.0.2.1"])
def test_only_a_public_site_may_listen_beyond_loopback(settings, host):
    configure(settings, ALLOWED_HOSTS="localhost")
    with pytest.raises(CommandError, match="Set ALLOWED_HOSTS"):
        startup.require_loopback_if_personal(host)

    configure(settings, ALLOWED_HOSTS="sparring.test")
    startup.require_loopback_if_personal(host)


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "::1", "localhost"])
def test_a_personal_site_may_listen_on_loopback(host):
    startup.require_loopback_if_personal(host)


@pytest.mark.slow
@pytest.mark.once
def test_serve_refuses_before_it_listens_or_writes(tmp_path):
    environment = clean_environment(SPARRING_DATA_DIR=str(tmp_path))

    # Without the check, port 0 would be refused next, so this never listens.
    assert "Set ALLOWED_HOSTS" in refusal(command(environment, "serve", "--host", "0.0.0.0", "--port", 0))
    assert list(tmp_path.iterdir()) == []


def test_the_development_server_refuses_too(monkeypatch):
    monkeypatch.setattr("django.core.management.commands.runserver.Command.run", lambda *_, **options: None)

    with pytest.raises(CommandError, match="Set ALLOWED_HOSTS"):
        call_command("runserver", "0.0.0.0:8000")


@pytest.fixture
def saving_redis(tmp_path):
    """Not yet started."""
    skip_without(not missing_services(), missing_services())
    server = Redis(tmp_path)
    server.command += ["--save", "3600 1"]
    yield server
    server.stop()


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("name", ["serve", "worker"])
def test_no_process_starts_on_a_redis_that_saves(saving_redis, name):
    saving_redis.start()
    addresses = {"DATABASE_URL": f"postgres://127.0.0.1:{free_port()}/none", "REDIS_URL": saving_redis.url}
    port = ["--port", free_port()] if name == "serve" else []

    assert '--save ""' in refusal(command(clean_environment(**addresses, **new_secrets()), name, *port))


@pytest.mark.slow
@pytest.mark.once
def test_a_redis_that_was_away_at_the_start_is_checked_when_it_comes(saving_redis, settings, monkeypatch):
    stopped = threading.Event()
    monkeypatch.setattr(signal, "raise_signal", lambda number: number == signal.SIGTERM and stopped.set())
    settings.SERVICE, settings.REDIS_URL = True, saving_redis.url

    startup.require_forgetful_redis()
    saving_redis.start()

    assert stopped.wait(30)
