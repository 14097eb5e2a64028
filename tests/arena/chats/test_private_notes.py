"""A note goes to a model only when its owner asked for that, saw it, and still has it."""

import re

import pytest

from arena.chats import agent
from arena.models import Chat, Question
from notes.store import create_note, save_note
from streams.engine.slots import Slots
from tests.arena.support import ChatPage, calls
from tests.notes.files import send
from tests.support.provider import Says
from tests.support.runs import drive_all

ASK = "When is the boiler serviced?"
SECRET = "Warm Ltd"


@pytest.fixture
def boiler(user):
    return create_note(user, "Boiler", f"The boiler is serviced every March by {SECRET}.")


def went(provider):
    return [SECRET in request.text for request in provider.requests]


def review_in(html):
    """What a browser would post for the passages on this page."""
    return {
        "shown": re.findall(r'name="shown" value="(\d*)"', html),
        "ticked": re.findall(r'name="ticked" value="(\d+)" checked', html),
    }


def preview(client, prompt=ASK, **fields):
    return client.post("/chats/passages/", {"prompt": prompt, **fields}).text


def test_the_switch_is_off_until_it_is_turned_on_and_new_chats_remember(owner, chat, provider, boiler):
    def is_on_in_a_new_chat():
        is_shown_on = 'name="use_notes" checked' in owner.get("/chats/new/").text
        assert ChatPage.start(owner, "local/alpha").row.use_notes == is_shown_on
        return is_shown_on

    older = ChatPage.start(owner, "local/alpha")
    chat.say(ASK)
    assert not is_on_in_a_new_chat()
    chat.say(ASK, use_notes=["off", "on"])
    older.say(ASK, use_notes="off")
    assert is_on_in_a_new_chat()
    chat.post("settings", use_notes="off")
    chat.say(ASK)

    assert not is_on_in_a_new_chat()
    assert went(provider) == [False, True, False, False]


@pytest.mark.parametrize("htmx", [True, False])
@pytest.mark.parametrize("place", ["chat", "new", "arena", "edit"])
def test_a_page_sends_no_passage_that_it_has_not_shown(owner, chat, provider, boiler, place, htmx):
    chat.say("Hello", use_notes="on")
    if place == "arena":
        chat.arena("alpha", "beta")
    address = {"new": "/chats/new/", "edit": f"{chat.address}edit/"}.get(place, f"{chat.address}send/")
    typed = {"prompt": ASK, "model": "local/alpha"}
    opened = owner.get(address.removesuffix("send/")).text

    refused = owner.post(address, typed | review_in(opened), headers={"HX-Request": "true"} if htmx else {})
    drive_all()
    assert (refused.status_code, SECRET in refused.text, went(provider)) == (400, True, [False])

    owner.post(address, typed | review_in(refused.text))
    drive_all()
    assert went(provider)[1:] == [True] * (2 if place == "arena" else 1)


def test_what_was_previewed_goes_unless_it_is_unticked(owner, chat, provider, boiler):
    review = review_in(preview(owner))

    chat.say(ASK, use_notes="on", **review)
    chat.say(ASK, shown=review["shown"])
    chat.say(ASK, use_notes="off", **review)

    assert went(provider) == [True, False, False]
    assert review_in(preview(owner, shown=review["shown"]))["ticked"] == []


def test_a_preview_that_is_out_of_date_sends_nothing(owner, chat, provider, boiler):
    review = review_in(preview(owner))

    chat.post("send", prompt="Something else", use_notes="on", **review, expect=400)
    boiler.text += " The code is 4821."
    save_note(boiler)

    assert "4821" in chat.post("send", prompt=ASK, **review, expect=400).text


def test_the_preview_leaves_out_attached_notes_and_other_peoples(owner, stranger, boiler):
    assert SECRET in preview(owner, shown="nonsense")
    assert SECRET not in preview(owner, notes=boiler.pk) + preview(stranger) + preview(owner, "")


def test_regenerating_sends_the_same_passages_and_no_others(user, chat, provider, boiler):
    chat.say(ASK, use_notes="on")
    create_note(user, "Boiler again", "The boiler is serviced by my cousin.")

    for switch in ["on", "off"]:
        chat.post("settings", use_notes=switch)
        chat.post("regenerate")
        drive_all()

    assert went(provider) == [True, True, False]
    assert "cousin" not in provider.requests[1].text


@pytest.mark.parametrize("is_attached", [True, False])
@pytest.mark.parametrize("command", ["send", "regenerate", "edit", "retry"])
def test_a_deleted_note_stops_going(chat, provider, boiler, command, is_attached):
    if command == "retry":
        chat.arena("alpha", "beta")
    chat.say(ASK, **({"notes": boiler.pk} if is_attached else {"use_notes": "on"}))
    chat.post(f"{boiler.get_absolute_url()}delete/")

    chat.post(command, prompt=ASK, column=chat.columns[0]["id"] if command == "retry" else "")
    drive_all()

    assert went(provider)[-2:] == [True, False]


@pytest.mark.parametrize("change", ["deleted", "switched off"])
def test_a_note_stops_going_while_its_reply_waits_for_a_slot(chat, provider, boiler, monkeypatch, change):
    changes = [boiler.delete if change == "deleted" else lambda: Chat.objects.update(use_notes=False)]

    def is_free_after_the_change(slots, reply):
        if not changes:
            return True
        changes.pop()()
        return False

    monkeypatch.setattr(Slots, "is_free_for", is_free_after_the_change)

    chat.say(ASK, use_notes="on")

    assert went(provider) == [False]


def test_a_note_deleted_between_the_agents_steps_stops_going(chat, provider, boiler, monkeypatch):
    provider.script("alpha", calls(("search_notes", {"query": "boiler"}), ("read_note", {"title": "Boiler"})))
    take_step = agent.take_step
    monkeypatch.setattr(agent, "take_step", lambda exchange: (take_step(exchange), boiler.delete()))

    chat.say("Look", use_agent="on")

    assert SECRET in chat.html
    assert went(provider) == [False, False]


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_saved_comparison_goes_only_when_attached(owner, user, chat, provider, is_imported):
    provider.script("beta", Says(f"The boiler is serviced by {SECRET}."))
    chat.arena("alpha", "beta")
    chat.say(ASK, use_notes="on")
    address = chat.on_comparison("note").url
    if is_imported:
        downloaded = owner.get(f"{address}export.md").content
        user.notes.all().delete()
        send(owner, {"back.md": downloaded})
    note = user.notes.get()
    chat.on_column("promote", 0)

    provider.script(
        "alpha", calls(("search_notes", {"query": "boiler"}), ("read_note", {"title": note.title}))
    )
    chat.say(ASK, use_agent="on")
    chat.say(ASK, notes=note.pk)

    assert went(provider)[2:] == [False, False, True]


@pytest.mark.parametrize("road", ["attached", "passage", "search_notes", "read_note"])
def test_a_comment_goes_by_no_road(user, chat, provider, road):
    note = create_note(user, "Boiler", f"The boiler is serviced in March. %%By {SECRET}.%%")
    if road in agent.FUNCTIONS:
        chat.say("Hello")
        sent = agent.FUNCTIONS[road](chat.row.exchanges.get(), "Boiler").text
    else:
        chat.say(ASK, **({"notes": note.pk} if road == "attached" else {"use_notes": "on"}))
        sent = provider.requests[-1].text

    assert ("in March" in sent, SECRET in sent) == (True, False)


def test_a_copy_from_before_comments_were_hidden_does_not_carry_one(user, chat, provider):
    note = create_note(user, "Boiler", f"The boiler is serviced in March. %%By {SECRET}.%%")
    chat.say(ASK, use_notes="on")
    copy = {"id": str(note.pk), "title": note.title}
    Question.objects.update(notes=[copy | {"text": note.text}], passages=[copy | {"text": SECRET}])

    chat.post("regenerate")
    drive_all()

    assert went(provider) == [False, False]
