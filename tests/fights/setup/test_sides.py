import json
from decimal import Decimal

import pytest

from fights.models import Fight
from fights.record.stances import stated_position
from fights.setup.topics import SUGGESTED
from streams.models import Charge, Reply
from tests.fights.support import MODELS, Staged, card, said_in, stage
from tests.support.forms import fight_form
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

pytestmark = pytest.mark.usefixtures("local")
A, B = MODELS[:2]


def sides(fight):
    return [each["side"] for each in fight.export()["fighters"]]


def proposing(*proposed, first=1, **options):
    return Says(
        json.dumps({f"side_{number}": side for number, side in enumerate(proposed, first)}), **options
    )


def test_the_orders_are_the_same_whatever_the_grammar_of_the_question(owner, provider):
    topics = [
        "Postgres vs Kafka",
        "Design our job queue",
        "What ended Rome?",
        "Tabs or spaces?",
        "猫か犬か？",
    ]
    for topic in topics:
        draft = stage(owner, topic=topic, max_rounds=1)
        assert sides(draft) == ["", ""]
        draft.run()

    asked = {said_in(each).replace(topic, "") for each, topic in zip(provider.requests, topics, strict=True)}
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("opening", "position"),
    [
        ("**Use Postgres.**\n\nIt is there already.", "Use Postgres."),
        ("## Opening statement\n\n**Rome ran out of money**\nFirst, tax.", "Rome ran out of money"),
        (
            "Rome fell for want of 2.5 million taxpayers. " + "More. " * 60,
            "Rome fell for want of 2.5 million taxpayers.",
        ),
        ("罗马亡于财政崩溃而非蛮族。" + "其次如此。" * 60, "罗马亡于财政崩溃而非蛮族。"),
        ("Tea", "Tea"),
        ("x" * 5000, "x" * 199 + "…"),
        ("---", ""),
        ("**Position:** Keep the queue in Postgres.", "Keep the queue in Postgres."),
    ],
    ids=range(8),
)
def test_a_position_is_the_first_line_of_an_opening(opening, position):
    assert stated_position(opening) == position


def test_fighters_judges_readers_and_a_rematch_get_the_side_that_each_took(owner, provider):
    taken = ["Use Postgres.", "Use Kafka."]
    for model, side in zip(["alpha", "beta"], taken, strict=True):
        provider.script(model, Says(f"**{side}**\n\nA reason."))
    provider.script("delta", *[card(5, 5)] * 3)
    fight = stage(
        owner, topic="Postgres vs Kafka", mode="refereed", referee_model="local/delta", max_rounds=4
    )

    fight.post("publish")

    fight.run()

    assert sides(fight) == taken
    assert fight.url in owner.get("/feed/?q=use").text
    assert "Your position: Use Kafka." in said_in(provider.requests_to("beta")[-1])
    assert all(f"position:\n> {side}" in said_in(provider.requests_to("delta")[-1]) for side in taken)
    assert "(local/beta): Use Kafka." in owner.get(f"{fight.url}export.md").text
    rematch = Staged(owner, fight.post("rematch")["Location"])
    assert sides(rematch) == taken
    rematch.run()
    assert "More than the sides changed" not in fight.page()


def test_in_a_bracket_each_match_has_its_own_sides(owner, provider):
    provider.script("beta", Says("In the semi-final, tea."), Says("In the final, coffee."))
    provider.script("delta", *[card(5, 5)] * 4)

    stage(owner, *MODELS, mode="tournament", referee_model="local/delta", max_rounds=2).run()

    semi_final, _, final, _ = map(said_in, provider.requests_to("delta"))
    assert "position:\n> In the semi-final, tea." in semi_final
    assert "position:\n> In the final, coffee." in final


@pytest.mark.parametrize(("mode", "together"), [("free-for-all", 12), ("hot-seat", 11)])
def test_those_who_open_together_are_each_dealt_something_else(owner, provider, mode, together):
    stage(owner, *[A] * 12, mode=mode, max_rounds=13 - together).run()

    orders = [request.body["messages"][-1]["content"] for request in provider.requests[-together:]]
    for kind in ["If there are set answers", "If the question is open"]:
        assert len({line for each in orders for line in each.splitlines() if kind in line}) == together


def test_a_bare_for_or_against_is_kept_and_explained(owner, provider):
    pair = [{"model": A, "position": "For"}, {"model": B, "position": "Against"}]
    fight = stage(owner, *pair, max_rounds=2)

    fight.run()

    assert sides(fight) == ["For", "Against"]
    assert "Your position: Against (you disagree" in said_in(provider.requests[1])


@pytest.mark.parametrize("topic", SUGGESTED)
def test_a_starter_brings_its_sides_unless_one_is_typed(owner, topic):
    assert sides(stage(owner, topic=topic)) == SUGGESTED[topic][:2]
    assert sides(stage(owner, *[A] * 5, topic=topic)) == [*SUGGESTED[topic], ""]
    assert sides(stage(owner, A, {"model": B, "position": "Mine"}, topic=topic)) == ["", "Mine"]


def test_proposed_sides_fill_the_blanks_and_come_out_of_the_budget(owner, stranger, provider):
    provider.script("paid", proposing("Use <Kafka>.", first=2, usage=(100, 50)))
    fight = stage(owner, {"model": "local/paid", "position": "Use Postgres."}, B, budget_usd=10)
    assert "Proposing is one call" in fight.page()

    fight.post("sides")
    export = fight.run("sides")

    assert sides(fight) == ["Use Postgres.", "Use <Kafka>."]
    assert (export["status"], Decimal(export["cost_usd"])) == ("draft", Decimal("0.2"))
    assert "> Use Postgres." in said_in(*provider.requests)
    reply = Charge.objects.get().reply
    address = f"{fight.url}prompts/{reply.pk}/"
    assert address in fight.page()
    assert "Use &lt;Kafka&gt;." in fight.page()
    assert "You choose the sides" in owner.get(address).text
    assert stranger.get(address).status_code == 404
    assert "Every fighter has a side" in fight.post("sides", expect=409).text


@pytest.mark.parametrize(
    ("answers", "expected", "note"),
    [
        ([Says("Well."), proposing("Tea", "Coffee")], ["Tea", "Coffee"], "was asked for sides"),
        ([proposing("Tea", "tea"), proposing("Tea", " ")], ["", ""], "no usable sides"),
        ([refuses(401)], ["", ""], "No sides were proposed"),
    ],
)
def test_a_proposal_is_asked_for_twice_at_most(owner, provider, answers, expected, note):
    provider.script("alpha", *answers)
    fight = stage(owner)

    fight.run("sides")

    assert (sides(fight), len(provider.requests)) == (expected, len(answers))
    assert note in fight.page()


def test_a_proposal_that_was_lost_with_its_worker_is_asked_again(owner, provider):
    provider.script("alpha", proposing("Tea", "Coffee"))
    fight = stage(owner)
    fight.post("sides")
    Reply.objects.update(status=Reply.Status.INTERRUPTED)

    drive_all()

    assert sides(fight) == ["Tea", "Coffee"]


def test_a_proposal_holds_up_start_and_gives_way_to_an_edit(owner, provider):
    fight = stage(owner)
    fight.post("sides")

    assert "being proposed" in fight.post("start", expect=409).text
    fight.run("edit", **fight_form(*MODELS))

    assert (sides(fight), provider.requests) == (["", "", ""], [])
    fight.run()
    fight.post("sides", expect=409)


def test_an_editor_that_was_open_does_not_wipe_proposed_sides_unawares(owner, provider):
    provider.script("alpha", proposing("Tea", "Coffee"))
    fight = stage(owner)
    version = owner.get(f"{fight.url}edit/").context["form"]["version"].value()
    fight.run("sides")

    response = owner.post(f"{fight.url}edit/", fight_form(version=version))

    assert "has changed since" in response.text
    assert sides(fight) == ["Tea", "Coffee"]


def test_a_proposal_that_the_budget_cannot_hold_is_refused(owner):
    fight = stage(owner, "local/paid", "local/paid", budget_usd="0.01")

    assert "No call can start" in fight.post("sides", expect=409).text
    assert not Fight.objects.get().run.orders.exists()
