import re

import pytest
from django.utils.html import strip_tags

from arena.comparisons.picks import picks_of
from arena.models import Comparison, LineUp
from notes.store import create_note
from streams.models import Charge, Reply
from tests.arena.chats.test_files import upload
from tests.arena.comparisons.test_blind import everything_shown, tells
from tests.arena.support import ChatPage, picture, turns
from tests.support.provider import Says, hangs
from tests.support.runs import drive_all, driving

PAIR = ["local/alpha", "local/beta"]


@pytest.fixture
def first(chat):
    chat.arena("alpha", "beta", temperature=["0.2"], stop=["a\\nb\n\\\\n"], json_mode=["", "on"])
    chat.say("List three fruits.")
    return chat.comparison


def rerun(chat, comparison, **fields):
    chat.post(f"{comparison.get_absolute_url()}rerun/", **fields)
    drive_all()
    return chat.comparison


def said(provider, model):
    return [text for _, text in turns(provider.requests_to(model)[-1])]


def test_with_nothing_changed_the_same_requests_go_again_with_all_that_was_attached(user, chat, provider):
    chat.post("settings", system_prompt="Be brief.", temperature="0.7")
    chat.arena("alpha", "beta", seed=["0"], stop=[" a\\nb\n\\\\n"], json_mode=["", "on"])
    note = create_note(user, "Plan", "Dig the bed.")
    chat.say(
        "Look.", images=picture(), files=upload("a.txt", "Pears."), notes=note.pk, samples=2, check="json"
    )
    before = sorted(each.text for each in provider.requests)

    again = rerun(chat, chat.comparison)

    assert sorted(each.text for each in provider.requests[4:]) == before
    assert (again.check_kind, again.change) == ("json", "The same prompt and settings again")
    assert "Ask it as a follow-up" not in chat.html


def test_the_prompt_and_a_columns_settings_change_in_one_step_and_the_earlier_run_is_an_arrow_away(
    owner, chat, first, provider
):
    earlier = chat.columns
    second = rerun(chat, first, prompt="List three red fruits.", model=PAIR, system_prompt=["", "No prose."])

    assert said(provider, "beta") == ["No prose.", "List three red fruits."]
    assert re.search(f'href="{first.get_absolute_url()}" aria-label="Earlier run"', chat.html)
    page = owner.get(first.get_absolute_url()).text
    assert "Run 1 of 2" in strip_tags(page)
    assert all(part in page for part in [second.get_absolute_url(), earlier[0]["text"]])
    listed = owner.get("/comparisons/").text
    assert all(
        part in listed for part in ["the prompt now has “…red fruits.”", "own system prompt: “No prose.”"]
    )

    chat.post(f"{first.get_absolute_url()}reopen/")
    assert chat.columns == earlier
    chat.on_column("promote", 1)
    assert chat.texts == ["List three fruits.", earlier[1]["text"]]
    chat.post(f"{second.get_absolute_url()}reopen/", expect=409)


def test_changing_a_system_prompt_in_the_picker_keeps_the_page_and_the_next_run_takes_it(
    chat, first, provider
):
    before = chat.columns
    chat.arena("alpha", "beta", system_prompt=["Shout."])
    chat.post("settings", system_prompt="Whisper.")
    assert (chat.columns, "before you changed the models" in chat.html) == (before, True)

    rerun(chat, first)

    assert [said(provider, model)[0] for model in ["alpha", "beta"]] == ["Shout.", "Whisper."]


def test_a_heading_shows_where_its_system_prompt_differs_and_not_what_all_share(chat):
    start = "You are a careful assistant who answers questions about fruit. Answer in "
    chat.arena("alpha", "alpha", system_prompt=[f"{start}JSON.", f"{start}YAML."], temperature=["0", "0"])
    chat.say("Hi")

    headings = re.findall(r"<header>.*?</header>", chat.html, re.DOTALL)
    assert [re.findall(r">([^<]+)</bdi>", each) for each in headings] == [
        ["own system prompt: “…JSON.”"],
        ["own system prompt: “…YAML.”"],
    ]
    assert "All: temperature 0" in chat.html


@pytest.mark.parametrize("is_old", [False, True], ids=["new", "from an earlier release"])
def test_a_past_comparison_runs_again_and_leaves_its_chat_as_it_was(chat, provider, is_old):
    chat.say("Before")
    chat.arena("beta", "gamma", threads="on")
    chat.say("Compare")
    past, asked = chat.comparison, said(provider, "gamma")
    chat.on_column("promote", 0)
    chat.post("settings", system_prompt="Written since.")
    chat.say("After", files=upload("later.txt", "Not for the rival."))
    texts = chat.texts
    if is_old:
        Comparison.objects.update(exchange_count=None, chat_settings="")

    rerun(chat, rerun(chat, past))

    assert (len(provider.requests_to("gamma")), said(provider, "gamma")) == (3, asked)
    assert (chat.texts, chat.export["system_prompt"]) == (texts, "Written since.")


def test_running_again_stops_what_still_streams(chat, provider):
    provider.script("alpha", hangs("So far"))
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("status", "streaming", "done")
        chat.on_comparison("rerun", prompt="Hello")
    drive_all()

    assert [each["status"] for each in chat.columns] == ["done", "done"]
    assert provider.requests_to("alpha")[0].hung_up.wait(10)


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": " "},
        {"samples": "21"},
        {"model": ["local/alpha"]},
        {"model": ["gone/alpha", "local/beta"]},
        {"model": [""]},
    ],
)
def test_a_refused_run_changes_nothing_and_keeps_what_was_typed(chat, first, fields):
    before = chat.export

    assert "Typed" in chat.on_comparison("rerun", chat_system_prompt="Typed", expect=400, **fields).text
    assert chat.export == before


def test_a_system_prompt_from_another_tab_is_not_replaced_unawares(owner, chat, first):
    opened = owner.get(f"{first.get_absolute_url()}rerun/").context["form"]["version"].value()
    chat.post("settings", system_prompt="From the other tab.")

    refused = chat.on_comparison("rerun", chat_system_prompt="Mine.", version=opened, expect=400)

    assert chat.export["system_prompt"] == "From the other tab."
    chat.on_comparison(
        "rerun", chat_system_prompt="Mine.", version=refused.context["form"]["version"].value()
    )
    assert chat.export["system_prompt"] == "Mine."


def test_a_locked_vault_keeps_the_edits_and_the_answers(owner, keyed, provider):
    chat = ChatPage.start(owner, "keyed/alpha")
    chat.arena("keyed/alpha", "keyed/beta")
    chat.say("Hi")
    before = chat.columns
    owner.post("/vault/lock/")

    response = chat.on_comparison("rerun", prompt="Reworded", model=["keyed/alpha"] * 2, stop=["", "a\\nb"])

    assert ("/vault/unlock/" in response["Location"], chat.columns) == (True, before)
    sheet = owner.get(f"{chat.comparison.get_absolute_url()}rerun/").text
    assert all(part in sheet for part in ["Reworded", "a\\nb</textarea>"])


def test_threads_run_their_last_prompt_again_each_with_its_own_earlier_turns(user, chat, provider):
    provider.script("alpha", Says("Apple"))
    provider.script("beta", Says("Berry"))
    chat.arena("alpha", "beta", threads="on")
    chat.say("First")
    chat.say("Second")
    chat.on_comparison("rerun", model=PAIR[::-1], expect=400)

    rerun(chat, chat.comparison, prompt="Better")
    assert [said(provider, each) for each in ["alpha", "beta"]] == [
        ["First", "Apple", "Better"],
        ["First", "Berry", "Better"],
    ]
    chat.say("Third")
    assert "The last 2 turns" in chat.html
    chat.on_column("promote", 1)

    assert (chat.texts[:3], len(chat.texts), Charge.objects.count()) == (["First", "Berry", "Better"], 6, 8)
    [pick] = picks_of(user)
    assert [len(each) for each in pick.earlier.values()] == [1, 1]


def test_a_blind_run_stays_blind_and_a_later_pick_does_not_give_its_order_away(owner, chat):
    chat.arena("gamma", "alpha", "delta", "beta", blind="on", system_prompt=["Secret"])
    chat.say("Hi")
    first = chat.comparison
    sheet = owner.get(f"{first.get_absolute_url()}rerun/").text
    chat.post("arena")

    rerun(chat, first, prompt="Hello")

    assert tells(sheet + everything_shown(chat) + owner.get(first.get_absolute_url()).text) == []
    chat.on_comparison("judge", verdict="tie")
    assert [each.model_id for each in chat.row.contenders.all()] == ["alpha", "beta", "delta", "gamma"]
    assert Reply.objects.filter(concealed=True).count() == 4


def test_runs_of_the_same_blind_threads_are_named_together(chat):
    chat.arena("alpha", "beta", blind="on", threads="on")
    chat.say("First")
    chat.say("Second")
    first = chat.comparison
    rerun(chat, first)
    assert tells(everything_shown(chat)) == []
    chat.post(f"{first.get_absolute_url()}reveal/", expect=409)

    chat.on_comparison("judge", verdict="tie")

    assert not Reply.objects.filter(concealed=True).exists()
    assert list(Comparison.objects.order_by("created_at").values_list("blind", flat=True)) == [False, True]


def test_a_line_up_is_saved_with_its_settings_opened_by_name_replaced_and_deleted(owner, stranger, chat):
    chat.post("settings", system_prompt="Be brief.")
    chat.arena("alpha", "beta", temperature=["0.2"], stop=["", "\\n"], blind="on", save_as="Rust & Go")

    assert "?line_up=Rust%20%26%20Go" in owner.get("/chats/new/arena/").text
    opened = owner.get("/chats/new/arena/", {"line_up": "Rust & Go"})
    assert opened.context["form"].initial["columns"] == [
        {"model": "local/alpha", "temperature": 0.2, "system_prompt": "Be brief."},
        {"model": "local/beta", "stop": ["\n"], "system_prompt": "Be brief."},
    ]
    assert all(part in opened.text for part in ['name="blind" checked', "\\n</textarea>"])
    assert stranger.get("/chats/new/arena/", {"line_up": "Rust & Go"}).status_code == 404

    chat.arena("gamma", "delta")
    chat.say("Hi")
    chat.on_comparison("rerun", save_as="Rust & Go")
    saved = LineUp.objects.get()
    assert [each["model"] for each in saved.columns] == ["local/gamma", "local/delta"]
    chat.post(f"/line-ups/{saved.pk}/delete/")
    assert not LineUp.objects.exists()


def test_a_line_up_that_cannot_be_saved_starts_nothing(user, owner, local, monkeypatch):
    monkeypatch.setattr("arena.comparisons.line_ups.MAX_LINE_UPS", 0)

    response = owner.post("/chats/new/arena/", {"model": PAIR, "save_as": "One more"})

    assert ("Delete one" in response.text, user.chats.count()) == (True, 0)


def test_a_line_up_follows_a_connection_that_is_renamed(owner, local, chat):
    chat.arena("alpha", "beta", seed=["1"], save_as="Pair")
    chat.post(f"/providers/{local.pk}/edit/", name="renamed")

    opened = owner.get("/chats/new/arena/", {"line_up": "Pair"}).context["form"].initial["columns"]

    assert opened == [{"model": "renamed/alpha", "seed": 1}, {"model": "renamed/beta"}]


def test_hidden_models_are_not_sought_on_another_connection_that_took_the_name(local, chat, provider):
    chat.arena("alpha", "beta", blind="on")
    chat.say("For my own machine only")
    chat.post("arena")
    local.delete()
    chat.post("/providers/new/", vendor="custom", name="local", base_url=provider.url)

    assert "has been removed" in chat.on_comparison("rerun", expect=400).text
    chat.on_comparison("reopen")
    chat.say("Again")
    assert ([each["status"] for each in chat.columns], len(provider.requests)) == (["failed"] * 2, 2)


def test_attachments_are_mentioned_only_where_there_are_some(owner, chat, first):
    def mentions_them():
        return "attachments are sent again" in owner.get(f"{chat.comparison.get_absolute_url()}rerun/").text

    assert not mentions_them()
    chat.say("Look.", files=upload("a.txt", "Pears."))
    assert mentions_them()
    chat.say("Look again.")
    assert mentions_them()
