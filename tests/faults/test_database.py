import resource
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import psycopg
import pytest
from playwright.sync_api import expect

from streams.models.runs import LEASE
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once]


def fill_the_pool(scene):
    """Has a dozen requests wait for a table, each with a connection."""
    waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'django_session'::regclass"
    with ThreadPoolExecutor(12) as threads, psycopg.connect(scene.site.services.postgres.url) as database:
        database.execute("LOCK TABLE django_session")
        for _ in range(12):
            threads.submit(scene.user.get, "/settings/")
        wait_until(lambda: database.execute(waiting).rowcount >= 12)


def test_a_postgresql_outage_longer_than_a_lease_loses_nothing(service):
    service.site.spawn("worker")  # One that would gladly take the runs over.
    wait_until(lambda: service.site.log.read_text().count("The worker is ready") == 2)
    postgres = service.site.services.postgres
    postgres.stop()
    back_at = time.monotonic() + LEASE.total_seconds() + 2
    service.gate.set()

    health, page = service.user.get("/healthz"), service.user.get(service.fight)
    time.sleep(max(0, back_at - time.monotonic()))
    postgres.start()

    assert service.user.get(service.fight).status_code == 200
    assert (health.status_code, health.json()["database"], health.json()["redis"]) == (503, False, True)
    assert (page.status_code, "database is not answering" in page.text) == (503, True)
    service.expect_untouched()
    assert not any(turn["estimated"] for turn in service.user.export(service.fight)["turns"])
    wait_until(lambda: service.site.health() == 200)


def test_the_first_page_works_after_a_restart_of_postgresql(service):
    fill_the_pool(service)
    postgres = service.site.services.postgres
    postgres.stop()
    service.gate.set()

    postgres.start()

    assert service.user.get(service.fight).status_code == 200
    service.expect_untouched()


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="Needs Linux's limits on other processes.")
def test_on_a_full_disk_stop_stops_and_the_rest_is_saved_later(laptop):
    process, user = psutil.Process(laptop.site.web.pid), laptop.user
    room, most = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (0, most))  # Every write to a file now fails.
    laptop.fight_page.on("dialog", lambda dialog: dialog.accept())

    laptop.fight_page.get_by_role("button", name="Stop").click()

    assert laptop.provider.requests_to("paid")[1].hung_up.wait(30)
    expect(laptop.fight_page.locator("#notices")).to_contain_text("disk is full")
    laptop.gate.set()
    assert "disk is full" in user.get(laptop.chat).text
    user.post("/notes/new/", {"title": "Lost?", "text": "No room."}, expect=503)
    health = user.get("/healthz")
    assert (health.status_code, health.json()["disk"]) == (503, False)

    process.rlimit(resource.RLIMIT_FSIZE, (room, most))

    assert user.wait_for(laptop.fight, "finished")["stop_reason"] == "stopped"
    assert laptop.turns() == [(1, "done", "First."), (2, "stopped", "Second, cut")]
    wait_until(lambda: laptop.columns() == [("done", "Quick."), ("done", "Slow, cut and whole.")])
    assert len(laptop.provider.requests) == 4
    wait_until(lambda: laptop.site.health() == 200)
