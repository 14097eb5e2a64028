"""No result rests on an answer that was lost."""

from decimal import Decimal

import pytest

from arena.models import Answer
from streams.models import Reply
from tests.arena.promptsets.support import checked, rows
from tests.common.support import run_jobs
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

RIGHT, WRONG, EMPTY = Says("Lima."), Says("Quito."), Says("")


def report(owner, address):
    return owner.get(address).context["report"]


def note(owner, address):
    return owner.get(owner.post(f"{address}note/").url).context["note"].text


def results(owner, address, model, *columns):
    return sorted(tuple(map(row.get, columns)) for row in rows(owner, address) if row["model"] == model)


def my_leaderboard(owner):
    run_jobs()
    return owner.get("/leaderboard/mine/").text


@pytest.mark.parametrize("empty", [EMPTY, Says(reasoning="Hmm", finish="length")])
def test_an_empty_answer_loses_and_gets_no_second_chance(owner, finished, provider, empty):
    provider.script("alpha", *[empty] * 9)
    provider.script("beta", *[RIGHT] * 9)

    address = finished(checked(12), max_tokens=500)

    assert report(owner, address).reading.startswith("local/beta beat local/alpha on 9 prompts, lost on 3")
    for text in owner.get(address).text, note(owner, address):
        assert "gave an empty answer to 9 prompts" in text
        assert "3 of 12" in text
    assert results(owner, address, "local/alpha", "result") == [("correct",)] * 3 + [("wrong",)] * 9
    assert "24 of 24 answers" in owner.get(address).text
    assert owner.post(f"{address}resume/").status_code == 409


def test_an_empty_answer_loses_where_the_owner_judges(owner, finished, provider, judge):
    provider.script("beta", EMPTY)
    address = finished("One?")
    assert owner.get(address).context["to_judge"] == 0
    assert {row["model"]: row["result"] for row in rows(owner, address)} == {
        "local/alpha": "won",
        "local/beta": "lost",
    }
    assert not Reply.objects.filter(concealed=True).exists()

    provider.script("beta", EMPTY)
    address = finished("One?", ["alpha", "beta", "gamma"])
    assert "local/" not in str(rows(owner, address))
    judge(address, 1, "tie")

    assert [each.percent for each in report(owner, address).standings] == [75, 75, 0]


def test_empty_answers_do_not_settle_a_set_that_is_still_to_be_judged(owner, finished, provider):
    provider.script("beta", *[EMPTY] * 6)

    assert report(owner, finished("Why?\n" * 9)).headline == "No winner"


@pytest.mark.parametrize(("wins", "headline"), [(6, "No winner"), (9, "local/alpha wins")])
def test_a_winner_is_named_only_if_its_failures_could_not_undo_its_lead(
    owner, finished, provider, wins, headline
):
    provider.script("alpha", *[RIGHT] * wins, refuses(400))
    provider.script("beta", *[WRONG] * wins, RIGHT)

    assert report(owner, finished(checked(wins + 1))).headline == headline


def test_prompts_that_a_failing_model_was_never_asked_are_in_doubt_too(owner, finished, provider):
    provider.script("alpha", *[RIGHT] * 6, *[refuses(400)] * 6)
    provider.script("beta", *[WRONG] * 12, *[RIGHT] * 3)

    found = report(owner, finished(checked(15)))

    assert found.headline == "No winner"
    assert "3 prompts could change the result" in found.reading


def test_a_model_that_only_failed_could_still_have_won(owner, finished, provider):
    provider.script("gamma", *[refuses(401)] * 9)

    assert report(owner, finished(checked(9), ["alpha", "beta", "gamma"])).headline == "No winner"


@pytest.mark.parametrize(
    ("answer", "said", "cut"),
    [
        (Says("Quito.", usage=(100, 1)), "read only part of 6 prompts", "prompt"),
        (Says("It is", finish="length"), "reached its token limit on 6 prompts", "answer"),
    ],
)
def test_cut_answers_are_counted_apart_and_said_everywhere(owner, finished, provider, answer, said, cut):
    provider.script("beta", *[answer] * 6)

    address = finished(checked(6, "Tea is better. " * 200))

    assert report(owner, address).headline == "No winner"
    assert said in owner.get(address).text
    assert said in note(owner, address)
    assert results(owner, address, "local/beta", "result", "cut") == [("", cut)] * 6
    assert "None of your picks is rated" in my_leaderboard(owner)


def test_a_cut_answer_is_not_put_up_for_judging(owner, finished, provider):
    provider.script("beta", Says("It is", finish="length"))

    address = finished("One?")

    assert owner.get(address).context["to_judge"] == 0
    assert results(owner, address, "local/beta", "result", "cut") == [("", "answer")]
    assert "reached its token limit" in owner.get(f"{address}1/").text


def test_an_old_verdict_for_a_cut_answer_does_not_call_the_others_bad(owner, finished, judge):
    address = finished("One?", ["alpha", "beta", "gamma"])
    judge(address, 1, "alpha")

    Reply.objects.filter(model_id="alpha").update(finish="length")

    assert Answer.objects.get(preferred=True).is_cut
    assert (report(owner, address).decided, owner.get(address).context["to_judge"]) == (0, 1)


def test_a_resume_erases_no_failure(owner, finished, provider):
    provider.script("beta", refuses(400), refuses(400))
    address = finished(checked(3))

    owner.post(f"{address}resume/")
    drive_all()

    speed = report(owner, address).standings[1].speed
    assert (speed.requests, speed.failed, speed.answers) == (5, 2, 3)
    assert "| 2 of 5 |" in note(owner, address)
    exported = results(owner, address, "local/beta", "requests", "failed_requests")
    assert exported == [("1", "0"), ("2", "1"), ("2", "1")]
    assert "2 of 5 requests failed" in my_leaderboard(owner)


def test_a_resume_erases_no_cost(owner, finished, provider):
    provider.script("paid", Says("It breaks", finish=None))
    address = finished(checked(1), ["alpha", "paid"], max_tokens=10)

    owner.post(f"{address}resume/")
    drive_all()

    first, second = Reply.objects.filter(model_id="paid").values_list("cost_nanos", flat=True)
    assert min(first, second) > 0
    assert sum(each.cost_nanos for each in report(owner, address).standings) == first + second
    assert sum(Decimal(row["cost_usd"]) for row in rows(owner, address)) * 10**9 == first + second


def test_a_checked_prompt_is_one_check_and_no_pick(owner, finished):
    finished(checked(1), ["alpha", "beta", "gamma"])

    assert "by your 1 checked prompt." in my_leaderboard(owner)


def test_two_failures_recommend_nobody(owner, finished):
    address = finished(checked(3), ["beta", "paid"], max_tokens=10)

    assert report(owner, address).reading == "Every answer that counts was wrong, empty or judged bad."
    assert "None of your picks is rated" in my_leaderboard(owner)
