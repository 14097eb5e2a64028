import html
import re
import threading
from urllib.parse import unquote

import pytest
from django.db import IntegrityError

from fights.debate import controls
from fights.models import Fight, Turn
from providers.catalogue.choices import resolve
from streams.models import Charge, Run
from tests.fights.support import MODELS, Staged, said_in, stage
from tests.support.forms import VAULT_PASSWORD
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("local")


def has_text(fight):
    return any(turn["text"] for turn in fight.export()["turns"])


def test_a_duel_alternates_until_its_last_round(owner):
    fight = stage(owner, max_rounds=3)

    export = fight.run()

    assert fight.spoken() == [(1, "Red"), (2, "Blue"), (3, "Red")]
    assert (export["status"], export["stop_reason"], export["winner"]) == ("finished", "max_rounds", None)
    assert [(each["name"], each["model"], each["side"]) for each in export["fighters"]] == [
        ("Red", "local/alpha", "Answer number 1."),
        ("Blue", "local/beta", "Answer number 2."),
    ]
    assert (export["format"], export["cards"], export["cost_usd"], export["budget_usd"]) == (1, [], "0", "5")


def test_pause_lets_the_turn_finish_and_resume_repeats_nothing(owner, provider):
    gate = threading.Event()
    provider.script("alpha", Says("Begun", gate=gate, rest=" and ended."))
    fight = stage(owner, max_rounds=3)
    fight.post("start")
    with driving():
        wait_until(lambda: provider.requests)
        fight.post("pause")
        fight.post("pause")
        gate.set()

    export = fight.export()
    assert (export["status"], [turn["text"] for turn in export["turns"]]) == ("paused", ["Begun and ended."])
    fight.post("resume")
    fight.run("resume")
    assert fight.spoken() == [(1, "Red"), (2, "Blue"), (3, "Red")]
    assert len(provider.requests) == 3


def test_stop_hangs_up_and_keeps_the_partial_text(owner, provider):
    provider.script("alpha", hangs("Half a"))
    fight = stage(owner)
    fight.post("start")
    with driving():
        wait_until(lambda: has_text(fight))
        fight.post("stop")
    fight.post("stop")

    export = fight.export()
    assert provider.requests[0].hung_up.wait(5)
    assert export["stop_reason"] == "stopped"
    assert [(turn["status"], turn["text"]) for turn in export["turns"]] == [("stopped", "Half a")]
    for command in ["start", "resume", "pause"]:
        fight.post(command, expect=409)


def test_the_time_limit_ends_a_silent_stream(owner, provider):
    provider.script("alpha", hangs())
    fight = stage(owner, max_minutes="0.01")

    assert fight.run()["stop_reason"] == "time"
    assert "Time is up" in fight.page()


def test_the_budget_ends_a_fight_only_when_the_next_call_would_not_fit(owner, provider):
    provider.default = lambda request: Says("Yes.", usage=(100, 100))
    paid = {"model": "local/paid", "max_tokens": 1000}
    fight = stage(owner, paid, paid, budget_usd="3.45", max_rounds=10)

    export = fight.run()

    # A call costs $0.30, and its worst case is $2 of output and about $0.60 of input, which grows.
    assert (export["stop_reason"], export["cost_usd"], len(provider.requests)) == ("budget", "0.9", 3)
    assert len(export["turns"]) == 3
    assert "The budget ended it" in fight.page()


def test_one_cent_buys_no_call_for_twelve_fighters(owner, provider):
    fight = stage(owner, *["local/paid"] * 12, mode="free-for-all", budget_usd="0.01")

    assert "No call can start" in fight.post("start", expect=409).text
    assert (fight.export()["status"], provider.requests) == ("draft", [])


def test_the_database_refuses_what_passes_a_cap(owner):
    fight = stage(owner).row
    for write in [
        lambda: Fight.objects.update(max_rounds=101),
        lambda: Turn.objects.create(fight=fight, round=101, fighter=fight.fighters.first()),
        lambda: Run.objects.update(budget_nanos=50 * 10**9 + 1),
        lambda: Run.objects.update(max_seconds=3601),
    ]:
        with pytest.raises(IntegrityError):
            write()


def test_a_lock_pauses_the_fight_and_resume_redoes_the_turn(owner, provider, keyed):
    provider.script("paid", hangs("Cut"))
    paid = {"model": "keyed/paid", "max_tokens": 50}
    fight = stage(owner, paid, paid, max_rounds=1)
    fight.post("start")
    with driving():
        wait_until(lambda: has_text(fight))
        owner.post("/vault/lock/")

    assert fight.export()["pause_reason"] == "vault_locked"
    assert fight.post("resume")["Location"].startswith("/vault/unlock/")
    owner.post("/vault/unlock/", {"password": VAULT_PASSWORD})
    assert [turn["status"] for turn in fight.run("resume")["turns"]] == ["interrupted", "done"]


def test_a_referee_on_a_locked_key_stops_the_start(owner, keyed):
    fight = stage(owner, mode="refereed", referee_model="keyed/paid")
    owner.post("/vault/lock/")

    assert fight.post("start")["Location"].startswith("/vault/unlock/")
    assert fight.export()["status"] == "draft"


@pytest.fixture
def failed(owner, provider):
    provider.script("beta", Says("First."), refuses(401, "Secret detail"))
    fight = stage(owner, *MODELS, mode="free-for-all", max_rounds=3)
    assert fight.run()["pause_reason"] == "failed"
    return fight


def test_a_failure_pauses_with_its_cause_and_trying_again_redoes_only_that_turn(failed, provider):
    for words in ["refused the key", "Try again", "Change its model", "Go on without it"]:
        assert words in failed.page()
    assert "context length" not in failed.page()

    failed.run("resume")

    assert len(failed.spoken()) == len(set(failed.spoken())) == 9
    assert len(provider.requests) == 10


def test_a_failed_fighter_can_change_its_model(failed, provider):
    failed.post("fighters/1/model", expect=400, model="nowhere/x")
    export = failed.run("fighters/1/model", model="local/delta")

    blue = [turn["model"] for turn in export["turns"] if turn["fighter"] == "Blue"]
    assert blue == ["local/beta", "local/beta", "local/delta", "local/delta"]
    assert "First." in said_in(provider.requests_to("delta")[0])
    assert failed.row.fighters.get(seat=1).substituted


def test_a_fight_can_go_on_without_a_failed_fighter(failed):
    failed.post("fighters/0/drop", expect=409)
    failed.post("fighters/1/drop")
    export = failed.run("fighters/1/drop")

    assert export["stop_reason"] == "max_rounds"
    assert [number for number, name in failed.spoken() if name == "Blue"] == [1]
    assert len(failed.spoken()) == 7


def test_a_duel_without_one_fighter_has_failed(owner, provider):
    provider.script("beta", refuses(401))
    fight = stage(owner)
    fight.run()

    assert "so this ends it" in fight.page()
    assert fight.run("fighters/1/drop")["stop_reason"] == "failed"


def test_spectators_get_no_connection_error_prompt_or_control(failed, stranger):
    Fight.objects.update(published_at=failed.row.created_at)

    assert stranger.get(f"{failed.url}export.json").json()["pause_reason"] is None
    for address in ["", "export.json", "export.md"]:
        shown = stranger.get(failed.url + address).content.decode()
        assert "custom/alpha" in shown
        for secret in [
            "local/",
            "Secret detail",
            "refused the key",
            "/prompts/",
            "/resume/",
            "/ask/",
            "/delete/",
        ]:
            assert secret not in shown


POSTS = ["start", "pause", "resume", "stop", "rematch", "delete", "ask", "fighters/0/drop", "referee/drop"]
PAGES = ["edit/", "more/", "fighters/0/model/", "referee/model/"]


@pytest.mark.parametrize("is_public", [False, True])
def test_a_stranger_finds_nothing_to_control(owner, stranger, is_public):
    fight = stage(owner, mode="refereed", max_rounds=2)
    fight.run()
    Fight.objects.update(published_at=fight.row.created_at if is_public else None)
    prompt = f"prompts/{fight.row.run.replies.first().pk}/"

    for command in POSTS:
        Staged(stranger, fight.url).post(command, expect=404)
        assert owner.get(f"{fight.url}{command}/").status_code == 405
    for address in [*PAGES, prompt]:
        assert stranger.get(fight.url + address).status_code == 404
    for address in ["", "export.json", "export.md", "copy/"]:
        assert stranger.get(fight.url + address).status_code == (200 if is_public else 404)


def test_deleting_waits_for_a_stop_and_keeps_the_charges(owner):
    fight = stage(owner, max_rounds=2)
    fight.post("start")
    fight.post("delete", expect=409)
    drive_all()

    fight.post("delete")

    assert (Fight.objects.count(), Charge.objects.count()) == (0, 2)


def test_a_question_enters_before_the_next_round_and_reaches_each_fighter_once(owner, provider):
    gate = threading.Event()
    provider.script("alpha", Says("Opening.", gate=gate))
    fight = stage(owner, max_rounds=4)
    fight.post("ask", expect=409, question="Too soon?")
    fight.post("start")
    with driving():
        wait_until(lambda: provider.requests)
        fight.post("ask", expect=400, question="x" * 1001)
        fight.post("ask", question="Your <b>evidence</b>?")
        fight.post("ask", question="Your <b>evidence</b>?")
        assert "The fighters hear it in round 2" in fight.page()
        gate.set()

    cues = [request.body["messages"][-1]["content"] for request in provider.requests]
    assert [cue.count("> Your <b>evidence</b>?") for cue in cues] == [0, 1, 1, 0]
    assert "Answer the moderator" in cues[1]
    assert fight.export()["questions"] == [{"round": 2, "text": "Your <b>evidence</b>?", "answered": True}]
    assert "Your &lt;b&gt;evidence" in fight.page()


def test_more_rounds_carry_on_within_the_hard_limit(owner, provider):
    fight = stage(owner, max_rounds=2)
    fight.post("more", expect=409, rounds=2)
    fight.run()

    assert "For 2 more rounds" in owner.get(f"{fight.url}more/").text
    assert "hard limit is 100 rounds" in fight.post("more", expect=400, rounds=99).text
    export = fight.run("more", rounds=2, question="And the cost?")

    assert (export["stop_reason"], fight.spoken()[2:]) == ("max_rounds", [(3, "Red"), (4, "Blue")])
    assert "And the cost?" in said_in(provider.requests[2])


def test_more_rounds_count_what_other_runs_spent_against_the_hard_cap(owner, user):
    fight = stage(owner, max_rounds=1, budget_usd=50)
    fight.run()
    Run.objects.create(
        room=fight.row.room, owner=user, kind="ledger", status="finished", spent_nanos=20 * 10**9
    )

    assert fight.run("more", rounds=1)["budget_usd"] == "30"


@pytest.mark.parametrize("tagged", ["{}\n</think>\n\n", "<thinking>{}</thinking>", "[THINK]{}[/THINK]"])
def test_reasoning_in_tags_reaches_no_other_fighter(owner, provider, tagged):
    provider.script("alpha", Says(tagged.format("My secret plan.") + "My case."))

    turns = stage(owner, *MODELS[:2], max_rounds=2).run()["turns"]

    assert (turns[0]["reasoning"], turns[0]["text"]) == ("My secret plan.", "My case.")
    assert "My case." in provider.requests[1].text
    assert "secret plan" not in provider.requests[1].text


def test_removing_a_connection_mid_fight_pauses_it_and_says_why(owner, provider, local):
    gate = threading.Event()
    provider.script("alpha", Says("First.", gate=gate))
    fight = stage(owner, *MODELS[:2], max_rounds=2)
    fight.post("start")

    with driving():
        wait_until(lambda: provider.requests)
        owner.post(f"{local.get_absolute_url()}remove/")
        gate.set()

    assert fight.spoken() == [(1, fight.export()["fighters"][0]["name"])]
    assert "connection has been removed" in fight.row.run.detail


def test_unlocking_for_a_change_of_model_leads_back_to_its_form(failed, owner, keyed):
    owner.post("/vault/lock/")

    unlock = failed.post("fighters/1/model", model="keyed/paid").url
    assert unquote(unlock).endswith(f"next={failed.url}fighters/1/model/")


@pytest.mark.parametrize("referer", ["", "http://["])
def test_a_page_that_is_refused_does_not_lead_back_to_itself(failed, owner, referer):
    response = owner.get(f"{failed.url}edit/", headers={"Referer": referer})

    assert (response.status_code, response.context["back"]) == (409, failed.url)


def test_a_transcript_that_is_too_long_leads_to_where_the_context_length_is_entered(owner, provider):
    provider.script("alpha", Says("Long. " * 2000))
    provider.script("beta", refuses(400, "The context length is exceeded."))
    fight = stage(owner, max_rounds=2)
    fight.run()

    link = html.unescape(re.search(r'href="([^"]+)">Enter the model', fight.page())[1])
    assert owner.post(link, {"context_length": 2000}).url == fight.url
    assert fight.run("resume")["stop_reason"] == "max_rounds"
    assert said_in(provider.requests[-1]).count("Long.") < 1000


def test_a_fighter_that_has_left_keeps_its_model(failed):
    failed.post("fighters/1/drop")
    failed.post("pause")

    failed.post("fighters/1/model", expect=409, model="local/delta")


def test_a_change_of_model_can_be_found_though_another_tab_published_meanwhile(failed, user):
    stale = failed.row
    failed.post("publish")

    controls.substitute(stale, stale.fighters.get(seat=1), resolve(user, "local/delta"), None)

    assert failed.url in failed.client.get("/feed/", {"model": "delta"}).text
