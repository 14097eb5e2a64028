"""What holds for any file: it is read as it was written, or refused with a reason."""

import csv
import io
import json
from contextlib import suppress

import yaml
from hypothesis import given
from hypothesis import strategies as st

from arena.promptsets.reading.layouts import Layout
from arena.promptsets.reading.rows import read_rows
from arena.promptsets.reading.uploads import FORMATS, read_text
from common.refusals import Invalid
from common.text import storable

NAMES = ["prompt", "question", "answer", "choices", "A", "B", "messages", "turns", "history", "tags", "match"]
NAMES += [
    "__expected",
    "assert",
    "vars",
    "tests",
    "prompts",
    "defaultTest",
    "type",
    "value",
    "role",
    "content",
]
NAMES += ["text", "label", "examples", "columns", "data", "options", "target_scores", "distractor1"]
VALUES = [
    "",
    "A",
    "A,B",
    "0",
    "1",
    "Why?",
    "user",
    "contains",
    "is-json",
    "regex:(",
    "['a', 'b']",
    "{{text}}",
]
MARKS = [*",;\t|\"\n[]{}:'-&*#", "\n\n", "  ", ": ", "- ", "```"]
TEXT = st.lists(st.sampled_from([*NAMES, *VALUES, *MARKS * 2]) | st.text(max_size=2), max_size=30).map(
    "".join
)
JSON = st.recursive(
    st.sampled_from([*VALUES, None, True, 1, 0.5]) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=5),
    max_leaves=15,
)
CELL = st.text("abé你 ,;\t|\"'\n:#-1", min_size=1, max_size=20).map(str.strip).filter(bool)


def as_csv(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([list(rows[0]), *(row.values() for row in rows)])
    return file.getvalue()


WRITERS = [
    ("csv", lambda rows: as_csv(rows, ",")),
    ("csv", lambda rows: as_csv(rows, ";")),
    ("", lambda rows: as_csv(rows, "\t")),
    ("", lambda rows: "\n".join(map(json.dumps, rows))),
    ("", lambda rows: json.dumps({"examples": rows}, indent=1)),
    ("yaml", yaml.safe_dump),
]


def assert_read_or_refused(text, format_):
    with suppress(Invalid):
        reading = read_rows(read_text(text, format_), Layout(skips_unreadable=True))
        assert reading.rows or reading.questions
        assert all(row.text.strip() and storable(row.text) == row.text for row in reading.rows)


@given(TEXT, st.sampled_from(list(FORMATS)))
def test_any_text_is_read_or_refused(text, format_):
    assert_read_or_refused(text, format_)


@given(st.lists(st.dictionaries(st.sampled_from(NAMES), JSON, max_size=5), min_size=1, max_size=3))
def test_any_json_is_read_or_refused(rows):
    assert_read_or_refused("\n".join(map(json.dumps, rows)), "jsonl")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5), st.sampled_from(WRITERS))
def test_a_table_is_read_as_it_was_written(pairs, writer):
    rows, (format_, write) = [{"prompt": prompt, "expected": key} for prompt, key in pairs], writer

    assert [record.cells for record in read_text(write(rows), format_).records] == rows


@given(TEXT.filter(lambda text: storable(text).strip("\ufeff").strip() and "```" not in text))
def test_paragraphs_lose_no_word(text):
    with suppress(Invalid):
        found = [record.cells["prompt"] for record in read_text(text, "paragraphs").records]
        assert " ".join(found).split() == storable(text).removeprefix("\ufeff").split()


@given(CELL, CELL, st.sampled_from(["{{other}}", "{other}", "{{text}}", '{"a": 1}', "x"]))
def test_a_template_is_filled_once_and_a_cell_is_never_a_template(before, cell, braces):
    table = read_text(json.dumps({"text": cell + braces, "other": "Never"}), "jsonl")

    [row] = read_rows(table, Layout(template=f"{before} {{{{text}}}}")).rows

    assert row.text == f"{before} {cell}{braces}"
