"""Tries every route as its owner, another user, a read token, a browser's session and nobody."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from api import v1
from tests.api.support import COMPARISON, FIGHT, Api, operations, token_for
from tests.config.test_access import routes

# Well-formed, so that a refusal is about who sent it. By the last word of the address.
BODIES = {
    "fights": FIGHT,
    "comparisons": COMPARISON,
    "chats": {"model": "local/alpha", "prompt": "Hello."},
    "notes": {"title": "Plan"},
    "{note_id}": {"title": "Plan"},
    "files": {"file": SimpleUploadedFile("a.txt", b"Words.")},
    "prompt-sets": {"prompts": "One?", "models": [{"model": "local/alpha"}]},
    "grade": {"judge_model": "local/gamma"},
    "ask": {"question": "Why?"},
    "speak": {"text": "Because."},
    "more": {"rounds": 2},
    "branch": {"round": 1},
    "verdict": {"model": "local/gamma"},
    "send": {"prompt": "More."},
    "merge": {"model": "local/gamma"},
    "judge": {"verdict": "tie"},
}
OF_A_PUBLIC_FIGHT = {("GET", f"fights/{{fight_id}}{part}") for part in ["", "/verdict", "/memo", "/ledger"]}


def attempt(api, method, path, ids):
    """Nothing that it does is kept."""
    address = re.sub(r"{\w+}", lambda match: ids[path.partition("/")[0]], path)
    word = path.rpartition("/")[2]
    body = {"column": ids["column"]} if word in ("retry", "promote") else BODIES.get(word)
    with transaction.atomic():
        response = api.send(method, address, body if method in ("POST", "PUT") else None)
        transaction.set_rollback(True)
    return response


def test_the_document_has_every_route():
    served = {re.sub(r"<(\w+)>", r"{\1}", each) for each in routes(v1.urlpatterns) if each}

    assert served == {path for _, path in operations()}


def test_each_route_lets_in_exactly_those_it_should(user, owner, stranger, api, ids):
    reader, other, wrong, nobody, browser = (
        Api(each) for each in [token_for(user, "read"), token_for(stranger.user), "spr_" + "0" * 64, "", ""]
    )
    del nobody.client.defaults["HTTP_AUTHORIZATION"]
    browser.client, other.client.cookies = owner, owner.cookies
    api.post(f"fights/{ids['fights']}/share")

    for method, path in operations():
        people = [api, reader, other, wrong, nobody, browser]
        own, read, others, *without = (attempt(each, method, path, ids) for each in people)

        assert own.status_code in (200, 201, 202, 204, 409), (method, path, own.text)
        assert read.status_code == (own.status_code if method == "GET" else 403), (method, path)
        assert {each.status_code for each in without} == {401}, (method, path)
        if "{" in path:
            assert others.status_code == 404, (method, path)
        elif method == "GET":
            assert others.json().get("count", 0) == 0 or path == "models", path
            assert "local" not in others.text


def test_a_public_fight_can_be_read_but_not_changed_or_seen_through(owner, stranger, ids):
    other = Api(token_for(stranger.user))
    of_fights = [(method, path) for method, path in operations() if path.startswith("fights/")]

    def readable():
        answers = {each: attempt(other, *each, ids) for each in of_fights}
        return {each: answer.text for each, answer in answers.items() if answer.status_code != 404}

    owner.post(f"/fights/{ids['fights']}/publish/")
    assert set(readable()) == OF_A_PUBLIC_FIGHT
    assert "local/" not in str(readable())

    owner.post(f"/fights/{ids['fights']}/publish/", {"blind": "on"})
    assert {path.rpartition("/")[2] for _, path in readable()} == {"{fight_id}", "ledger"}
    seen = str(readable())
    assert not re.search("alpha|beta|gamma|delta|custom", seen)
    export, page = (
        other.get(f"fights/{ids['fights']}"),
        stranger.get(f"/fights/{ids['fights']}/export.json").json(),
    )
    assert export == page | {"id": ids["fights"], "url": export["url"], "busy": False, "runs": []}

    stranger.post(f"/fights/{ids['fights']}/reveal/")
    assert set(readable()) == OF_A_PUBLIC_FIGHT
