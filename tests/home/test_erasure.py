"""What is deleted is not in the bytes of the database, nor of its next backup."""

from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.test import Client

from accounts.models import User
from feed import moderation
from feed.models import Decision
from notes.store import create_note
from tests.accounts.conftest import sign_in
from tests.common.support import run_jobs
from tests.support.forms import PASSWORD
from tests.support.transcripts import finished_fight

on_sqlite = pytest.mark.skipif(settings.SERVICE, reason="It reads SQLite's files.")
# The index stores a word without the letters that it shares with the one before, so the middle is sought.
NAME, WORD, KEPT = "Zebulon77", "xqzwvkjpt", "yhgfdmnbr"


@pytest.fixture
def leaver(transactional_db):
    client = Client()
    client.user = User.objects.create_user(NAME, password=PASSWORD)
    sign_in(client, NAME)
    return client


@pytest.fixture
def root(transactional_db):
    client = Client()
    client.user = User.objects.create_superuser("root", password=PASSWORD)
    client.force_login(client.user)
    create_note(client.user, "Kept", KEPT)
    return client


def found_in(*files):
    content = b"".join(Path(file).read_bytes() for file in files if Path(file).exists())
    return {each for each in [NAME, WORD, KEPT] if each[1:].encode() in content}


def in_the_database():
    return found_in(*(f"{connection.settings_dict['NAME']}{suffix}" for suffix in ["", "-wal"]))


def in_a_backup(file):
    call_command("backup", file)
    return found_in(file)


def leave_traces(leaver, root):
    for number in range(30):
        create_note(leaver.user, f"Note {number}", f"{WORD} filler{number} " * 20)
    moderation.hide(finished_fight(leaver.user, [WORD]), root.user, f"Spam by {NAME}, again.")
    moderation.hide(finished_fight(root.user), leaver.user, "Dull.")
    assert root.post("/admin/streams/grant/add/", {"user": NAME.lower(), "nanos": "1"}).status_code == 302
    address = {"user": leaver.user.pk, "email": f"{NAME}@example.org"}
    assert root.post("/admin/account/emailaddress/add/", address).status_code == 302
    assert NAME in root.get("/admin/").text


def delete(client):
    return client.post("/settings/delete/", {"password": PASSWORD})


def test_a_deleted_accounts_name_leaves_the_logs_and_the_sessions(leaver, root):
    leave_traces(leaver, root)
    root.post("/admin/streams/grant/add/", {"user": "root", "nanos": "1"})
    sign_in(Client(), NAME)

    delete(leaver)

    assert LogEntry.objects.get().object_repr == "Grant to root"
    assert list(Decision.objects.values_list("moderator", "reason")) == [
        ("[deleted]", "Dull."),
        ("root", "Spam by [deleted], again."),
    ]
    assert NAME not in str([each.get_decoded() for each in Session.objects.all()])


@on_sqlite
def test_a_deleted_account_is_in_no_file(leaver, root, tmp_path):
    leave_traces(leaver, root)
    assert in_a_backup(tmp_path / "before") == in_the_database() == {NAME, WORD, KEPT}

    delete(leaver)

    assert in_a_backup(tmp_path / "after") == {KEPT}
    run_jobs()
    assert in_the_database() == {KEPT}
    assert "Kept" in root.get("/notes/", {"q": KEPT}).text


@on_sqlite
def test_a_deleted_note_is_in_no_file(owner, user, root, tmp_path):
    note = create_note(user, "Results", WORD)
    assert WORD in in_the_database()

    owner.post(f"{note.get_absolute_url()}delete/")

    assert WORD not in in_a_backup(tmp_path / "after")
    run_jobs()
    assert WORD not in in_the_database()


@on_sqlite
def test_an_upgrade_erases_what_earlier_deletions_left(leaver, root):
    leave_traces(leaver, root)
    root.post("/admin/streams/grant/add/", {"user": "root", "nanos": "1"})
    Decision.objects.update(reason="")
    leaver.user.delete()

    with connection.schema_editor(atomic=False) as editor:
        import_module("home.migrations.0001_erase_what_was_deleted").erase(apps, editor)

    connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert in_the_database() == {KEPT}
    assert LogEntry.objects.get().object_repr == "Grant to root"


def test_the_only_superuser_cannot_leave(root):
    spare = User.objects.create_superuser("spare", is_active=False)

    assert "createsuperuser" in root.get("/settings/delete/").text
    assert delete(root).status_code == 409

    User.objects.update(is_active=True)
    assert delete(root).status_code == 302
    assert User.objects.get() == spare
