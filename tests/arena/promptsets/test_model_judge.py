"""A model judges, and the owner's random sample judges it."""

import json
import re

import pytest

from arena.comparisons.picks import picks_of
from arena.models import Grade, SetPrompt
from home.records import EXPORTED
from streams.models import Reply, Run
from tests.arena.promptsets.support import (
    assert_tally_is_a_fresh_count,
    concluded,
    exported,
    last_asked,
    numbered,
    shown_at,
)
from tests.support.needs import reference_data
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

JUDGE = {"judge_model": "local/delta"}


def verdict(winner):
    mark = {"reason": "So it is.", "score": 5}
    return Says(json.dumps({"answer_a": mark, "answer_b": mark, "winner": winner}))


def shown_to_judge(request):
    return re.findall(r"^Answer [AB]:\n> (.*)", last_asked(request), re.MULTILINE)


def prefers(word):
    def judge(request):
        places = ["AB"[index] for index, text in enumerate(shown_to_judge(request)) if word in text]
        return verdict(places[0] if len(places) == 1 else "tie")

    return judge


@pytest.fixture
def judge_says(provider, draft):
    answer = provider.default

    def install(judge):
        provider.default = lambda request: (judge if request.body["model"] == "delta" else answer)(request)

    return install


def judge_the_sample(owner, address, choose):
    """Follows the pages to their end. `choose` takes the models shown, and gives one, or `tie`."""
    page, count = owner.get(f"{address}judge/").url, 0
    while page != address:
        shown = shown_at(owner, page)
        best = choose(shown)
        page, count = (
            owner.post(page, {"shown": list(shown.values()), "best": shown.get(best, best)}).url,
            count + 1,
        )
    return count


def test_the_judge_reads_blind_in_both_orders_by_the_rubric_and_the_reference(
    owner, user, draft, provider, judge_says
):
    judge_says(prefers("Lima"))
    provider.script("alpha", Says("I am ChatGPT. Lima."))
    rows = "\n".join(
        json.dumps({"prompt": f"Peru {n}?", "reference answer": "On the coast."}) for n in range(8)
    )
    address = draft(rows, rubric="Be right.", **JUDGE)
    assert owner.get(address).context["estimate"].judging.calls == 16

    owner.post(f"{address}start/")
    drive_all()

    readings, export = provider.requests_to("delta"), exported(owner, address)
    assert sorted(shown_to_judge(each)[0] == "Quito." for each in readings) == [False] * 8 + [True] * 8
    assert all("Be right." in each.text and "On the coast." in each.text for each in readings)
    assert not any(re.search("alpha|beta|ChatGPT", each.text) for each in readings)
    assert not any("coast" in each.text for each in provider.requests_to("alpha"))
    assert export["judge"] == {
        **{"model": "local/delta", "judged": 8, "consistent": 8, "checked": 0, "agreed": 0},
        **{"failed": 0, "favours": []},
    }
    assert (export["winner"], export["basis"]) == ("local/alpha", "opinion")
    assert export["headline"] == "In the judge's opinion, local/alpha wins"
    assert list(picks_of(user)) == []


def test_the_owner_never_sees_the_judges_verdict_before_giving_theirs(owner, finished, judge_says, judge):
    judge_says(prefers("Lima"))
    address = finished("One?", **JUDGE)
    reading = Grade.objects.first().reply_id

    for page in [f"{address}1/", f"{address}1/judge/", f"{address}export.csv"]:
        assert not re.search("So it is|won|local/", owner.get(page, follow=True).text)
    assert [(each["model"], each["result"]) for each in exported(owner, address)["lines"][0]["answers"]] == [
        (None, None)
    ] * 2
    assert owner.get(f"{address}sent/{reading}/").status_code == 409

    judge(address, 1, "alpha")
    assert "So it is." in owner.get(f"{address}1/").text
    assert "Now judge the answers" in owner.get(f"{address}sent/{reading}/").text


def test_a_judge_that_always_says_a_names_no_winner(owner, finished, judge_says):
    judge_says(lambda request: verdict("A"))

    address = finished(numbered(12), ["paid", "alpha"], max_tokens=5, margin=50, **JUDGE)

    export = exported(owner, address)
    assert (export["winner"], export["within_margin"], export["judge"]["consistent"]) == (None, None, 0)
    assert [entry["win_rate"] for entry in export["entries"]] == [0.5, 0.5]
    assert "It favours the answer shown first" in owner.get(address).text


def test_a_consistently_wrong_judge_is_exposed_by_the_owners_sample(owner, user, finished, judge_says):
    judge_says(prefers("Quito"))
    address = finished(numbered(50), **JUDGE)
    assert exported(owner, address)["winner"] == "local/beta"
    assert Reply.objects.filter(concealed=True).count() == 80

    assert judge_the_sample(owner, address, lambda shown: "alpha") == 40

    export, page = exported(owner, address), owner.get(address).text
    assert (export["winner"], export["basis"]) == ("local/alpha", "corrected")
    assert [export["judge"][name] for name in ("judged", "consistent", "checked", "agreed")] == [
        50,
        50,
        40,
        0,
    ]
    assert "Not to be trusted" in page
    judged = list(SetPrompt.objects.exclude(judged_at=None).values_list("number", flat=True))
    assert judged != list(range(1, 41))
    assert [pick.blind for pick in picks_of(user)] == [True] * 40
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_prompts_that_the_owner_picked_can_veto_a_judge_but_are_no_sample(
    owner, finished, judge_says, judge, monkeypatch
):
    monkeypatch.setattr("arena.promptsets.duels.ENOUGH_CHECKED", 5)
    judge_says(prefers("Quito"))
    address = finished(numbered(30), **JUDGE)

    for number in SetPrompt.objects.filter(draw__range=(2, 7)).values_list("number", flat=True):
        judge(address, number, "alpha")
    said = concluded(owner, address)
    assert (said.basis, said.winner, "agreed with you on only 0 of 6" in said.reading) == (
        "opinion",
        None,
        True,
    )

    judge(address, SetPrompt.objects.get(draw=1).number, "alpha")
    assert concluded(owner, address).basis == "corrected"


def test_each_model_meets_the_baseline_and_the_owner_judges_the_same_pairs(
    owner, user, finished, provider, judge_says
):
    judge_says(prefers("Surely"))
    address = finished(numbered(10), ["beta", "alpha", "gamma"], judge_rows=8, **JUDGE)
    assert len(provider.requests_to("delta")) == 8 * 2 * 2
    assert all("Quito." in shown_to_judge(each) for each in provider.requests_to("delta"))

    assert judge_the_sample(owner, address, lambda shown: "gamma" if "gamma" in shown else "tie") == 16

    export = exported(owner, address)
    assert (export["winner"], export["judge"]["agreed"]) == ("local/gamma", 16)
    assert [entry["win_rate"] for entry in export["entries"]] == [0.25, 0.5, 1]
    assert {(len(pick.replies), pick.blind) for pick in picks_of(user)} == {(2, True)}
    owner.post(f"{address}remove-{user.prompt_sets.get().entrants.first().pk}/")
    assert (Grade.objects.count(), owner.get(address).context["estimate"].calls) == (0, 16)
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_no_answer_is_shown_more_often_for_being_the_baselines(owner, user, finished, judge_says, judge):
    judge_says(prefers("Surely"))
    address = finished("One?", ["beta", "alpha", "gamma", "paid"], max_tokens=5, **JUDGE)
    page = f"{address}1/judge/"
    assert set(shown_at(owner, page)) == {"alpha", "beta", "gamma", "paid"}

    assert judge(address, 1, "gamma").url == page
    assert set(shown_at(owner, page)) == {"alpha", "beta", "paid"}
    assert "local/" not in owner.get(f"{address}1/", follow=True).text
    every = shown_at(owner, owner.get(page).context["previous"])
    owner.post(page, {"shown": list(every.values()), "best": every["alpha"]})
    assert set(shown_at(owner, page)) == {"beta", "gamma", "paid"}

    assert judge(address, 1, "beta").url == address
    results = {each["model"]: each["result"] for each in exported(owner, address)["lines"][0]["answers"]}
    assert [results[f"local/{name}"] for name in ("alpha", "gamma", "paid")] == ["won", "lost", "lost"]
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_a_judge_that_always_ties_does_not_say_that_the_cheaper_model_will_do(owner, finished, judge_says):
    judge_says(lambda request: verdict("tie"))

    export = exported(owner, finished(numbered(12), ["paid", "alpha"], max_tokens=5, margin=50, **JUDGE))

    assert (export["winner"], export["within_margin"]) == (None, None)
    assert export["entries"][0]["high"] - export["entries"][0]["low"] > 0.9


def test_a_lone_answer_passes_or_fails(owner, user, finished, judge_says):
    judge_says(
        lambda request: Says(json.dumps({"reason": "So.", "passes": "number 0" not in last_asked(request)}))
    )
    address = finished(numbered(4), ["alpha"], **JUDGE)
    assert exported(owner, address)["headline"] == "In the judge's opinion, local/alpha passed 75%"

    assert judge_the_sample(owner, address, lambda shown: "alpha") == 4

    export = exported(owner, address)
    assert (export["headline"], export["judge"]["agreed"]) == ("local/alpha passed 100%", 3)
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_a_rows_own_rubric_is_put_to_the_judge_for_each_answer_that_fits_its_other_checks(
    owner, finished, provider, judge_says
):
    judge_says(lambda request: Says('{"reason": "So.", "passes": true}'))

    address = finished("prompt,__expected1,__expected2\nPeru?,icontains:lima,llm-rubric: Is polite", **JUDGE)

    [reading] = provider.requests_to("delta")
    assert "Is polite" in reading.text
    assert [entry["pass_rate"] for entry in exported(owner, address)["entries"]] == [1, 0]


def test_a_judge_is_ordered_later_at_a_cost_that_is_shown_first(owner, finished, provider, judge_says, judge):
    judge_says(prefers("Lima"))
    address = finished(numbered(3))
    judge(address, 1, "alpha")

    assert owner.post(f"{address}grade/", JUDGE | {"preview": "on"}).context["estimate"].calls == 6
    assert Run.objects.count() == 1
    for fields, calls in [(JUDGE, 6), (JUDGE, 6), (JUDGE | {"rubric": "Be right."}, 12)]:
        owner.post(f"{address}grade/", fields)
        assert exported(owner, address)["status"] == (
            "running" if len(provider.requests_to("delta")) < calls else "finished"
        )
        drive_all()
        assert len(provider.requests_to("delta")) == calls
    assert exported(owner, address)["judge"]["agreed"] == 1


def test_an_answer_that_is_no_verdict_is_asked_for_once_more_and_never_guessed_at(
    owner, finished, provider, judge_says
):
    judge_says(lambda request: Says("A is better."))

    address = finished("One?", **JUDGE)

    export = exported(owner, address)
    assert (len(provider.requests_to("delta")), export["judge"]["judged"], export["judge"]["failed"]) == (
        4,
        0,
        2,
    )
    judge_says(prefers("Lima"))
    owner.post(f"{address}resume/")
    drive_all()
    assert exported(owner, address)["judge"]["judged"] == 1


def test_a_judge_that_keeps_failing_pauses_the_set(owner, finished, provider, judge_says):
    judge_says(lambda request: refuses(401))

    export = exported(owner, finished(numbered(10), **JUDGE))

    assert (export["status"], len(provider.requests_to("delta"))) == ("paused", 6)
    assert "The judge failed 6 times" in export["pause_detail"]


def test_answers_that_use_up_their_money_leave_the_judge_its_share(owner, user, finished, provider):
    provider.default = lambda request: (
        verdict("tie") if "Now judge" in last_asked(request) else Says("Yes.", usage=(0, 500))
    )

    address = finished(
        numbered(30), ["alpha", "paid"], judge_model="local/paid", max_tokens=500, budget_usd=10
    )

    export = exported(owner, address)
    assert (export["status"], export["pause_reason"], export["judge"]["judged"] > 0) == (
        "paused",
        "budget",
        True,
    )
    assert float(export["cost_usd"]) <= 10


@pytest.mark.slow
def test_a_real_judges_verdicts_give_their_published_count(owner, finished, provider):
    lines = (reference_data("judges") / "natural.jsonl").read_text().splitlines()
    recorded = [json.loads(line)["judges"]["ChatGPT"] for line in lines]

    def replay(request):
        if request.body["model"] != "delta":
            return Says(request.body["model"][::-1])
        is_swapped = shown_to_judge(request)[0] == "ateb"
        chosen = recorded[int(re.search(r"number (\d+)", last_asked(request))[1])][is_swapped]
        return verdict("AB"[(chosen == 2) != is_swapped])

    provider.default = replay

    judge = exported(owner, finished(numbered(100), **JUDGE))["judge"]

    assert (judge["judged"], judge["consistent"]) == (100, 71)


def test_overruling_the_judge_changes_the_rate_and_is_no_check_of_it(owner, user, finished, judge_says):
    judge_says(lambda request: Says('{"reason": "So.", "passes": true}'))
    address = finished(numbered(4), ["alpha"], **JUDGE)
    owner.post(f"{address}reveal/")

    owner.post(f"{address}mark/", {"answer": SetPrompt.objects.get(draw=3).answers.get().pk, "mark": "wrong"})

    export = exported(owner, address)
    assert (export["entries"][0]["pass_rate"], export["judge"]["checked"]) == (0.75, 0)
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_answers_that_fail_a_check_outside_the_judges_draw_do_not_sink_the_pass_rate(
    owner, user, draft, provider
):
    rows = "".join(f"Number {number}?,Sums,icontains:lima,llm-rubric: Is polite\n" for number in range(24))
    address = draft(f"prompt,category,__expected1,__expected2\n{rows}", ["alpha"], judge_rows=4, **JUDGE)
    wrong = {each.text for each in SetPrompt.objects.all() if each.draw % 4 == 0}
    provider.default = lambda request: Says(
        '{"passes": true}'
        if request.body["model"] == "delta"
        else "Quito."
        if last_asked(request) in wrong
        else "Lima."
    )

    owner.post(f"{address}start/")
    drive_all()

    export, [(_, [category])] = exported(owner, address), owner.get(address).context["report"].splits
    assert (export["entries"][0]["pass_rate"], export["basis"], category.percents) == (0.75, "opinion", [75])
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_a_model_that_always_ties_with_the_baseline_is_as_far_behind_as_the_baseline(
    owner, finished, provider, judge_says
):
    judge_says(prefers("Surely"))
    provider.script("gamma", *[Says("Lima.")] * 6)

    report = owner.get(finished(numbered(8), ["beta", "alpha", "gamma"], **JUDGE)).context["report"]

    baseline, twin, best = report.entries.values()
    assert [report.duel(best, each).lead.value for each in (baseline, twin)] == [25, 25]


def test_a_judge_that_is_given_fewer_rows_drops_the_readings_beyond_them(
    owner, finished, provider, judge_says
):
    judge_says(lambda request: refuses(401))
    address = finished(numbered(10), **JUDGE)
    judge_says(prefers("Lima"))

    owner.post(f"{address}grade/", JUDGE | {"judge_rows": 2})
    drive_all()

    assert len(provider.requests_to("delta")) == 6 + 2 * 2


def test_a_pick_still_counts_once_a_later_model_is_judged_against_the_baseline(
    owner, user, finished, judge_says, judge
):
    judge_says(prefers("Lima"))
    address = finished("One?", **JUDGE)
    judge(address, 1, "alpha")
    owner.post(f"{address}add/", {"model": "local/gamma"})
    owner.post(f"{address}start/")
    drive_all()

    judge(address, 1, "gamma")

    assert sorted(pick.winners[0].model_id for pick in picks_of(user)) == ["alpha", "gamma"]


def test_the_accounts_download_keeps_back_a_lone_answers_verdict_too(user, finished, judge_says, judge):
    judge_says(lambda request: Says('{"reason": "So.", "passes": true}'))
    address = finished("One?", ["alpha"], **JUDGE)
    [grades] = [table for table in EXPORTED if table.label == "arena.Grade"]
    assert [list(row) for row in grades.rows(user)] == [["id"]]

    judge(address, 1, "alpha")

    assert [row["score"] for row in grades.rows(user)] == [1]


def test_a_prompts_page_tells_the_owners_verdict_from_the_judges(owner, draft, judge_says):
    judge_says(prefers("Lima"))
    address = draft(**JUDGE)
    owner.post(f"{address}start/")
    drive_all()
    judge_the_sample(owner, address, lambda shown: "tie")

    page = owner.get(f"{address}1/").text

    assert "Tie, you say" in page
    assert "The judge, reading it first: it lost." in page
    assert "The judge, reading it second: it lost." in page
