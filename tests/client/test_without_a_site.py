import json
import os
import re
import signal
import sqlite3
import stat
from contextlib import closing

import psutil
import pytest
from django.core.management import CommandError

from config.private import folders, vendors
from tests.client.support import Shell
from tests.support import migrated
from tests.support.forms import API_KEY
from tests.support.provider import hangs
from tests.support.site import Script, Site
from tests.support.waiting import wait_until

pytestmark = pytest.mark.once

GATEWAY = "https://gateway.example/v1"
TWO = ["-m", "openai/alpha", "-m", "openai/paid"]


def holders_of(secret, folder):
    return [path for path in folder.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


def shape_of(database):
    """Its tables, columns, indexes, triggers and migrations, in no order."""
    with closing(sqlite3.connect(database)) as opened:
        queries = [
            "SELECT type, name FROM sqlite_master WHERE type != 'index'",
            """SELECT t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk
            FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'""",
            """SELECT t.name, i."unique", i.partial,
            (SELECT group_concat(name) FROM pragma_index_info(i.name))
            FROM sqlite_master t, pragma_index_list(t.name) i WHERE t.type = 'table'""",
            "SELECT app, name FROM django_migrations",
        ]
        return {row for query in queries for row in opened.execute(query)}


@pytest.mark.parametrize(
    ("model", "variables", "expected"),
    [
        ("openai/a", {"OPENAI_API_KEY": " k\n"}, {"vendor": "openai", "api_key": "k"}),
        (
            "OpenAI/a",
            {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://api.openai.com"},
            {"vendor": "openai"},
        ),
        (
            "openai/a",
            {"OPENAI_BASE_URL": GATEWAY},
            {"name": "openai", "vendor": "custom", "base_url": GATEWAY},
        ),
        ("anthropic/a", {"ANTHROPIC_BASE_URL": GATEWAY}, {"vendor": "custom", "dialect": "anthropic"}),
        ("google/a", {"GEMINI_API_KEY": "k", "GOOGLE_API_KEY": "other"}, {"api_key": "k"}),
        ("ollama/a", {}, {"vendor": "ollama", "api_key": ""}),
    ],
)
def test_a_connection_comes_from_the_usual_variables(model, variables, expected):
    [fields] = vendors.connections(
        [model, model, "built-in/smollm2-135m"], [], variables | {"XAI_API_KEY": "x"}
    )

    assert expected.items() <= fields.items()


def test_with_no_model_named_only_what_has_a_key_or_an_address_is_connected():
    variables = {"XAI_API_KEY": "k", "VLLM_BASE_URL": GATEWAY, "AWS_REGION": "eu-west-1", "GROQ_API_KEY": ""}

    assert [each["name"] for each in vendors.connections(None, [], variables)] == ["xai", "vllm"]


@pytest.mark.parametrize(
    ("model", "cause"), [("mistral/a", "Set MISTRAL_API_KEY"), ("gpt-5", "VENDOR/MODEL")]
)
def test_a_model_that_cannot_be_called_is_refused_before_anything_starts(model, cause):
    with pytest.raises(CommandError, match=cause):
        vendors.connections([model], [], {})


def test_keep_never_takes_a_folder_that_holds_something_else(tmp_path):
    (tmp_path / "sparring.sqlite3").write_text("A real site's.")

    with pytest.raises(CommandError, match="holds other files"):
        folders.take(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "word"), [([], "fight"), (["fight", "--help"], "--memo"), (["serve", "--help"], "--port")]
)
def test_help_imports_nothing_heavy_and_writes_nothing(tmp_path, arguments, word):
    shell = Shell(tmp_path, HOME=str(tmp_path), XDG_DATA_HOME="", PYTHONPROFILEIMPORTTIME="1")

    done = shell.run(*arguments)

    assert (done.returncode, word in done.stdout) == (0, True)
    assert not re.search(r"\| +(django|celery|httpx|asyncio)$", done.stderr, re.MULTILINE)
    assert list(tmp_path.rglob("*")) == [shell.temporary]


@pytest.mark.slow
def test_the_private_site_lets_nobody_in_and_nothing_outlives_a_killed_command(tmp_path, provider):
    provider.default = lambda request: hangs("The first words")
    projects_own = {"DATABASE_URL": "sqlite:///theirs", "SPARRING_DATA_DIR": str(tmp_path / "theirs")}
    shell = Shell(tmp_path, OPENAI_BASE_URL=provider.url, OPENAI_API_KEY=API_KEY, **projects_own)
    (tmp_path / "config.py").write_text("raise SystemExit('The project has a config of its own.')")

    with shell.in_a_terminal("compare", "Why?", *TWO, "--price", "openai/alpha=0,0") as screen:
        screen.wait_for("The first words")
        [site] = psutil.Process(screen.process.pid).children()
        [folder] = shell.temporary.iterdir()
        [address] = [each.laddr for each in site.net_connections() if each.status == psutil.CONN_LISTEN]
        visitor = Script(f"http://{address.ip}:{address.port}")

        assert address.ip == "127.0.0.1"
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert visitor.get("/api/v1/chats").status_code == 401
        visitor.post("/accounts/signup/", {"username": "eve"}, expect=403)
        assert provider.requests[0].headers["authorization"] == f"Bearer {API_KEY}"
        assert holders_of(API_KEY, tmp_path) == []
        assert not re.search(f"{API_KEY}|spr_", " ".join(site.cmdline()))

        os.killpg(screen.process.pid, signal.SIGKILL)

        wait_until(lambda: not site.is_running() or site.status() == psutil.STATUS_ZOMBIE)
    wait_until(lambda: all(each.hung_up.is_set() for each in provider.requests))
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "config.py", shell.temporary]


@pytest.mark.slow
def test_kept_results_open_in_a_browser_and_hold_no_key(tmp_path, provider):
    shell = Shell(tmp_path, OPENAI_BASE_URL=provider.url, OPENAI_API_KEY=API_KEY)
    kept = tmp_path / "data"

    unpriced = shell.run("compare", "Why?", *TWO, "--keep", "data")
    done = shell.run(
        "compare",
        "Why?",
        *TWO,
        "--keep",
        "data",
        "--price",
        "openai/alpha=1,2",
        "--max-tokens",
        "50",
        "--json",
    )

    assert (unpriced.returncode, "--price MODEL=IN,OUT" in unpriced.stderr) == (2, True), unpriced.stderr
    assert done.returncode == 0, done.stderr
    assert f"SPARRING_DATA_DIR={kept} sparring serve" in done.stderr
    assert holders_of(API_KEY, tmp_path) == []
    migrated.copy_sqlite(tmp_path / "migrated")
    assert shape_of(kept / "sparring.sqlite3") == shape_of(tmp_path / "migrated")
    name, password = re.findall(r": (.+)", (kept / "sign-in.txt").read_text())
    with Site(tmp_path, DJANGO_SETTINGS_MODULE="config.settings") as site:
        owner = Script(site.url)
        owner.post("/accounts/login/", {"login": name, "password": password})
        assert "Answer number 2" in owner.get(f"/chats/{json.loads(done.stdout)['id']}/").text
        assert "You have no vault yet" in owner.get("/settings/").text
        assert "Revoke" not in owner.get("/settings/tokens/").text
