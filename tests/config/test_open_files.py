import socket
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from django.db import OperationalError

from common import open_files
from tests.support.provider import Says
from tests.support.site import Site
from tests.support.waiting import wait_until


def site_under(limits, folder):
    site = Site(folder)
    site.program = ["sh", "-c", f'ulimit {limits} && exec "$@"', "sh", sys.executable, "manage.py"]
    return site


@contextmanager
def connections(site, count):
    with ExitStack() as opened:
        for _ in range(count):
            opened.enter_context(socket.create_connection(("127.0.0.1", site.port)))
        yield


@pytest.mark.slow
@pytest.mark.once
def test_a_low_soft_limit_is_raised(tmp_path, provider):
    with site_under("-Sn 128", tmp_path) as site, connections(site, 150):
        user = site.sign_up()
        user.connect(provider)

        assert user.wait_for(user.start_fight(max_rounds=1), "finished")["turns"][0]["status"] == "done"


@pytest.mark.slow
@pytest.mark.once
def test_at_the_hard_limit_newcomers_are_told_why_and_fights_go_on(tmp_path, provider):
    gate = threading.Event()
    provider.script("alpha", Says("Before", gate=gate, rest=" and after."))
    with site_under("-n 200", tmp_path) as site:
        user = site.sign_up()
        user.connect(provider)
        fight = user.start_fight(max_rounds=2)
        wait_until(lambda: provider.requests)
        with connections(site, 160):
            refused = httpx.get(site.url, trust_env=False, timeout=60)
            gate.set()
            wait_until(lambda: len(provider.requests) == 2)

        assert refused.status_code == 503
        assert "too many connections" in refused.text
        wait_until(lambda: site.health() == 200)
        assert [turn["status"] for turn in user.wait_for(fight, "finished")["turns"]] == ["done", "done"]
    assert "Too many open files: this process may have 200" in site.log.read_text()
    assert "database" not in site.log.read_text()


@pytest.mark.django_db
def test_a_page_that_fails_for_want_of_files_does_not_blame_the_database(client, monkeypatch):
    def fail(*args, **kwargs):
        raise OperationalError("unable to open database file")

    monkeypatch.setattr(open_files, "_limit", 1)
    monkeypatch.setattr("django.db.backends.utils.CursorWrapper.execute", fail)

    response = client.get("/feed/")
    monkeypatch.undo()

    assert response.status_code == 503
    assert "too many connections" in response.text
    assert "database" not in response.text
