import io
import zipfile

import pytest

from arena.comparisons.display import ShownComparison
from arena.comparisons.picks import picks_of
from notes.store import create_note
from rankings.personal import standings
from streams.models import Reply
from streams.viewers import OWNER
from tests.arena.chats.test_files import LONG, upload
from tests.arena.comparisons.test_blind import everything_shown, tells
from tests.arena.support import picture, turns
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving


@pytest.fixture(autouse=True)
def signed_answers(provider):
    """Each model's nth answer is a word of its own, and n."""
    words = {"alpha": "Apple", "beta": "Berry", "gamma": "Cherry", "paid": "Date"}

    def answer(request):
        model = request.body["model"]
        return Says(f"{words[model]} {len(provider.requests_to(model))}", usage=(100, 10))

    provider.default = answer


@pytest.fixture
def threads(chat):
    chat.arena("alpha", "beta", threads="on")
    chat.say("First")
    chat.say("Second")
    return chat


def said(provider, model):
    return [text for _, text in turns(provider.requests_to(model)[-1])]


def test_an_empty_arena_has_the_switch_only_if_there_is_a_chat_so_far(chat):
    chat.arena("alpha", "beta")
    assert "Keep threads" not in chat.html

    chat.post("arena")
    chat.say("Before")
    chat.arena("alpha", "beta")
    assert "Keep threads" in chat.html


def test_each_column_gets_the_chat_so_far_and_then_only_its_own_answers(chat, provider):
    chat.say("Before")
    chat.arena("beta", "gamma", threads="on")
    chat.say("First")
    ids = [column["id"] for column in chat.columns]
    chat.say("Second")
    chat.say("Third")

    for model, word in [("beta", "Berry"), ("gamma", "Cherry")]:
        assert said(provider, model) == [
            "Before",
            "Apple 1",
            "First",
            f"{word} 1",
            "Second",
            f"{word} 2",
            "Third",
        ]
    assert [(each["id"], each["text"]) for each in chat.columns] == [
        (ids[0], "Berry 3"),
        (ids[1], "Cherry 3"),
    ]
    earlier = chat.export["comparison"]["earlier"]
    assert [(turn["prompt"], turn["columns"][1]["text"]) for turn in earlier] == [
        ("First", "Cherry 1"),
        ("Second", "Cherry 2"),
    ]
    assert all(text in chat.html for text in ["First", "Berry 1", "Second", "Cherry 2", "Third"])


def test_one_model_twice_keeps_two_threads_each_with_its_own_settings(chat, provider):
    provider.default = lambda request: Says(f"At {request.body.get('temperature')}")
    chat.arena("alpha", "alpha", threads="on", temperature=["0.5", ""], system_prompt=["Be warm.", ""])
    chat.say("First")
    chat.say("Second")

    assert {
        each.body.get("temperature"): [text for _, text in turns(each)] for each in provider.requests[2:]
    } == {
        0.5: ["Be warm.", "First", "At 0.5", "Second"],
        None: ["First", "At None", "Second"],
    }


def test_notes_images_and_memory_go_alike_to_all_at_each_turn(user, chat, provider):
    provider.default = lambda request: Says("Same")
    chat.arena("alpha", "beta", threads="on")
    chat.say("First", images=picture(), notes=create_note(user, "Plan", "Dig the bed.").pk)
    chat.post("/memory/", text="Likes tea.")
    chat.say("Second", images=picture(colour="blue"))

    one, other = provider.requests[2:]
    assert one.body["messages"] == other.body["messages"]
    assert [one.text.count(part) for part in ["Dig the bed.", "Likes tea.", "data:image/"]] == [1, 1, 2]


def test_files_go_alike_to_all_at_each_turn_and_leave_room_for_the_last_answer(chat, listed, provider):
    listed(small={"context_length": 8000}, large={"context_length": 200_000})
    provider.default = lambda request: Says("The same long answer. " * 150, usage=False)
    chat.arena("listed/small", "listed/large", threads="on")
    chat.say("Rent?", files=upload())
    chat.say("When does the zeppelin land?", files=upload("minutes.txt", LONG))
    chat.say("And who is Biscuit?")

    for wanted, requests in [("zeppelin lands", provider.requests[2:4]), ("a beagle", provider.requests[4:])]:
        assert turns(requests[0])[-1] == turns(requests[1])[-1]
        for request in requests:
            assert (request.text.count("950 euros"), wanted in request.text) == (1, True)
            assert turns(request)[-2][0] == "assistant"


def test_promote_makes_the_whole_thread_the_chat_and_gives_one_pick(user, owner, threads, provider):
    threads.on_column("promote", 1)

    assert threads.texts == ["First", "Berry 1", "Second", "Berry 2"]
    assert [[each["text"] for each in message["rivals"]] for message in threads.export["messages"][1::2]] == [
        ["Apple 1"],
        ["Apple 2"],
    ]
    assert "versions</a>" not in threads.html
    threads.post("regenerate")
    drive_all()
    threads.post("edit", prompt="Other")
    drive_all()
    assert said(provider, "beta") == ["First", "Berry 1", "Other"]
    [pick] = picks_of(user)
    assert [reply.text for reply in pick.winners] == ["Berry 2"]
    assert owner.get("/comparisons/").text.count('class="headline"') == 1
    assert threads.comparison.get_absolute_url() in owner.get("/chats/", {"q": "first apple"}).text


@pytest.mark.parametrize(
    "switch",
    [
        {"command": "threads"},
        {"command": "arena"},
        {"command": "arena", "model": ["local/alpha", "local/beta"]},
    ],
)
def test_switching_on_keeps_the_answers_given_as_the_first_turn(chat, provider, switch):
    chat.arena("alpha", "beta")
    chat.say("First")
    assert "Keep threads" in chat.html
    chat.post(threads="on", **switch)
    chat.say("Second")

    assert (said(provider, "beta"), len(provider.requests)) == (["First", "Berry 1", "Second"], 4)


def test_a_second_single_shot_prompt_offers_to_be_asked_as_a_follow_up(chat, provider):
    chat.arena("alpha", "beta")
    chat.say("First")
    assert "Ask it as a follow-up" not in chat.html
    chat.post("follow-up", expect=409)
    chat.say("Shorter", images=picture())
    assert "Ask it as a follow-up" in chat.update

    chat.post("follow-up")
    drive_all()

    assert said(provider, "beta")[:2] == ["First", "Berry 1"]
    assert all(part in provider.requests[-1].text for part in ["Shorter", "data:image/"])
    assert (len(provider.requests), chat.export["threads"]) == (6, True)
    assert "</span>2 of 2" in chat.html
    chat.post("follow-up", expect=409)


def test_a_prompt_that_is_asked_as_a_follow_up_keeps_its_check(chat):
    chat.arena("alpha", "beta")
    chat.say("First")
    chat.say("As JSON", check="json")

    chat.post("follow-up")
    drive_all()

    assert [each["summary"] for each in chat.columns] == ["Not valid JSON"] * 2


def test_threads_go_on_when_their_connection_is_renamed(owner, threads, local, provider):
    owner.post(f"/providers/{local.pk}/edit/", {"name": "renamed"})
    threads.say("Third")

    assert threads.columns[1]["model"] == "renamed/beta"
    assert said(provider, "beta") == ["First", "Berry 1", "Second", "Berry 2", "Third"]


@pytest.mark.parametrize(("first", "earlier"), [("alpha", ["First", "Berry 1"]), ("gamma", [])])
def test_a_comparison_left_open_in_0_1_goes_on_with_the_same_models(chat, provider, first, earlier):
    chat.arena("alpha", "beta")
    chat.say("First")
    chat.row.comparisons.update(line_up="")
    assert "before you changed" not in chat.html

    chat.arena(first, "beta", threads="on")
    chat.say("Second")

    assert said(provider, "beta") == [*earlier, "Second"]


def test_no_follow_up_is_offered_to_answers_that_were_promoted_or_came_from_other_models(chat):
    chat.arena("alpha", "beta")
    chat.say("First")
    chat.on_column("promote", 0)
    for models in [("alpha", "beta"), ("alpha", "gamma")]:
        chat.arena(*models)
        chat.say("Next")
        chat.post("follow-up", expect=409)


@pytest.mark.parametrize(
    ("answer", "is_rated"), [(refuses(400), False), (Says(""), True)], ids=["failed", "empty"]
)
def test_a_column_with_no_answer_at_one_turn_goes_on_without_that_turn(
    user, chat, provider, answer, is_rated
):
    provider.script("alpha", answer)
    chat.arena("alpha", "beta", "gamma", threads="on")
    chat.say("First")
    chat.say("Second")
    assert said(provider, "alpha") == ["Second"]
    assert "later prompts go without this one" in chat.html

    chat.on_comparison("judge", verdict="tie")

    [pick] = picks_of(user)
    assert ("alpha" in [reply.model_id for reply in pick.replies]) is is_rated
    assert ("A has no answer at one turn" in chat.html) is not is_rated


def test_a_stopped_answer_goes_on_as_far_as_it_got_and_a_follow_up_waits_for_the_columns(threads, provider):
    provider.script("alpha", hangs("Half"))
    threads.post("send", prompt="Third")
    with driving():
        threads.wait_for_columns("text", "Half", "Berry 3")
        threads.post("send", prompt="Too soon", expect=409)
        threads.on_column("stop", 0)
    threads.say("Fourth")

    assert said(provider, "alpha")[-3:] == ["Third", "Half", "Fourth"]


def test_the_version_on_show_is_the_one_that_the_thread_keeps(owner, threads, provider):
    threads.on_column("retry", 0)
    drive_all()
    assert said(provider, "alpha") == ["First", "Apple 1", "Second"]
    assert [each["text"] for each in threads.columns[0]["versions"]] == ["Apple 2"]
    first_try = f"{threads.address}replies/{Reply.objects.get(text='Apple 2').pk}/versions/"
    threads.post(first_try)
    threads.say("Third")

    assert said(provider, "alpha") == ["First", "Apple 1", "Second", "Apple 2", "Third"]
    assert threads.columns[0]["versions"] == []
    threads.post(first_try, expect=409)
    listed = owner.get(first_try).text
    assert [text in listed for text in ["Second", "Apple 3", "Apple 1", "Apple 4"]] == [
        True,
        True,
        False,
        False,
    ]
    threads.on_column("promote", 0)
    assert [len(message["versions"]) for message in threads.export["messages"][1::2]] == [0, 1, 0]


def test_a_thread_whose_last_answer_failed_can_still_be_promoted(threads, provider):
    provider.script("alpha", refuses(400))
    threads.say("Third")
    threads.on_column("promote", 0)

    assert threads.texts == ["First", "Apple 1", "Second", "Apple 2", "Third", ""]


def test_threads_go_on_after_a_tie_and_the_pick_stays_as_it_was_made(user, threads, provider):
    threads.on_comparison("judge", verdict="tie")
    threads.on_column("retry", 0, expect=409)
    provider.script("alpha", refuses(400))
    threads.say("Third")
    threads.on_column("retry", 0)
    drive_all()
    threads.on_column("promote", 1)

    [pick] = picks_of(user)
    assert [reply.text for reply in pick.winners] == ["Apple 2", "Berry 2"]


def test_another_line_up_or_the_switch_off_starts_afresh_and_loses_nothing(owner, threads, provider):
    first = threads.comparison
    threads.arena("alpha", "gamma", threads="on")
    assert all(text in threads.html for text in ["Berry 2", "starts new threads"])
    threads.say("Third")
    assert said(provider, "alpha") == ["Third"]
    assert "Berry 1" in owner.get(first.get_absolute_url()).text

    threads.post("threads", threads="off")
    threads.say("Fourth")
    assert said(provider, "alpha") == ["Fourth"]


def test_blind_threads_keep_their_letters_and_stay_blind_everywhere(user, owner, chat):
    chat.arena("alpha", "beta", "gamma", "paid", blind="on", threads="on", temperature=["0.3"])
    orders = set()
    for prompt in ["First", "Second", "Third"]:
        chat.say(prompt)
        orders.add(tuple(column["text"].split()[0] for column in chat.columns))

    assert len(orders) == 1
    assert tells(everything_shown(chat)) == []
    archive = zipfile.ZipFile(io.BytesIO(b"".join(owner.post("/settings/download/"))))
    told = [
        name
        for name in archive.namelist()
        if any(part in name.lower() for part in ["repl", "charge", "request", "column", "chats/"])
    ]
    assert len(told) > 4
    assert [name for name in told if b"gamma" in archive.read(name)] == []
    chat.on_column("promote", 0)
    assert not Reply.objects.filter(concealed=True).exists()
    assert [pick.blind for pick in picks_of(user)] == [True]


def test_a_model_that_named_itself_at_an_earlier_turn_spoils_a_blind_pick(user, chat, provider):
    provider.script("beta", Says("I am Beta."))
    chat.arena("alpha", "beta", blind="on", threads="on")
    chat.say("First")
    chat.say("Second")
    chat.on_column("promote", 0)

    assert [pick.blind for pick in picks_of(user)] == [False]


def test_cost_and_speed_count_every_turn(user, threads):
    for text, cost, duration in [
        ("Apple 1", 900, 10),
        ("Apple 2", 100, 50),
        ("Berry 1", 200, 90),
        ("Berry 2", 200, 5),
    ]:
        Reply.objects.filter(text=text).update(cost_nanos=cost * 10**6, duration_ms=duration * 100)
    board = ShownComparison(threads.comparison, OWNER)
    assert (board.fastest.letter, board.cheapest.letter) == ("A", "B")
    assert ">2 turns: $1.00 · 6.0 s" in threads.html

    threads.on_column("promote", 0)

    rows = standings(user)["all"].rows
    assert sorted((row.cost_nanos, row.speed.requests) for row in rows) == [
        (200 * 10**6, 2),
        (500 * 10**6, 2),
    ]


def test_a_note_and_a_fight_hold_every_prompt(user, threads):
    assert ShownComparison(threads.comparison, OWNER).fight_fields["topic"] == "First\n\nThen: Second"
    threads.on_comparison("note")

    note = user.notes.get()
    places = [
        note.text.index(part) for part in ["First", "Apple 1", "Berry 1", "## Follow-up", "Second", "Berry 2"]
    ]
    assert (note.title, places) == ("Comparison: First", sorted(places))


def test_a_follow_up_that_is_refused_changes_no_thread(owner, chat, keyed):
    chat.arena("alpha", "keyed/beta", threads="on")
    chat.say("First")
    before = chat.export
    owner.post("/vault/lock/")

    assert chat.post("send", prompt="Second")["Location"].startswith("/vault/unlock/")
    assert chat.export == before
