"""After the upgrade from 0.1, no note goes to a model unasked."""

import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest

from tests.releases.make import HERE, REAL_SETTINGS
from tests.support.site import Site

COMPARISON = "## Prompt\n\nWhich drink?\n\n## A: local/alpha\n\nTea.\n\n## B: local/beta\n\nCoffee.\n"
RESULTS = {
    "Comparison: Which drink?": COMPARISON,
    "Renamed": f"My remark.\n\n{COMPARISON}",
    "Prompt set: Capitals": "## A tie\n\n| Model | Win rate | 95% interval | Correct | Answers |\n",
}
OWN = {"Comparison: phones": "## A: the cheap one\n\n## B: the good one"}
ADD_NOTE = """
    INSERT INTO notes_note (id, title, text, owner_id, folded_title, names, links, path, digest,
        edited_since_import, created_at, updated_at, front_matter)
    SELECT ?, ?, ?, owner_id, '', '', '', '', '', 0, created_at, updated_at, '' FROM notes_note LIMIT 1
"""


@pytest.mark.slow
@pytest.mark.once
def test_the_switch_is_off_in_every_chat_and_saved_results_are_marked(tmp_path):
    data = shutil.copytree(HERE / "0.1" / "data", tmp_path / "data")
    with closing(sqlite3.connect(data / "sparring.sqlite3", isolation_level=None)) as database:
        database.executemany(ADD_NOTE, [(uuid.uuid4().hex, *note) for note in (RESULTS | OWN).items()])
        assert database.execute("SELECT DISTINCT use_notes FROM arena_chat").fetchall() == [(1,)]

    with Site(tmp_path, **REAL_SETTINGS), closing(sqlite3.connect(data / "sparring.sqlite3")) as database:
        assert database.execute("SELECT DISTINCT use_notes FROM arena_chat").fetchall() == [(0,)]
        marked = database.execute("SELECT title FROM notes_note WHERE is_result")
        assert {title for (title,) in marked} == set(RESULTS)
