import html
import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from arena.models import Attachment, Chat
from files.models import Content, File
from providers.calling.tokens import likely_tokens, most_tokens
from tests.arena.support import ChatPage, picture, turns
from tests.support.forms import PASSWORD
from tests.support.provider import Says
from tests.support.runs import drive_all

FILLER = "The committee met as usual and went through routine matters without any surprise. " * 12 + "\n\n"
LONG = (
    FILLER * 60 + "The zeppelin lands at dawn.\n\n" + FILLER * 77 + "Biscuit is a beagle.\n\n" + FILLER * 60
)


def upload(name="lease.txt", text="The rent is 950 euros."):
    return SimpleUploadedFile(name, text.encode())


def words(request):
    return "\n".join(content for _, content in turns(request))


@pytest.fixture
def sized(listed):
    listed(small={"context_length": 8000}, large={"context_length": 200_000})


def test_one_request_sends_documents_and_images_and_the_export_names_them(chat, provider):
    chat.say("Look", files=[upload(), picture("photo"), upload("b.py", "print(1)")])

    assert all(part in provider.requests[0].text for part in ["950 euros", "print(1)", "data:image/png"])
    assert [each["name"] for each in chat.export["messages"][0]["attachments"]] == [
        "lease.txt",
        "b.py",
        "photo",
    ]
    assert "Attached: lease.txt" in chat.client.get(f"{chat.address}export.md").text


def test_a_new_chat_can_begin_with_a_file_and_its_page_shows_what_the_model_got(owner, local, provider):
    chat = ChatPage.start(owner, "local/alpha", prompt="Rent?", files=upload())
    drive_all()

    address = File.objects.get().get_absolute_url()
    shown = re.search(r'<pre class="file-text">(.*)</pre>', owner.get(address).text, re.DOTALL)[1]
    assert address in chat.html
    assert turns(provider.requests[0]) == [("user", f"{html.unescape(shown)}\n\nRent?")]


def test_a_file_stays_where_it_was_attached_through_every_way_of_going_on(chat, provider):
    chat.say("Hello")
    chat.say("Rent?", files=upload())
    for command, fields in [("regenerate", {}), ("edit", {"prompt": "The rent?"})]:
        chat.post(command, **fields)
        drive_all()
    chat.say("Sure?", files=upload())
    assert ["950" in content for _, content in turns(provider.requests[-1])] == [
        False,
        False,
        True,
        False,
        False,
    ]
    chat.arena("alpha", "beta")
    chat.say("Compare")
    chat.on_column("retry", 0)
    drive_all()
    chat.on_column("promote", 1)
    chat.say("Go on")

    assert [request.text.count("950 euros") for request in provider.requests] == [0] + [1] * 8
    assert chat.export["messages"][2]["attachments"] == [{"name": "lease.txt", "kind": "file"}]
    assert File.objects.count() == 1


def test_a_file_that_really_fits_goes_whole_and_outlasts_the_trimmed_history(chat, sized, provider):
    text = FILLER * 24
    assert likely_tokens(text) < 6000 < 8000 < most_tokens(text)
    provider.default = lambda request: Says("An answer of some length. " * 30)
    chat.post("settings", model="listed/small")

    chat.say("First", files=upload(text=text))
    for prompt in ["Second", "Third", "Fourth", "Fifth"]:
        chat.say(prompt)

    last = provider.requests[-1]
    assert all(text.strip() in words(request) for request in provider.requests)
    assert ["First" in words(last), "Fourth" in words(last)] == [False, True]
    assert likely_tokens(words(last)) + last.body["max_tokens"] <= 8000


@pytest.mark.parametrize("blind", [{}, {"blind": "on"}])
def test_every_column_gets_the_passages_that_fit_the_smallest_and_the_page_says_so(
    chat, sized, provider, blind
):
    chat.arena("listed/small", "listed/large", **blind)
    chat.say("When does the zeppelin land?", files=upload(text=LONG))
    chat.on_column("retry", 1)
    drive_all()

    [sent] = {words(request) for request in provider.requests}
    assert ["at dawn" in sent, "beagle" in sent] == [True, False]
    assert "is too long to send whole" in chat.html
    passages = chat.client.get(re.search(r'href="([^"]+/sent/\d+/)"', chat.html)[1]).text
    assert sent.removesuffix("\n\nWhen does the zeppelin land?") in html.unescape(passages)
    assert ("listed/small" in chat.html) == ("saw only passages" in chat.html) == (not blind)


def test_a_long_file_is_searched_anew_for_each_prompt_and_goes_whole_to_a_larger_model(chat, sized, provider):
    chat.post("settings", model="listed/small")
    chat.say("When does the zeppelin land?", files=upload(text=LONG))
    chat.say("Who is Biscuit?")
    assert "beagle" in turns(provider.requests[1])[-1][1]
    assert turns(provider.requests[1])[0] == ("user", "When does the zeppelin land?")

    chat.post("settings", model="listed/large")
    chat.post("regenerate")
    drive_all()
    assert LONG.strip() in words(provider.requests[2])


def test_a_file_that_is_taken_out_is_deleted_and_never_sent_again(chat, provider):
    chat.arena("alpha", "beta")
    chat.say("Rent?", files=[upload(), upload("other.txt", "Still here.")])
    assert "lease.txt" in chat.client.get(f"{chat.address}files/").text

    chat.post(f"files/{File.objects.get(name='lease.txt').pk}/remove")
    chat.on_column("retry", 0)
    drive_all()
    assert "because you removed it" in chat.html
    chat.on_column("promote", 0)
    chat.say("And now?")

    assert [("950" in each.text, "Still here" in each.text) for each in provider.requests[2:]] == [
        (False, True)
    ] * 2
    assert "Removed" in chat.html
    assert Content.objects.count() == 1


def test_a_refused_file_is_named_and_the_rest_of_the_send_is_kept(chat, provider):
    files = [upload("cut.pdf", "%PDF-1.7 cut"), upload(), picture()]

    response = chat.post("send", prompt="Keep this", files=files, expect=400)

    assert "“cut.pdf” was not attached" in response.text
    kept = {"stored": File.objects.get().pk, "kept": Attachment.objects.get().pk}
    for page in [response.text, chat.html]:
        assert "Keep this</textarea>" in page
        assert all(page.count(f'name="{name}" value="{pk}"') == 1 for name, pk in kept.items())
    chat.say("Keep this", **kept)
    [request] = provider.requests
    assert all(part in request.text for part in ["950 euros", "data:image/png"])


def test_a_refused_first_send_keeps_its_files_and_makes_no_chat(owner, local):
    fields = {"model": "local/alpha", "prompt": "Hi", "files": [upload(), upload("cut.pdf", "%PDF-1.7 cut")]}

    response = owner.post("/chats/new/", fields)

    assert response.status_code == 400
    assert f'name="stored" value="{File.objects.get().pk}"' in response.text
    assert not Chat.objects.exists()


def test_files_wait_while_the_vault_is_locked_and_go_only_if_they_are_sent(owner, local, keyed, provider):
    chat = ChatPage.start(owner, "keyed/alpha")
    owner.post("/vault/lock/")
    chat.post("send", prompt="Look", files=[upload(), upload("removed.txt", "Second thoughts.")])
    wanted = File.objects.get(name="lease.txt")
    assert f'name="stored" value="{wanted.pk}"' in chat.html

    chat.post("settings", model="local/alpha")
    chat.say("Look", stored=wanted.pk)

    assert "Second thoughts" not in provider.requests[0].text
    assert list(File.objects.all()) == [wanted]


def test_a_chat_holds_only_so_many(chat):
    chat.say("Hi", files=[upload(f"{number}.txt") for number in range(50)])

    assert "at most 50 files" in chat.post("send", prompt="Hi", files=upload(), expect=400).text


def test_a_file_is_in_the_download_and_goes_with_its_last_chat_or_its_account(owner, local):
    chats = [ChatPage.start(owner, "local/alpha", prompt="Hi", files=upload()) for _ in range(2)]
    drive_all()
    archive = zipfile.ZipFile(io.BytesIO(owner.post("/settings/download/").getvalue()))
    [name] = [name for name in archive.namelist() if name.startswith("files/")]
    assert (name.split("/")[-1], archive.read(name)) == ("lease.txt", b"The rent is 950 euros.")

    for chat, left in zip(chats, [1, 0], strict=True):
        chat.post("delete")
        assert Content.objects.count() == left
    ChatPage.start(owner, "local/alpha", prompt="Hi", files=upload())
    owner.post("/settings/delete/", {"password": PASSWORD})
    assert not Content.objects.exists()
