import pytest

from arena.chats import agent
from arena.models import Profile, Proposal
from notes.store import create_note
from streams.engine import steps
from streams.models import Charge, Reply, Run
from tests.arena.support import calls, turns
from tests.support.provider import Says

SEARCH = ("search_notes", {"query": "boiler"})


@pytest.fixture
def chat(chat, user):
    create_note(user, "Boiler", "The boiler is serviced in March.")
    chat.post("settings", use_agent="on", use_notes="off")
    return chat


def results(request):
    return [text for role, text in turns(request) if role == "tool"]


def test_the_agent_searches_reads_and_answers_in_steps_that_are_shown(chat, provider):
    provider.script("alpha", calls(SEARCH), calls(("read_note", {"title": "boiler"})), Says("In March."))
    chat.say("When is the service?")

    assert chat.texts == ["When is the service?", "In March."]
    assert ["serviced in March" in text for text in results(provider.requests[2])] == [True, True]
    assert "Step 1: Searched your notes for “boiler”" in chat.html
    assert "Step 2: Read “Boiler”" in chat.html
    assert Charge.objects.filter(reply__run=Run.objects.get()).count() == 3

    chat.say("Thanks")
    assert [role for role, _ in turns(provider.requests[3])] == ["user", "assistant", "user"]


def test_tools_are_offered_only_with_the_switch_on_to_a_model_that_may_take_them(chat, listed, provider):
    listed(plain={"supported_parameters": ["temperature"]})
    chat.say("On")
    chat.say("Off", use_agent="off")
    chat.post("settings", model="listed/plain", use_agent="on")
    chat.say("Unsupported")

    assert ["tools" in request.body for request in provider.requests] == [True, False, False]
    assert "cannot use tools" in chat.html


def test_the_agent_sees_only_its_users_notes(stranger, chat, provider):
    create_note(stranger.user, "Diary", "My boiler password is private.")
    provider.script("alpha", calls(SEARCH, ("read_note", {"title": "Diary"})))
    chat.say("Look")

    assert len(results(provider.requests[1])) == 2
    assert "private" not in provider.requests[1].text


def test_steps_and_calls_are_bounded(chat, provider):
    provider.default = lambda request: calls(*[SEARCH] * 7)
    chat.say("Go on for ever")

    assert len(provider.requests) == agent.MAX_STEPS + 1
    assert ["Not run" in text for text in results(provider.requests[1])] == [False] * 5 + [True] * 2
    assert agent.LAST_STEP in results(provider.requests[-1])[-1]
    answer = chat.export["messages"][1]
    assert (answer["status"], answer["error"]) == ("stopped", "The agent reached its limit of 6 steps.")


@pytest.mark.parametrize(
    "call",
    [
        ("tidy_up", {}),
        ("search_notes", '{"query": '),
        ("search_notes", ["boiler"]),
        ("read_note", {"title": 7}),
        ("read_note", {"title": "\0\ud83d"}),
        ("propose_memory", {"fact": " "}),
        ("propose_memory", {"fact": "x" * 1001}),
    ],
)
def test_a_bad_call_is_answered_and_the_agent_goes_on(chat, provider, call):
    provider.script("alpha", calls(call), Says("Sorry."))
    chat.say("Hi")

    assert chat.texts[1] == "Sorry."
    assert len(results(provider.requests[1])) == 1
    assert not Proposal.objects.exists()


def test_a_stop_between_a_call_and_its_result_leaves_no_unpaired_call(chat, provider, monkeypatch):
    next_replies = steps.next_replies

    def stop_once_called(*arguments):
        if Reply.objects.filter(status="done").exists():
            Run.objects.update(wanted=Run.Wanted.STOP)
        return next_replies(*arguments)

    provider.script("alpha", calls(SEARCH))
    with monkeypatch.context() as patch:
        patch.setattr(steps, "next_replies", stop_once_called)
        chat.say("One")
    chat.say("Two")

    assert [message["status"] for message in chat.export["messages"][1::2]] == ["stopped", "done"]
    assert provider.requests[1].body["messages"] == [{"role": "user", "content": "Two"}]


@pytest.fixture
def proposals(chat, provider):
    note = ("propose_note", {"title": "Plan", "text": "Book the <b>service</b>."})
    provider.script("alpha", calls(note, ("propose_memory", {"fact": "I own a boiler."})))
    chat.say("Keep track")
    return [Proposal.objects.get(kind=kind) for kind in ("note", "memory")]


def test_a_proposal_is_saved_only_when_accepted_and_only_once(user, chat, proposals):
    chat.post("/memory/", text="I keep bees.")
    assert "Book the &lt;b&gt;service" in chat.html
    assert user.notes.count() == 1

    for proposal in proposals * 2:
        chat.post(f"proposals/{proposal.pk}", decision="accept")

    assert user.notes.get(title="Plan").text == "Book the <b>service</b>."
    assert Profile.of(user).memory == "I keep bees.\nI own a boiler."


def test_a_declined_proposal_saves_nothing(user, chat, proposals):
    for proposal in proposals:
        chat.post(f"proposals/{proposal.pk}", decision="maybe", expect=400)
        chat.post(f"proposals/{proposal.pk}", decision="decline")

    assert (user.notes.count(), Profile.of(user).memory) == (1, "")


def test_a_full_memory_keeps_the_proposal_open(user, chat, proposals):
    chat.post("/memory/", text="x" * 20_000)

    chat.post(f"proposals/{proposals[1].pk}", decision="accept", expect=409)

    assert Profile.of(user).memory == "x" * 20_000
    assert "Remember this" in chat.html


def test_a_memory_page_opened_earlier_does_not_erase_an_accepted_fact(user, chat, proposals):
    opened = chat.client.get("/memory/").context["form"]["version"].value()
    chat.post(f"proposals/{proposals[1].pk}", decision="accept")

    chat.post("/memory/", text="I keep bees.", version=opened, expect=400)

    assert Profile.of(user).memory == "I own a boiler."
