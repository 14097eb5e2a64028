"""Branching a fight, and opening someone else's as a form."""

import pytest

from accounts.storage import shares_of
from fights.models import Claim, Fight
from fights.modes import MODES
from fights.public.ratings import unrated_fighters
from streams.engine.prompt_store import load_prompt
from streams.models import Charge, PromptPart
from tests.fights.ledger.debate import ANSWERS, TURNS, says
from tests.fights.memos.support import ONE_MODEL, playing
from tests.fights.support import MODELS, Staged, card, said_in, stage
from tests.support.provider import Says, refuses

pytestmark = pytest.mark.usefixtures("local")


def branch_of(fight, number):
    return Staged(fight.client, fight.post("branch", round=number).url)


def record(export, through):
    keys = {"turns": ["round", "fighter", "model", "text"], "cards": ["round", "model", "scores", "winner"]}
    return {
        kind: [[each[name] for name in names] for each in export[kind] if each["round"] <= through]
        for kind, names in keys.items()
    }


@pytest.fixture
def fought(owner, local):
    fight = stage(owner, "local/paid", "local/beta", max_rounds=4, budget_usd=20)
    fight.run()
    return fight


@pytest.mark.parametrize("mode", MODES)
def test_a_branch_keeps_the_rounds_so_far_and_fights_the_rest(owner, provider, mode):
    provider.script("delta", *[card(7, 4)] * 20)
    models = MODELS[: MODES[mode].fighter_counts[-1]]
    rounds = 2 if mode == "tournament" else 4
    fight = stage(owner, *models, mode=mode, max_rounds=rounds, referee_model="local/delta")
    whole, calls = fight.run(), len(provider.requests)

    branch = branch_of(fight, 2)

    copy = branch.export()
    assert (copy["status"], copy["branched_from"]) == ("paused", str(fight.row.pk))
    assert record(copy, 100) == record(whole, 2)
    assert len(provider.requests) == calls
    assert "Resume the branch" in branch.page()
    ended = branch.run("resume")
    assert (ended["stop_reason"], branch.spoken()) == (whole["stop_reason"], fight.spoken())
    assert len(ended["cards"]) == len(whole["cards"])
    assert record(ended, 2) == record(whole, 2)
    assert record(fight.export(), 100) == record(whole, 100)


def test_a_branch_is_free_and_private_with_a_budget_and_clock_of_its_own(fought, stranger):
    fought.post("publish")
    charges = Charge.objects.count()

    branch = branch_of(fought, 3)

    export, run = branch.export(), branch.row.run
    assert float(fought.export()["cost_usd"]) > 0
    assert (float(export["cost_usd"]), float(export["budget_usd"]), run.elapsed_ms) == (0, 20, 0)
    assert {(each["origin"], float(each["cost_usd"])) for each in export["turns"]} == {("copied", 0)}
    assert Charge.objects.count() == charges
    assert not run.replies.called().exists()
    assert stranger.get(branch.url).status_code == 404
    assert branch.url in fought.page()
    assert fought.url in branch.page()
    assert branch.url not in stranger.get(fought.url).text


def test_a_public_branch_does_not_lead_to_a_private_fight(fought, stranger):
    branch = branch_of(fought, 2)
    branch.post("publish")

    for address in ["", "export.json", "export.md"]:
        assert str(fought.row.pk) not in stranger.get(branch.url + address).text


@pytest.mark.parametrize(("number", "rounds"), [(2, 4), (4, 6)])
def test_models_are_changed_and_a_question_put_before_resuming(fought, provider, number, rounds):
    branch = branch_of(fought, number)
    assert "fighters/1/model/?stay_paused=on" in branch.page()

    for seat, model in enumerate(["local/alpha", "local/gamma"]):
        assert branch.run(f"fighters/{seat}/model", model=model, stay_paused="on")["status"] == "paused"
    branch.post("ask", question="At what price?")
    export = branch.run("resume")

    assert export["max_rounds"] == rounds
    assert [each["model"] for each in export["turns"]][-4:] == ["local/paid", "local/beta", *MODELS[::2]]
    assert "At what price?" in said_in(provider.requests_to("alpha")[0])


def test_only_the_questions_of_the_copied_rounds_go_along(fought):
    fought.run("more", rounds=2, question="First?")
    fought.run("more", rounds=2, question="Second?")

    assert [each["text"] for each in branch_of(fought, 6).export()["questions"]] == ["First?"]


def test_copied_rounds_count_toward_the_hard_limit(fought):
    branch = branch_of(fought, 4)
    branch.run("resume")

    assert "94 more rounds" in branch.post("more", expect=400, rounds=95).text


def test_either_fight_can_be_deleted_and_every_prompt_stays(owner, provider):
    provider.script("alpha", *[Says(f"Point {number}.") for number in range(8)])
    fight = stage(owner, max_rounds=16)
    fight.run()
    branch_of(fight, 3).post("delete")
    prompts = [load_prompt(each) for each in fight.row.run.replies.order_by("attempt__turn__round")]
    branch = branch_of(fight, 13)

    fight.post("delete")

    copies = branch.row.run.replies.order_by("attempt__turn__round")
    assert [load_prompt(each) for each in copies] == prompts[:13]
    assert not any(b"Point 7." in bytes(part.content) for part in PromptPart.objects.all())
    export = branch.run("resume")
    assert (export["branched_from"], export["branched_at_round"], len(export["turns"])) == (None, 13, 16)


def test_a_fighter_who_failed_and_left_is_back(owner, provider):
    provider.script("beta", refuses(401))
    fight = stage(owner, max_rounds=2)
    fight.run()
    assert fight.run("fighters/1/drop")["stop_reason"] == "failed"

    branch = branch_of(fight, 2)

    assert branch.run("resume")["stop_reason"] == "max_rounds"
    assert branch.spoken() == [(1, "Red"), (2, "Blue")]


def test_the_owner_tries_a_turn_again_in_a_branch(owner):
    fight = stage(owner, "me", "local/beta", max_rounds=3)
    fight.run()
    fight.run("speak", text="Tea.")
    fight.run("speak", text="A poor answer.")

    branch = branch_of(fight, 2)
    assert branch.run("resume")["pause_reason"] == "your_turn"
    turns = branch.run("speak", text="A better one.", round=3)["turns"]

    assert [each["origin"] for each in turns] == ["typed", "copied", "typed"]
    assert turns[-1]["text"] == "A better one."


@pytest.mark.parametrize("number", ["", "x", 0, -1, 5, 10**30])
def test_a_round_that_was_not_fought_is_refused(fought, number):
    fought.post("branch", expect=400, round=number)

    assert Fight.objects.count() == 1


def test_a_draft_has_nothing_to_branch(owner):
    stage(owner).post("branch", expect=409, round=1)


def test_a_branch_counts_in_the_storage_quota(fought, user, settings):
    settings.STORAGE_BYTES = sum(share.size for share in shares_of(user.pk)) + 3000

    assert "storage quota" in fought.post("branch", expect=400, round=4).text
    assert Fight.objects.count() == 1


def test_a_reader_opens_a_public_fight_with_their_own_models(owner, stranger, provider):
    theirs = {"model": "local/alpha", "name": "Pro", "position": "Tea", "temperature": "0.37"}
    fight = stage(owner, theirs, "me", mode="refereed", referee_model="local/delta", budget_usd="1.23")
    stranger.post("/providers/new/", {"vendor": "custom", "name": "mine", "base_url": provider.url})
    assert stranger.get(f"{fight.url}copy/").status_code == 404
    fight.post("publish")

    response = stranger.get(f"{fight.url}copy/")

    form, fighters = response.context["form"], response.context["fighters"]
    assert (form["topic"].value(), form["mode"].value()) == ("Tea beats coffee.", "refereed")
    assert (fighters[0]["name"].value(), fighters[0]["position"].value()) == ("Pro", "Tea")
    assert all(each["model"].value().startswith("mine/") for each in fighters)
    assert not any(private in response.text for private in ["local/", "0.37", "1.23"])


def test_a_branch_shows_what_the_rest_may_cost(fought):
    assert "Worst case" in branch_of(fought, 2).page()


def test_a_branch_of_a_bracket_keeps_its_upsets(owner, provider):
    provider.script("delta", *[card(2, 9), card(9, 2)] * 3)
    fight = stage(owner, *MODELS, mode="tournament", max_rounds=2, referee_model="local/delta")
    whole = fight.run()

    for number in range(1, 5):
        assert "Resume the branch" in branch_of(fight, number).page()
    assert branch_of(fight, 4).run("resume")["matches"] == whole["matches"]


def test_a_branch_has_the_set_ups_choices_and_a_panel_of_its_own(owner, provider):
    provider.script("delta", *[card(7, 4)] * 4)
    fight = stage(
        owner, "me", "local/beta", max_rounds=2, length="brief", criteria="Wit.", judge_model="local/delta"
    )
    fight.run()
    fight.run("speak", text="Tea.")

    branch = branch_of(fight, 1)

    assert (branch.row.length, branch.row.criteria) == ("brief", "Wit.")
    verdict = branch.run("resume")["verdict"]
    assert [each["model"] for each in verdict["judges"]] == ["local/delta"]
    assert len(provider.requests_to("delta")) == 4


def test_a_live_ledger_goes_on_from_the_copied_rounds(owner, provider):
    provider.script("alpha", *map(Says, [TURNS[0], TURNS[2], TURNS[2]]))
    provider.script("beta", *map(Says, [TURNS[1], TURNS[3], TURNS[3]]))
    provider.script("gamma", *ANSWERS, *ANSWERS[2:])
    fight = stage(owner, max_rounds=4, ledger_model="local/gamma")
    whole = fight.run()["ledger"]["claims"]

    branch = branch_of(fight, 2)
    fight.post("delete")

    fates = [each["standing"] for each in branch.export()["ledger"]["claims"]]
    assert list(Claim.objects.order_by("pk").values_list("fate", flat=True)) == fates
    assert fates != [each["standing"] for each in whole[:4]]
    ended = branch.run("resume")["ledger"]["claims"]
    assert [(each["fate"], each["moves"]) for each in ended] == [
        (each["fate"], each["moves"]) for each in whole
    ]
    assert len(provider.requests_to("gamma")) == 6


def test_the_ledger_reads_a_turn_that_a_branch_adds_to_an_unfinished_round(owner, provider):
    provider.script("alpha", Says(TURNS[0]))
    provider.script("beta", Says(TURNS[1]))
    provider.script("gamma", refuses(401), Says(TURNS[2]))
    provider.script("delta", *[says()] * 5)
    fight = stage(owner, *MODELS, mode="free-for-all", max_rounds=2, ledger_model="local/delta")
    fight.run()
    fight.run("stop")
    assert fight.run("ledger", model="local/delta")["ledger"]["rounds_read"] == 1

    branch = branch_of(fight, 1)
    branch.run("resume")

    assert branch.row.ledgers.get().readings.filter(attempt__turn__round=1, result="read").count() == 3


def test_a_new_branch_can_have_another_ledger_judge_and_memo_writer(owner, provider):
    playing(provider)
    argue = provider.default
    provider.default = lambda request: says() if "You keep the ledger" in said_in(request) else argue(request)
    models = dict.fromkeys(["ledger_model", "judge_model", "memo_model"], "local/gamma")
    fight = stage(owner, *ONE_MODEL, max_rounds=3, **models)
    fight.run()
    branch, before = branch_of(fight, 2), len(provider.requests_to("gamma"))

    for number in [1, 2, 3]:
        assert f"{branch.url}orders/{number}/model/" in branch.page()
        branch.post(f"orders/{number}/model", model="local/delta")
    branch.post("orders/4/model", expect=404, model="local/delta")
    branch.post("orders/1/model", expect=400, model="nowhere/alpha")
    export = branch.run("resume")

    used = [export["ledger"], *export["verdict"]["judges"], export["memo"]]
    assert [each["model"] for each in used] == ["local/delta"] * 3
    assert len(provider.requests_to("gamma")) == before
    assert len(provider.requests_to("delta")) == 3 + 2 + 1  # Each turn, both readings, and the memo.
    assert fight.export()["ledger"]["model"] == "local/gamma"
    for started in [fight, branch]:
        started.post("orders/1/model", expect=409, model="local/beta")


def test_a_branch_is_not_rated_even_when_its_fight_is_gone(fought):
    branch = branch_of(fought, 2)
    branch.run("resume")
    branch.post("publish")
    fought.post("delete")

    assert ["branch" in why for why in unrated_fighters([branch.row]).values()] == [True, True]
