import io
import json
import zipfile

import pytest
from django.apps import apps
from django.test import Client

from accounts.models import CacheEntry, User
from fights.models import Fight
from home import account_deletion, records
from streams.models import Run
from tests.arena.support import picture
from tests.support.environment import configure
from tests.support.forms import API_KEY, PASSWORD, fight_form
from tests.support.provider import hangs
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until
from vault import unlock_lease
from vault.store import store


def public_fight(client, topic):
    address = client.post("/fights/new/", fight_form(topic=topic, max_rounds=2)).url
    client.post(f"{address}start/")
    drive_all()
    assert client.post(f"{address}publish/").status_code == 302
    return address


@pytest.fixture
def history(owner, local, keyed, stranger, provider):
    """Ada and Bob each have a public fight, which the other has voted on and reported. Returns the two."""
    stranger.post("/providers/new/", {"vendor": "custom", "name": "local", "base_url": provider.url})
    own, other = public_fight(owner, "Ada’s question 茶"), public_fight(stranger, "Bob’s question")
    for client, address, name in [(owner, other, "Ada"), (stranger, own, "Bob")]:
        client.post(f"{address}vote/", {"fighter": "draw"})
        client.post(f"{address}report/", {"reason": "spam", "note": f"{name}’s report"})
        client.post("/memory/", {"text": f"{name}’s memory"})
        client.post("/notes/new/", {"title": f"{name}’s note", "text": "Its text"})
        chat = client.post("/chats/new/", {"model": "local/alpha"}).url
        client.post(f"{chat}send/", {"prompt": f"{name}’s prompt", "images": [picture()]})
        drive_all()
    return own, other


def downloaded(client):
    response = client.post("/settings/download/")
    assert response["Content-Disposition"].startswith("attachment")
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    return {name: archive.read(name) for name in archive.namelist()}


def rows(files, label):
    return [json.loads(line) for line in files[f"records/{label}.jsonl"].splitlines()]


def personal_models():
    """Those from which foreign keys lead to a user."""
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    found = {User}
    while more := {
        model for model in models if any(field.related_model in found for field in model._meta.fields)
    }.difference(found):
        found |= more
    return found


def test_every_model_that_holds_a_users_data_is_exported_or_deliberately_left_out():
    decided = [*(table.label for table in records.EXPORTED), *records.LEFT_OUT]

    assert set(decided) == {model._meta.label for model in personal_models()}, "Decide in home/records.py"


def test_the_download_holds_all_that_is_mine_and_nothing_of_anothers(history, owner, user):
    files = downloaded(owner)
    everything = b"".join(files.values()).decode(errors="replace")

    for mine in ["question 茶", "report", "memory", "note", "prompt"]:
        assert f"Ada’s {mine}" in everything
    assert "Bob" not in everything
    assert {name.split("/")[0] for name in files} >= {"fights", "chats", "notes", "images", "records"}
    [image] = rows(files, "arena.Attachment")
    assert files[f"images/{image['id']}.png"].startswith(b"\x89PNG")
    assert [vote["fight"] for vote in rows(files, "fights.Vote")] == [history[1].split("/")[2]]
    assert rows(files, "vault.Credential")[0].keys() == {"id", "destination", "last_four"}
    assert API_KEY not in everything
    assert user.password not in everything


def test_the_download_does_not_unmask_a_blind_comparison(owner, local):
    chat = owner.post("/chats/new/", {"model": "local/alpha"}).url
    owner.post(f"{chat}arena/", {"model": ["local/beta", "local/paid"], "blind": "on"})
    owner.post(f"{chat}send/", {"prompt": "Hello"})
    drive_all()

    files = downloaded(owner)

    assert [reply["status"] for reply in rows(files, "streams.Reply")] == ["done", "done"]
    naming = {name for name, content in files.items() if b"beta" in content}
    assert naming == {"records/providers.ListedModel.jsonl", "records/arena.Contender.jsonl"}


def test_a_prompt_sets_answers_are_named_in_the_download_once_they_are_on_its_page(owner, local):
    address = owner.post("/prompt-sets/new/", {"prompts": "One?", "model": ["local/alpha", "local/beta"]}).url
    owner.post(f"{address}start/")
    drive_all()
    before = downloaded(owner)
    owner.post(f"{address}reveal/")

    for label, name in [
        ("streams.Reply", "model_id"),
        ("streams.Charge", "model_id"),
        ("arena.Answer", "entrant"),
    ]:
        assert [name in row for row in rows(before, label)] == [False, False]
        assert [name in row for row in rows(downloaded(owner), label)] == [True, True]


def test_only_a_signed_in_post_downloads_and_a_public_site_limits_it(settings, owner, client):
    configure(settings, ALLOWED_HOSTS="sparring.test")

    assert owner.get("/settings/download/").status_code == 405
    assert client.post("/settings/download/").url.startswith("/accounts/login/")
    assert [owner.post("/settings/download/").status_code for _ in range(4)] == [200, 200, 200, 429]


@pytest.mark.parametrize("password", ["", "wrong", "a\0b"])
def test_deleting_needs_the_password(owner, client, password):
    assert owner.get("/settings/delete/").status_code == 200
    assert owner.post("/settings/delete/", {"password": password}).status_code == 400
    assert client.post("/settings/delete/", {"password": PASSWORD}).url.startswith("/accounts/login/")
    assert User.objects.count() == 1


def test_after_a_deletion_nothing_of_mine_is_left_and_every_page_loads(history, owner, user, stranger):
    own, other = history
    elsewhere = Client()
    elsewhere.force_login(user)
    bobs_before = rows(downloaded(stranger), "streams.Reply")
    User.objects.filter(pk=stranger.user.pk).update(is_staff=True, is_superuser=True)

    assert (
        "Your account is deleted" in owner.post("/settings/delete/", {"password": PASSWORD}, follow=True).text
    )

    assert [table.label for table in records.EXPORTED if any(table.rows(user))] == []
    assert elsewhere.get("/settings/").status_code == 302
    assert rows(downloaded(stranger), "streams.Reply") == bobs_before
    assert stranger.get(own).status_code == 404
    assert Fight.objects.get().vote_count == 0
    public = ["/", "/feed/", "/feed/atom.xml", "/leaderboard/", other, f"{other}export.json"]
    private = ["/settings/", "/fights/", "/leaderboard/mine/", "/admin/", "/admin/feed/publishedfight/"]
    for client, pages in [(Client(), public), (stranger, public + private)]:
        assert {page: client.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)


def test_deleting_mid_fight_hangs_up_on_the_provider_and_drops_the_lease(
    owner, keyed, vault, provider, caplog
):
    provider.default = lambda request: hangs(after="Half a thought")
    fight = owner.post("/fights/new/", fight_form("keyed/paid", "keyed/paid", budget_usd=50)).url
    owner.post(f"{fight}start/")
    chat = owner.post("/chats/new/", {"model": "keyed/alpha"}).url
    owner.post(f"{chat}send/", {"prompt": "Hello"})
    assert store().get(unlock_lease._name(vault))

    with driving():
        wait_until(lambda: len(provider.requests) == 2)
        assert owner.post("/settings/delete/", {"password": PASSWORD}).status_code == 302

    assert [request.hung_up.wait(30) for request in provider.requests] == [True, True]
    assert not Run.objects.exists()
    assert store().get(unlock_lease._name(vault)) is None
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


def test_counts_that_have_expired_are_forgotten(db):
    for key, year in [("past", 2000), ("future", 3000)]:
        CacheEntry.objects.create(key=key, value=[], expires_at=f"{year}-01-01T00:00Z")

    account_deletion.forget_expired()

    assert CacheEntry.objects.get().key == "future"
