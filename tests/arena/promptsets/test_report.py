"""What a report says. No result rests on an answer that was lost."""

import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F
from django.utils import timezone

from arena.models import Answer, SetPrompt, SetTally
from common import jobs
from common.models import Job
from rankings.models import Leaderboard
from rankings.refits import PERSONAL_JOB, board_to_show
from streams.models import Reply
from tests.arena.promptsets.support import (
    assert_tally_is_a_fresh_count,
    checked,
    concluded,
    exported,
    last_asked,
    numbered,
    rows,
)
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


def counted(count):
    return "prompt,expected\n" + "".join(f"{number} Peru?,Lima\n" for number in range(count))


def by_row(**responses):
    """For `counted` prompts, whatever order their calls arrive in."""
    return lambda request: responses[request.body["model"]][int(last_asked(request).split()[0])]


def start_in_file_order(owner, address):
    SetPrompt.objects.update(lot=F("number"))
    owner.post(f"{address}start/")
    drive_all()
    return address


def my_leaderboard(owner):
    run_jobs()
    return owner.get("/leaderboard/mine/").text


@pytest.mark.parametrize("empty", [EMPTY, Says(reasoning="Hmm", finish="length")])
def test_an_empty_answer_loses_and_gets_no_second_chance(owner, finished, provider, empty):
    provider.default = by_row(alpha=[empty] * 9 + [RIGHT] * 3, beta=[RIGHT] * 9 + [WRONG] * 3)

    address = finished(counted(12), max_tokens=500)

    assert "local/beta beat local/alpha on 9 prompts, lost on 3" in concluded(owner, address).reading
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

    assert [100 * each.win_rate.value for each in report(owner, address).standings] == [75, 75, 0]


def test_empty_answers_do_not_settle_a_set_that_is_still_to_be_judged(owner, finished, provider):
    provider.script("beta", *[EMPTY] * 6)

    assert concluded(owner, finished("Why?\n" * 9)).headline == "No winner"


@pytest.mark.parametrize(("wins", "headline"), [(6, "No winner"), (9, "local/alpha wins")])
def test_a_winner_is_named_only_if_its_failures_could_not_undo_its_lead(
    owner, finished, provider, wins, headline
):
    provider.default = by_row(alpha=[RIGHT] * wins + [refuses(400)], beta=[WRONG] * wins + [RIGHT])

    assert concluded(owner, finished(counted(wins + 1))).headline == headline


def test_prompts_that_a_failing_model_was_never_asked_are_in_doubt_too(owner, user, draft, provider):
    user.connections.update(max_parallel=2)  # One call at a time for each.
    provider.default = by_row(alpha=[RIGHT] * 6 + [refuses(400)] * 6, beta=[WRONG] * 12 + [RIGHT] * 3)

    found = concluded(owner, start_in_file_order(owner, draft(counted(15))))

    assert found.headline == "No winner"
    assert "3 prompts could change the result" in found.reading


def test_a_model_that_only_failed_could_still_have_won(owner, finished, provider):
    provider.script("gamma", *[refuses(401)] * 9)

    assert concluded(owner, finished(checked(9), ["alpha", "beta", "gamma"])).headline == "No winner"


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

    assert concluded(owner, address).headline == "No winner"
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
    Answer.objects.update(state="asked")  # As an upgrade leaves them.
    SetTally.objects.update(counts=None)
    SetPrompt.objects.update(counts={})

    assert (report(owner, address).decided, owner.get(address).context["to_judge"]) == (0, 1)
    assert Answer.objects.get(preferred=True).is_cut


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

    assert concluded(owner, address).reading == "Every answer that counts was wrong, empty or judged bad."
    assert "None of your picks is rated" in my_leaderboard(owner)


def sums(count):
    return "prompt,expected,category\n" + "".join(
        f"{n} + 0?,{n},{'odd' if n % 2 else 'even'}\n" for n in range(count)
    )


def right_unless(**wrong):
    """Each model answers a sum rightly, but for those named."""

    def answer(request):
        number = int(last_asked(request).split()[0])
        return Says(f"It is {number + (number in wrong.get(request.body['model'], ()))}.", usage=(10, 5))

    return answer


def test_two_free_models_are_not_compared_by_cost(owner, finished, provider):
    provider.default = right_unless(alpha=range(20))

    address = finished(sums(8), ["alpha", "beta"])

    assert "and both are free." in concluded(owner, address).reading


def test_the_report_opens_with_which_model_by_how_much_how_sure_and_at_what_cost(owner, finished, provider):
    provider.default = right_unless(alpha=range(1, 30, 2))

    address = finished(sums(30), ["alpha", "paid"], max_tokens=10)

    page, export = owner.get(address), exported(owner, address)
    assert concluded(owner, address).reading.startswith(
        "local/paid is ahead of local/alpha by 50 points (95% interval: 27 to 67), "
        "and costs $20.00 for 1,000 prompts against $0.00."
    )
    assert (export["status"], export["winner"], export["judge"]) == ("finished", "local/paid", None)
    assert [(each["correct"], each["accuracy"], each["win_rate"]) for each in export["entries"]] == [
        (15, 0.5, 0.25),
        (30, 1, 0.75),
    ]
    assert export["lines"][1]["scores"] == {"local/alpha": 0, "local/paid": 1}
    assert {each["taken"] for each in export["lines"][1]["answers"]} == {"1", "2"}
    [(_, split)] = page.context["report"].splits
    assert [(each.name, each.percents) for each in split] == [("even", [100, 100]), ("odd", [100, 0])]
    assert "Cost against quality" in page.text

    def listed(**query):
        return [line.prompt.number for line, _ in owner.get(address, query).context["rows"]]

    assert listed() == list(range(2, 31, 2))
    assert listed(show="all", category="even", q="is 28") == [29]
    assert listed(show="all", page=2) == [26, 27, 28, 29, 30]


@pytest.mark.parametrize(
    ("margin", "headline"), [(20, "local/alpha will do, and costs less"), (5, "Too close to call")]
)
def test_a_cheaper_model_will_do_only_if_it_is_sure_to_be_within_the_margin(
    owner, finished, provider, margin, headline
):
    provider.default = right_unless(alpha=[3])

    said = concluded(owner, finished(sums(30), ["paid", "alpha"], max_tokens=10, margin=margin))

    assert (said.headline, said.winner) == (headline, None)
    reason = "It takes more prompts" if margin == 5 else "local/alpha is within 20 points of local/paid"
    assert reason in said.reading


def test_a_prompts_repeats_count_once(owner, finished):
    once, often = (exported(owner, finished(checked(3), repeats=repeats)) for repeats in (1, 5))

    assert [each["entries"][0]["correct"] for each in (once, often)] == [3, 15]
    assert often["entries"][0]["accuracy_low"] == once["entries"][0]["accuracy_low"] < 0.5
    assert often["winner"] is None


def test_one_model_gets_its_accuracy(owner, finished, provider):
    provider.default = right_unless(alpha=[0])

    export = exported(owner, finished(sums(4), ["alpha"]))

    [entry] = export["entries"]
    assert (export["headline"], export["winner"], entry["win_rate"]) == (
        "local/alpha got 75% right",
        None,
        None,
    )
    assert entry["low"] < entry["accuracy"] == 0.75 < entry["high"]


def test_the_owner_can_overrule_a_mark_and_take_that_back(owner, user, finished, provider):
    provider.script("alpha", Says("Either 0 or 1."))
    address = finished(sums(1), ["alpha"])
    answer = Answer.objects.get()

    def marked(mark):
        owner.post(f"{address}mark/", {"answer": answer.pk, "mark": mark})
        [entry] = exported(owner, address)["entries"]
        return entry["correct"], entry["unclear"]

    assert "It gives no clear final answer." in owner.get(f"{address}1/").text
    assert [marked("right"), marked("wrong"), marked("")] == [(1, 0), (0, 0), (0, 1)]
    assert owner.post(f"{address}mark/", {"answer": "x", "mark": "right"}).status_code == 400
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_a_set_is_running_until_its_patterns_are_checked(owner, finished):
    address = finished("One?\nTwo?", check="pattern", check_text="^Lima")
    assert exported(owner, address)["status"] == "running"

    run_jobs()

    export = exported(owner, address)
    assert (export["status"], [entry["correct"] for entry in export["entries"]]) == ("finished", [2, 0])


def test_a_rerun_says_what_got_better_and_worse_and_whether_that_is_noise(owner, finished, provider):
    provider.default = right_unless(alpha=[0], beta=[0])
    first = finished(sums(12))
    provider.default = right_unless(alpha=range(1, 11), beta=[1, 2])

    again = owner.post(f"{first}rerun/").url
    assert exported(owner, again)["status"] == "draft"
    owner.post(f"{again}columns/", {"role-3": "unused"})
    owner.post(f"{first}delete/")
    owner.post(f"{again}start/")
    drive_all()

    assert [entry["change"] for entry in exported(owner, again)["entries"]] == [
        {"better": 1, "worse": 10, "more_than_noise": True},
        {"better": 1, "worse": 2, "more_than_noise": False},
    ]
    page = owner.get(again, {"show": "better"})
    assert [line.prompt.number for line, _ in page.context["rows"]] == [1]
    assert "Worse, by more than noise" in page.text


def test_a_large_export_comes_from_disk_and_is_the_same(owner, finished, monkeypatch):
    address = finished(checked(3))
    whole = owner.get(f"{address}export.json").content
    monkeypatch.setattr("common.downloads.IN_MEMORY_BYTES", 100)

    assert b"".join(owner.get(f"{address}export.json").streaming_content) == whole


def test_a_lone_models_set_opens_once_a_second_is_added(owner, user, finished):
    address = finished(checked(3), ["alpha"])

    owner.post(f"{address}add/", {"model": "local/beta"})

    said = concluded(owner, address)
    assert (said.headline, said.reading) == ("No result yet", "local/beta has yet to answer.")
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_a_model_that_was_added_does_not_win_on_the_few_prompts_that_it_reached(owner, user, draft, provider):
    provider.default = lambda request: WRONG if last_asked(request) == "Hard?" else RIGHT
    address = start_in_file_order(owner, draft(checked(30, "Hard?") + "Easy?,Lima\n" * 15))
    provider.script("paid", *[Says("Lima.", usage=(0, 100))] * 30)  # $0.20 each.
    user.prompt_sets.update(max_tokens=100)

    owner.post(f"{address}add/", {"model": "local/paid"})
    owner.post(f"{address}start/", {"budget_usd": "2.30"})
    drive_all()

    export = exported(owner, address)
    assert (export["pause_reason"], 8 < export["entries"][2]["correct"] < 15) == ("budget", True)
    assert export["winner"] is None
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_empty_answers_are_no_pass_rate_while_the_others_wait_for_a_verdict(owner, finished, provider, judge):
    provider.default = lambda request: Says("" if re.search("[0-4]", last_asked(request)) else "Yes.")
    address = finished(numbered(10), ["alpha"])
    assert exported(owner, address)["entries"][0]["pass_rate"] is None

    for number in range(6, 11):
        judge(address, number, "alpha")
        assert exported(owner, address)["entries"][0]["pass_rate"] == 0.5


def test_a_set_that_stopped_part_way_says_how_much_was_asked(owner, finished, provider):
    provider.default = lambda request: Says("Lima.", usage=(0, 100))  # $0.20 each.

    address = finished(checked(9), ["paid"], max_tokens=100, budget_usd="0.50")

    assert "Only 2 of its 9 prompts have been asked" in concluded(owner, address).reading
    owner.post(f"{address}resume/", {"budget_usd": "5"})
    drive_all()
    assert "Only" not in concluded(owner, address).reading


def test_a_set_that_runs_out_of_money_has_asked_a_random_sample(owner, finished, provider):
    provider.default = lambda request: Says("Lima.", usage=(0, 100))  # $0.20 each.

    finished(counted(200), ["paid"], max_tokens=100, budget_usd="1.70")

    asked = SetPrompt.objects.filter(answers__state="whole")
    assert sorted(asked.values_list("lot", flat=True)) == list(range(1, 9))
    assert asked.filter(number__gt=8).exists()


def test_verdicts_do_not_each_refit_the_rankings_but_opening_them_does(owner, user, finished, judge):
    address = finished()
    run_jobs()
    Job.objects.update(not_before=timezone.now() + timedelta(hours=1))  # They rest after a long fit.
    Job.objects.filter(name=PERSONAL_JOB).delete()
    fitted = board_to_show(user).fitted_at

    judge(address, 1, "alpha")
    jobs.run_due()
    assert Leaderboard.objects.get(owner=user).fitted_at == fitted

    assert board_to_show(user).is_behind
    jobs.run_due()
    assert (board_to_show(user).fitted_at > fitted, board_to_show(user).is_behind) == (True, False)


def test_a_win_names_each_model_once(owner, finished):
    reading = concluded(owner, finished(checked(10))).reading

    assert (reading.count("local/alpha"), reading.count("local/beta")) == (1, 1)
    assert reading.endswith("It won on 10 prompts, lost on 0 and tied on 0.")
