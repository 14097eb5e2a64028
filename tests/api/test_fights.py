from django.core.files.uploadedfile import SimpleUploadedFile

from streams.models import Balance, Reply
from tests.api.support import FIGHT
from tests.fights.memos.support import JUDGES, TWO_MODELS, playing
from tests.support.provider import hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until

PAID = FIGHT | {"fighters": [{"model": "local/paid"}] * 2, "start": True}


def made(api, body):
    return f"fights/{api.post('fights', body)['id']}"


def test_a_fight_on_documents_ends_in_a_memo_and_reads_as_its_page_does(owner, api, local, provider):
    playing(provider)
    file = api.post("files", {"file": SimpleUploadedFile("queue.txt", b"The queue holds at most 40 jobs.")})
    note = api.post("notes", {"title": "Trial", "text": "No job was lost in the test. %%Private.%%"})
    extras = {
        "files": [file["id"]],
        "notes": [note["id"]],
        "judge_model": JUDGES,
        "memo": True,
        "start": True,
    }

    response = api.send("POST", "fights", FIGHT | {"fighters": TWO_MODELS} | extras)
    address = f"fights/{response.json()['id']}"
    assert (response.status_code, response.json()["busy"]) == (201, True)
    assert response.json() == api.get(address)
    assert api.refusal("GET", f"{address}/memo")[:2] == (404, "no_memo")
    drive_all()

    fight = api.get(address)
    assert owner.get(f"/{address}/export.json").json().items() <= fight.items()
    assert [each["name"] for each in fight["exhibits"]] == ["queue.txt", "Trial"]
    assert [(run["kind"], run["status"]) for run in fight["runs"]] == [
        (kind, "finished") for kind in ("fight", "panel", "memo")
    ]
    assert api.get(f"{address}/verdict") == fight["verdict"]
    unlinked = api.get(f"{address}/memo?links=false")["markdown"]
    assert unlinked == owner.get(f"/{address}/memo/export.md").text
    assert ("http" in unlinked, "http" in api.get(f"{address}/memo")["markdown"]) == (False, True)
    assert not any("Private" in request.text for request in provider.requests)
    assert api.refusal("DELETE", f"files/{file['id']}")[:2] == (409, "in_use")
    assert [each["id"] for each in api.get("fights?q=coffee")["items"]] == [fight["id"]]


def test_a_draft_is_started_paused_questioned_resumed_extended_and_branched(api, local, provider):
    address = made(api, FIGHT)
    assert api.get(address)["status"] == "draft"
    api.post(f"{address}/start")
    assert api.post(f"{address}/pause")["pause_reason"] == "owner"
    assert api.post(f"{address}/ask", {"question": "Why?"})["status"] == "paused"
    assert api.refusal("POST", f"{address}/verdict", {"model": JUDGES})[:2] == (409, "not_finished")
    api.post(f"{address}/resume")
    assert api.refusal("DELETE", address)[:2] == (409, "still_running")
    drive_all()
    api.post(f"{address}/more", {"rounds": 2})
    drive_all()

    assert len(api.get(address)["turns"]) == 4
    assert "Why?" in provider.requests[0].text
    assert len(api.post(f"{address}/branch", {"round": 1})["turns"]) == 1
    assert [each["model"] for each in api.post(f"{address}/rematch")["fighters"]] == [
        "local/beta",
        "local/alpha",
    ]
    assert api.send("DELETE", address).status_code == 204
    assert api.refusal("GET", address)[0] == 404


def test_the_owner_can_take_a_seat(api, local):
    address = made(api, FIGHT | {"fighters": [{"model": "me"}, {"model": "local/alpha"}], "start": True})
    drive_all()
    assert api.get(address)["pause_reason"] == "your_turn"

    api.post(f"{address}/speak", {"text": "Tea is calm."})
    drive_all()

    assert [turn["origin"] for turn in api.get(address)["turns"]] == ["typed", "called"]


def test_a_verdict_and_a_memo_can_be_asked_for_afterwards(api, local, provider):
    playing(provider)
    address = made(api, FIGHT | {"fighters": TWO_MODELS, "start": True})
    drive_all()

    assert api.post(f"{address}/verdict", {"model": JUDGES, "criteria": "Cost"})["busy"]
    api.post(f"{address}/memo")
    drive_all()

    assert api.get(f"{address}/verdict")["winner"] == api.get(f"{address}/memo")["winner"] == "Red"


def test_stop_also_stops_the_judges_and_the_memo_that_waits_for_them(api, local, provider):
    provider.script("gamma", hangs(), hangs())
    address = made(api, FIGHT | {"judge_model": "local/gamma", "memo_model": "local/delta", "start": True})
    with driving():
        pass

    with driving():
        wait_until(lambda: provider.requests_to("gamma"))
        api.post(f"{address}/stop")
    drive_all()

    assert {run["status"] for run in api.get(address)["runs"]} == {"finished"}
    assert not provider.requests_to("delta")
    assert not Reply.objects.filter(status__in=Reply.LIVE).exists()


def test_a_fight_that_cannot_start_leaves_nothing(user, api, local):
    note = api.post("notes", {"title": "Trial", "text": "Words."})["id"]
    assert api.refusal("POST", "fights", PAID | {"budget_usd": "0.01", "notes": [note]})[0] == 409
    Balance.objects.update_or_create(user=user, defaults={"monthly_cap_nanos": 1})
    refused = api.send("POST", "fights", PAID)

    assert (refused.status_code, "monthly cap" in refused.json()["message"]) == (409, True)
    assert [user.fights.count(), user.files.count(), user.runs.count()] == [0, 0, 0]


def test_the_owner_is_told_why_a_fight_paused(api, local, provider):
    provider.script("alpha", refuses(401, "No such key."))
    address = made(api, FIGHT | {"start": True})
    drive_all()

    fight = api.get(address)

    assert (fight["busy"], fight["pause_reason"]) == (False, "failed")
    assert "No such key." in fight["turns"][0]["error"]


def test_a_link_is_shared_listed_and_revoked(api, decided, client):
    link = api.post(f"{decided}/share")
    assert api.get("links")["items"] == [link] == [api.post(f"{decided}/share")]
    assert client.get(f"{link['url']}export.json").json()["memo"]

    api.send("DELETE", f"{decided}/share")

    assert client.get(link["url"]).status_code == 404
