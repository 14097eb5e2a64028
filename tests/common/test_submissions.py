import errno
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import Client

from arena.models import Chat
from common import database, once
from notes.models import Import, Note
from tests.arena.support import picture
from tests.fights.support import stage
from tests.support.forms import PASSWORD, VAULT_PASSWORD

NOTE = {"title": "Plan", "text": "Dig.", "once": "key"}


def hidden_fields(client, address):
    return dict(re.findall(r'name="(once|csrfmiddlewaretoken)" value="(\w+)"', client.get(address).text))


def test_a_script_without_a_key_acts_each_time(owner):
    for _ in range(2):
        owner.post("/notes/new/", NOTE | {"once": ""})

    assert Note.objects.count() == 2


def test_two_at_the_same_moment_make_one(owner):
    together = threading.Barrier(2)

    def send(_):
        client = Client()
        client.cookies.update(owner.cookies)
        together.wait()
        response = client.post("/notes/new/", NOTE)
        connection.close()
        return response["Location"]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(send, range(2))) == [Note.objects.get().get_absolute_url()] * 2


def test_a_change_makes_it_another_submission(owner):
    for text in ["Dig.", "Sow.", "Sow."]:
        owner.post("/notes/new/", NOTE | {"text": text})
    for content in [b"One.", b"Two.", b"Two."]:
        owner.post("/notes/import/", {"files": SimpleUploadedFile("a.md", content), "once": "key"})

    assert (Note.objects.filter(title__startswith="Plan").count(), Import.objects.count()) == (2, 2)


def test_another_photo_makes_it_another_submission(owner, local):
    for colour in ["red", "blue", "blue"]:
        fields = {"model": "local/alpha", "prompt": "Look.", "images": picture(colour=colour), "once": "key"}
        owner.post("/chats/new/", fields)

    assert [chat.attachments.count() for chat in Chat.objects.all()] == [1, 1]


def test_a_command_acts_again_after_its_opposite(owner, local):
    fight = stage(owner)
    fight.post("start", once="key")

    for command, status in [("pause", "paused"), ("resume", "queued"), ("pause", "paused")]:
        fight.post(command, once="key")
        assert fight.export()["status"] == status


def test_a_refusal_does_not_use_the_key_up(owner, keyed):
    fight = stage(owner, "keyed/paid", "keyed/paid")
    owner.post("/vault/lock/")

    fight.post("pause", expect=409, once="key")
    assert fight.post("start", once="key").url.startswith("/vault/unlock/")
    owner.post("/vault/unlock/", {"password": VAULT_PASSWORD})

    assert fight.post("start", once="key").url == fight.url
    fight.post("pause", once="key")
    assert fight.export()["status"] == "paused"


def test_a_chat_that_waits_for_the_vault_is_made_once(owner, keyed):
    owner.post("/vault/lock/")

    for _ in range(2):
        owner.post("/chats/new/", {"model": "keyed/alpha", "prompt": "Hello.", "once": "key"})

    assert Chat.objects.get().draft == "Hello."


@pytest.mark.parametrize("first_answer_arrives", [True, False])
def test_signing_in_twice_signs_in(user, first_answer_arrives):
    client = Client(enforce_csrf_checks=True)
    form = hidden_fields(client, "/accounts/login/") | {"login": "ada", "password": PASSWORD}
    before = client.cookies["csrftoken"].value
    client.post("/accounts/login/", form)
    if not first_answer_arrives:
        client.cookies.clear()
        client.cookies["csrftoken"] = before

    assert client.post("/accounts/login/", form).status_code == 302
    assert client.get("/settings/").status_code == 200


def test_another_browser_is_not_given_the_session(user):
    first, other = Client(enforce_csrf_checks=True), Client(enforce_csrf_checks=True)
    form = hidden_fields(first, "/accounts/login/") | {"login": "ada", "password": PASSWORD}
    first.post("/accounts/login/", form)

    assert other.post("/accounts/login/", form).status_code == 403
    assert "sessionid" not in other.cookies


def test_a_form_works_when_its_key_cannot_be_stored(owner, monkeypatch):
    error = OperationalError("No space left on device")
    error.errno = errno.ENOSPC

    def full(key):
        raise error

    monkeypatch.setattr(database, "DISK_MEMORY_SECONDS", 0)
    monkeypatch.setattr(once, "claim", full)

    assert owner.post("/vault/lock/", {"once": "key"}).status_code == 302
