"""What release 0.1 had left to do in the background is done after the upgrade."""

import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest

from tests.releases.make import HERE, REAL_SETTINGS
from tests.support.site import Site
from tests.support.waiting import wait_until

UPLOAD = uuid.uuid4().hex
LEFT_UNDONE = f"""
    INSERT INTO notes_import (id, owner_id, label, status, held_until, created_at)
    SELECT '{UPLOAD}', owner_id, 'Late.md', 'reading', datetime(), datetime() FROM notes_note LIMIT 1;
    INSERT INTO notes_importedfile (upload_id, path, result, remark, content)
    VALUES ('{UPLOAD}', 'Late.md', 'waiting', '', CAST('Read at last.' AS BLOB));
    DELETE FROM rankings_board;
    INSERT INTO rankings_board (id, owner_id, fits, stale, claimed)
    SELECT '{"0" * 32}', NULL, '{{}}', 1, 0 UNION SELECT owner_id, owner_id, '{{}}', 0, 1 FROM notes_note;
"""
UP_TO_DATE = "UPDATE rankings_board SET stale = 0, claimed = 0;"
DONE = f"""
    SELECT (SELECT status FROM notes_import WHERE id = '{UPLOAD}'),
        (SELECT text FROM notes_note WHERE title = 'Late'),
        (SELECT count(fitted_at) FROM rankings_leaderboard)
"""


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("leaderboards", ["", UP_TO_DATE], ids=["stale", "up to date"])
def test_an_unfinished_import_carries_on_and_leaderboards_are_fitted_unasked(tmp_path, leaderboards):
    data = shutil.copytree(HERE / "0.1" / "data", tmp_path / "data")
    with closing(sqlite3.connect(data / "sparring.sqlite3")) as database:
        database.executescript(LEFT_UNDONE + leaderboards)

    with (
        Site(tmp_path, **REAL_SETTINGS) as site,
        closing(sqlite3.connect(data / "sparring.sqlite3")) as database,
    ):
        wait_until(lambda: database.execute(DONE).fetchall() == [("finished", "Read at last.", 2)])

    assert "Traceback" not in site.log.read_text()
