"""Each phrase is built from the code's own value, so a changed limit fails here until the docs say so."""

import pytest

from accounts import storage
from api import constants, tokens
from arena import limits as arena
from arena.promptsets import specs as sets
from arena.promptsets.reading import records, requests, rows, uploads
from common import bodies
from fights import limits as fights
from fights.exhibits.attaching import MAX_EXHIBITS
from fights.lengths import LENGTHS
from fights.setup import specs
from files import limits as files
from notes import limits as notes
from providers import endpoints
from providers.vendors import CONNECTABLE
from streams.limits import MAX_BUDGET_USD
from tests.support.environment import settings_from
from tests.support.site import ROOT
from vault import forms as vault

MB = 2**20


def page(name):
    return " ".join((ROOT / "docs" / name).read_text().split())


STATED = {
    "api.md": [f"You can have {tokens.MAX_TOKENS}.", f"at most {constants.MAX_PAGE})"],
    "arena.md": [
        f"| System prompt | System message | Yes | {arena.MAX_SYSTEM_CHARACTERS:,} characters |",
        f"| The prompt | Last | Yes | {arena.MAX_PROMPT_CHARACTERS:,} characters |",
        f"| {arena.MAX_FILES} in a chat |",
        f"| {arena.MAX_NOTES} notes, {arena.MAX_NOTES_CHARACTERS:,} characters |",
        f"up to {arena.MAX_SENT_IMAGE_BYTES // 10**6} MB in all | {arena.MAX_IMAGES}, each",
    ],
    "decisions.md": [f"It takes up to {MAX_EXHIBITS},"],
    "fights.md": [
        f"| Rounds | By mode | {fights.MAX_ROUNDS} |",
        f"| Money | ${specs.DEFAULT_BUDGET_USD} | ${MAX_BUDGET_USD} |",
        f"| `free-for-all` | 2 to {fights.MAX_FIGHTERS} |",
        f"up to {fights.MAX_TYPED_SPEECH:,} characters",
        f"hold {specs.MAX_TEXT:,} characters, a name {specs.MAX_NAME}, a persona {specs.MAX_PERSONA:,}",
        *(f"| About {each.words} | {each.max_tokens:,} |" for each in LENGTHS.values()),
    ],
    "files.md": [
        f"| Size | {files.MAX_FILE_BYTES // MB} MB, and {files.MAX_UNPACKED_BYTES // MB} MB unpacked |",
        f"| Pages, slides or chapters | {files.MAX_PAGES:,} |",
        f"| Rows, in all its sheets | {files.MAX_ROWS:,} |",
        f"| Text | {files.MAX_CHARACTERS:,} characters |",
        f"| {files.MAX_ZIPPED_FILES:,}, packed up to {files.MAX_DEPTH} deep |",
        f"| Reading it | {files.MAX_SECONDS} seconds",
    ],
    "notes.md": [
        f"| A note | {notes.MAX_TEXT:,} characters, and {notes.MAX_TITLE} in its title |",
        f"| An import | {notes.MAX_FILES:,} files, and {notes.MAX_UNPACKED_BYTES // MB} MB unpacked |",
        f"| A user | {notes.MAX_NOTES:,} notes, and {notes.MAX_UNFINISHED_IMPORTS} imports in progress |",
    ],
    "prompt-sets.md": [
        f"{records.MAX_ROWS:,} rows, {records.MAX_COLUMNS} columns and {uploads.MAX_BYTES // MB} MB unpacked",
        f"{rows.MAX_CHARACTERS:,} characters and {requests.MAX_TURNS} turns",
        f"(${sets.DEFAULT_BUDGET_USD} by default, at most ${MAX_BUDGET_USD})",
        f"judges {sets.JUDGED_ROWS} random rows",
    ],
    "providers.md": [
        f"| Silence | {endpoints.SILENCE_SECONDS} s",
        f"| A whole attempt | {endpoints.TOTAL_SECONDS} s",
        *(f"| `{vendor.slug}` |" for vendor in CONNECTABLE),
    ],
    "service.md": [
        f"| Any address | {bodies.VISITOR_BYTES // MB} MB |",
        f"| Any other address | {bodies.FORM_BYTES // MB} MB |",
        f"or {bodies.LONG_FORM_BYTES // MB} MB otherwise",
        f"a form may hold {bodies.TEXT_IN_MEMORY_BYTES // MB} million characters",
        f"{storage.ROW_BYTES} bytes a row",
    ],
    "tuning.md": [f"at most {arena.MAX_SAMPLES})", f"You can keep {arena.MAX_LINE_UPS}."],
    "vault.md": [f"{vault.MIN_PASSWORD_LENGTH} to {vault.MAX_PASSWORD_LENGTH:,} characters"],
}


@pytest.mark.parametrize("name", STATED)
def test_the_docs_state_the_limits_that_the_code_has(name):
    text = page(name)

    assert [phrase for phrase in STATED[name] if phrase not in text] == []


@pytest.mark.parametrize(
    ("variable", "setting", "unit"),
    [
        ("SPARRING_API_REQUESTS_PER_MINUTE", "API_REQUESTS_PER_MINUTE", 1),
        ("SPARRING_RUNS_AT_ONCE", "RUNS_AT_ONCE", 1),
        ("SPARRING_RUNS_PER_HOUR", "RUNS_PER_HOUR", 1),
        ("SPARRING_MAX_REQUEST_MB", "MAX_REQUEST_BYTES", MB),
        ("SPARRING_STORAGE_MB", "STORAGE_BYTES", MB),
        ("SPARRING_WORKER_STREAMS", "WORKER_STREAMS", 1),
    ],
)
def test_the_table_of_settings_has_the_real_defaults(variable, setting, unit):
    public = settings_from(ALLOWED_HOSTS="sparring.example.org")[setting] // unit
    personal = settings_from()[setting] // unit
    default = public if public == personal else f"{public}; {personal} if personal"

    assert f"| `{variable}` | {default} |" in page("service.md")
