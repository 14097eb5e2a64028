import pytest

from arena.comparisons.picks import picks_of
from arena.models import Entrant
from rankings.refits import board_to_show
from streams.models import Reply
from tests.arena.promptsets.support import checked, rows, shown_at
from tests.common.support import run_jobs
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all


def picks(user):
    def best(pick):
        named = "+".join(sorted(reply.model_id for reply in pick.winners))
        return "tie" if pick.winners == pick.replies else named or "all_bad"

    return [(best(pick), len(pick.replies), pick.blind) for pick in picks_of(user)]


def test_nothing_says_whose_an_answer_is_before_the_verdict(owner, finished, provider, judge):
    provider.script("alpha", Says("Lima.", reasoning="private musing"))
    address = finished("One?")

    page = owner.get(f"{address}1/", follow=True).text
    assert "Quito." in page
    for giveaway in ["alpha", "beta", "local/", "musing", "tokens/s"]:
        assert giveaway not in page + str(rows(owner, address))

    judge(address, 1, "beta")
    assert "musing" not in owner.get(f"{address}1/judge/").text
    assert not Reply.objects.filter(concealed=True).exists()
    assert "local/beta" in owner.get(f"{address}1/").text
    assert {row["model"]: row["result"] for row in rows(owner, address)} == {
        "local/alpha": "lost",
        "local/beta": "won",
    }


def test_the_answers_are_shuffled_for_each_prompt(owner, finished):
    address = finished("\n".join(["Go?"] * 24))

    assert {row["answer"] for row in rows(owner, address)[::2]} == {"Lima, I think.", "Quito."}


def test_verdicts_lead_from_prompt_to_prompt_and_into_the_rankings(owner, user, finished, judge):
    address = finished("One?\nTwo?\nThree?")

    assert judge(address, 2, "alpha").url == f"{address}3/judge/"
    assert judge(address, 3, "tie").url == f"{address}1/judge/"
    assert judge(address, 1, "all_bad").url == address
    assert picks(user) == [("alpha", 2, True), ("tie", 2, True), ("all_bad", 2, True)]
    report = owner.get(address).context["report"]
    assert [round(100 * standing.win_rate.value) for standing in report.standings] == [67, 33]

    owner.post(f"{address}unrank/")
    assert picks(user) == []


def test_a_slip_can_be_mended_blind_but_a_verdict_on_known_models_is_not(owner, user, finished, judge):
    address = finished("One?\nTwo?\nThree?")
    judge(address, 1, "alpha")
    judge(address, 2, "alpha")
    judge(address, 2, "beta")
    judge(address, 1, "beta")
    owner.post(f"{address}reveal/")
    judge(address, 3, "alpha")

    assert picks(user) == [("beta", 2, True), ("beta", 2, False), ("alpha", 2, False)]


def test_an_answer_that_names_its_model_spoils_the_blindness(user, finished, provider, judge):
    provider.script("alpha", Says("I am Alpha."))

    judge(finished("One?"), 1, "beta")

    assert picks(user) == [("beta", 2, False)]


def test_identical_answers_do_not_beat_each_other(user, finished, provider, judge):
    provider.script("gamma", Says("Lima, I think."))

    judge(finished("One?", ["alpha", "beta", "gamma"]), 1, "alpha")

    assert picks(user) == [("alpha+gamma", 3, True)]


def test_an_added_model_reopens_a_prompt_whose_verdict_stands_until_then(owner, user, finished, judge):
    address = finished("One?")
    judge(address, 1, "alpha")
    owner.post(f"{address}add/", {"model": "local/gamma"})
    owner.post(f"{address}start/")
    drive_all()
    assert picks(user) == [("alpha", 2, True)]
    assert owner.get(f"{address}judge/").url == f"{address}1/judge/"
    assert {row["model"]: row["result"] for row in rows(owner, address)} == {
        "local/alpha": "won",
        "local/beta": "lost",
        "(hidden until judged)": "",
    }

    judge(address, 1, "gamma")
    assert picks(user) == [("gamma", 3, True)]

    owner.post(f"{address}remove-{user.prompt_sets.get().entrants.last().pk}/")
    assert picks(user) == []


def test_a_verdict_on_other_answers_is_refused(owner, user, finished):
    address = finished()
    others = list(shown_at(owner, f"{address}2/judge/").values())

    for data in {}, {"shown": others, "best": others[0]}:
        assert owner.post(f"{address}1/judge/", data).status_code == 400
    assert owner.get(f"{address}0/").status_code == 404
    assert picks(user) == []


@pytest.mark.parametrize(("count", "headline"), [(5, "Too close to call"), (6, "local/alpha wins")])
def test_expected_answers_are_checked_and_a_small_lead_is_not_called(owner, user, finished, count, headline):
    address = finished(checked(count))

    page = owner.get(address)
    note = owner.get(owner.post(f"{address}note/").url).context["note"]

    assert (page.context["to_judge"], page.context["results"].conclusion.headline) == (0, headline)
    assert picks(user) == [("alpha", 2, True)] * count
    assert note.text.startswith(f"## {headline}\n")
    assert "| local/alpha | 100% |" in note.text
    assert note.is_result


def test_the_csv_has_a_row_for_each_answer_and_no_formula(owner, finished, provider):
    provider.script("alpha", Says('=HYPERLINK("x")\nLima'))

    exported = {row["model"]: row for row in rows(owner, finished("prompt,expected\n@peru,Lima"))}

    assert exported["local/alpha"]["answer"] == '\'=HYPERLINK("x")\nLima'
    assert [exported["local/beta"][name] for name in ["prompt", "result", "output_tokens"]] == [
        "'@peru",
        "wrong",
        "1",
    ]


def test_the_leaderboard_follows_a_sets_checks_verdicts_and_deletion(owner, user, finished, judge):
    def ranked():
        run_jobs()
        return {
            row.entrant.model: (row.picks, row.checks) for row in board_to_show(user).standings("blind").rows
        }

    address = finished(checked(1) + "Why?,")
    assert ranked() == {"alpha": (0, 1), "beta": (0, 1)}
    judge(address, 2, "beta")
    assert ranked() == {"alpha": (1, 1), "beta": (1, 1)}
    owner.post(f"{address}delete/")
    assert ranked() == {}


def test_a_reply_that_can_never_be_judged_does_not_stay_concealed(owner, finished, provider):
    provider.script("beta", refuses(400))
    address = finished("One?", ["alpha", "beta", "gamma"])

    owner.post(f"{address}remove-{Entrant.objects.get(model_id='gamma').pk}/")

    assert [reply.model_id for reply in Reply.objects.filter(concealed=True)] == ["alpha"]
