import base64
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from arena.chats import held_files
from arena.models import Profile
from tests.api.support import COMPARISON
from tests.arena.support import ChatPage, picture
from tests.support.provider import Says
from tests.support.runs import drive_all


def test_a_comparison_is_retried_merged_promoted_and_carried_on(owner, api, local, provider):
    file = api.post("files", {"file": SimpleUploadedFile("rivers.txt", b"The Nile is long.")})
    comparison = api.post("comparisons", COMPARISON | {"files": [file["id"]], "system_prompt": "Be brief."})
    chat, (first, second) = f"chats/{comparison['chat_id']}", [each["id"] for each in comparison["columns"]]
    drive_all()
    assert all("Nile" in each.text and "Be brief." in each.text for each in provider.requests)
    api.post(f"{chat}/retry", {"column": first})
    drive_all()
    api.post(f"{chat}/merge", {"model": "local/gamma"})
    drive_all()
    assert owner.get(f"/{chat}/export.json").json().items() <= api.get(chat).items()
    assert sorted(api.get(chat)["columns"][2]["merged_from"]) == sorted([first, second])

    api.post(f"{chat}/promote", {"column": second})
    api.post(f"{chat}/send", {"prompt": "Another."})
    drive_all()

    assert [each.get("model") for each in api.get(chat)["messages"]] == [None, "local/beta"] * 2
    assert api.get(f"comparisons/{comparison['id']}")["winner"] == second
    assert [each["verdict"] for each in api.get("comparisons")["items"]] == ["winner"]
    assert api.get("chats?q=river")["count"] == 1
    assert api.send("DELETE", chat).status_code == 204


def test_nothing_names_a_blind_column_until_it_is_judged(api, local):
    columns = [{"model": "local/alpha"}, {"model": "local/paid"}]
    comparison = api.post("comparisons", COMPARISON | {"columns": columns, "blind": True})
    drive_all()
    addresses = [f"comparisons/{comparison['id']}", f"chats/{comparison['chat_id']}", "comparisons", "spend"]

    seen = [comparison, *map(api.get, addresses)]

    assert not re.search("alpha|paid", str(seen))
    assert {each["cost_usd"] for each in [seen[2], *seen[1]["columns"]]} == {None}
    judged = api.post(f"{addresses[0]}/judge", {"verdict": "tie"})
    assert {each["model"] for each in judged["columns"]} == {"local/alpha", "local/paid"}


def test_a_budget_holds_for_all_the_answers_to_a_prompt(api, local, provider):
    provider.default = lambda request: Says("Nile.", usage=(10, 100))
    body = {"prompt": "A river?", "columns": [{"model": "local/paid"}] * 2, "max_tokens": 100}

    chat = api.post("comparisons", body | {"budget_usd": "0.35"})["chat_id"]
    drive_all()

    export = api.get(f"chats/{chat}")
    assert (export["cost_usd"], len(provider.requests)) == ("0.21", 1)
    assert any("budget" in note for each in export["columns"] for note in each["notes"])


def test_samples_are_checked_and_keep_to_the_budget(api, local, provider):
    provider.default = lambda request: Says("{}", usage=(0, 100))
    columns = [
        {"model": "local/alpha", "schema": '{"type": "object"}', "stop": " END"},
        {"model": "local/paid"},
    ]
    body = {"columns": columns, "samples": 3, "check": "json", "max_tokens": 100, "budget_usd": "0.5"}

    address = f"comparisons/{api.post('comparisons', COMPARISON | body)['id']}"
    drive_all()

    assert [each["passes"] for each in api.get(address)["columns"][0]["samples"]] == [True] * 3
    assert provider.requests_to("alpha")[0].body["stop"] == [" END"]
    assert len(provider.requests_to("paid")) == 2


def test_a_budget_needs_a_price_and_a_refused_message_is_not_left_waiting(user, api, keyed):
    keyed.corrections.all().delete()
    body = {"model": "keyed/alpha", "prompt": "Hello."}
    assert api.refusal("POST", "chats", body | {"budget_usd": 1})[:2] == (409, "unpriced")
    chat = api.post("chats", body)["id"]
    drive_all()

    assert api.refusal("POST", f"chats/{chat}/send", {"prompt": "More.", "budget_usd": 1})[1] == "unpriced"

    assert (user.chats.get().draft, user.runs.count()) == ("", 1)


def test_notes_go_only_when_asked_and_the_accounts_switch_stays(user, api, local, provider):
    api.post("notes", {"title": "Rivers", "text": "The longest river in my garden is the Trickle."})
    body = {"model": "local/alpha", "prompt": "Which is the longest river in my garden?"}

    for switch in (True, False):
        Profile.objects.update_or_create(user=user, defaults={"use_notes": switch})
        api.post("chats", body | ({} if switch else {"use_notes": True}))
        drive_all()
        assert Profile.objects.get().use_notes is switch

    assert ["Trickle" in each.text for each in provider.requests] == [False, True]


def test_an_image_goes_with_a_prompt(api, local, provider):
    image = {"name": "../cat.png", "data": base64.b64encode(picture().read()).decode()}
    body = {"model": "local/alpha", "prompt": "Look."}

    chat = api.post("chats", body | {"images": [image]})
    drive_all()

    assert chat["messages"][0]["attachments"] == [{"name": "cat.png", "kind": "image"}]
    assert "data:image/" in provider.requests[0].text
    assert api.refusal("POST", "chats", body | {"images": [image | {"data": "AAAA"}]})[::2] == (400, "images")


def test_a_send_leaves_what_waits_in_the_composer(owner, api, local, provider):
    chat = ChatPage.start(owner, "local/alpha")
    files = [
        picture(),
        SimpleUploadedFile("mine.txt", b"Not for now."),
        SimpleUploadedFile("bad.pdf", b"%PDF-"),
    ]
    owner.post(f"{chat.address}send/", {"prompt": "Refused for one file.", "files": files})
    sent = api.post("files", {"file": SimpleUploadedFile("rivers.txt", b"The Nile is long.")})

    api.post(f"chats/{chat.row.pk}/send", {"prompt": "From a script.", "files": [sent["id"]]})
    drive_all()

    assert re.findall("Nile|Not for now", provider.requests[-1].text) == ["Nile"]
    assert chat.row.draft == "Refused for one file."
    assert [each.name for each in held_files.waiting_in(chat.row)] == ["mine.txt"]
    assert chat.row.attachments.filter(questions=None).count() == 1
