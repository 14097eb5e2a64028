"""What a release stored opens whole in every later one. The saved folders are never edited."""

import io
import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from tests.releases.contents import FILE, LINE_UP, judge_next
from tests.releases.make import HERE, REAL_SETTINGS, USERNAME
from tests.support.forms import API_KEY, PASSWORD, VAULT_PASSWORD
from tests.support.site import Script, Site

# The saved connection's port is nobody's now, so its key is opened without a call.
PRINT_WHAT_NO_PAGE_SHOWS = f"""
from providers.connections.actions import open_endpoint
from providers.models import Connection
from vault import crypto, lifecycle, unlock_lease
connection = Connection.objects.get(name="keyed")
vault = unlock_lease.vault_of(connection.owner_id)
lifecycle.unlock(vault, crypto.stretch({VAULT_PASSWORD!r}, connection.owner_id))
print(open_endpoint(connection, connection.owner_id).key.reveal())
from streams.models import Reply
print("purposes:", *sorted({{f"{{each.run.kind}}/{{each.purpose}}" for each in Reply.objects.all()}}))
"""


def releases_with(file):
    return sorted(path.parent.name for path in HERE.glob(f"*/{file}"))


def filled_fields(export):
    if isinstance(export, dict):
        yield from (name for name, value in export.items() if value)
        export = list(export.values())
    for part in export if isinstance(export, list) else []:
        yield from filled_fields(part)


def as_far_as(saved, now):
    """`now` without the fields that later releases have added."""
    if isinstance(saved, dict) and isinstance(now, dict):
        return {name: as_far_as(saved[name], now[name]) for name in saved if name in now}
    if isinstance(saved, list) and isinstance(now, list) and len(saved) == len(now):
        return list(map(as_far_as, saved, now))
    return now


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("release", releases_with("exports.json"))
def test_a_released_data_folder_opens_whole(tmp_path, release):
    shutil.copytree(HERE / release / "data", tmp_path / "data")
    exports = json.loads((HERE / release / "exports.json").read_text())

    with Site(tmp_path, **REAL_SETTINGS) as site:
        user = Script(site.url)
        user.post("/accounts/login/", {"login": USERNAME, "password": PASSWORD})
        user.post("/vault/unlock/", {"password": VAULT_PASSWORD})

        pages = ""
        for address, saved in exports.items():
            assert as_far_as(saved, user.export(address)) == saved
            pages += user.get(address).raise_for_status().text
        image = user.get(re.search(r"/chats/[\w-]+/images/[\w-]+/", pages)[0])
        assert Image.open(io.BytesIO(image.content)).size == (8, 8)
        prompts = set(re.findall(r"/chats/[\w-]+/replies/[\w-]+/sent/|/fights/[\w-]+/prompts/[\w-]+/", pages))
        assert image.url.path in "".join(user.get(address).raise_for_status().text for address in prompts)
        with closing(sqlite3.connect(tmp_path / "data" / "sparring.sqlite3")) as database:
            assert (image.content,) not in database.execute("SELECT content FROM streams_promptpart")
        assert "Brewing" in user.get("/notes/?q=oolong").text
        assert "Drinks tea." in user.get("/memory/").text
        assert "Tea beats coffee." in user.get("/feed/").text
        assert site.spawn("shell", "-c", PRINT_WHAT_NO_PAGE_SHOWS).wait() == 0
        assert API_KEY in site.log.read_text()
        purposes = re.search("purposes: (.*)", site.log.read_text())[1].split()
        assert release != "0.1" or purposes == ["chat/answer", "chat/column", "fight/card", "fight/speech"]

    assert "Traceback" not in site.log.read_text()


@pytest.mark.slow
@pytest.mark.once
@pytest.mark.parametrize("release", releases_with("named.json"))
def test_what_a_release_left_unfinished_carries_on(tmp_path, provider, release):
    shutil.copytree(HERE / release / "data", tmp_path / "data")
    named = json.loads((HERE / release / "named.json").read_text())
    fight, prompt_set = named["paused fight"], named["half-judged set"]

    with Site(tmp_path, **REAL_SETTINGS) as site:
        user = Script(site.url).sign_in(USERNAME)
        user.post(f"{named['connection']}edit/", {"base_url": provider.url})

        user.post(f"{fight}resume/")
        turns = user.wait_for(fight, "finished")["turns"]
        assert [turn["text"] for turn in turns] == ["Said before the pause.", "Answer number 1."]

        judge_next(user, prompt_set)
        judge_next(user, prompt_set)
        judge = user.export(prompt_set)["judge"]
        assert (judge["judged"], judge["checked"], len(provider.requests)) == (4, 4, 1)

        assert user.get(f"{named['file']}original/").content == FILE[1]
        assert LINE_UP in user.get(f"{named['samples']}arena/").text
        bearer = {"Authorization": f"Bearer {named['token']}"}
        assert Script(site.url).get(f"/api/v1{fight.rstrip('/')}", headers=bearer).json()["turns"] == turns

    assert "Traceback" not in site.log.read_text()


@pytest.mark.parametrize("release", releases_with("named.json"))
def test_a_release_was_saved_with_every_kind_of_thing(release):
    exports = json.loads((HERE / release / "exports.json").read_text())
    filled = set(filled_fields(exports))

    assert filled >= {"exhibits", "memo", "owner_notes", "verdict", "claims", "branched_from", "judge"}
    assert filled >= {"earlier", "merged_from", "samples", "attachments", "rivals"}
    assert sum(address.startswith("/s/") for address in exports) == 3
