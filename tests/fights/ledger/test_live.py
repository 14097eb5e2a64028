"""A ledger that is ordered in the set-up, and kept as the fight runs."""

import re
import threading
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.utils import timezone

from common import locks
from fights.models import Claim, Ledger
from fights.modes import MODES
from providers.builtin import offer
from streams.engine import worker
from streams.models import Run
from tests.fights.ledger.debate import ANSWERS, IGNORES, TURNS, says
from tests.fights.support import MODELS, Staged, card, said_in, stage
from tests.streams.engine.test_lock_order import someone_waits_for_us
from tests.support.forms import fight_form
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until

ASTHMA = "Exhaust harms children"


def staged(owner, provider, reader="local/gamma", **fields):
    return stage(owner, **{"ledger_model": reader, "max_rounds": 4} | fields)


def speaking(provider, gate=None):
    """With a gate, the third speech stops halfway."""
    provider.script("alpha", Says(TURNS[0]), Says(TURNS[2][:20], rest=TURNS[2][20:], gate=gate))
    provider.script("beta", Says(TURNS[1]), Says(TURNS[3]))


def ledger_run():
    return Ledger.objects.get().run


def read_what_there_is():
    worker.drive(ledger_run().pk)


def standings(fight):
    return {claim["gist"]: claim["standing"] for claim in fight.export()["ledger"]["claims"]}


def press(fight, gist=ASTHMA, expect=302, **data):
    return fight.post(f"ledger/claims/{Claim.objects.get(gist=gist).pk}/press", expect, **data)


@pytest.fixture
def midway(owner, local, provider):
    """The third of four speeches is streaming, and the ledger has read the first two."""
    gate = threading.Event()
    speaking(provider, gate)
    provider.script("gamma", *ANSWERS[:2])
    fight = staged(owner, provider)
    fight.post("start")
    with driving():
        try:
            wait_until(lambda: len(provider.requests_to("alpha")) == 2)
            read_what_there_is()

            def go_on():
                gate.set()
                wait_until(lambda: not fight.row.run.is_live)
                drive_all()

            fight.go_on, fight.gate = go_on, gate
            yield fight
        finally:
            gate.set()


def test_it_marks_a_dodge_while_the_fight_runs_and_then_holds_no_worker(midway):
    page = midway.page()

    assert midway.export()["status"] == "running"
    assert '<mark class="point dodged">Exhaust gives children asthma.</mark>' in page
    assert re.search(r"<b>Dodged</b>&#32;<span>by Blue</span>", page)
    assert "Make them answer" in page
    assert (ledger_run().status, ledger_run().reason, ledger_run().lease_until) == ("paused", "waiting", None)


def test_claims_stand_under_the_side_that_their_maker_was_given_or_took(owner, local, provider):
    provider.script("alpha", Says(f"Cars should go.\n\n{TURNS[0]}"))
    provider.script("beta", Says(TURNS[1]))
    provider.script("gamma", *ANSWERS[:2])
    given = {"model": "local/beta", "position": "Cars should stay."}
    fight = stage(owner, "local/alpha", given, ledger_model="local/gamma", max_rounds=2)
    fight.run()

    for page in [fight.page(), owner.get(f"{fight.url}ledger/").text]:
        sides = re.findall(r'<h3 class="side .*?<bdi>(\w+)</bdi> <small[^>]*>([^<]*)', page)
        assert sides == [("Red", "Cars should go."), ("Blue", "Cars should stay.")]
    assert "whose position is:\\n> Cars should go." in provider.requests_to("gamma")[0].text


def test_it_reads_each_turn_once_and_ends_with_the_fight(midway, provider):
    provider.script("gamma", *ANSWERS[2:])

    midway.go_on()

    assert list(standings(midway).values()) == ["dodged", "defended", "dropped", "conceded", "challenged"]
    assert (len(provider.requests_to("gamma")), ledger_run().reason) == (4, "done")


def test_a_dodge_is_put_to_that_fighter_alone_and_the_ledger_shows_what_came_of_it(midway, provider):
    answer = says(("attacks", "In the end this is a question of freedom."), IGNORES, IGNORES, IGNORES)
    provider.script("gamma", ANSWERS[2], answer)

    press(midway), press(midway)
    assert "Put to Blue for round 4." in midway.page()
    midway.go_on()

    put = "you have not answered this point from Red: “Exhaust gives children asthma.”"
    assert said_in(provider.requests_to("beta")[-1]).count(put) == 1
    assert "has just asked this speaker" in said_in(provider.requests_to("gamma")[-1])
    assert standings(midway)[ASTHMA] == "challenged"
    assert "Put to Blue in round 4, who then challenged it." in midway.page()


@pytest.mark.parametrize(("move", "is_put"), [(("concedes", "I grant it."), False), (IGNORES, True)])
def test_a_point_that_is_answered_before_its_round_is_not_put(owner, local, provider, move, is_put):
    fourth, fifth = threading.Event(), threading.Event()
    provider.script("alpha", Says(TURNS[0]), Says(TURNS[2]), Says("So much for that.", gate=fifth))
    provider.script("beta", Says(TURNS[1]), Says("I grant it.", gate=fourth))
    provider.script("gamma", *ANSWERS[:3], says(move, IGNORES, IGNORES, IGNORES))
    fight = staged(owner, provider, max_rounds=6)
    fight.post("start")
    with driving():
        try:
            wait_until(lambda: len(provider.requests_to("beta")) == 2)
            read_what_there_is()
            press(fight)
            fourth.set()
            wait_until(lambda: len(provider.requests_to("alpha")) == 3)
            read_what_there_is()
        finally:
            fourth.set(), fifth.set()
        wait_until(lambda: not fight.row.run.is_live)

    assert ("you have not answered" in said_in(provider.requests_to("beta")[2])) == is_put
    assert ("Put to Blue" in fight.page()) == is_put


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no row locks")
def test_no_round_opens_during_a_step_in_which_the_ledger_may_withdraw_a_point(midway, provider):
    press(midway)

    with locks.locked(ledger_run()):  # As its worker does for each step.
        midway.gate.set()
        wait_until(someone_waits_for_us)
        assert (midway.row.latest_round(), len(provider.requests_to("beta"))) == (3, 1)


def test_a_point_stays_if_a_round_was_added_for_its_fighter_out_of_turn(owner, local, provider, midway):
    provider.script("gamma", ANSWERS[2], says(("concedes", "this is a question of freedom"), *[IGNORES] * 3))
    midway.gate.set()
    wait_until(lambda: not midway.row.run.is_live)

    press(midway, rounds=1)
    read_what_there_is()
    assert standings(midway)[ASTHMA] == "conceded"
    drive_all()

    assert midway.spoken()[3:] == [(4, "Blue"), (5, "Blue")]
    assert [each["round"] for each in midway.export()["questions"]] == [5]


def test_a_point_that_the_owner_may_be_typing_an_answer_to_stays(owner, local, provider):
    provider.script("alpha", Says(TURNS[0]), Says(TURNS[2]), Says("So much for that."))
    provider.script("gamma", *ANSWERS[:3], says(("concedes", "I grant it."), *[IGNORES] * 3))
    fight = stage(owner, "local/alpha", "me", max_rounds=6, ledger_model="local/gamma")
    fight.run()
    fight.run("speak", text=TURNS[1])
    fight.post("speak", text="I grant it.")
    press(fight)

    drive_all()
    assert standings(fight)[ASTHMA] == "conceded"
    exported = fight.run("speak", text="As I said, I grant it.")

    assert [(each["round"], each["answered"]) for each in exported["questions"]] == [(6, True)]


def test_a_point_is_not_answered_by_another_fighter_of_the_same_round(owner, local, provider):
    provider.script("beta", Says(TURNS[1]), refuses(401))
    fight = stage(owner, *MODELS, mode="free-for-all", max_rounds=2)
    fight.row.questions.create(round=2, fighter=fight.row.fighters.get(seat=1), text="Answer this.")

    assert [each["answered"] for each in fight.run()["questions"]] == [False]
    assert (2, "Red") in fight.spoken()
    assert [each["answered"] for each in fight.run("resume")["questions"]] == [True]


def test_a_fighter_with_no_turn_left_cannot_be_pressed_until_the_fight_has_ended(
    owner, local, provider, midway
):
    type(midway.row).objects.update(max_rounds=3)

    assert "has no turn left" in press(midway, expect=409).text


def test_an_open_page_is_sent_only_the_speeches_whose_marks_changed(midway, owner):
    address, ledger_id = f"{midway.url}ledger/marks/", Ledger.objects.get().pk

    assert "point dodged" in owner.get(address, {"since": f"{ledger_id}-1-0", "round": [1, 2]}).text
    assert "point dodged" in owner.get(address, {"since": "", "round": [1, "x"]}).text
    assert "prose" not in owner.get(address, {"since": f"{ledger_id}-3-0", "round": [1, 2]}).text


def test_it_spends_nothing_while_the_fight_is_paused_and_goes_on_with_it(midway, provider):
    provider.script("gamma", *ANSWERS[2:])

    midway.post("pause")
    midway.go_on()
    assert (midway.export()["status"], len(provider.requests_to("gamma"))) == ("paused", 2)

    assert midway.run("resume")["ledger"]["rounds_read"] == 4


def test_stop_ends_it_and_keeps_what_it_read(midway, provider):
    midway.post("stop")
    midway.go_on()

    assert (ledger_run().status, len(provider.requests_to("gamma"))) == ("finished", 2)
    assert standings(midway)[ASTHMA] == "dodged"


def test_the_owner_can_end_the_ledger_and_the_fight_goes_on(midway, provider):
    midway.post("ledger/stop")
    midway.go_on()
    exported = midway.run("more", rounds=1)

    assert (len(exported["turns"]), len(provider.requests_to("gamma"))) == (5, 2)


def test_a_reader_that_hangs_holds_nothing_up_and_is_stopped_with_the_fight(owner, local, provider):
    first, last = threading.Event(), threading.Event()
    provider.script("beta", Says("One.", gate=first), Says("Two.", gate=last))
    provider.script("gamma", hangs())
    fight = staged(owner, provider)
    fight.post("start")
    with driving():
        wait_until(lambda: provider.requests_to("beta"))
        with driving():
            wait_until(lambda: provider.requests_to("gamma"))
            first.set()
            wait_until(lambda: len(provider.requests_to("beta")) == 2)
            fight.post("stop")

    assert provider.requests_to("gamma")[0].hung_up.wait(5)
    assert set(Run.objects.values_list("reason", flat=True)) == {"stopped"}


def test_on_a_connection_with_one_slot_it_leaves_the_slot_to_the_fight(owner, local, provider):
    type(local).objects.update(max_parallel=1)
    gate = threading.Event()
    speaking(provider, gate)
    provider.script("gamma", *ANSWERS)
    fight = staged(owner, provider)
    assert "will wait until the fight ends" in fight.page()
    fight.post("start")
    with driving():
        wait_until(lambda: len(provider.requests) == 3)
        read_what_there_is()
        gate.set()
    drive_all()

    assert [each.body["model"] for each in provider.requests] == ["alpha", "beta"] * 2 + ["gamma"] * 4


def test_its_failure_stops_neither_the_fight_nor_more_rounds(midway, provider):
    provider.script("gamma", refuses(402, "Out of credit"), *ANSWERS[2:], says())

    midway.go_on()
    assert midway.export()["stop_reason"] == "max_rounds"
    assert "Resume the ledger" in midway.page()

    assert midway.run("more", rounds=1)["ledger"]["rounds_read"] == 5


def test_a_locked_vault_pauses_only_the_ledger(owner, local, keyed, provider):
    speaking(provider)
    fight = staged(owner, provider, "keyed/gamma")
    fight.post("start")
    owner.post("/vault/lock/")
    drive_all()

    assert (fight.export()["stop_reason"], ledger_run().reason) == ("max_rounds", "vault_locked")
    assert "Resume the ledger" in fight.page()


def test_another_worker_takes_it_up_where_a_killed_one_left_it(midway, provider):
    provider.script("gamma", *ANSWERS[2:])
    lapsed = timezone.now() - timedelta(minutes=1)
    Run.objects.filter(kind="ledger").update(status="running", wanted="run", reason="", lease_until=lapsed)

    midway.go_on()

    assert (len(standings(midway)), len(provider.requests_to("gamma"))) == (5, 4)


def test_it_is_priced_with_the_draft_and_counted_in_the_fights_spend(owner, local, provider):
    provider.script("paid", *[says(usage=(1000, 0))] * 3)
    fight = staged(owner, provider, "local/paid", max_rounds=2, budget_usd=50)
    assert re.search(r"The ledger, by .*local/\w+</span>: \$[\d.]+ of the likely cost", fight.page())

    assert float(fight.run()["cost_usd"]) == 2
    exported = fight.run("more", rounds=1)

    assert (float(exported["cost_usd"]), float(exported["ledger"]["cost_usd"])) == (3, 3)


def test_it_never_passes_the_fights_budget(owner, local, provider):
    provider.default = lambda request: says(usage=(2000, 1000))
    fight = staged(owner, provider, "local/paid", max_rounds=20, budget_usd=30)

    exported = fight.run()

    assert 0 < float(exported["cost_usd"]) <= 30
    assert not Run.objects.exclude(status="finished").exists()


def test_the_choice_is_remembered_and_carried(owner, local, provider):
    chosen = 'name="ledger_model" value="local/gamma"'
    assert chosen not in owner.get("/fights/new/").text
    provider.default = lambda request: says()
    fight = staged(owner, provider, max_rounds=2)
    pages = ["/fights/new/", f"{fight.url}edit/", f"{fight.url}copy/"]
    assert [chosen in owner.get(each).text for each in pages] == [True] * 3

    fight.run()
    assert Staged(owner, fight.post("rematch").url).run()["ledger"]["rounds_read"] == 2

    stage(owner)
    assert chosen not in owner.get("/fights/new/").text


def ledger_proposed(response):
    fields = dict(re.findall(r'name="(ledger_model|proposed_ledger)" value="([^"]*)"', response.text))
    return {"ledger_model": "", "proposed_ledger": ""} | fields


def test_learning_a_subject_proposes_the_dearest_fighter_for_the_ledger(owner, local):
    stage(owner, "local/alpha", "local/paid")
    links = re.findall(r'href="(/fights/new/\?[^"]+)"', owner.get("/").text)

    proposed = [ledger_proposed(owner.get(unescape(each)))["ledger_model"] for each in links]

    assert proposed == [*["local/paid"] * 4, ""]  # The last link is "Make a decision".


@pytest.mark.parametrize(
    ("typed", "kept"), [("local/paid", "local/beta"), ("local/gamma", "local/gamma"), ("", "")]
)
def test_a_proposed_ledger_model_follows_the_fighters_until_it_is_changed(owner, local, typed, kept):
    stage(owner, "local/alpha", "local/paid", ledger_model="local/paid")
    fields = ledger_proposed(owner.get("/fights/new/")) | {"ledger_model": typed, "reshape": ""}

    reshaped = owner.post("/fights/new/", fight_form("local/beta", "local/beta", **fields))

    assert ledger_proposed(reshaped)["ledger_model"] == kept


def test_the_ledger_is_proposed_once_a_fighter_is_able_to_keep_it(owner, local, monkeypatch):
    monkeypatch.setattr(offer, "is_offered", lambda: True)
    stage(owner, "built-in/smollm2-135m", "built-in/smollm2-135m")
    fields = ledger_proposed(owner.get("/fights/new/?ledger=on"))
    assert fields["ledger_model"] == ""

    reshaped = owner.post("/fights/new/", fight_form("local/alpha", "local/paid", reshape="", **fields))

    assert ledger_proposed(reshaped)["ledger_model"] == "local/paid"


@pytest.fixture(params=["kept as it ran", "drawn up afterwards"])
def over(request, owner, local, provider):
    speaking(provider)
    provider.script("gamma", *ANSWERS)
    is_live = request.param == "kept as it ran"
    fight = staged(owner, provider, "local/gamma" if is_live else "")
    fight.run()
    if not is_live:
        fight.run("ledger", model="local/gamma")
    return fight


def test_after_the_end_a_press_shows_its_cost_and_then_adds_one_round(over, owner, provider):
    provider.script("alpha", Says("Very well, the buses cannot cope."))
    provider.script("gamma", says(("concedes", "the buses cannot cope")))
    gist = "Buses can carry everyone"

    page = owner.get(press(over, gist).url).text
    assert "this adds one round" in page
    assert "cost nothing" in page
    assert over.export()["status"] == "finished"
    press(over, gist, rounds=1)
    drive_all()

    assert "Blue objected: “" in said_in(provider.requests_to("alpha")[-1])
    assert (over.spoken()[-1], standings(over)[gist]) == ((5, "Red"), "conceded")


def test_whoever_spoke_last_answers_in_one_round_too_and_a_second_dodge_is_told(over, owner, provider):
    provider.script("gamma", says(IGNORES, IGNORES, IGNORES, IGNORES))

    assert "this adds one round" in owner.get(press(over).url).text
    press(over, rounds=1)
    drive_all()

    assert over.spoken()[3:] == [(4, "Blue"), (5, "Blue")]
    assert "Put to Blue in round 5, who still did not answer." in over.page()
    assert over.export()["ledger"]["claims"][0]["put_to"] == [{"round": 5, "fighter": "Blue"}]
    branch = Staged(owner, over.post("branch", round=5).url)
    assert branch.row.questions.get().fighter.fight == branch.row
    branch.run("resume")
    assert branch.spoken()[5:] == [(6, "Red"), (7, "Blue")]
    assert "have not answered" not in said_in(provider.requests_to("alpha")[-1])


def test_the_one_more_round_is_priced_for_the_fighter_who_must_answer(owner, local, provider):
    provider.script("alpha", Says(TURNS[0]))
    provider.script("paid", Says(TURNS[1]))
    provider.script("gamma", *ANSWERS[:2])
    fight = stage(owner, "local/alpha", "local/paid", max_rounds=2, budget_usd=50, ledger_model="local/gamma")
    fight.run()

    assert owner.get(press(fight).url).context["estimate"].forecast.likely_nanos > 0


def test_it_catches_up_while_the_fight_waits_for_its_owner(owner, local, provider):
    provider.script("beta", Says(TURNS[1]))
    provider.script("gamma", *ANSWERS[:2])
    fight = stage(owner, "me", "local/beta", max_rounds=4, ledger_model="local/gamma")
    fight.run()

    exported = fight.run("speak", text=TURNS[0])

    assert (exported["pause_reason"], standings(fight)[ASTHMA]) == ("your_turn", "dodged")
    assert (ledger_run().reason, len(provider.requests_to("gamma"))) == ("waiting", 2)


def test_a_blind_reader_gets_the_marks_without_the_model_or_its_cost(over, client):
    Run.objects.filter(kind="ledger").update(spent_nanos=1_230_000_000)
    over.post("publish", blind="on")

    parts = ["", "ledger/", "ledger/marks/?round=1", "export.json", "export.md"]
    texts = [client.get(over.url + each).text for each in parts]

    assert all("dodged" in text.lower() for text in texts)
    assert [word for word in ["gamma", "1.23"] if word in "".join(texts)] == []


def test_readers_get_the_marks_and_only_the_owner_the_button(over, client, stranger):
    over.post("publish")

    page = client.get(over.url).text

    assert (page.count('class="fate-note'), "Make them answer" in page) == (5, False)
    assert press(Staged(stranger, over.url), expect=404)
    assert "no longer waiting" in press(over, "Disabled people need cars", 409, rounds=2).text


@pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
def test_in_every_mode_it_reads_each_speech_as_the_fight_goes(owner, local, provider, mode):
    def respond(request):
        if request.body["model"] == "gamma":
            asked = said_in(request).count("Earlier claim")
            return says(*[IGNORES] * asked, new=[("A point", "This is my point")])
        return card(7, 4) if request.body["model"] == "delta" else Says("This is my point.")

    provider.default = respond
    fighters = ["local/alpha"] * mode.usual_count
    fight = stage(
        owner,
        *fighters,
        mode=mode.slug,
        max_rounds=3,
        referee_model="local/delta",
        ledger_model="local/gamma",
    )
    fight.post("start")
    with driving():
        while fight.row.run.is_live:
            read_what_there_is()
    drive_all()

    exported = fight.export()
    assert len(exported["ledger"]["claims"]) == len(exported["turns"]) == len(provider.requests_to("gamma"))
    assert {claim["standing"] for claim in exported["ledger"]["claims"]} == {"dodged", "untested"}
    assert ("Make them answer" in fight.page()) == (mode.slug != "tournament")
