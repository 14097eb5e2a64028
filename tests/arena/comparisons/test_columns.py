import threading

import pytest

from arena.chats.exports import save_as_note
from arena.comparisons.picks import picks_of
from common import jobs
from streams.models import Reply
from tests.arena.support import ChatPage, turns
from tests.common.support import run_jobs
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving


@pytest.mark.parametrize(
    "fields",
    [
        {"model": ["local/alpha"]},
        {"model": ["local/alpha"] * 5},
        {"model": ["local/alpha", "nowhere/beta"]},
        {"model": ["local/alpha"] * 2, "temperature": ["1", "9e99"]},
        {"model": ["local/alpha"] * 2, "temperature": ["NaN"]},
        {"model": ["local/alpha"] * 2, "effort": ["", "heroic"]},
    ],
)
def test_a_bad_line_up_is_refused_and_shown_again(chat, fields):
    response = chat.post("arena", expect=400, **fields)

    assert 'value="local/alpha"' in response.text
    assert not chat.row.contenders.exists()


def test_one_prompt_to_four_models_is_four_calls_with_no_history_and_no_tools(chat, provider):
    chat.post("settings", use_agent="on")
    chat.say("An earlier message")
    chat.arena("alpha", "beta", "gamma", "delta")
    assert "Columns see no earlier messages" in chat.html
    chat.say("Compare")

    columns = provider.requests[1:]
    assert sorted(request.body["model"] for request in columns) == ["alpha", "beta", "delta", "gamma"]
    assert all(turns(request) == [("user", "Compare")] for request in columns)
    assert not any("tools" in request.body for request in columns)
    assert [column["model"] for column in chat.columns] == [
        f"local/{name}" for name in ["alpha", "beta", "gamma", "delta"]
    ]


def test_one_model_twice_has_two_columns_each_with_its_own_settings(chat, provider):
    provider.default = lambda request: hangs("Slow") if "temperature" in request.body else Says("Quick")
    chat.post("settings", system_prompt="The chat's.")
    fields = {"temperature": ["0", "", ""], "system_prompt": ["", "Ignored.", "Its own."]}
    chat.post("arena", model=["local/alpha", "", "local/alpha"], **fields)
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("text", "Slow", "Quick")
        chat.wait_for_columns("status", "streaming", "done")
        chat.post("stop")

    sent = {turns(request)[0][1]: request.body.get("temperature") for request in provider.requests}
    assert sent == {"The chat's.": 0, "Its own.": None}
    assert "temperature 0" in chat.html


def test_a_columns_stop_halts_it_alone_and_the_main_stop_halts_all(owner, chat, provider):
    provider.default = lambda request: hangs(request.body["model"])
    chat.arena("alpha", "beta", "gamma")
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("text", "alpha", "beta", "gamma")
        assert ChatPage.start(owner, "local/alpha").html  # Away, and back.
        assert chat.html.count(">Stop</button>") == 3

        chat.on_column("stop", 1)
        chat.wait_for_columns("status", "streaming", "stopped", "streaming")
        assert provider.requests_to("beta")[0].hung_up.wait(30)
        assert not provider.requests_to("alpha")[0].hung_up.is_set()
        chat.post("stop")

    assert [column["status"] for column in chat.columns] == ["stopped"] * 3
    assert all(request.hung_up.wait(30) for request in provider.requests)
    chat.on_column("promote", 1)
    assert chat.texts == ["Hi", "beta"]


def test_retry_asks_one_column_the_same_again_while_the_others_stream(chat, provider):
    provider.script("alpha", refuses(400), Says("Second try"))
    provider.script("beta", hangs("Going"))
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("status", "failed", "streaming")
        chat.post("/memory/", text="Added since")
        chat.on_column("retry", 1, expect=409)
        chat.on_column("retry", 0)
        chat.wait_for_columns("text", "Second try", "Going")
        chat.post("stop")

    first, second = provider.requests_to("alpha")
    assert first.body == second.body


def test_a_promote_mid_stream_stops_the_losers_and_none_of_their_text_goes_on(user, chat, provider):
    gate = threading.Event()
    provider.script("alpha", hangs("Losing words"))
    provider.script("beta", Says("Winning", gate=gate, rest=" words"))
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Who?")
    with driving():
        chat.wait_for_columns("text", "Losing words", "Winning")
        winner = chat.columns[1]["id"]
        loser = chat.columns[0]["id"]
        chat.post("promote", column=winner)
        chat.post("promote", column=winner)
        chat.post("promote", column=loser, expect=409)
        assert provider.requests_to("alpha")[0].hung_up.wait(30)
        chat.post("send", prompt="Go on")
        gate.set()
    drive_all()

    assert (chat.export["model"], chat.columns) == ("local/beta", [])
    assert len(provider.requests) == 3
    assert provider.requests[-1].body["model"] == "beta"
    assert turns(provider.requests[-1]) == [
        ("user", "Who?"),
        ("assistant", "Winning words"),
        ("user", "Go on"),
    ]
    [pick] = picks_of(user)
    assert [reply.model_id for reply in pick.replies] == ["alpha", "beta"]
    assert ([reply.model_id for reply in pick.winners], pick.blind) == (["beta"], False)


def test_another_send_is_a_fresh_comparison_and_leaving_changes_nothing(user, owner, chat, provider):
    chat.say("Before")
    before = chat.export
    chat.arena("beta", "gamma")
    chat.say("First")
    stale = chat.columns[0]["id"]
    chat.say("Second")
    assert turns(provider.requests[-1]) == [("user", "Second")]
    chat.post("promote", column=stale, expect=409)

    chat.post("arena")

    assert chat.export == before
    assert list(picks_of(user)) == []
    assert "First" in owner.get("/comparisons/").text
    assert "local/gamma" in owner.get(chat.comparison.get_absolute_url()).text


def test_leaving_the_arena_stops_its_columns(chat, provider):
    provider.default = lambda request: hangs("So far")
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("text", "So far", "So far")
        chat.post("arena")

    assert set(Reply.objects.values_list("status", flat=True)) == {"stopped"}


def test_a_second_comparison_is_refused_with_a_link_to_the_first(owner, chat):
    other = ChatPage.start(owner, "local/alpha")
    for each in (chat, other):
        each.arena("alpha", "beta")
    chat.post("send", prompt="First")

    assert f'href="{chat.address}"' in other.post("send", prompt="Keep this", expect=409).text
    assert "Keep this</textarea>" in other.html
    chat.post("send", prompt="Again", expect=409)
    assert Reply.objects.count() == 2

    chat.on_column("stop", 0)
    chat.on_column("stop", 1)
    other.post("send", prompt="Now")


def test_an_empty_answer_says_how_to_mend_it_and_loses(user, chat, provider):
    provider.script("alpha", Says(reasoning="Hmm", finish="length"))
    chat.arena("alpha", "beta", "gamma")
    chat.say("Hi")
    assert "spent all its tokens" in chat.html
    chat.on_column("promote", 0, expect=409)

    chat.on_column("promote", 1)

    [pick] = picks_of(user)
    assert [reply.model_id for reply in pick.replies] == ["alpha", "beta", "gamma"]
    assert [reply.model_id for reply in pick.winners] == ["beta"]


def test_an_empty_answer_has_no_share_in_a_tie(user, chat, provider):
    provider.script("alpha", Says(""))
    chat.arena("alpha", "beta", "gamma")
    chat.say("Hi")

    chat.on_comparison("judge", verdict="tie")

    [pick] = picks_of(user)
    assert (len(pick.replies), [reply.model_id for reply in pick.winners]) == (3, ["beta", "gamma"])


@pytest.mark.parametrize(
    ("answer", "said", "noted"),
    [
        (Says("Well", finish="length"), "A reached its token limit, so it is left out", "cut at its token"),
        (Says("Well", usage=(100, 1)), "read only part of the prompt, so it is left out", "prompt was cut"),
    ],
)
def test_a_cut_column_is_left_out_of_the_pick_and_the_marks(user, owner, chat, provider, answer, said, noted):
    provider.script("alpha", answer)
    chat.arena("alpha", "beta", "gamma")
    chat.say("Tea is better. " * 200)
    Reply.objects.filter(model_id="alpha").update(duration_ms=0)
    Reply.objects.exclude(model_id="alpha").update(duration_ms=9)
    assert marks(chat.html) == [[], [], []]

    chat.on_column("promote", 1)

    [pick] = picks_of(user)
    assert [reply.model_id for reply in pick.replies] == ["beta", "gamma"]
    assert said in owner.get("/comparisons/").text
    assert noted in save_as_note(chat.comparison).text


def test_beating_a_failure_is_no_win(user, chat, provider):
    provider.script("alpha", refuses(400))
    chat.arena("alpha", "beta")
    chat.say("Hi")
    chat.on_column("promote", 1)

    assert list(picks_of(user)) == []


@pytest.mark.parametrize("verdict", ["tie", "all_bad"])
def test_a_verdict_is_recorded_once_and_a_later_promote_does_not_change_it(user, chat, verdict):
    chat.arena("alpha", "beta")
    chat.say("Hi")
    chat.on_comparison("judge", verdict="winner", expect=400)
    chat.on_comparison("judge", verdict=verdict)
    chat.on_comparison("judge", verdict={"tie": "all_bad", "all_bad": "tie"}[verdict], expect=409)
    chat.on_column("retry", 0, expect=409)
    chat.on_column("promote", 1)

    [pick] = picks_of(user)
    assert pick.winners == (pick.replies if verdict == "tie" else [])
    assert chat.export["model"] == "local/beta"


def test_a_pick_can_be_taken_out_of_the_rankings_and_put_back(user, chat):
    chat.arena("alpha", "beta")
    chat.say("Hi")
    chat.on_column("promote", 0)

    run_jobs()
    chat.on_comparison("unrank")
    assert list(picks_of(user)) == []
    assert jobs.is_pending("rankings.personal", user.pk)
    chat.on_comparison("rank")
    assert len(list(picks_of(user))) == 1


def marks(html):
    columns = html.split('<article id="column-')[1:]
    return [[mark for mark in ("Fastest", "Cheapest") if mark in column] for column in columns]


def test_the_fastest_and_cheapest_are_marked_among_finished_answers(chat, provider):
    provider.script("alpha", Says("Slow but free"))
    provider.script("beta", refuses(400))
    chat.arena("alpha", "paid", "beta")
    chat.say("Hi")
    for model, duration in {"alpha": 900, "paid": 500, "beta": 1}.items():
        Reply.objects.filter(model_id=model).update(duration_ms=duration)

    assert marks(chat.html) == [["Cheapest"], ["Fastest"], []]


def test_a_comparison_saves_as_a_note_with_every_answer_and_its_figures(user, chat, provider):
    provider.script("alpha", Says("Tea."))
    provider.script("paid", Says("Coffee.", usage=(100, 50)))
    chat.arena("alpha", "paid", temperature=["0.5"])
    chat.say("Which drink?")
    chat.on_column("promote", 1)

    response = chat.on_comparison("note")

    note = user.notes.get()
    assert response["Location"] == note.get_absolute_url()
    assert note.title == "Comparison: Which drink?"
    for part in [
        "**Pick:** B, local/paid",
        "## A: local/alpha",
        "temperature: 0.5",
        "Tea.",
        "50 tokens · $0.20",
    ]:
        assert part in note.text


def test_an_arena_can_be_the_start_of_a_chat(owner, local):
    assert owner.post("/chats/new/arena/").status_code == 400
    address = owner.post("/chats/new/arena/", {"model": ["local/beta", "local/gamma"]})["Location"]

    chat = ChatPage(owner, address)
    chat.say("Hi")
    assert [column["model"] for column in chat.columns] == ["local/beta", "local/gamma"]


def test_a_column_whose_connection_is_gone_fails_alone(chat, keyed, provider):
    chat.arena("alpha", "keyed/beta")
    keyed.delete()
    chat.say("Hi")

    assert [column["status"] for column in chat.columns] == ["done", "failed"]
    assert "connection has been removed" in chat.html


def test_losers_have_somewhere_to_stream_until_they_stop(chat):
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Hi")
    Reply.objects.update(status="streaming")
    chat.on_column("promote", 0)

    update = chat.update
    assert [update.count(f'id="t{reply.dom_id}"') for reply in Reply.objects.all()] == [1, 1]


def test_a_retry_erases_no_failure(chat, provider):
    provider.script("alpha", refuses(400))
    chat.arena("alpha", "beta")
    chat.say("Hi")

    chat.on_column("retry", 0)
    drive_all()

    requests = chat.comparison.columns.first().reply.requests.order_by("sent_at")
    assert [request.outcome for request in requests] == ["failed", "answered"]
