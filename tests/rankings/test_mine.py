import csv

import pytest

from arena.locks import delete_with_room
from rankings import pictures
from rankings.bargains import bargains
from rankings.routes import Route, rival_routes
from rankings.standings import Row
from streams import drivers
from streams.engine import endings
from streams.models import Reply
from tests.common.support import run_jobs
from tests.rankings.support import pick, shown

CENT = 10**7


def costing(written, cents, **fields):
    return written, {"cost_nanos": cents * CENT} | fields


def test_free_models_get_no_plot_of_their_cost(user, owner):
    pick(user, costing("custom/alpha", 0), costing("custom/beta", 0, status="stopped"))
    run_jobs()

    page = owner.get("/leaderboard/mine/").text
    assert "nothing undercuts it" in page
    assert "cost-plot" not in page
    assert "cost unknown" not in page


def test_picks_are_rated_for_their_owner_alone(user, owner, stranger, client):
    pick(user, costing("custom/alpha", 2), costing("custom/beta", 0))
    run_jobs()

    assert "is free" in owner.get("/leaderboard/mine/").text
    for page in ["", "mine/", "export.csv", "mine/export.csv"]:
        assert "alpha" not in stranger.get(f"/leaderboard/{page}").text
    assert [client.get(f"/leaderboard/mine/{page}").status_code for page in ["", "export.csv"]] == [302, 302]


def test_the_blind_filter_keeps_only_blind_picks(user, owner):
    pick(user, "custom/alpha", "custom/beta")
    pick(user, "custom/gamma", "custom/beta", blind=True)
    run_jobs()

    rows = csv.DictReader(owner.get("/leaderboard/mine/export.csv?blind=1").text.splitlines())

    assert [(row["model"], row["wins"], row["losses"]) for row in rows] == [
        ("gamma", "1", "0"),
        ("beta", "0", "1"),
    ]
    assert "alpha" not in owner.get("/leaderboard/mine/?blind=1").text


def test_head_to_head_counts_the_winner_against_each_other_column(user):
    pick(user, "custom/alpha", "custom/beta", "custom/gamma", ("custom/delta", {"status": "failed"}))
    pick(user, "custom/alpha", "custom/beta", winner=None)

    records = {model: row.records for model, row in shown(user).items()}

    assert records == {
        "alpha": {"beta": [1, 0, 1], "gamma": [1, 0, 0]},
        "beta": {"alpha": [0, 1, 1]},
        "gamma": {"alpha": [0, 1, 0]},
    }


def test_an_answer_cut_short_does_not_make_its_model_look_cheap(user):
    pick(user, costing("custom/alpha", 2), costing("custom/beta", 1, status="stopped"))
    pick(user, costing("custom/alpha", 4), costing("custom/beta", 8))

    assert [row.cost_nanos for row in shown(user).values()] == [3 * CENT, 8 * CENT]


def test_deleting_a_chat_takes_its_pick_out(user):
    comparison = pick(user, "custom/alpha", "custom/beta")
    assert shown(user)

    delete_with_room(comparison.chat)

    assert shown(user) == {}


def test_a_winner_that_fails_after_the_pick_is_taken_out_when_its_run_ends(user):
    reply = pick(user, ("custom/alpha", {"status": "streaming"}), "custom/beta").winner.reply
    assert shown(user)

    Reply.objects.filter(pk=reply.pk).update(status="failed")
    endings.halt(reply.run, drivers.DONE)

    assert shown(user) == {}


def test_vendors_of_one_model_are_compared_on_speed_and_failures(user, owner, stranger):
    fast = {"first_token_ms": 200, "duration_ms": 1200, "output_tokens": 500}
    slow = {"first_token_ms": 900, "duration_ms": 2900, "output_tokens": 100}
    pick(user, ("groq/openai/gpt-oss-120b", fast), ("cerebras/gpt-oss-120b", slow), "custom/alone")
    pick(
        user,
        ("cerebras/gpt-oss-120b", {"status": "failed", "error_kind": "overloaded"}),
        ("groq/openai/gpt-oss-120b", {"status": "stopped"}),
        ("together/openai/gpt-oss-120b", {"concealed": True}),
    )

    routes = [
        Route("my-groq/openai/gpt-oss-120b", 1, 0, 200, 500),
        Route("my-cerebras/gpt-oss-120b", 2, 1, 900, 50),
    ]
    assert rival_routes(user) == [("gpt-oss-120b", routes)]
    assert "1 of 2" in owner.get("/leaderboard/mine/").text
    assert rival_routes(stranger.user) == []


def row(rating, cents, margin=40):
    cost = None if cents is None else int(cents * CENT)
    return Row(f"m{rating}", rating, margin, 50, True, margin_to_leader=margin, cost_nanos=cost)


@pytest.mark.parametrize(
    ("cheap", "verdict"), [(row(1080, 1), "good"), (row(900, 1), "behind"), (row(1050, 1, 200), "unsure")]
)
def test_the_cheap_one_is_judged_by_its_interval(cheap, verdict):
    found = bargains([row(1100, 10), row(1090, 20), cheap, row(800, 5)])

    assert [(each.row, each.cost_percent, each.verdict) for each in found] == [(cheap, 10, verdict)]


@pytest.mark.parametrize("costs", [[0, 0, 1], [0, 0.001, 5], [1, 1, None], [0.0000001, 1, 10**6]])
def test_the_plot_keeps_every_priced_model_inside_and_in_order(costs):
    plot = pictures.cost_plot([row(900 + 100 * place, cents) for place, cents in enumerate(costs)])

    xs, ys = [point.x for point in plot.points], [point.y for point in plot.points]
    assert len(xs) == len(costs) - costs.count(None)
    assert (xs, ys) == (sorted(xs), sorted(ys, reverse=True))
    assert all(0 <= place <= 100 for point in plot.points for place in [point.x, point.top, point.bottom])
