import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from arena.models import Answer, Question
from feed import moderation
from notes.store import create_note
from streams.models import Reply, ShareLink
from tests.arena.support import ChatPage, calls
from tests.home.links.support import everything_below, id_of, leaks, share
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all


@pytest.fixture
def chat(owner, models):
    page = ChatPage.start(owner, models[0], system_prompt="A secret order")
    page.say("First question")
    return page


def exported(link):
    return Client().get(f"{link}export.json").json()


def test_a_chats_visitor_can_fetch_nothing_private(chat, user, owner, models, provider):
    owner.post("/memory/", {"text": "A secret memory"})
    note = create_note(user, "A secret title", "Tea, and a secret passage")
    upload = SimpleUploadedFile("secret.txt", b"A secret file")
    chat.say("Tea?", notes=note.pk, use_notes="on", files=upload)
    provider.script(id_of(models[0]), calls(("search_notes", {"query": "secret"})), Says("I looked."))
    chat.say("Look it up", use_agent="on")
    provider.script(id_of(models[0]), refuses(401, "A secret error"))
    chat.say("A secret wording")
    chat.post("edit", prompt="Better wording")
    drive_all()
    chat.arena(*models[:2], system_prompt=["A secret column", ""])
    provider.script(id_of(models[1]), refuses(401, "A secret error"))
    chat.say("Compare")
    Question.objects.update(passages=[{"id": str(note.pk), "title": "secret", "text": "secret"}])
    link = share(owner, chat.address)

    unlinked = [link + each for each in ("export.md", "files/", "settings/")]
    texts, elsewhere = everything_below(link, unlinked)

    pages = ["", "?page=1", "export.json", "open/", "report/", "prompts/5/diff/"]
    assert texts.keys() == {link + page for page in pages}
    shown = ["First question", "I looked.", "Better wording", "2 attachments", "custom/quokka.gguf", "Failed"]
    assert [each for each in shown if each not in texts[link]] == []
    assert leaks(texts, chat.row.pk) == {}
    assert elsewhere == {"/", "/how-it-works/"}


def test_a_chats_link_stays_as_it_was_until_its_owner_moves_it(chat, owner, models, provider):
    link = share(owner, chat.address)
    before = exported(link)
    assert [each["text"] for each in before["messages"]] == ["First question", "I hold my side."]

    provider.default = lambda request: Says("Something later and longer.")
    for command, fields in [
        ("regenerate", {}),
        ("edit", {"prompt": "Edited"}),
        ("settings", {"title": "New"}),
    ]:
        chat.post(command, **fields)
        drive_all()
    chat.say("Second question")
    chat.arena(*models[:2], blind="on")
    chat.say("Compare")

    assert share(owner, chat.address) == link
    assert exported(link) == before
    assert "Update the link" in owner.get(f"{chat.address}share/").text
    assert share(owner, chat.address, update="on") == link
    assert [each["text"] for each in exported(link)["messages"][::2]] == ["Edited", "Second question"]
    assert "Update the link" not in owner.get(f"{chat.address}share/").text


def test_a_chat_that_went_on_after_the_preview_is_not_shared_unseen(chat, owner):
    [version] = re.findall(r'name="version" value="(\w+)"', owner.get(f"{chat.address}share/").text)
    chat.say("Said in another tab")

    assert "has changed" in chat.post("share", version=version, expect=409).text


def test_an_answer_that_was_being_written_stays_out(chat, owner, provider):
    provider.default = lambda request: Says("A secret, unread as yet")
    chat.post("send", prompt="Second question")
    link = share(owner, chat.address)
    drive_all()

    texts, _ = everything_below(link)
    assert "still being written" in texts[link]
    assert leaks(texts) == {}


def test_blind_threads_and_their_merge_show_and_stay_blind_after_the_pick(chat, owner, models):
    chat.arena(*models[:2], blind="on", threads="on")
    chat.say("Compare")
    chat.say("Follow up")
    chat.post("merge", model=models[2])
    drive_all()
    link = share(owner, chat.address)
    chat.on_column("promote", 0)

    assert leaks(everything_below(link)[0], "okapi", "quokka", "narwhal") == {}
    export = exported(link)
    assert export["messages"][1]["text"] == "I hold my side."
    assert [(each["label"], each["text"]) for each in export["columns"]] == [
        (label, "I hold my side.") for label in ["A", "B", "Merge of A and B"]
    ]
    comparison = export["comparison"]
    assert [comparison["earlier"][0]["prompt"], comparison["prompt"]] == ["Compare", "Follow up"]

    share(owner, chat.address, update="on")
    assert Client().get(link).text.count("Chosen in the arena") == 2


def test_a_long_chat_is_paged(chat, owner, monkeypatch):
    monkeypatch.setattr("home.links.pages.PROMPTS_A_PAGE", 1)
    chat.say("Second question")
    link = share(owner, chat.address)

    pages = [Client().get(link, {"page": number}).text for number in (1, 2, "x")]
    assert ["Second question" in each for each in pages] == [False, True, False]


def test_a_half_judged_set_names_only_what_is_judged_and_nothing_private(owner, models, provider):
    fields = {"prompts": "One?\nTwo?\nThree?", "model": models[:2], "system_prompt": "A secret order"}
    address = owner.post("/prompt-sets/new/", fields).url
    link = share(owner, address)
    assert "has not been run" in Client().get(link).text
    provider.script(id_of(models[0]), *[Says("Another answer.")] * 3)
    owner.post(f"{address}start/")
    assert exported(link)["status"] == "running"
    drive_all()
    failed = Answer.objects.filter(prompt__number=3).first()
    Reply.objects.filter(pk=failed.reply_id).update(status="failed", error="A secret error")
    first = list(Answer.objects.filter(prompt__number=1).order_by("entrant").values_list("pk", flat=True))
    owner.post(f"{address}1/judge/", {"shown": first, "best": first[0]})

    texts, elsewhere = everything_below(link, [f"{link}export.csv", f"{link}1/"])

    assert leaks(texts, address.split("/")[2], "formaction") == {}
    assert elsewhere == {"/", "/how-it-works/"}
    export = exported(link)
    judged, unjudged, _ = (
        [(each["model"], each["result"]) for each in line["answers"]] for line in export["lines"]
    )
    assert {model for model, _ in judged} == {"custom/okapi.gguf", "custom/quokka.gguf"}
    assert sorted(result for _, result in judged) == ["lost", "won"]
    assert unjudged == [(None, None)] * 2
    assert not re.search("okapi|quokka", texts[link].partition("Prompt 2")[2].partition("Prompt 3")[0])
    assert (export["status"], [each["win_rate"] for each in export["entries"]]) == ("finished", [1, 0])

    owner.post(f"{address}delete/")
    assert Client().get(link).status_code == 404


def branch_of(chat):
    return ChatPage(chat.client, chat.post("branch", number=1).url)


def test_a_branch_does_not_get_round_a_disabled_link(chat, owner, client, models, moderator):
    alike = ChatPage.start(owner, models[0])
    alike.say("First question")
    unrelated = ChatPage.start(owner, models[0])
    unrelated.say("Another question")
    share(owner, chat.address)
    link = ShareLink.objects.get()
    shared_earlier = share(owner, branch_of(chat).address)

    moderation.disable_link(link, moderator.user, "It is spam.")

    assert client.get(shared_earlier).status_code == 404
    for each in (alike, branch_of(unrelated)):
        assert client.get(share(owner, each.address)).status_code == 200

    moderation.enable_link(link, moderator.user, "It is not.")
    assert client.get(shared_earlier).status_code == 200

    moderation.disable_link(link, moderator.user, "It is.")
    branch = branch_of(branch_of(chat))
    chat.post("delete")
    assert not ShareLink.objects.filter(pk=link.pk).exists()
    assert owner.post(f"{branch.address}share/").status_code == 409
