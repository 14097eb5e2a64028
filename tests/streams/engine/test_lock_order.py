from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from providers.connections import actions
from streams.engine import leases
from streams.engine.slots import Slots
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no row locks")


def rename(local):
    local.name = "renamed"
    actions.save(local, local.owner_id, None)


def someone_waits_for_us():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return cursor.fetchone()


@pytest.mark.parametrize("change", [rename, actions.remove])
def test_changing_a_connection_waits_for_a_worker_instead_of_deadlocking(start, local, change):
    run, reply = start("local/paid")

    with ThreadPoolExecutor(1) as thread:
        with leases.claim(run.pk).locked():
            reply.save(update_fields=["text"])
            changed = thread.submit(change, local)
            wait_until(someone_waits_for_us)
            assert Slots([reply.connection_id]).connections[reply.connection_id].name == "local"
        thread.submit(lambda: connection.close())

    assert changed.exception() is None
