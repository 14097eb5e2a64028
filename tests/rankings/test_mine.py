import csv

import pytest
from django.db import transaction

from arena.locks import delete_with_room
from rankings import pictures
from rankings.bargains import bargains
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
    assert "nothing is cheaper" in page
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

    records = {
        row.entrant.model: {rival.removeprefix("my-custom/"): record for rival, record in row.records.items()}
        for row in shown(user).values()
    }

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
    with transaction.atomic():
        endings.halt(reply.run, drivers.DONE)

    assert shown(user) == {}


def test_a_poor_copy_of_a_model_does_not_drag_down_its_other_route(user, owner):
    hosted, copy = costing("groq/llama-3.3-70b-versatile", 5), costing("ollama/llama3.3:70b", 0)
    for _ in range(6):
        pick(user, hosted, costing("openai/rival", 3))
        pick(user, costing("openai/rival", 3), copy)
        pick(user, costing("openai/rival", 3), copy)
    for _ in range(4):
        pick(user, hosted, copy)
    run_jobs()

    rows = csv.DictReader(owner.get("/leaderboard/mine/export.csv").text.splitlines())

    assert [(row["model"], row["route"], row["cost_usd"]) for row in rows] == [
        ("llama-3.3-70b", "my-groq/llama-3.3-70b-versatile", "0.05"),
        ("rival", "my-openai/rival", "0.03"),
        ("llama-3.3-70b", "my-ollama/llama3.3:70b", "0"),
    ]


def test_each_setting_of_a_model_is_an_entrant(user):
    start = "You are a careful editor who answers in plain words. "
    settings = [{"temperature": 0}, {"effort": "high"}, {"system_prompt": "Be brief."}]
    settings += [{"system_prompt": start * 3 + end} for end in ("Be brief.", "Be thorough.")]
    for each in settings:
        pick(user, ("custom/alpha", {"settings": each}), "custom/alpha")

    rows = shown(user)

    assert len(rows) == 6
    assert rows["my-custom/alpha"].record == [0, 5, 0]
    assert {"temperature 0", "high effort", "system prompt “Be brief.”"} < {
        row.entrant.settings for row in rows.values()
    }


def test_a_base_model_and_its_instruct_version_are_two_entrants(user):
    pick(user, "together/meta-llama/Llama-3.1-8B-Instruct", "together/meta-llama/Llama-3.1-8B")

    assert [row.entrant.model for row in shown(user).values()] == [
        "llama-3.1-8b-instruct",
        "llama-3.1-8b-base",
    ]


def test_renaming_a_connection_splits_no_row(user, local):
    for name in "before", "local":
        pick(user, ("custom/alpha", {"connection": local, "connection_name": name}), "custom/beta")

    assert shown(user)["local/alpha"].record == [2, 0, 0]


def test_matching_a_leader_that_mostly_fails_is_not_good_enough():
    cheap = row(1080, 1)
    cheap.all_bad = 150

    assert [each.verdict for each in bargains([row(1100, 10), cheap])] == ["bad"]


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
