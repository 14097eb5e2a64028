import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from arena.comparisons.picks import picks_of
from arena.models import Chat, Proposal
from files.models import File
from notes.store import create_note
from streams.models import Charge, Reply, Request
from tests.arena.support import ChatPage, calls, picture, turns
from tests.support.provider import Says
from tests.support.runs import drive_all


def branch_of(chat, number, **fields):
    return ChatPage(chat.client, chat.post("branch", number=number, **fields).url.removesuffix("arena/"))


def text_file(name, text):
    return SimpleUploadedFile(name, text.encode())


def test_a_branch_goes_on_from_its_exchange_and_leaves_the_chat_alone(chat, provider):
    provider.script("alpha", Says("1."), Says("2."), Says("3."))
    chat.post("settings", system_prompt="Be brief.")
    for prompt in ["One", "Two", "Three"]:
        chat.say(prompt)
    before = chat.export

    branch = branch_of(chat, 2)
    branch.say("Other")

    sent = [text for _, text in turns(provider.requests[-1])]
    assert sent == ["Be brief.", "One", "1.", "Two", "2.", "Other"]
    assert chat.export == before
    assert branch.export["title"] == branch_of(branch, 1).export["title"] == "One (branch)"


def test_copies_are_never_charged_timed_or_rated(user, chat, provider):
    chat.arena("alpha", "beta")
    chat.say("Which?")
    chat.on_column("promote", 1)

    branch = branch_of(chat, 1)
    drive_all()

    [copied] = Reply.objects.filter(run__room=branch.row.room)
    assert (copied.origin, copied.model, copied.cost_nanos) == ("copied", "local/beta", 0)
    assert (len(provider.requests), Charge.objects.count(), Request.objects.count()) == (2, 2, 2)
    assert len(list(picks_of(user))) == 1
    assert branch.texts == chat.texts


def test_files_images_and_prompts_outlive_the_chat(owner, chat, provider):
    chat.say("Read", files=text_file("early.txt", "Early words."), images=picture())
    chat.say("More", files=text_file("late.txt", "Late words."), images=picture(colour="blue"))
    branch = branch_of(chat, 1)

    chat.post("delete")
    branch.say("Again")

    sent = provider.requests[-1].text
    assert ("Early words." in sent, "Late words." in sent, sent.count("data:image")) == (True, False, 1)
    assert [file.name for file in File.objects.all()] == ["early.txt"]
    copied = branch.row.exchanges.first()
    assert "Early words." in owner.get(f"{branch.address}replies/{copied.answer_id}/sent/").text
    assert owner.get(copied.question.images.get().get_absolute_url()).content
    branch.post("delete")
    assert not File.objects.exists()


def test_a_file_that_was_taken_out_stays_out(chat, provider):
    chat.say("Read", files=text_file("a.txt", "Its words."))
    first = branch_of(chat, 1)
    chat.post(f"files/{File.objects.get().pk}/remove")

    for branch in [first, branch_of(chat, 1)]:
        branch.say("Again")

    assert ["Its words." in request.text for request in provider.requests[-2:]] == [True, False]


def test_notes_stay_as_private_as_they_were(user, stranger, chat, provider):
    note = create_note(user, "Diary", "Open words. %%Hidden words.%%")
    chat.say("Read", notes=note.pk)
    chat.post("share")
    branch = branch_of(chat, 1)
    assert "Shared" not in branch.html

    assert "Open words" not in stranger.get(branch.post("share").url + "export.json").text
    branch.say("Again")
    assert "Open words" in provider.requests[-1].text
    chat.post(f"{note.get_absolute_url()}delete/")
    branch.post("regenerate")
    drive_all()

    assert "Open words" not in provider.requests[-1].text
    assert not any("Hidden" in request.text for request in provider.requests)


def test_it_takes_the_version_in_use_and_the_agents_steps(chat, provider):
    provider.script("alpha", Says("Old."), calls(("search_notes", {"query": "tea"})), Says("New."))
    chat.say("Hi", use_agent="on")
    chat.post("regenerate")
    drive_all()
    for status in Proposal.Status:
        Proposal.objects.create(exchange=chat.row.exchanges.last(), kind="memory", text="A", status=status)

    answer = branch_of(chat, 1).export["messages"][1]

    assert (answer["text"], answer["versions"], len(answer["steps"])) == ("New.", [], 1)
    assert {each["status"] for each in answer["proposals"]} == {"accepted", "declined"}


def test_in_an_arena_each_column_gets_the_chat_up_to_there(owner, chat, provider):
    provider.script("alpha", Says("1."))
    chat.say("One")
    chat.say("Two")

    picker = owner.get(chat.post("branch", number=1, into="arena").url)
    assert picker.context["form"]["threads"].value()
    branch = ChatPage(owner, picker.context["chat"].get_absolute_url())
    branch.arena("beta", "gamma", threads="on")
    branch.say("Next")

    assert [[text for _, text in turns(each)] for each in provider.requests[-2:]] == [
        ["One", "1.", "Next"]
    ] * 2


def test_a_prompt_to_ask_others_waits_with_its_attachments(owner, user, chat):
    note = create_note(user, "Boiler", "Serviced in March.")
    chat.say("One", files=text_file("early.txt", "Early."))
    chat.say("Two", files=text_file("own.txt", "Own."), images=picture(), notes=note.pk)

    branch = branch_of(chat, 2, into="retrial")

    page = owner.get(branch.address).context
    assert branch.texts == chat.texts[:2]
    assert (page["form"]["prompt"].value(), len(page["kept"])) == ("Two", 1)
    assert ([file.name for file in page["files"]], branch.row.file_count) == (["own.txt"], 1)
    assert f'name="notes" value="{note.pk}"' in branch.html
    branch.say("Two", notes=note.pk)
    assert 'name="notes"' not in branch.html


@pytest.mark.parametrize(
    "fields",
    [{}, {"number": 0}, {"number": 2}, {"number": "x"}, {"number": 10**30}, {"number": 1, "into": "x"}],
)
def test_bad_input_makes_nothing(chat, fields):
    chat.say("One")

    chat.post("branch", expect=400, **fields)

    assert Chat.objects.count() == 1


def test_an_answer_must_have_ended(chat):
    chat.post("branch", number=1, expect=409)
    chat.say("One")
    chat.post("send", prompt="Two")

    chat.post("branch", number=2, expect=409)
    assert len(branch_of(chat, 1).texts) == 2


def test_a_full_account_gets_no_half_of_a_branch(chat, settings):
    chat.say("One", images=picture())
    settings.STORAGE_BYTES = 1000

    chat.post("branch", number=1, expect=409)

    assert (Chat.objects.count(), Reply.objects.count()) == (1, 1)


def test_a_branch_links_to_its_message_in_the_original_until_that_is_deleted(chat):
    chat.say("One")
    chat.say("Two")
    branch = branch_of(chat, 1)
    assert f'href="{chat.address}?at=1#exchange-1"' in branch.html
    assert f'href="{branch.address}?at=1#exchange-1"' in branch_of(branch, 1).html

    chat.post("delete")

    assert "Original" not in branch.html
