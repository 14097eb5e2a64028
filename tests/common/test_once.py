import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from common import once
from common.models import UsedKey
from common.refusals import Conflict

pytestmark = pytest.mark.usefixtures("transactional_db")


def test_of_many_at_once_one_acts_and_all_get_its_result():
    together, acted = threading.Barrier(4), []

    def send(number):
        together.wait()
        if (result := once.claim("key")) is None:
            acted.append(result := str(number).encode())
            once.record("key", result, seconds=60)
        connection.close()
        return result

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(send, range(4))) == acted * 4


def test_a_key_that_was_released_or_has_expired_is_free():
    once.claim("released")
    once.release("released")
    once.claim("expired")
    once.record("expired", b"old", seconds=-1)

    assert [once.claim("released"), once.claim("expired")] == [None, None]


def test_a_repeat_does_not_wait_for_ever_nor_does_a_dead_claim_hold(monkeypatch):
    monkeypatch.setattr(once, "WAIT_SECONDS", 0)
    once.claim("slow")
    monkeypatch.setattr(once, "CLAIM_SECONDS", -1)
    once.claim("dead")

    with pytest.raises(Conflict, match="still being worked on"):
        once.claim("slow")
    once.forget_expired()
    assert UsedKey.objects.count() == 1


def test_a_series_keeps_only_its_last_key():
    for key, series in [("a", "mine"), ("b", "yours"), ("c", None), ("d", "mine")]:
        once.claim(key)
        once.record(key, key.encode(), seconds=60, series=series)

    assert [once.claim(key) for key in "abcd"] == [None, b"b", b"c", b"d"]


def test_the_table_holds_neither_key_nor_result():
    once.claim("my-key")
    once.record("my-key", b"my-result", seconds=60, series="my-series")

    row = UsedKey.objects.get()
    assert "my-" not in f"{row.digest} {row.series} {bytes(row.result)}"
