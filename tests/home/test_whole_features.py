"""Each kind of thing is in the download, deletion, backups, spend and moderation, and outlasts a fault."""

import threading
from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.test import Client, override_settings
from django.utils import timezone

from accounts.storage import shares_of
from feed import moderation
from fights.models import Fight
from files.models import Content
from streams.engine import worker
from streams.models import Reply, Run
from tests.arena.support import ChatPage
from tests.common.support import run_jobs
from tests.fights.exhibits.support import upload
from tests.home.everything import MARK, WORDS, keep_everything, run_everything, words_in
from tests.home.links.support import everything_below
from tests.home.test_own_data import downloaded
from tests.support.forms import PASSWORD, VAULT_PASSWORD
from tests.support.provider import hangs
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

RESUME = {"panel": "verdict/resume/", "memo": "memo/resume/", "ledger": "ledger/resume/"}


def tables_that_hold(word):
    def text(value):
        return str(bytes(value) if isinstance(value, memoryview) else value)

    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            if any(word in text(value) for row in cursor.fetchall() for value in row):
                yield table


def statuses(addresses):
    return {Client().get(address).status_code for address in addresses}


def check_download(owner):
    files = downloaded(owner)
    assert words_in(b"".join(files.values())) == set(WORDS)
    to_read = b"".join(content for name, content in files.items() if not name.startswith("records/"))
    assert set(WORDS) - words_in(to_read) == {"lineup", "rubric", "token"}


def check_blindness(owner, api, made, link):
    seen, _ = everything_below(link, [f"{link}export.json"])
    seen["export"] = owner.get(f"{made.chat.address}export.json").text
    seen["markdown"] = owner.get(f"{made.chat.address}export.md").text
    seen["api"] = api.send("GET", f"comparisons/{made.chat.comparison.pk}").text
    assert words_in(seen[link]) == {"prompt", "merged"}
    assert [name for name, text in seen.items() if "beta" in text] == []


def check_spend(user):
    called = Reply.objects.filter(origin=Reply.Origin.CALLED)
    assert set(user.charges.values_list("reply", flat=True)) == set(called.values_list("pk", flat=True))
    assert {each.purpose for each in called} >= {"speech", "ledger", "verdict", "memo", "column", "merge"}


def check_quota(owner, user, made, branches):
    gamma, chat, comparison = "local/gamma", made.chat.address, made.chat.comparison.get_absolute_url()
    before, stored = shares_of(user.pk), {}
    with override_settings(STORAGE_BYTES=1):
        for address, fields in {
            f"{made.fight}verdict/": {"model": gamma},
            f"{made.fight}memo/": {"model": gamma},
            f"{made.fight}ledger/": {"model": gamma},
            f"{made.fight}memo/notes/": {"text": "More."},
            f"{made.fight}memo/save/": {},
            f"{made.fight}branch/": {"round": 1},
            f"{made.fight}rematch/": {},
            f"{made.fight}more/": {"rounds": 1},
            f"{branches[0]}resume/": {},
            f"{branches[0]}fighters/0/model/": {"model": gamma},
            f"{chat}merge/": {"model": gamma},
            f"{chat}share/": {"update": "on"},
            f"{comparison}rerun/": {"samples": 3},
            f"{made.threads.address}branch/": {"number": 1},
            f"{made.prompt_set}grade/": {"judge_model": gamma, "rubric": "Another."},
            f"{made.prompt_set}rerun/": {},
            "/files/new/": {"file": upload("b.txt", "More.")},
        }.items():
            response = owner.post(address, fields)
            if "To make room" not in response.text:
                stored[address] = response.status_code
    assert (stored, shares_of(user.pk)) == ({}, before)


def check_moderation(owner, user, moderator, made, links):
    pages = ["", "memo/", "memo/export.md", "verdict/", "ledger/", "export.json", "card.png"]
    public = [made.fight + page for page in pages]
    owner.post(f"{made.fight}publish/")
    assert statuses([*public, *links]) == {200}
    assert statuses([f"{made.fight}exhibits/3/", f"{links[0]}exhibits/3/"]) <= {302, 404}

    fight = Fight.objects.get(pk=made.fight.split("/")[2])
    moderation.hide(fight, moderator, "Spam.")
    assert statuses([*public, links[0], f"{links[0]}memo/", links[3]]) == {404}
    moderation.restore(fight, moderator, "Not spam.")

    moderation.suspend(user, moderator, "Spam.")
    assert statuses([*links, f"{links[0]}memo/"]) == {404}
    assert not user.tokens.exists()
    moderation.reinstate(user, moderator, "Not spam.")
    user.refresh_from_db()
    owner.force_login(user)


@pytest.mark.parametrize("deleted", ["the account", "one by one"])
def test_everything_is_downloaded_charged_moderated_and_deleted(
    owner, user, stranger, local, provider, tmp_path, deleted
):
    made = run_everything(owner, provider)
    branches, links, api = keep_everything(owner, user, made)

    if deleted == "the account":
        check_download(owner)
        check_blindness(owner, api, made, links[1])
        check_spend(user)
        if not settings.SERVICE:
            call_command("backup", tmp_path / "backup")
            assert words_in((tmp_path / "backup").read_bytes()) == set(WORDS)
        check_quota(owner, user, made, branches)
        check_moderation(owner, user, stranger.user, made, links)
        assert owner.post("/settings/delete/", {"password": PASSWORD}).status_code == 302
    else:
        for address in [made.fight, made.chat.address, made.threads.address, made.prompt_set]:
            assert owner.post(f"{address}delete/").status_code == 302
        assert (statuses(links[:3]), statuses(links[3:])) == ({404}, {200})
        assert api.refusal("DELETE", f"files/{user.files.get(name='more.txt').pk}")[:2] == (409, "in_use")
        assert WORDS["exhibit"] in owner.get(f"{branches[0]}exhibits/3/").text
        assert ChatPage(owner, branches[1]).texts == ["First.", "An answer.", WORDS["followup"], "An answer."]
        kept = [f"/line-ups/{user.line_ups.get().pk}/", user.notes.get().get_absolute_url()]
        for address in [*branches, *kept]:
            assert owner.post(f"{address}delete/").status_code == 302
        owner.post(f"/settings/tokens/{user.tokens.get().pk}/revoke/")
        left = {share.name for share in shares_of(user.pk) if share.size}
        assert left <= {"Connections", "API answers, kept for a day", "Chats"}

    run_jobs()
    assert list(tables_that_hold(MARK)) == []
    assert not Content.objects.exists()
    if deleted == "the account" and not settings.SERVICE:
        database = connection.settings_dict["NAME"]
        assert not any(
            words_in(file.read_bytes()) for file in Path(database).parent.glob(f"{Path(database).name}*")
        )


@pytest.mark.parametrize("fault", ["killed worker", "locked vault"])
def test_every_kind_of_run_outlasts_a_fault_in_mid_answer(owner, keyed, provider, fault):
    met = []

    def interrupt(run):
        """False if it had no call to make."""
        usual, provider.default, before = (
            provider.default,
            lambda request: hangs("Half"),
            len(provider.requests),
        )
        thread = threading.Thread(target=worker.drive, args=[run.pk], daemon=True)
        thread.start()
        wait_until(
            lambda: run.replies.filter(status="streaming", text="Half").exists() or not thread.is_alive()
        )
        if fault == "killed worker":
            lapsed = timezone.now() - timedelta(minutes=1)
            Run.objects.filter(pk=run.pk, status="running").update(fence=F("fence") + 1, lease_until=lapsed)
        else:
            owner.post("/vault/lock/")
        thread.join()
        provider.default = usual
        owner.post("/vault/unlock/", {"password": VAULT_PASSWORD})
        return len(provider.requests) > before

    def finish(page):
        interrupted = set()
        while True:
            if run := Run.objects.next_in_room().unheld().order_by("created_at").first():
                if run.kind in interrupted:
                    worker.drive(run.pk)
                elif interrupt(run):
                    interrupted.add(run.kind)
            elif run := Run.objects.filter(status="paused").order_by("created_at").first():
                assert (fault, run.reason) == ("locked vault", "vault_locked"), run.kind
                assert owner.post(page + RESUME.get(run.kind, "resume/")).status_code == 302
            elif page.startswith("/prompt-sets/") and (
                why := owner.get(f"{page}export.json").json()["pause_reason"]
            ):
                assert (fault, why) == ("locked vault", "vault_locked")
                assert owner.post(f"{page}resume/").status_code == 302
            elif page.startswith("/chats/") and (cut := cut_columns(ChatPage(owner, page))):
                ChatPage(owner, page).post("retry", column=cut[0])
            else:
                return met.extend(interrupted)

    made = run_everything(owner, provider, "keyed", finish)

    fight, prompt_set = (owner.get(f"{each}export.json").json() for each in [made.fight, made.prompt_set])
    assert (fight["stop_reason"], fight["verdict"]["winner"]) == ("max_rounds", "Red")
    assert fight["memo"]["reasons"]
    assert [claim["gist"] for claim in fight["ledger"]["claims"]] == [WORDS["gist"]]
    assert [column["text"] for column in made.chat.columns] == ["An answer.", "An answer.", WORDS["merged"]]
    assert [column["text"] for column in made.threads.columns] == ["An answer."] * 2
    assert (prompt_set["status"], prompt_set["judge"]["judged"]) == ("finished", 1)
    assert len(met) == 10  # The fight and its three orders, four in chats, and the set's two.
    assert not Run.objects.exclude(held_nanos=0).exists()


def cut_columns(chat):
    return [
        column["id"]
        for column in chat.columns
        if any(each["status"] != "done" for each in column.get("samples") or [column])
    ]
