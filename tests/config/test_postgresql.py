import pytest
from django.conf import settings
from django.db import connection, transaction

from config.backups import suit_older_servers


def idle_limit_after_sending(value):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT %s IS NULL", [value])
        return cursor.execute("SHOW idle_in_transaction_session_timeout").fetchone()[0]


@pytest.mark.skipif(not settings.SERVICE, reason="Only PostgreSQL ends an idle transaction")
def test_only_a_transaction_that_sends_much_may_take_long_over_it(transactional_db):
    usual = idle_limit_after_sending("A little.")

    assert idle_limit_after_sending(connection.Database.Binary(bytes(2**21))) == "5min"
    assert idle_limit_after_sending(["A row of a prompt set." * 100] * 1000) == "5min"
    assert idle_limit_after_sending("A little.") == usual != "5min"


def test_a_newer_clients_restore_script_suits_an_older_server(tmp_path):
    script, rows = tmp_path / "restore.sql", "A row.\n" * 1000 + "SET transaction_timeout, says a note.\n"
    script.write_text(f"SET lock_timeout = 0;\nSET transaction_timeout = 0;\n{rows}")

    suit_older_servers(script)

    assert script.read_text() == f"SET lock_timeout = 0;\n--  transaction_timeout = 0;\n{rows}"
