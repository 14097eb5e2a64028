"""`make test` runs these on SQLite, and `make test-service` on PostgreSQL."""

import secrets
import stat

import pytest
from django.conf import settings

from tests.config.conftest import command, new_site, output, refusal
from tests.files.readers.support import drawn
from tests.support.forms import API_KEY, VAULT_PASSWORD
from tests.support.provider import hangs
from tests.support.site import Script
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]
POOLED = """
from providers.connections import pooled_keys
from providers.models import PooledConnection
from vault.secret import Secret
"""


def user_with_a_key(site, provider):
    user = site.sign_up()
    user.create_vault()
    user.connect(provider, "keyed", api_key=API_KEY)
    return user


def key_sent_after_unlocking(user, provider):
    user.post("/vault/unlock/", {"password": VAULT_PASSWORD})
    provider.requests.clear()
    chat = user.post("/chats/new/", {"model": "keyed/gamma"})
    user.post(f"{chat}send/", {"prompt": "Hello"})
    return wait_until(lambda: provider.requests)[0].headers["authorization"].removeprefix("Bearer ")


def test_a_restore_brings_back_the_moment_of_the_backup_and_spends_nothing(own_site, provider, tmp_path):
    file, environment = tmp_path / "saved", own_site.environment
    provider.script("alpha", hangs(after="Half a thought"))
    with own_site as site:
        user = user_with_a_key(site, provider)
        user.connect(provider)
        fight = user.start_fight(max_rounds=1)
        wait_until(lambda: "Half a thought" in str(user.export(fight)))
        assert "Keep a copy" in output(command(environment, "backup", file))
        later = user.post("/chats/new/", {"model": "local/alpha"})

        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert "already exists" in refusal(command(environment, "backup", file))
        assert "already running" in refusal(command(environment, "restore", file, "--replace"))

    damaged = tmp_path / "damaged"
    damaged.write_bytes(file.read_bytes()[:-3000])
    assert "Nothing was changed" in refusal(command(environment, "restore", damaged, "--replace"))
    assert "--replace" in refusal(command(environment, "restore", file))
    assert "Restored" in output(command(environment, "restore", file, "--replace"))

    with own_site:
        restored = user.export(fight)
        assert (restored["status"], restored["turns"][0]["text"]) == ("paused", "Half a thought")
        assert len(provider.requests) == 1
        assert user.get(later).status_code == 404
        assert key_sent_after_unlocking(user, provider) == API_KEY


def test_a_backup_moves_to_a_new_machine_with_another_key(own_site, provider, tmp_path):
    file, elsewhere = tmp_path / "saved", tmp_path / "elsewhere"
    elsewhere.mkdir()
    with own_site as site:
        username = user_with_a_key(site, provider).username
    output(command(site.environment, "backup", file))
    old_key = site.environment.get("SPARRING_VAULT_KEY") or stored_key(tmp_path)

    with new_site(elsewhere) as new:
        assert "does not open 1 of the vaults" in output(command(new.environment, "restore", file))
        wrong = command(new.environment, "rotate_key", SPARRING_OLD_VAULT_KEY="w" * 40)
        assert "Nothing was changed" in refusal(wrong)
        output(command(new.environment, "rotate_key", SPARRING_OLD_VAULT_KEY=old_key))
        with new:
            assert key_sent_after_unlocking(Script(new.url).sign_in(username), provider) == API_KEY


def test_a_stored_file_comes_back_whole_and_still_goes_with_its_chat(own_site, provider, tmp_path):
    file, elsewhere = tmp_path / "saved", tmp_path / "elsewhere"
    elsewhere.mkdir()
    pdf = drawn(["Terms"], ["Notice is ninety days."]) + bytes(range(256))
    with own_site as site:
        user = site.sign_up()
        user.connect(provider)
        address = user.post("/files/new/", files={"file": ("terms.pdf", pdf)})
        chat = user.post("/chats/new/", {"model": "local/alpha"})
        user.post(f"{chat}send/", {"prompt": "Read it", "stored": address.split("/")[2]})
        wait_until(lambda: "Answer number 1." in user.get(chat).text)
    output(command(site.environment, "backup", file))

    with new_site(elsewhere) as new:
        output(command(new.environment, "restore", file))
        with new:
            user = Script(new.url).sign_in(user.username)
            assert user.get(f"{address}original/").content == pdf
            user.post(f"{chat}send/", {"prompt": "And the notice?"})
            [follow_up] = wait_until(lambda: provider.requests[1:])
            assert "[page 2]\nNotice is ninety days." in follow_up.body["messages"][0]["content"]


def test_what_is_not_a_backup_is_refused_in_one_line(own_site, tmp_path):
    (tmp_path / "letter.txt").write_text("Dear Ada")

    assert "is not a backup" in refusal(command(own_site.environment, "restore", tmp_path / "letter.txt"))
    assert "No such file" in refusal(command(own_site.environment, "restore", tmp_path / "missing"))
    assert "empty" in refusal(command(own_site.environment, "backup", tmp_path / "saved"))


def test_after_a_rotation_only_the_new_key_opens_vaults_and_pooled_keys(own_site, provider, tmp_path):
    environment, variables = own_site.environment, {}
    with own_site as site:
        user = user_with_a_key(site, provider)
        seal = "c = PooledConnection(vendor='openai'); pooled_keys.seal_key(c, Secret('sk-pooled')); c.save()"
        output(command(environment, "shell", "-c", POOLED + seal))
        old_key = environment.get("SPARRING_VAULT_KEY") or stored_key(tmp_path)
        if settings.SERVICE:
            environment["SPARRING_VAULT_KEY"] = secrets.token_urlsafe(48)
            variables["SPARRING_OLD_VAULT_KEY"] = old_key
        assert "already running" in refusal(command(environment, "rotate_key", **variables))

    assert "vaults 1, pooled keys 1" in output(command(environment, "rotate_key", **variables))

    read = "print(pooled_keys.read_key(PooledConnection.objects.get()).reveal())"
    assert "sk-pooled" in output(command(environment, "shell", "-c", POOLED + read))
    assert "sparring.E003" in command(environment, "check", "--deploy", SPARRING_VAULT_KEY=old_key).stderr
    with own_site:
        assert key_sent_after_unlocking(user, provider) == API_KEY
    if not settings.SERVICE:
        assert [path.read_text() for path in (tmp_path / "data").glob("*.until-*")] == [old_key]


def stored_key(folder):
    return (folder / "data" / "sparring_vault_key").read_text()
