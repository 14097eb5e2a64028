"""Connections that `serve` uses again."""

from collections import deque

import pytest
from django.db.utils import ConnectionHandler

from config.sqlite import base

pytestmark = pytest.mark.once


@pytest.fixture
def connect(tmp_path, monkeypatch, django_db_blocker):
    monkeypatch.setattr(base, "_idle", deque())
    options = {"init_command": "PRAGMA journal_mode=WAL"}
    own = {"default": {"ENGINE": "config.sqlite", "NAME": tmp_path / "own.sqlite3", "OPTIONS": options}}

    def connect():
        opened = ConnectionHandler(own)["default"]
        opened.ensure_connection()
        return opened

    with django_db_blocker.unblock():
        first = connect()
        first.connection.executescript("CREATE TABLE n (n); INSERT INTO n VALUES (1), (2), (3)")
        first.close()
        yield connect
    for each in base._idle:
        each.close()


def count(connection):
    return connection.cursor().execute("SELECT count(*) FROM n").fetchone()[0]


def test_a_connection_is_used_again_and_sees_the_present(connect):
    reader, writer = connect(), connect()
    underlying, half_read = reader.connection, reader.cursor().execute("SELECT n FROM n")
    half_read.fetchone()
    reader.close()
    writer.cursor().execute("INSERT INTO n VALUES (4)")

    later = connect()

    assert later.connection is underlying
    assert count(later) == 4


def test_an_unfinished_transaction_is_not_handed_on(connect):
    left = connect()
    left.cursor().execute("BEGIN IMMEDIATE")
    left.cursor().execute("INSERT INTO n VALUES (4)")
    left.close()

    assert count(connect()) == 3
