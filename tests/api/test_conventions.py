"""What holds for every route: errors, keys, pages, polling and limits."""

import re
import secrets
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.storage import shares_of
from api import answers
from common.models import UsedKey
from fights.models import Fight
from home.account_deletion import delete_account
from streams.models import Reply
from tests.api.support import COMPARISON, FIGHT, FIGHTERS, Api, operations, token_for
from tests.support.provider import Says
from tests.support.runs import drive_all, driving
from tests.support.site import ROOT, clean_environment
from tests.support.waiting import wait_until

STARTED = FIGHT | {"start": True}


@pytest.mark.parametrize(
    ("body", "code", "field"),
    [
        (b"{", "malformed", None),
        (b"\xff\xfe\xfd", "malformed", None),
        (b"[" * 100_000, "malformed", None),
        (b"", "malformed", None),
        ([], "malformed", None),
        ({"fighters": FIGHTERS}, "required", "topic"),
        (FIGHT | {"topic": " "}, "required", "topic"),
        (FIGHT | {"budget": 1}, "unknown_field", "budget"),
        (FIGHT | {"budget_usd": "NaN"}, "invalid", "budget_usd"),
        (FIGHT | {"budget_usd": 50.01}, "max_value", "budget_usd"),
        (FIGHT | {"max_rounds": 10**30}, "max_value", "max_rounds"),
        (FIGHT | {"mode": "brawl"}, "unknown_choice", "mode"),
        (FIGHT | {"fighters": FIGHTERS[:1]}, "fighter_count", "fighters"),
        (FIGHT | {"fighters": [FIGHTERS[0], {"model": "far/away"}]}, "model_unavailable", "fighters.1.model"),
        (FIGHT | {"fighters": [FIGHTERS[0], {"model": 5}]}, "invalid", "fighters.1.model"),
        (FIGHT | {"judge_model": ["far/away"]}, "model_unavailable", "judge_model.0"),
        (FIGHT | {"files": ["1" * 32]}, "gone", "files"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_fault_has_a_code_and_its_field(api, local, body, code, field):
    assert api.refusal("POST", "fights", body) == (400, code, field)
    assert not Fight.objects.exists()


def test_all_the_faults_of_a_request_come_together(api, local):
    error = api.send("POST", "fights", FIGHT | {"topic": "", "max_rounds": 0, "length": "epic"}).json()

    assert [each["field"] for each in [error, *error["others"]]] == ["topic", "max_rounds", "length"]


def test_what_no_route_answers_has_the_same_shape(api, local, monkeypatch):
    assert api.refusal("GET", "fights/12") == api.refusal("POST", "nothing") == (404, "not_found", None)
    assert api.refusal("PATCH", "fights") == (405, "wrong_method", None)
    assert api.refusal("POST", "files", b"--") == (400, "required", "file")

    monkeypatch.setattr("fights.setup.drafts.create_draft", lambda *arguments: 1 / 0)
    assert api.refusal("POST", "fights", FIGHT) == (500, "server_error", None)


def test_text_is_taken_as_a_form_takes_it(api, local):
    blanks = {"mode": None, "budget_usd": "", "memo_model": "", "judge_model": "local/gamma"}

    fight = api.post("fights", FIGHT | blanks | {"topic": " One\r\ntwo \ud83d\0 "})

    assert (fight["topic"], fight["budget_usd"]) == ("One\ntwo \ufffd", "5")


@pytest.mark.parametrize(("address", "body"), [("fights", STARTED), ("comparisons", COMPARISON)])
def test_a_post_with_a_key_acts_once(user, api, local, provider, address, body):
    first = api.send("POST", address, body, Idempotency_Key="one")
    drive_all()
    again = Api(token_for(user)).send("POST", address, body, Idempotency_Key="one")
    drive_all()

    assert (again.status_code, again.text) == (201, first.text)
    assert again["Idempotent-Replayed"] == "true"
    assert len(provider.requests) == user.charges.count() == 2


def test_requests_that_come_together_with_one_key_act_once(api, local):
    def post(_):
        try:
            return Api(api.token).send("POST", "fights", STARTED, Idempotency_Key="one").json()["id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(post, range(4))) == {str(Fight.objects.get().pk)}


def test_a_key_is_one_users_and_one_requests(api, stranger):
    def upload(content):
        return {"file": SimpleUploadedFile("a.txt", content)}

    assert api.refusal("POST", "notes", {"title": ""}, Idempotency_Key="one")[0] == 400
    assert api.send("POST", "notes", {"title": "Mine"}, Idempotency_Key="one").status_code == 201
    assert api.refusal("POST", "notes", {"title": "Other"}, Idempotency_Key="one")[:2] == (409, "key_reused")
    theirs = Api(token_for(stranger.user)).send("POST", "notes", {"title": "Mine"}, Idempotency_Key="one")
    assert theirs.json()["id"] == str(stranger.user.notes.get().pk)

    sent = [api.send("POST", "files", upload(each), Idempotency_Key="two") for each in (b"A.", b"A.", b"B.")]
    assert [each.status_code for each in sent] == [201, 201, 409]
    assert api.get("files")["count"] == 1


def test_kept_answers_count_in_the_quota_and_go_with_the_account(user, api, local, settings):
    def kept():
        return next(share.size for share in shares_of(user.pk) if share.name.startswith("API answers"))

    address = f"fights/{api.post('fights', STARTED | {'topic': secrets.token_hex(1500)})['id']}"
    api.send("POST", f"{address}/pause", Idempotency_Key="one")
    first = kept()
    settings.STORAGE_BYTES = 1

    assert api.send("POST", f"{address}/stop", Idempotency_Key="two").json()["stop_reason"] == "stopped"
    assert api.refusal("POST", f"{address}/stop", Idempotency_Key="two")[:2] == (409, "answer_not_kept")
    assert kept() - first < 1000 < first
    delete_account(user.pk)
    assert not UsedKey.objects.exists()


def test_a_key_stays_used_after_a_fault_that_came_too_late_to_undo(api, local, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("api.routes.fights.fight_export", lambda *arguments: 1 / 0)
        assert api.refusal("POST", "fights", STARTED, Idempotency_Key="one")[0] == 500
    monkeypatch.setattr("common.once.WAIT_SECONDS", 0)
    UsedKey.objects.update(expires_at=F("expires_at") - timedelta(hours=1))

    assert api.refusal("POST", "fights", STARTED, Idempotency_Key="one")[:2] == (409, "outcome_unknown")
    assert Fight.objects.count() == 1


def test_a_list_is_paged(api):
    for number in range(5):
        api.post("notes", {"title": f"Plan {number}"})
    api.post("notes", {"title": "Other"})

    titles, address = [], "notes?q=plan&limit=2"
    while address:
        page = api.get(address)
        titles += [each["title"] for each in page["items"]]
        address = page["next"] and page["next"].partition("/api/v1/")[2]

    assert (page["count"], sorted(titles)) == (5, [f"Plan {number}" for number in range(5)])
    assert api.refusal("GET", "notes?limit=201") == (400, "invalid", "limit")


def test_polling_is_cheap_while_nothing_changes_and_misses_nothing(api, local, provider, monkeypatch):
    monkeypatch.setattr(answers._tags, "default_timeout", 600)
    gate = threading.Event()
    provider.script("alpha", Says("Tea", gate=gate, rest=" is calm."))
    address = f"fights/{api.post('fights', STARTED)['id']}"

    with driving():
        wait_until(Reply.objects.filter(text="Tea").exists)
        first = api.send("GET", address)
        with CaptureQueriesContext(connection) as queries:
            again = api.send("GET", address, If_None_Match=f"W/{first['ETag']}")
        reads = [each for each in queries if each["sql"].startswith("SELECT")]
        gate.set()
    last = api.send("GET", address, If_None_Match=first["ETag"])

    assert (first.json()["busy"], first.json()["turns"][0]["text"]) == (True, "Tea")
    assert again.status_code == 304
    assert len(reads) == 4
    assert (last.json()["busy"], last.json()["turns"][0]["text"]) == (False, "Tea is calm.")
    assert api.send("GET", address, If_None_Match=last["ETag"]).status_code == 304


def test_too_many_requests_are_told_when_to_retry_but_can_still_stop(api, local, settings, monkeypatch):
    settings.API_REQUESTS_PER_MINUTE = 2
    now = datetime(2030, 1, 1, 12, 0, 45, tzinfo=UTC)
    monkeypatch.setattr(timezone, "now", lambda: now)
    address = f"fights/{api.post('fights', STARTED)['id']}"
    api.get(address)

    refused = api.send("GET", address)
    assert (refused.status_code, refused.json()["code"], refused["Retry-After"]) == (
        429,
        "too_many_requests",
        "15",
    )
    assert api.post(f"{address}/stop")["stop_reason"] == "stopped"
    now += timedelta(seconds=15)
    assert api.get("token")["requests_per_minute"] == 2


def test_the_sites_limits_on_runs_hold(api, local, settings):
    settings.RUNS_AT_ONCE, settings.RUNS_PER_HOUR = 1, 1
    api.post("fights", STARTED)
    assert api.refusal("POST", "comparisons", COMPARISON)[:2] == (409, "too_many_runs")
    drive_all()

    refused = api.send("POST", "fights", STARTED)

    assert (refused.status_code, Fight.objects.count()) == (429, 1)
    assert int(refused["Retry-After"]) > 3000


def test_the_reference_has_every_route_and_loads_nothing_from_elsewhere(db):
    page = Client().get("/api/v1/", follow=True).text

    assert {each["operationId"] for each in operations().values()} <= set(re.findall(r'id="(\w+)"', page))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    assert not re.search(r'(src|href)="(https?:)?//', page)
    assert Client().get("/api/v1/openapi.json").json()["openapi"].startswith("3.1")


@pytest.mark.slow
def test_a_large_body_needs_a_token_that_may_run(site):
    user, large = site.sign_up(), {"file": ("long.txt", b"Many words. " * 200_000)}

    def send(address, token, **content):
        headers = {"Authorization": f"Bearer {token}"}
        response = user.http.post(f"/api/v1/{address}", headers=headers, **content)
        return response.status_code, response.json().get("code")

    token = user.make_token()
    assert send("files", "spr_wrong", files=large) == (401, "invalid_token")
    assert send("files", user.make_token("read"), files=large) == (403, "read_only")
    assert send("files", token, files=large) == (201, None)
    assert send("fights", token, json={"topic": "x" * 26_000_000}) == (413, "too_large")


@pytest.mark.slow
@pytest.mark.once
def test_a_site_whose_api_is_never_called_does_not_load_it(tmp_path):
    code = "import sys, config.server; print({'ninja', 'api.v1'} & set(sys.modules))"
    environment = clean_environment(SPARRING_DATA_DIR=str(tmp_path))

    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment, text=True)
        == "set()\n"
    )
