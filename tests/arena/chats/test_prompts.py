import pytest

from arena.chats import attachments
from arena.chats.prompts import Turn, chat_prompt, output_limit
from notes.store import create_note
from providers.calling.tokens import most_prompt_tokens
from providers.facts import ModelFacts
from tests.arena.support import ChatPage, turns


@pytest.fixture
def boiler(user):
    return create_note(user, "Boiler", "The boiler is serviced every March by Warm Ltd.")


def test_memory_goes_in_full_with_every_prompt(chat, provider):
    memory = "I keep bees.\n" * 1500 + "The end."
    chat.post("/memory/", text=memory)
    chat.say("One")
    chat.say("Two")
    chat.post("/memory/")
    chat.say("Three")

    assert [memory in turns(request)[0][1] for request in provider.requests] == [True, True, False]


def test_too_long_a_memory_is_refused_and_not_lost(chat):
    response = chat.post("/memory/", text="x" * 20_001, expect=400)
    assert "x" * 20_001 in response.text


def test_retrieval_runs_once_for_all_columns_and_the_page_shows_what_it_found(
    chat, provider, boiler, monkeypatch
):
    searches, find = [], attachments.find_passages
    monkeypatch.setattr(attachments, "find_passages", lambda *a, **k: searches.append(a) or find(*a, **k))
    chat.arena("alpha", "beta", "gamma")
    chat.say("When is the boiler serviced?", use_notes="on")

    assert len(searches) == 1
    assert [boiler.text in request.text for request in provider.requests] == [True] * 3
    assert "1 passage from your notes" in chat.html
    assert boiler.get_absolute_url() in chat.html


def test_a_mentioned_note_goes_whole_and_once_and_stays_for_later_prompts(user, chat, provider):
    note = create_note(
        user, "Ölheizung", "Boiler facts.\n\n" + "Filler words here. " * 500 + "The last line."
    )
    assert str(note.pk) in chat.client.get("/chats/mentions/", {"q": "olh"}).text
    chat.say("Boiler facts, please", notes=[note.pk, note.pk], use_notes="on")
    assert provider.requests[0].text.count("Boiler facts.") == 1
    chat.say("And?")

    assert all(note.text in turns(request)[0][1] for request in provider.requests)


@pytest.mark.parametrize("notes", ["nonsense", "\0", "5b1f0f6e-0000-4000-8000-000000000000"])
def test_a_note_that_is_not_there_is_refused(chat, notes):
    chat.post("send", prompt="Hi", notes=notes, expect=400)


def test_the_user_can_open_exactly_what_was_sent(chat, provider, boiler):
    chat.post("/memory/", text="I keep bees")
    chat.say("First")
    chat.say("When is the boiler serviced?", use_notes="on")
    chat.post("/memory/", text="Changed since")

    answer = chat.row.exchanges.last().answer
    page = chat.client.get(f"{chat.address}replies/{answer.pk}/sent/")

    shown = [("system", page.context["prompt"].system), *((t.role, t.text) for t, _ in page.context["turns"])]
    assert shown == turns(provider.requests[1])
    assert "I keep bees" in page.text
    assert boiler.text in page.text


def test_history_that_outgrows_the_context_loses_its_oldest_end_and_the_page_says_so(owner, listed, provider):
    listed(small={"context_length": 2400})
    chat = ChatPage.start(owner, "listed/small")
    for number in range(4):
        chat.say(f"Prompt {number}. " + "word " * 400)

    assert [text[:8] for role, text in turns(provider.requests[-1]) if role == "user"] == [
        "Prompt 2",
        "Prompt 3",
    ]
    assert "the oldest 2 prompts and their answers were left out" in chat.html
    assert len(chat.texts) == 8


@pytest.mark.parametrize("words", [1, 500, 2000, 3500])
def test_the_prompt_and_its_answer_fit_the_context(words):
    history = [Turn("word " * 100, answer="字" * 100)] * 50

    prompt, _ = chat_prompt(Turn("word " * words), ModelFacts("m", 8192), history=history)

    assert most_prompt_tokens(prompt) + prompt.max_tokens <= 8192
    assert prompt.messages[0].role == prompt.messages[-1].role == "user"


@pytest.mark.parametrize(
    ("facts", "limit"),
    [
        ({}, 4096),
        ({"max_output": 64_000, "context_length": 200_000}, 8192),
        ({"max_output": 64_000, "reasoning": True}, 16_384),
        ({"max_output": 2048, "context_length": 8192}, 2048),
        ({"context_length": 6000}, 2000),
    ],
)
def test_a_long_answer_has_room_within_the_models_own_limits(facts, limit):
    assert output_limit(ModelFacts("m", **facts)) == limit
