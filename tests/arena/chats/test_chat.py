from itertools import pairwise

import pytest
from django.urls import reverse

from arena.locks import delete_with_room
from arena.models import Chat
from streams.markdown.rendering import parse
from streams.models import Charge, Reply
from tests.arena.support import ChatPage, turns
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until


def test_the_export_holds_the_conversation(chat, provider):
    provider.script("alpha", Says("Hello.", reasoning="Be brief.", usage=(7, 3)))
    chat.say("Hi")

    export = chat.export
    assert (export["format"], export["model"], export["columns"]) == (1, "local/alpha", [])
    assert export["messages"][0] == {"role": "user", "text": "Hi", "attachments": []}
    answer = {
        "role": "assistant",
        "text": "Hello.",
        "reasoning": "Be brief.",
        "status": "done",
        "error": None,
    }
    figures = {"input_tokens": 7, "output_tokens": 3, "cost_usd": "0"}
    assert export["messages"][1].items() >= (answer | figures).items()


def test_the_title_comes_from_the_first_prompt_and_costs_no_call(chat, provider):
    chat.say("  How do\n\nkites fly? " + "Tell me more. " * 20)
    chat.say("And gliders?")

    assert chat.row.title.startswith("How do kites fly? Tell")
    assert len(chat.row.title) == 60
    assert len(provider.requests) == 2


def test_a_new_chat_may_come_with_its_first_prompt(owner, local, provider):
    chat = ChatPage.start(owner, "local/beta", prompt="Hi", system_prompt="Be terse.")
    drive_all()

    assert chat.texts == ["Hi", "Answer number 1."]
    assert turns(provider.requests[0]) == [("system", "Be terse."), ("user", "Hi")]


@pytest.mark.parametrize("model", ["", "nowhere/alpha", "alpha", "local/\0"])
def test_a_bad_model_makes_no_chat_and_keeps_the_prompt(owner, local, model):
    response = owner.post("/chats/new/", {"model": model, "prompt": "Keep these words"})

    assert response.status_code == 400
    assert "Keep these words" in response.text
    assert not Chat.objects.exists()


@pytest.mark.parametrize("prompt", ["", " \n", "a\0b", "x" * 200_001], ids=["none", "blank", "nul", "long"])
def test_a_bad_prompt_is_refused_beside_its_field(chat, prompt):
    assert "errorlist" in chat.post("send", prompt=prompt, expect=400).text
    assert not Reply.objects.exists()


@pytest.mark.parametrize(
    "prompt", ["🥊" * 90, "مرحبا", "你好", "e" + "\u0301" * 400, "<b>x</b>" * 13_000], ids=len
)
def test_any_text_reaches_the_model_as_typed_and_stays_text(chat, provider, prompt):
    chat.say(prompt)

    assert turns(provider.requests[0]) == [("user", prompt)]
    assert "<b>x" not in chat.html


def test_the_model_can_change_mid_chat(chat, provider):
    chat.say("One")
    chat.post("settings", model="local/beta")
    chat.say("Two")

    [request] = provider.requests_to("beta")
    assert turns(request) == [("user", "One"), ("assistant", "Answer number 1."), ("user", "Two")]


def test_settings_change_only_what_is_posted(chat):
    chat.post("settings", system_prompt="Be terse.", use_agent="on")
    chat.post("settings", title="Kites")
    refused = chat.post("settings", model="nowhere/x", expect=400)

    row = chat.row
    assert (row.title, row.system_prompt, row.model) == ("Kites", "Be terse.", "local/alpha")
    assert (row.use_notes, row.use_agent) == (False, True)
    assert "Be terse." in refused.text


def test_new_chats_start_with_the_default_system_prompt(owner, chat):
    owner.post("/chats/defaults/", {"system_prompt": "Answer in French."})

    assert "Answer in French." in owner.get("/settings/").text
    assert ChatPage.start(owner, "local/alpha").row.system_prompt == "Answer in French."
    assert chat.row.system_prompt == ""


def test_regenerating_keeps_the_earlier_answer_to_go_back_to(chat, provider):
    chat.say("Hi")
    first = chat.row.exchanges.get()
    chat.post("regenerate")
    drive_all()
    assert chat.texts == ["Hi", "Answer number 2."]
    assert turns(provider.requests[1]) == [("user", "Hi")]
    assert "2 of 2" in chat.html

    chat.post(f"versions/{first.pk}")
    chat.say("More")

    assert turns(provider.requests[2]) == [
        ("user", "Hi"),
        ("assistant", "Answer number 1."),
        ("user", "More"),
    ]
    chat.post(f"versions/{first.pk}", expect=409)


def test_editing_replaces_the_last_prompt(chat, provider):
    chat.say("One")
    chat.say("Tpyo")
    chat.post("edit", prompt="Two")
    drive_all()

    assert chat.texts == ["One", "Answer number 1.", "Two", "Answer number 3."]
    assert "Tpyo" not in provider.requests[-1].text


def test_an_edit_outlasts_a_locked_vault(owner, keyed):
    chat = ChatPage.start(owner, "keyed/alpha")
    chat.say("Tpyo")
    owner.post("/vault/lock/")

    unlock = chat.post("edit", prompt="Carefully reworded")["Location"]

    assert unlock == reverse("vault:unlock", query={"next": f"{chat.address}edit/"})
    assert "Carefully reworded</textarea>" in owner.get(f"{chat.address}edit/").text


def test_an_edit_begun_before_another_tab_sent_does_not_replace_the_newer_prompt(owner, chat):
    chat.say("One")
    assert 'name="number" value="1"' in owner.get(f"{chat.address}edit/").text
    chat.say("Two")

    chat.post("edit", prompt="One, reworded", number=1, expect=409)

    assert chat.texts[::2] == ["One", "Two"]


def test_there_is_nothing_to_regenerate_before_an_answer_has_ended(chat):
    chat.post("regenerate", expect=409)
    chat.post("send", prompt="Hi")
    chat.post("regenerate", expect=409)
    assert Reply.objects.count() == 1


@pytest.mark.parametrize("said", ["So far", ""], ids=["endless", "silent"])
def test_stop_hangs_up_and_keeps_the_text(chat, provider, said):
    provider.script("alpha", hangs(said))
    chat.post("send", prompt="Hi")
    with driving():
        wait_until(lambda: provider.requests and chat.texts[1] == said)
        chat.post("stop")

    assert provider.requests[0].hung_up.wait(30)
    answer = chat.export["messages"][1]
    assert (answer["text"], answer["status"]) == (said, "stopped")
    assert "Stopped." in chat.html


def test_a_send_straight_after_a_stop_follows_the_partial_answer(chat, provider):
    provider.script("alpha", hangs("So far"))
    chat.post("send", prompt="One")
    with driving():
        wait_until(lambda: chat.texts[1] == "So far")
        chat.post("stop")
        chat.post("send", prompt="Two")
    drive_all()

    assert chat.texts == ["One", "So far", "Two", "Answer number 2."]
    assert turns(provider.requests[1]) == [("user", "One"), ("assistant", "So far"), ("user", "Two")]


def test_stopping_a_model_that_has_only_reasoned_leaves_no_empty_turn(chat, provider):
    thinking = hangs()
    thinking.reasoning = "Let me think"
    provider.script("alpha", thinking)
    chat.post("send", prompt="One")
    with driving():
        wait_until(lambda: chat.export["messages"][1]["reasoning"])
        chat.post("stop")
    chat.say("Two")

    assert chat.export["messages"][1]["status"] == "stopped"
    assert turns(provider.requests[1]) == [("user", "Two")]


def test_a_failure_is_told_in_plain_words_and_can_be_regenerated(chat, provider):
    provider.script("alpha", refuses(404))
    chat.say("Hi")
    assert "The provider knows no such model" in chat.html

    chat.post("regenerate")
    drive_all()
    assert chat.export["messages"][1]["status"] == "done"


def test_a_locked_vault_keeps_the_prompt_of_a_new_chat(owner, keyed, provider):
    owner.post("/vault/lock/")
    response = owner.post("/chats/new/", {"model": "keyed/alpha", "prompt": "Keep this."})

    chat = Chat.objects.get()
    assert response["Location"] == f"/vault/unlock/?next=%2Fchats%2F{chat.pk}%2F"
    assert "Keep this.</textarea>" in owner.get(chat.get_absolute_url()).text
    assert not Reply.objects.exists()


def test_search_looks_in_titles_prompts_and_answers(owner, stranger, chat, provider):
    provider.script("alpha", Says("Ask in Örebro."))
    chat.say("Where is the 100% wool?")
    chat.post("settings", title="Shopping")
    other = ChatPage.start(owner, "local/alpha", title="Kites")

    for query in ["shopping", "WOOL", "örebro", "100% ask"]:
        found = owner.get("/chats/", {"q": query}).text
        assert chat.address in found
        assert other.address not in found
    assert "No chat contains" in owner.get("/chats/", {"q": "(é[\0"}).text
    assert chat.address not in stranger.get("/chats/", {"q": "wool"}).text


def test_deleting_takes_the_chat_and_leaves_its_charges(chat):
    chat.post("send", prompt="Hi")
    chat.post("delete", expect=409)
    drive_all()
    chat.post("delete")

    assert not Chat.objects.exists()
    assert not Reply.objects.exists()
    assert Charge.objects.count() == 1


@pytest.mark.parametrize(
    "text",
    [
        "~~~\nopen",
        "````md\n```\nopen",
        "````md\n```\n````",
        "```a``` b",
        "1. Run\n   ```\n   open",
        "```\n```py",
    ],
)
def test_no_code_block_swallows_the_rest_of_the_markdown_export(chat, provider, text):
    provider.script("alpha", Says(text))
    chat.post("settings", system_prompt=text)
    chat.say(text)
    chat.say("Thanks")

    tokens = parse(chat.client.get(f"{chat.address}export.md").text)

    headings = [text.content for each, text in pairwise(tokens) if each.type == "heading_open"]
    assert headings[1:] == ["System prompt", *["You", "local/alpha"] * 2]


def test_the_markdown_export_closes_an_open_code_block(chat, provider):
    provider.script("alpha", Says("```python\nprint(1)"))
    chat.say("Écris du code")
    chat.say("Merci")

    response = chat.client.get(f"{chat.address}export.md")
    assert response["Content-Disposition"].endswith("%C3%A9cris-du-code.md")
    assert response.text.startswith("# Écris du code\n\n## You\n\nÉcris du code\n\n## local/alpha\n\n")
    assert "print(1)\n```\n\n## You\n\nMerci" in response.text


def test_a_long_chat_takes_no_more_queries_than_a_short_one(chat, django_assert_max_num_queries):
    chat.say("One")
    with django_assert_max_num_queries(30) as short:
        assert chat.html
    count = len(short)
    for _ in range(5):
        chat.say("More")
    with django_assert_max_num_queries(count):
        assert chat.html


def test_two_tabs_may_both_delete_a_chat(chat):
    first, second = chat.row, chat.row

    delete_with_room(first)
    delete_with_room(second)

    assert not Chat.objects.exists()
