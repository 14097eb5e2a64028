"""A panel that is ordered with its fight."""

from dataclasses import replace
from decimal import Decimal

import pytest

from streams.figures import dollars
from streams.models import Charge, Run
from tests.fights.support import stage
from tests.fights.verdicts.test_panel import seat_judges
from tests.fights.verdicts.test_referee import SIDES
from tests.support.forms import fight_form
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

pytestmark = pytest.mark.usefixtures("local")
PAID = [side | {"model": "local/paid", "max_tokens": 200} for side in SIDES]


@pytest.fixture
def dear(local, provider):
    """Every fighter writes to its limit, and `gamma` is a judge that costs money."""
    local.corrections.create(model_id="gamma", input_price=200, output_price=400)
    provider.default = lambda request: Says("Plenty of words, 12 or so. " * 25, usage=(900, 200))
    seat_judges(provider, gamma="Tea")


def test_it_follows_the_fight_and_counts_in_its_cost(owner, provider, dear):
    fight = stage(owner, *SIDES, max_rounds=2, judge_model=["local/gamma", ""], criteria="Thrift")
    draft = fight.page()
    assert 'The panel, by <span class="model-name">local/gamma</span>: $' in draft
    assert "of the budget is set aside for it" in draft
    assert "custom/gamma" in draft  # As readers would see it.
    assert fight.export()["verdict"] is None

    fight.post("start")
    assert Run.objects.get(kind="panel").budget_nanos > 0
    drive_all()

    export = fight.export()
    assert (export["verdict"]["winner"], export["verdict"]["criteria"]) == ("Red", "Thrift")
    assert Decimal(export["cost_usd"]) == Decimal(export["verdict"]["cost_usd"]) > 0
    assert f"<b>{dollars(fight.row.spent_nanos)}</b> of" in fight.page()


def test_it_still_judges_when_the_money_ends_the_fight(owner, provider, dear):
    fight = stage(owner, *PAID, max_rounds=100, budget_usd=12, judge_model=["local/gamma"] * 2)
    assert "The budget will probably end it" in fight.page()
    judge = provider.default
    provider.default = lambda request: replace(judge(request), usage=(1500, 200))

    export = fight.run()

    assert (export["stop_reason"], export["verdict"]["agreement"]) == ("budget", "unanimous")
    assert Decimal(export["cost_usd"]) <= 12


def test_its_share_covers_the_holds_of_all_its_calls(owner, provider, dear):
    fighters = [{"model": "local/alpha"}] * 12
    stage(owner, *fighters, max_rounds=1, budget_usd=50, judge_model="local/gamma").run()

    holds = Charge.objects.filter(model_id="gamma").values_list("held_nanos", flat=True)

    assert len(holds) == 2
    assert sum(holds) <= Run.objects.get(kind="panel").budget_nanos < 1.5 * sum(holds)


def test_it_still_judges_when_time_ends_the_fight(owner, provider):
    seat_judges(provider, gamma="Tea")
    fight = stage(owner, *SIDES, max_rounds=4, judge_model="local/gamma")
    provider.script("alpha", Says("Tea is calmer."), refuses(401, "Away."))
    fight.run()
    fight.post("resume")
    Run.objects.filter(kind="fight").update(elapsed_ms=3_300_000)

    drive_all()

    assert (fight.export()["stop_reason"], len(provider.requests_to("gamma"))) == ("time", 2)


@pytest.mark.parametrize("ending", ["time", "stopped"])
def test_it_does_not_read_again_when_more_rounds_end_before_a_word(owner, provider, ending):
    seat_judges(provider, gamma="Tea")
    fight = stage(owner, *SIDES, max_rounds=2, judge_model="local/gamma")
    fight.run()
    fight.post("more", rounds=2)
    Run.objects.filter(kind="fight").update(elapsed_ms=3_300_000)
    if ending == "stopped":
        fight.post("stop")

    drive_all()

    export = fight.export()
    assert (export["stop_reason"], export["verdict"]["winner"]) == (ending, "Red")
    assert "has given both readings" in fight.post("verdict/resume", 409).text
    assert len(provider.requests_to("gamma")) == 2


def test_a_budget_too_small_for_it_does_not_start(owner, provider, dear):
    fight = stage(owner, *SIDES, budget_usd="0.5", judge_model="local/gamma")

    assert "No call can start" in fight.post("start", expect=409).text
    assert not Run.objects.filter(kind="panel").exists()


def test_more_rounds_renew_it_or_say_that_they_cannot(owner, provider, dear):
    fight = stage(owner, *SIDES, max_rounds=2, judge_model="local/gamma")
    fight.run()
    assert fight.run("more", rounds=2)["verdict"]["rounds_read"] == 4

    Run.objects.filter(kind="fight").update(budget_nanos=fight.row.spent_nanos + 1000)

    assert "will go without the panel" in owner.get(f"{fight.url}more/").text
    export = fight.run("more", rounds=2)
    assert (len(export["turns"]), export["verdict"]["rounds_read"]) == (6, 4)


def test_stop_ends_it_too_and_it_can_be_asked_afterwards(owner, provider):
    seat_judges(provider, gamma="Tea")
    fight = stage(owner, *SIDES, max_rounds=2, judge_model="local/gamma")
    fight.run()
    provider.script("beta", refuses(401, "Away."))
    fight.run("more", rounds=2)

    assert fight.run("stop")["verdict"]["winner"] == "Red"
    assert len(provider.requests_to("gamma")) == 2
    fight.run("verdict/resume")
    assert len(provider.requests_to("gamma")) == 4


def test_editing_copying_and_a_rematch_keep_it(owner):
    fight = stage(owner, *SIDES, judge_model=["local/gamma", "local/delta"], criteria="Thrift")
    rematch = fight.post("rematch")["Location"]

    for url in [f"{fight.url}edit/", f"{fight.url}copy/", f"{rematch}edit/"]:
        form = owner.get(url).context["form"]
        assert (form["judge_model"].value(), form["criteria"].value()) == (
            ["local/gamma", "local/delta"],
            "Thrift",
        )

    owner.post(f"{fight.url}edit/", fight_form())
    assert not fight.row.panels.exists()


@pytest.mark.parametrize(
    ("mode", "judges", "words"), [("tournament", 1, "has no panel"), ("relay", 6, "at most 5")]
)
def test_what_cannot_be_ordered_is_refused(owner, mode, judges, words):
    form = fight_form(*["local/alpha"] * 3, mode=mode, judge_model=["local/gamma"] * judges)

    response = owner.post("/fights/new/", form)

    assert (response.status_code, words in response.text) == (400, True)
    assert response.text.count('name="judge_model" value="local/gamma"') == judges


def test_it_follows_a_fight_that_has_a_live_ledger_too(owner, provider):
    seat_judges(provider, gamma="Tea")
    fight = stage(owner, *SIDES, max_rounds=2, judge_model="local/gamma", ledger_model="local/delta")

    export = fight.run()

    assert (export["verdict"]["winner"], bool(provider.requests_to("delta"))) == ("Red", True)


def test_after_a_panel_of_one_a_second_judge_is_proposed(owner, provider, dear):
    fight = stage(owner, *SIDES, max_rounds=2, judge_model=["local/gamma"])
    fight.run()

    proposed = owner.get(f"{fight.url}verdict/").context["form"].initial["model"]

    assert proposed == ["local/gamma", "local/delta"]
