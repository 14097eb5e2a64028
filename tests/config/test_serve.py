import signal
import socket
import stat

import httpx
import pytest

from tests.config.conftest import command, output, refusal
from tests.support.provider import hangs
from tests.support.services import free_port
from tests.support.site import Script, Site, clean_environment
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once]
MEGABYTE = 2**20


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("laptop"), first_start=True, SPARRING_MAX_REQUEST_MB="1") as site:
        yield site
    assert "Traceback" not in site.log.read_text()


def test_a_first_start_says_why_it_is_slow(laptop):
    assert laptop.log.read_text().startswith("Setting up the database.")


def test_a_busy_port_is_one_line(laptop, tmp_path):
    done = command(laptop.environment, "serve", "--port", laptop.port, SPARRING_DATA_DIR=str(tmp_path))

    assert f"Cannot listen on 127.0.0.1:{laptop.port}" in refusal(done)


def test_an_unwritable_data_folder_is_one_line(tmp_path):
    (tmp_path / "file").touch()  # Root can write to any folder, but not below a file.

    done = command(clean_environment(SPARRING_DATA_DIR=str(tmp_path / "file" / "data")), "serve")

    assert "Set SPARRING_DATA_DIR" in refusal(done)


@pytest.mark.parametrize("arguments", ["--help", "serve --help", "check"])
def test_looking_around_leaves_no_trace(tmp_path, arguments):
    output(command(clean_environment(SPARRING_DATA_DIR=str(tmp_path / "data")), *arguments.split()))

    assert list(tmp_path.iterdir()) == []


def test_the_secrets_in_use_on_a_first_run_are_the_saved_ones_whoever_saved_them(tmp_path):
    script = f"""
from django.conf import settings
from django.db import connection
open({str(tmp_path / "secret_key")!r}, "w").write("another process was first")
connection.ensure_connection()
print(settings.SECRET_KEY, settings.VAULT_KEY)
"""
    printed = output(
        command(clean_environment(SPARRING_DATA_DIR=str(tmp_path)), "shell", "-v0", "-c", script)
    )

    assert printed == f"another process was first {(tmp_path / 'sparring_vault_key').read_text()}\n"


def test_a_damaged_database_is_one_line(tmp_path):
    (tmp_path / "sparring.sqlite3").write_text("Not a database. " * 100)

    done = command(clean_environment(SPARRING_DATA_DIR=str(tmp_path)), "serve", "--port", free_port())

    assert "Cannot use the database" in refusal(done)


@pytest.mark.parametrize("missing", ["SECRET_KEY", "SPARRING_VAULT_KEY"])
def test_a_service_refuses_to_start_without_a_secret(missing, tmp_path):
    environment = clean_environment(
        DATABASE_URL=f"postgres://127.0.0.1:{free_port()}/none",
        REDIS_URL=f"redis://127.0.0.1:{free_port()}",
        SPARRING_DATA_DIR=str(tmp_path),
        **{"SECRET_KEY": "a" * 50, "SPARRING_VAULT_KEY": "b" * 50, missing: ""},
    )

    assert f"Set {missing}" in refusal(command(environment, "serve"))
    assert list(tmp_path.iterdir()) == []


def test_a_second_serve_on_one_data_folder_is_refused(laptop):
    assert "already running" in refusal(command(laptop.environment, "serve", "--port", free_port()))
    assert laptop.health() == 200


def test_the_data_folder_is_private_to_the_user(laptop):
    folder = laptop.log.parent / "data"
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()}

    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert {"secret_key", "sparring_vault_key", "sparring.sqlite3"} <= modes.keys()
    assert set(modes.values()) == {0o600}


def test_ctrl_c_exits_cleanly_and_keeps_what_was_said(tmp_path, provider):
    provider.script("alpha", hangs(after="Half a thought"))
    with Site(tmp_path) as site:
        user = site.sign_up()
        user.connect(provider)
        fight = user.start_fight(max_rounds=1)
        wait_until(lambda: "Half a thought" in str(user.export(fight)))

        site.web.send_signal(signal.SIGINT)

        assert site.web.wait(30) == 0
        assert site.log.read_text() == f"Sparring is at {site.url}/ (Ctrl-C stops it)\n"
        site.start_web()
        assert user.wait_for(fight, "finished")["turns"][0]["text"] == "Half a thought"


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(laptop):
    head = f"POST /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MEGABYTE + 1}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", laptop.port), timeout=20) as connection:
        connection.sendall(head.encode())

        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize("in_chunks", [False, True])
def test_a_client_that_sends_it_all_the_same_is_told_the_limit(laptop, in_chunks):
    body = (b"x" * MEGABYTE for _ in range(8)) if in_chunks else b"x" * 8 * MEGABYTE

    response = httpx.post(f"{laptop.url}/accounts/login/", content=body, trust_env=False, timeout=20)

    assert response.status_code == 413
    assert "up to 1 MB" in response.text


def test_a_body_within_the_limit_reaches_the_site(laptop):
    Script(laptop.url).post("/accounts/login/", files={"file": b"x" * (MEGABYTE - 1000)}, expect=400)


def test_an_operator_can_add_an_ordinary_user(laptop):
    password = output(command(laptop.environment, "adduser", "Grace")).split()[-1]
    user = Script(laptop.url)

    user.post("/accounts/login/", {"login": "grace", "password": password})

    assert user.get("/settings/").status_code == 200
    assert user.get("/admin/").status_code != 200
    assert "taken" in refusal(command(laptop.environment, "adduser", "GRACE"))
