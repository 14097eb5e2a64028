import json
import re
from collections import Counter
from importlib import import_module

import pytest
from django.apps import apps

from bench import ledger_scale as benchmark
from fights.models import Claim, Ledger, Move
from fights.public import publishing
from streams.limits import MAX_BUDGET_NANOS
from streams.live import messaging
from streams.models import Reply, Run
from tests.fights.ledger.debate import ANSWERS, IGNORES, TURNS, says
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all
from tests.support.transcripts import finished_fight

DOLLAR = 10**9


@pytest.fixture
def fight(user, local):
    return finished_fight(user, TURNS)


def begin(client, fight, model="local/gamma"):
    return client.post(f"{fight.get_absolute_url()}ledger/", {"model": model})


def read(client, fight, model="local/gamma"):
    assert begin(client, fight, model).status_code == 302
    drive_all()
    return exported(client, fight)


def exported(client, fight):
    return client.get(f"{fight.get_absolute_url()}export.json").json()["ledger"]


def fates(ledger):
    return {claim["gist"]: claim["fate"] for claim in ledger["claims"]}


def test_each_claim_ends_in_its_fate(fight, owner, provider):
    provider.script("gamma", *ANSWERS)

    ledger = read(owner, fight)

    assert fates(ledger) == {
        "Exhaust harms children": "dodged",
        "Shops do better without cars": "held",
        "Buses can carry everyone": "dropped",
        "Disabled people need cars": "conceded",
        "Traffic melts away": "answered",
    }
    assert ledger["discarded"] == 0
    assert len(provider.requests) == len(TURNS)
    assert "Buses can carry everyone" in owner.get(f"{fight.get_absolute_url()}export.md").text


def test_every_claim_links_to_its_marked_words(fight, owner, provider):
    provider.script("gamma", *ANSWERS)
    read(owner, fight)

    page, fight_page = (owner.get(fight.get_absolute_url() + each).text for each in ["ledger/", ""])

    links = re.findall(r'href="[^"]+#(point-\d+)"', page)
    assert len(links) == 5
    assert set(links) == set(re.findall(r'id="(point-\d+)"', fight_page))
    assert "Exhaust gives children asthma." in re.findall(r">([^<]+)</mark>", fight_page)
    assert "not the truth" in page


def test_a_claim_that_nobody_could_test_is_not_shown_as_held(user, local, owner, provider):
    fight = finished_fight(user, ["Tea is calming."])
    provider.script("gamma", says(new=[("Tea", "Tea is calming")]))

    (claim,) = read(owner, fight)["claims"]

    assert (claim["standing"], claim["fate"]) == ("untested", "held")
    assert "<mark" not in owner.get(fight.get_absolute_url()).text


def test_the_reader_is_told_who_said_what_and_what_it_refers_to(user, local, owner, provider):
    fight = finished_fight(user, ["Take the tram. It is cheap.", "Mind the fares. They doubled.", "No."])
    provider.script(
        "gamma", says(new=[("The tram is cheap", "It is cheap")]), says(("attacks", "They doubled"))
    )
    provider.default = lambda request: says()

    read(owner, fight)

    asked = provider.requests[-1].body
    prompt = asked["messages"][-1]["content"]
    for words in ["by this speaker (Red)", "attacked by Blue", "> Take the tram.", "> Mind the fares."]:
        assert words in prompt
    entry = asked["response_format"]["json_schema"]["schema"]["properties"]["earlier"]["properties"]["1"]
    assert list(entry["properties"]) == ["quote", "move"]
    assert "Mind the fares." in owner.get(f"{fight.get_absolute_url()}ledger/").text


def test_twelve_fighters_and_a_flawless_reader_leave_nothing_unclear(user, local, owner, provider):
    fight = benchmark.crowded_fight(user, fighters=12, rounds=3)
    provider.default = lambda request: Says(benchmark.flawless(request.body["messages"][-1]["content"]))

    ledger = read(owner, fight)

    assert Counter(claim["standing"] for claim in ledger["claims"]) == {
        "untested": 36,
        "dodged": 48,
        "dropped": 12,
        "challenged": 12,
    }
    page = owner.get(f"{fight.get_absolute_url()}ledger/").text
    assert (page.count('<article id="claim-'), "Page 1 of 3" in page) == (40, True)
    assert owner.get(f"{fight.get_absolute_url()}ledger/?fate=dropped").text.count("<article") == 12


def test_of_several_who_dodged_the_owner_picks_the_one_who_must_answer(user, local, owner, provider):
    fight = benchmark.crowded_fight(user, fighters=3, rounds=2)
    fight.fighters.update(connection=local)
    provider.default = lambda request: Says(benchmark.flawless(request.body["messages"][-1]["content"]))
    read(owner, fight)
    claim = Claim.objects.filter(fate="dodged", moves__kind="makes", moves__attempt__turn__fighter__seat=0)
    address = f"{fight.get_absolute_url()}ledger/claims/{claim.first().pk}/press/"

    assert "Who must answer?" in owner.post(address, {"rounds": 1}, follow=True).text
    assert owner.post(address, {"rounds": 1, "fighter": "Fighter 0"}).status_code == 400
    owner.post(address, {"rounds": 1, "fighter": "Fighter 2"})
    provider.default = lambda request: says()
    drive_all()

    heard = [each for each in provider.requests if "you have not answered this point" in each.text]
    assert ["You are Fighter 2" in each.text for each in heard] == [True]


def test_fates_that_an_earlier_release_did_not_store_are_filled_in(fight, owner, provider):
    provider.script("gamma", *ANSWERS)
    read(owner, fight)
    stored = Claim.objects.order_by("pk").values_list("round", "moved_in", "fate")
    before = list(stored.all())
    Claim.objects.update(round=0, moved_in=0, fate="")

    import_module("fights.migrations.0013_fill_fates").fill(apps, None)

    assert list(stored.all()) == before


def test_the_words_that_a_quote_left_out_are_put_back(user, local, owner, provider):
    fight = finished_fight(user, ["Cars are not at all safe."])
    provider.script("gamma", says(new=[("Cars are safe", "Cars are … safe")]))

    assert read(owner, fight)["claims"][0]["moves"][0]["quote"] == "Cars are not at all safe"


def test_quotes_stored_when_stars_were_dropped_still_mark_their_words(user, local, owner, provider):
    fight = finished_fight(user, ["We need 2*3*4 buses. Cars must go.", "Hello."])
    claims = [("Buses", "need 2*3*4 buses"), ("Cars", "Cars must go")]
    provider.script("gamma", says(new=claims), says(IGNORES, IGNORES))
    read(owner, fight)
    Move.objects.filter(start=3).update(quote="need 234 buses")
    Move.objects.filter(start=21).update(start=19)

    page = owner.get(fight.get_absolute_url()).text

    assert re.findall(r">([^<]+)</mark>", page) == ["need 2*3*4 buses.", "Cars must go."]


def test_a_model_that_invents_quotes_gets_none_of_them_to_a_reader(
    fight, owner, client, provider, monkeypatch
):
    sent, send = [], messaging.send
    monkeypatch.setattr(
        messaging, "send", lambda group, message: sent.append(message) or send(group, message)
    )
    publishing.publish(fight)
    real = ("Exhaust harms children", "Exhaust gives children asthma")
    provider.script(
        "gamma",
        says(new=[real, ("A unicorn", "Exhaust gives unicorns asthma")], delay=0.01),
        says(("concedes", "I concede that, said the unicorn"), new=[("A unicorn", real[1])]),
        says(("attacks", "a unicorn"), ("attacks", "Diverted traffic mostly vanishes")),
        says(("ignores", "Look, a unicorn!")),
    )

    ledger = read(owner, fight)

    assert fates(ledger) == {"Exhaust harms children": "unclear"}
    assert ledger["discarded"] == 6
    for page in ["", "ledger/", "export.json", "export.md"]:
        for reader in (owner, client):
            assert "unicorn" not in reader.get(fight.get_absolute_url() + page).text
    assert "6 entries were discarded" in client.get(f"{fight.get_absolute_url()}ledger/").text
    assert any(message["type"] == "frame" for message in sent)
    assert "unicorn" not in json.dumps(sent)


def test_an_entry_in_an_impossible_order_is_discarded(user, owner, local, provider):
    fight = finished_fight(user, ["Tea is calming.", "Coffee is quicker."])
    provider.script(
        "gamma",
        says(("attacks", "Tea is calming"), new=[("Early", "Coffee is quicker"), ("Tea", "Tea is calming")]),
        says(("defends", "Coffee is quicker")),
    )

    ledger = read(owner, fight)

    assert (fates(ledger), ledger["discarded"]) == ({"Tea": "unclear"}, 3)


def test_speakers_of_one_round_and_allies_cannot_dodge_each_other(user, owner, local, provider):
    corners = [("Ann", "For", "a"), ("Ben", "For", "b"), ("Cy", "Against", "c")]
    rounds = [{0: "Tea is calming.", 2: "Something else."}, {1: "Something else."}]
    fight = finished_fight(user, rounds, corners=corners, mode="free-for-all")
    provider.default = lambda request: says(
        new=[("Tea", "Tea is calming")] if "read:\\n> Tea" in request.text else []
    )

    assert fates(read(owner, fight)) == {"Tea": "held"}


@pytest.mark.parametrize("answer", ["No.", "", "[1]", '{"new": 3}', '{"a":' * 5000 + "}"], ids=len)
def test_a_garbled_answer_is_asked_for_once_more_and_never_passes_for_a_dodge(
    user, owner, local, provider, answer
):
    fight = finished_fight(user, ["Tea is calming.", "Coffee is quicker."])
    provider.script("gamma", says(new=[("Tea", "Tea is calming")]), Says(answer), Says(answer))

    ledger = read(owner, fight)

    assert (fates(ledger), ledger["unread_turns"], len(provider.requests)) == ({"Tea": "unclear"}, 1, 3)


def test_a_model_that_never_stops_writing_gets_two_tries_and_no_more(user, owner, local, provider):
    fight = finished_fight(user, ["Tea is calming."])
    provider.default = lambda request: hangs(("x" * 5000 + " ") * 40)

    assert read(owner, fight, "local/paid")["unread_turns"] == 1
    assert list(Reply.objects.filter(run__kind="ledger").values_list("error_kind")) == [("past_hold",)] * 2


def test_prompts_do_not_grow_with_the_fight(user, owner, local, provider):
    fight = finished_fight(user, [f"This is point number {number}." for number in range(30)])
    provider.default = lambda request: says(new=[("A point", "This is point number")])

    read(owner, fight)

    assert max(request.text.count("Earlier claim") for request in provider.requests) <= 15
    assert owner.get(f"{fight.get_absolute_url()}ledger/").text.count('class="lanes"') == 4


def test_a_failure_pauses_it_and_reading_on_pays_for_no_turn_twice(fight, owner, client, provider):
    publishing.publish(fight)
    provider.script("gamma", *ANSWERS[:2], refuses(402, "Out of credit"), *ANSWERS[2:])
    page = f"{fight.get_absolute_url()}ledger/"

    assert read(owner, fight)["rounds_read"] == 2
    assert "Resume the ledger" in owner.get(page).text
    assert [
        word for word in ["Resume the ledger", "Out of credit", "local/"] if word in client.get(page).text
    ] == []

    owner.post(f"{page}resume/")
    drive_all()
    assert len(exported(client, fight)["claims"]) == 5
    assert len(provider.requests) == len(TURNS) + 1


def test_a_reading_that_breaks_off_does_not_replace_a_whole_one(fight, owner, provider):
    provider.script("gamma", *ANSWERS, ANSWERS[0], refuses(402, "Out of credit"))
    whole = read(owner, fight)

    assert read(owner, fight) == whole
    assert "Resume the ledger" in owner.get(f"{fight.get_absolute_url()}ledger/").text


def test_its_cost_is_shown_first_without_a_call(fight, owner, provider):
    offer = owner.get(f"{fight.get_absolute_url()}ledger/cost/", {"model": "local/paid"}).text

    assert re.search(r"About \$\d", offer)
    assert "on top of the fight's budget" in offer
    assert provider.requests == []


def test_the_page_warns_of_a_built_in_model_before_it_runs(fight, owner):
    pytest.importorskip("mistralrs")
    offer = owner.get(f"{fight.get_absolute_url()}ledger/cost/", {"model": "built-in/smollm2-135m"}).text

    assert "too weak" in offer


def test_it_makes_no_call_that_could_pass_the_fights_hard_limit(fight, owner, provider):
    Run.objects.update(spent_nanos=MAX_BUDGET_NANOS - DOLLAR // 10)

    offer = owner.get(f"{fight.get_absolute_url()}ledger/cost/", {"model": "local/paid"}).text

    assert "No call can start" in offer
    assert "Pick a cheaper model" in begin(owner, fight, "local/paid").text
    assert (Ledger.objects.exists(), provider.requests) == (False, [])


def test_later_ledgers_and_more_rounds_get_only_what_is_left(fight, owner, local, provider):
    fight.fighters.update(connection=local)
    provider.default = lambda request: says(usage=(1000, 0))
    read(owner, fight, "local/paid")
    read(owner, fight, "local/paid")
    assert Ledger.objects.last().run.budget_nanos == 46 * DOLLAR

    owner.post(f"{fight.get_absolute_url()}more/", {"rounds": 2})

    assert Run.objects.get(fight=fight).budget_nanos == 42 * DOLLAR


def test_only_one_runs_at_a_time_and_only_on_a_finished_fight(fight, owner):
    begin(owner, fight)
    assert begin(owner, fight).status_code == 409
    assert "Reading round 1 of 4" in owner.get(f"{fight.get_absolute_url()}ledger/progress/").text

    owner.post(f"{fight.get_absolute_url()}ledger/stop/")
    assert not Run.objects.live().exists()
    Run.objects.filter(fight=fight).update(status="paused")
    assert begin(owner, fight).status_code == 409


def test_an_unknown_model_is_shown_again(fight, owner):
    response = begin(owner, fight, "nowhere/model")

    assert response.status_code == 400
    assert 'value="nowhere/model"' in response.text


def test_it_is_public_with_its_fight_and_commanded_only_by_the_owner(fight, owner, stranger, client):
    page = f"{fight.get_absolute_url()}ledger/"
    assert {client.get(page + each).status_code for each in ["", "progress/"]} == {404}

    publishing.publish(fight)

    assert client.get(page).status_code == 200
    assert {stranger.post(page + each).status_code for each in ["", "stop/", "resume/"]} == {404}
    assert stranger.get(f"{page}cost/").status_code == 404
    assert client.post(page).url.startswith("/accounts/login/")
    assert owner.get(f"{page}stop/").status_code == 405


def test_after_more_rounds_it_says_that_it_did_not_read_them(fight, owner, provider, local):
    url, caveat = fight.get_absolute_url(), "later rounds were not read"
    fight.fighters.update(connection=local)
    provider.script("gamma", *ANSWERS)
    before = read(owner, fight)
    assert caveat not in owner.get(f"{url}export.md").text

    owner.post(f"{url}more/", {"rounds": 1})
    drive_all()

    assert exported(owner, fight) == before | {"partial": True}
    assert all(caveat in owner.get(url + address).text for address in ["", "ledger/", "export.md"])


@pytest.mark.parametrize(
    "worse",
    [Says("They argued about cars."), says(), says(new=[("Made up", "Nobody said these words.")])],
    ids=["prose", "no claims", "false quotes"],
)
def test_a_worse_reading_is_kept_but_does_not_replace_a_good_one(fight, owner, provider, worse):
    provider.script("gamma", *ANSWERS)
    provider.default = lambda request: worse
    good = read(owner, fight)

    assert read(owner, fight, "local/beta") == good
    assert "The latest reading came out worse" in owner.get(f"{fight.get_absolute_url()}ledger/").text


def test_the_owner_chooses_among_ledgers_and_a_good_new_one_still_shows(fight, owner, provider, client):
    provider.script("gamma", *ANSWERS)
    provider.script("alpha", *ANSWERS, *ANSWERS)
    read(owner, fight)
    assert read(owner, fight, "local/alpha")["model"] == "local/alpha"
    first = f"{fight.get_absolute_url()}ledger/{Ledger.objects.first().pk}/"
    assert 'that of <span class="model-name">local/gamma' in owner.get(first).text
    assert exported(owner, fight)["model"] == "local/alpha"

    owner.post(first)

    assert exported(owner, fight)["model"] == "local/gamma"
    assert read(owner, fight, "local/alpha")["model"] == "local/alpha"
    publishing.publish(fight)
    assert first not in client.get(f"{fight.get_absolute_url()}ledger/").text
