import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from arena import urls
from arena.models import Proposal
from notes.store import create_note
from tests.arena.support import ChatPage, picture


@pytest.fixture
def addresses(chat):
    """Every address under a chat or a comparison, for one that has something at each."""
    chat.arena("alpha", "beta")
    chat.say("Hi", images=picture(), files=SimpleUploadedFile("a.txt", b"A file."))
    chat.on_column("promote", 0)
    exchange = chat.row.exchanges.get()
    ids = {
        "<int:exchange_id>": exchange.pk,
        "<uuid:proposal_id>": Proposal.objects.create(exchange=exchange, kind="memory", text="A fact").pk,
        "<uuid:reply_id>": exchange.answer_id,
        "<uuid:file_id>": chat.row.held_files.get().file_id,
        "<int:question_id>": exchange.question_id,
        "<uuid:image_id>": chat.row.attachments.get().pk,
    }
    found = [chat.address + str(each.pattern) for each in urls.of_chat]
    found += [chat.comparison.get_absolute_url() + str(each.pattern) for each in urls.of_comparison]
    for placeholder, value in ids.items():
        found = [address.replace(placeholder, str(value)) for address in found]
    return found


def test_a_stranger_finds_nothing_and_a_visitor_must_sign_in(stranger, addresses):
    for address in addresses:
        statuses = {stranger.get(address).status_code, stranger.post(address, {"prompt": "x"}).status_code}
        assert statuses - {405} == {404}, address
        for response in (Client().get(address), Client().post(address)):
            assert response.status_code == 405 or response["Location"].startswith("/accounts/login/"), address


def test_a_get_shows_a_page_or_is_refused_and_changes_nothing(owner, chat, addresses):
    before = chat.export

    assert {owner.get(address).status_code for address in addresses} == {200, 405}
    assert chat.export == before


def test_no_address_takes_a_put(owner, addresses):
    for address in [*addresses, "/chats/new/", "/chats/new/arena/", "/chats/defaults/", "/memory/"]:
        assert owner.put(address).status_code == 405, address


@pytest.mark.parametrize("command", ["stop", "retry", "promote"])
def test_a_column_must_be_one_of_this_chat(owner, chat, command):
    chat.arena("alpha", "beta")
    chat.say("Hi")
    other = ChatPage.start(owner, "local/alpha")

    other.post(command, column=chat.columns[0]["id"], expect=404)
    other.post(command, column="A", expect=400)


def test_a_strangers_note_and_connection_cannot_be_used(stranger, chat):
    note = create_note(stranger.user, "Diary", "Private words")

    assert "Private" not in chat.post("send", prompt="Hi", notes=note.pk, expect=400).text
    assert "Diary" not in chat.client.get("/chats/mentions/", {"q": "Di"}).text
    assert stranger.post("/chats/new/", {"model": "local/alpha"}).status_code == 400


def test_an_image_from_another_chat_cannot_be_sent(owner, chat):
    chat.say("Look", images=picture())

    ChatPage.start(owner, "local/alpha").post(
        "send", prompt="Hi", kept=chat.row.attachments.get().pk, expect=400
    )
