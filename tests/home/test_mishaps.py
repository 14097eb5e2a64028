"""Races with deletion, and waits for other servers."""

import itertools
import threading

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.db import connection, connections, transaction
from django.db.models.signals import pre_delete
from django.test import Client

from accounts.models import User
from fights.models import Fight
from fights.public import publishing
from home.account_deletion import delete_account
from notes.models import Note
from streams.models import Reply, Room, Run
from tests.accounts.conftest import MAIL, PUBLIC, sign_up
from tests.fights.ledger.debate import ANSWERS, TURNS
from tests.fights.support import stage
from tests.support.environment import configure
from tests.support.provider import Raw
from tests.support.runs import drive_all
from tests.support.transcripts import finished_fight


def statuses_when_overtaken(ask, delete):
    """Asks again and again, each time with the deletion just before another of its queries."""
    for moment in itertools.count(1):
        left = [moment]

        def overtake(execute, *query, left=left):
            if len(connection.atomic_blocks) == 1:  # Within a transaction of its own, a view has locks.
                left[0] -= 1
                if left[0] == 0:
                    delete()
            return execute(*query)

        with transaction.atomic():
            with connection.execute_wrapper(overtake):
                status = ask().status_code
            transaction.set_rollback(True)
        if left[0] > 0:
            return
        yield status


@pytest.mark.slow
@pytest.mark.parametrize("page", ["draft", "", "ledger/", "export.json", "export.md"])
def test_a_fight_that_is_deleted_while_it_is_shown_is_not_found(user, owner, local, provider, page):
    if page == "draft":
        fight, page = stage(owner, "local/alpha", "local/beta").row, ""
    else:
        fight = finished_fight(user, TURNS)
        provider.script("gamma", *ANSWERS)
        owner.post(f"{fight.get_absolute_url()}ledger/", {"model": "local/gamma"})
        drive_all()

    statuses = statuses_when_overtaken(
        lambda: owner.get(fight.get_absolute_url() + page), lambda: publishing.delete(fight)
    )

    assert set(statuses) - {200} == {404}


@pytest.mark.slow
def test_a_command_on_what_is_being_deleted_is_refused(owner, local):
    address = owner.post("/prompt-sets/new/", {"prompts": "One?", "model": ["local/alpha", "local/beta"]}).url
    owner.post(f"{address}start/")
    drive_all()

    statuses = statuses_when_overtaken(
        lambda: owner.post(f"{address}note/"), lambda: Room.objects.all().delete()
    )

    assert set(statuses) == {302, 404, 409}


def test_a_note_saved_as_its_account_is_deleted_leads_to_the_sign_in_page(user, owner):
    def overtake(execute, sql, *rest):
        if pending and (sql.startswith("BEGIN") or "notes_" in sql):
            in_another_thread(pending.pop())
        return execute(sql, *rest)

    pending = [lambda: delete_account(user.pk)]
    with connection.execute_wrapper(overtake):
        response = owner.post("/notes/new/", {"title": "Late", "text": "Too late."})

    assert (response.status_code, response.url) == (302, "/accounts/login/")
    assert (User.objects.count(), Note.objects.count()) == (0, 0)


def in_another_thread(act):
    thread = threading.Thread(target=lambda: (act(), connection.close()))
    thread.start()
    thread.join()


@pytest.mark.parametrize("what", ["account", "fight"])
def test_a_deletion_goes_through_though_a_row_is_added_under_it(user, what):
    fight, added = finished_fight(user), []

    def add_once(**signal):
        if not added:
            added.append(Run.objects.create(room_id=fight.room_id, owner=user, kind="ledger"))

    pre_delete.connect(add_once, Room)
    try:
        delete_account(user.pk) if what == "account" else publishing.delete(fight)
    finally:
        pre_delete.disconnect(add_once, Room)

    assert added
    assert (Fight.objects.count(), Reply.objects.count(), User.objects.exists()) == (0, 0, what == "fight")


def test_a_fault_of_ours_is_not_taken_for_a_race(user, owner, monkeypatch):
    monkeypatch.setattr("home.views.credits.balance_of", lambda user_id: 1 / 0)
    monkeypatch.setattr(publishing, "publish", lambda fight: 1 / 0)
    owner.raise_request_exception = False

    assert owner.get("/").status_code == 500
    assert owner.post(f"{finished_fight(user).get_absolute_url()}publish/").status_code == 500


@pytest.fixture
def held(provider, monkeypatch):
    """For each call to a provider or a mail server, whether the view had a database connection."""
    database, found = connections["default"], []

    def watching(act):
        def watched(*arguments):
            found.append(database.connection is not None)
            return act(*arguments)

        return watched

    monkeypatch.setattr(Raw, "play", watching(Raw.play))
    monkeypatch.setattr(provider, "default", watching(provider.default))
    monkeypatch.setattr(EmailBackend, "send_messages", watching(EmailBackend.send_messages))
    return found


@pytest.mark.parametrize("button", ["refresh", "test"])
def test_no_database_connection_waits_for_a_provider(keyed, held, owner, button):
    owner.post(f"{keyed.get_absolute_url()}{button}/", {"call": "1"})

    assert set(held) == {False}


def test_no_database_connection_waits_for_the_admins_check(held, user, owner, provider):
    User.objects.update(is_staff=True, is_superuser=True)
    fields = {"vendor": "custom", "name": "pool", "base_url": provider.url, "max_parallel": 4}
    fields |= {"silence_seconds": 60, "total_seconds": 600}
    fields |= {"offered_models-TOTAL_FORMS": 0, "offered_models-INITIAL_FORMS": 0}

    assert owner.post("/admin/providers/pooledconnection/add/", fields).status_code == 302
    assert set(held) == {False}


def test_no_database_connection_waits_for_a_mail_server(held, transactional_db, settings, mailoutbox):
    configure(settings, **PUBLIC, **MAIL)

    sign_up(Client(), email="grace@example.org")
    Client().post("/accounts/password/reset/", {"email": "grace@example.org"})

    assert held == [False, False]
