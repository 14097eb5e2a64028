import json
import re
from decimal import Decimal

import pytest

from arena.comparisons.picks import picks_of
from arena.models import ColumnVersion
from rankings.personal import standings
from streams.figures import dollars_at_least
from streams.models import Charge, Reply, Run
from tests.arena.chats.test_files import upload
from tests.arena.comparisons.test_blind import everything_shown, tells
from tests.arena.support import turns
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until

GOOD, FENCED = '{"a": 1}', '```json\n{"a": 1}\n```'


@pytest.fixture
def pair(chat):
    chat.arena("alpha", "beta")
    return chat


@pytest.fixture
def one_at_a_time(local):
    """So that a model's scripted answers go to its samples in order."""
    local.max_parallel = 1
    local.save()


def worst_in(price):
    return Decimal(re.search(r"at most \$([\d.]+)", price)[1])


def of_samples(column, field):
    return [each[field] for each in column["samples"]]


def test_samples_are_equal_requests_that_are_grouped_and_checked(owner, pair, provider):
    provider.default = lambda request: Says(GOOD)
    provider.script("alpha", Says(FENCED))
    pair.say("Give JSON.", samples=10, check="json")

    alpha, beta = pair.columns
    assert len({each.text for each in provider.requests_to("alpha")}) == 1
    assert sorted(of_samples(alpha, "text")) == [FENCED] + [GOOD] * 9
    assert (of_samples(alpha, "passes").count(True), alpha["versions"]) == (9, [])
    assert [alpha["summary"], beta["summary"]] == ["9 of 10 are valid JSON", "10 of 10 are valid JSON"]
    assert all(part in pair.html for part in ["9 of 10 are valid JSON", "9×", "1×", "in a code fence"])
    sheet = f"{pair.address}replies/{pair.comparison.columns.first().reply_id}/versions/"
    for address in [f"{pair.address}export.md", "/comparisons/", sheet]:
        assert "9 of 10 are valid JSON" in owner.get(address).text
    assert FENCED in owner.get(f"{pair.address}export.md").text


def test_a_plain_send_has_one_sample_and_no_tally(pair):
    pair.say("Hi")

    assert [of_samples(each, "text") for each in pair.columns] == [[each["text"]] for each in pair.columns]
    assert 'class="tally"' not in pair.html


@pytest.mark.parametrize(
    "fields",
    [
        {"samples": "0"},
        {"samples": "21"},
        {"samples": "ten"},
        {"check": "pattern", "check_text": "("},
        {"check": "schema"},
        {"check_text": "Yes"},
    ],
)
def test_a_bad_count_or_check_sends_nothing_and_keeps_the_prompt(pair, fields):
    assert "Keep me" in pair.post("send", prompt="Keep me", expect=400, **fields).text
    assert not Reply.objects.exists()


def test_samples_are_refused_outside_the_arena(chat):
    assert "are for the arena" in chat.post("send", prompt="Hi", samples=2, expect=400).text
    assert not chat.row.questions.exists()


def test_a_check_can_be_set_changed_and_removed_afterwards_with_no_call(pair, provider):
    provider.default = lambda request: Says("Yes")
    provider.script("alpha", Says("yes"))
    pair.say("Well?", samples=3)
    summaries = [pair.columns[0]["summary"]]
    for check in [("exact", "Yes"), ("pattern", "(?i)^yes$"), ("", "left over")]:
        pair.on_comparison("check", check=check[0], check_text=check[1])
        summaries.append(pair.columns[0]["summary"])

    unchecked = "3 samples, 2 different answers"
    assert summaries == [unchecked, "2 of 3 are the exact text", "3 of 3 match the pattern", unchecked]
    assert len(provider.requests) == 6


def test_lost_and_cut_samples_count_neither_way_and_only_lost_ones_are_retried(pair, provider, one_at_a_time):
    provider.default = lambda request: Says(GOOD)
    provider.script(
        "alpha", refuses(400), Says('{"a"', finish="length"), Says("No.", finish="content_filter")
    )
    pair.say("Give JSON.", samples=4, check="json")

    column = pair.columns[0]
    assert column["summary"] == "1 of 2 is valid JSON (not counted: 1 failed, 1 cut off)"
    assert (column["text"], "Retry 1 sample<" in pair.html) == (GOOD, True)
    pair.on_column("retry", 0)
    drive_all()

    column = pair.columns[0]
    assert column["summary"] == "2 of 3 are valid JSON (not counted: 1 cut off)"
    assert ([each["status"] for each in column["versions"]], len(provider.requests_to("alpha"))) == (
        ["failed"],
        5,
    )
    pair.on_column("retry", 0, expect=409)
    assert "Retry" not in pair.html


def test_a_stalled_column_holds_up_no_other_and_its_stop_ends_all_its_samples(pair, provider, local):
    local.max_parallel = 4
    local.save()
    provider.script("alpha", *[hangs("So far")] * 12)
    pair.post("send", prompt="Hi", samples=12)
    with driving():
        wait_until(lambda: of_samples(pair.columns[1], "status") == ["done"] * 12)
        assert "0 of 12 samples are in" in pair.html
        pair.on_column("stop", 0)

    assert of_samples(pair.columns[0], "status") == ["stopped"] * 12
    assert len(provider.requests_to("alpha")) < 12


def test_promoting_stops_every_other_sample(pair, provider, one_at_a_time):
    provider.default = lambda request: hangs("So far")
    provider.script("alpha", Says("First."))
    pair.post("send", prompt="Hi", samples=5)
    with driving():
        wait_until(lambda: pair.columns[0]["status"] == "done")
        pair.on_column("promote", 0)

    assert pair.texts == ["Hi", "First."]
    assert Reply.objects.filter(status="stopped").count() == 9


def test_a_lost_worker_costs_only_the_samples_that_it_had_begun(pair, provider):
    pair.post("send", prompt="Hi", samples=3)
    begun = ColumnVersion.objects.get(column__position=0, sample=1).reply
    Reply.objects.filter(pk=begun.pk).update(status="interrupted", text="Half")
    drive_all()

    column = pair.columns[0]
    assert (of_samples(column, "status"), column["status"]) == (["interrupted", "done", "done"], "done")
    pair.on_column("retry", 0)
    drive_all()
    assert of_samples(pair.columns[0], "status") == ["done"] * 3


def test_the_price_comes_first_and_its_worst_case_is_what_is_held(chat, provider):
    chat.post("settings", max_tokens=100)
    chat.arena("paid", "paid", "alpha")
    quoted = chat.post("price", prompt="Hi", samples=5, expect=200).text
    assert ("15 calls" in quoted, provider.requests) == (True, [])
    assert worst_in(chat.post("price", prompt="Hi", samples=5, image_count=1, expect=200).text) > worst_in(
        quoted
    )

    chat.say("Hi", samples=5)

    held = sum(each.held_nanos or 0 for each in Charge.objects.all())
    assert f"at most {dollars_at_least(held)}" in quoted
    assert worst_in(chat.on_comparison("rerun/price", expect=200).text) == worst_in(quoted)


def test_the_worst_case_is_never_more_than_a_run_may_spend(chat):
    chat.arena("paid", "paid")

    assert worst_in(chat.post("price", prompt="Hi", samples=20, expect=200).text) == 50


def test_the_price_counts_a_threads_turns_and_files(chat, provider):
    provider.default = lambda request: Says("A long answer. " * 50, usage=(10, 10))
    chat.post("settings", max_tokens=500)
    chat.arena("paid", "paid", threads="on")
    chat.say("First", files=upload(text="The rent is due. " * 50))
    quoted, earlier = (
        chat.post("price", prompt="Second", samples=2, expect=200).text,
        list(Charge.objects.all()),
    )

    chat.say("Second", samples=2)

    held = sum(each.held_nanos for each in Charge.objects.all() if each not in earlier)
    assert f"at most {dollars_at_least(held)}" in quoted
    assert worst_in(chat.on_comparison("rerun/price", expect=200).text) == worst_in(quoted)


def test_samples_stop_at_the_monthly_cap_and_a_free_column_goes_on(owner, chat, provider):
    provider.default = lambda request: Says("Dear.", usage=(10, 100))
    owner.post("/settings/spend/", {"monthly_cap_usd": "1"})
    chat.post("settings", max_tokens=100)
    chat.arena("paid", "alpha")
    chat.say("Hi", samples=8)

    paid, free = chat.columns
    assert 0 < sum(Decimal(each) for each in of_samples(paid, "cost_usd")) <= 1
    assert (of_samples(paid, "status").count("done"), of_samples(free, "status")) == (4, ["done"] * 8)
    assert not Run.objects.live().exists()


def test_the_sample_on_show_is_the_one_that_is_merged_promoted_and_rated_once(
    user, pair, provider, one_at_a_time
):
    provider.script("alpha", Says("Red."), Says("Blue."), Says("Green."))
    pair.say("A colour?", samples=3)
    pair.post(f"replies/{Reply.objects.get(text='Blue.').pk}/versions")
    pair.post("merge", model="local/gamma")
    drive_all()
    pair.on_column("promote", 0)

    assert re.findall("Red|Blue|Green", provider.requests_to("gamma")[0].text) == ["Blue"]
    assert pair.texts == ["A colour?", "Blue."]
    [pick] = picks_of(user)
    assert (len(pick.replies), [each.text for each in pick.winners]) == (2, ["Blue."])
    answer = pair.export["messages"][1]
    assert ([each["text"] for each in answer["versions"]], len(answer["rivals"][0]["samples"])) == (
        ["Red.", "Green."],
        3,
    )


@pytest.mark.parametrize("first", [Says(FENCED), refuses(400)], ids=["fenced", "failed"])
def test_a_sample_that_passed_its_check_is_on_show_and_is_promoted(pair, provider, one_at_a_time, first):
    provider.script("alpha", first, Says(FENCED), Says(GOOD))
    pair.say("Give JSON.", samples=3, check="json")

    assert pair.columns[0]["text"] == GOOD
    pair.on_column("promote", 0)
    assert pair.texts == ["Give JSON.", GOOD]


def test_a_failed_sample_stays_on_show_once_it_is_chosen_or_judged(pair, provider, one_at_a_time):
    provider.script("alpha", Says(GOOD), Says(FENCED))
    pair.say("Give JSON.", samples=2, check="json")
    assert pair.columns[0]["text"] == GOOD
    pair.post(f"replies/{Reply.objects.get(text=FENCED).pk}/versions")
    assert pair.columns[0]["text"] == FENCED

    pair.on_comparison("judge", verdict="tie")
    pair.on_comparison("check", check="exact", check_text=GOOD)

    assert pair.columns[0]["text"] == FENCED


def test_a_thread_goes_on_from_the_sample_on_show(chat, provider, one_at_a_time):
    provider.script("alpha", Says("Red."), Says("Blue."))
    chat.arena("alpha", "beta", threads="on")
    chat.say("A colour?", samples=2)
    chat.post(f"replies/{Reply.objects.get(text='Blue.').pk}/versions")
    chat.say("Why?", samples=3)

    assert [[text for _, text in turns(each)] for each in provider.requests_to("alpha")[2:]] == [
        ["A colour?", "Blue.", "Why?"]
    ] * 3
    assert len(chat.export["comparison"]["earlier"][0]["columns"][0]["samples"]) == 2


def test_blind_samples_tell_nothing_of_their_models(owner, chat, provider):
    provider.script("beta", refuses(400, "Secret error"))
    chat.arena("alpha", "beta", "paid", blind="on", stop=["Secret"], seed=["", "7"], temperature=["0.3"] * 3)
    chat.say("Hi", samples=2, check="json")

    sheets = [f"{chat.address}replies/{each.reply_id}/versions/" for each in chat.comparison.columns.all()]
    assert tells(everything_shown(chat) + "".join(owner.get(each).text for each in sheets)) == []
    assert {each["cost_usd"] for column in chat.columns for each in column["samples"]} == {None}
    assert [each["settings"] for each in chat.columns] == [None] * 3


def test_a_link_shows_the_count_and_not_the_check(owner, client, pair):
    pair.say("Hi", samples=2, check="exact", check_text="Secret words")
    link = pair.post("share")["Location"]

    page, export = client.get(link).text, client.get(f"{link}export.json")
    assert "0 of 2 are the exact text" in page
    assert export.json()["columns"][0]["summary"] == "0 of 2 are the exact text"
    assert "Secret" not in page + export.text


def test_a_column_asks_for_json_a_seed_and_stop_sequences(user, chat, provider):
    schema = {"type": "object", "properties": {"a": {"type": "integer"}}}
    chat.arena(
        *["alpha", "beta", "alpha"],
        json_mode=["on"],
        schema=["", json.dumps(schema)],
        seed=["0"],
        stop=["", " END\r\n\\n\\n\r\n"],
    )
    chat.say("Give JSON.", samples=2)

    asked = [
        (each.body.get("seed"), each.body.get("response_format")) for each in provider.requests_to("alpha")
    ]
    assert sorted(asked, key=str) == [
        (0, {"type": "json_object"}),
        (1, {"type": "json_object"}),
        (None, None),
        (None, None),
    ]
    body = provider.requests_to("beta")[0].body
    assert (body["response_format"]["json_schema"]["schema"], body["stop"]) == (schema, [" END", "\n\n"])
    chat.on_column("promote", 0)
    assert {"local/alpha", "local/alpha (JSON mode)"} < {row.model for row in standings(user)["all"].rows}


def test_a_model_that_rejects_a_seed_is_asked_again_without_and_says_so(chat, provider):
    provider.script("alpha", refuses(400, "Unsupported parameter: seed"))
    chat.arena("alpha", "beta", seed=["5"])
    chat.say("Hi")

    assert [each.body.get("seed") for each in provider.requests_to("alpha")] == [5, None]
    assert "rejected the seed" in chat.html


@pytest.mark.parametrize(
    "fields",
    [
        {"schema": "{"},
        {"schema": '{"const": 1e999}'},
        {"seed": "-1"},
        {"stop": "a\nb\nc\nd\ne"},
        {"stop": "a\0"},
    ],
)
def test_a_bad_setting_is_refused_beside_its_field(chat, fields):
    form = chat.post("arena", model=["local/alpha", "local/beta"], expect=400, **fields).context["form"]

    assert list(form.columns[0].errors) == list(fields)


def test_a_check_is_not_held_against_the_prompts_before_it(chat):
    chat.arena("alpha", "beta", threads="on")
    chat.say("Think of a fruit.")
    chat.say("Now as JSON.", check="json")

    export = chat.export

    [earlier] = export["comparison"]["earlier"]
    assert [(each["summary"], of_samples(each, "passes")) for each in earlier["columns"]] == [
        (None, [None])
    ] * 2
    assert [each["summary"] for each in export["columns"]] == ["Not valid JSON"] * 2
