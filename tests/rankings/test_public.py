import csv
import subprocess
import sys
from functools import partial

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from common import jobs
from feed import moderation
from fights.models import Turn
from fights.public import publishing
from home.account_deletion import delete_account
from rankings import public
from streams import drivers
from streams.engine import endings
from tests.common.support import run_jobs
from tests.rankings.support import attempt, public_fight, shown, vote
from tests.support.site import ROOT


def test_a_visitor_sees_the_votes_rated(client, user):
    public_fight(user, "openai/alpha", "pooled/<i>beta", votes=[0, 0, None])
    run_jobs()

    page = client.get("/leaderboard/").text

    assert "3 votes from readers on 1 public fight" in page
    assert page.index("alpha") < page.index("&lt;i&gt;beta")
    assert "my-openai" not in page


def test_a_fight_counts_once_however_many_vote(user):
    public_fight(user, votes=[0] * 12)
    public_fight(user, votes=[1])

    assert [row.rating for row in shown().values()] == [1000, 1000]


def test_the_owners_vote_is_not_rated(user, stranger):
    fight = public_fight(user)
    vote(fight, 0, voter=user)
    assert shown() == {}

    vote(fight, 1, voter=stranger.user)
    assert list(shown()) == ["beta", "alpha"]


@pytest.mark.parametrize("vendor", ["custom", "ollama", "azure"])
def test_a_model_that_could_claim_any_name_is_left_out(user, vendor):
    public_fight(user, f"{vendor}/gpt-9", "openai/alpha", "built-in/beta", votes=[0, 0, 2])

    assert list(shown()) == ["beta", "alpha"]


def test_a_model_is_not_rated_against_itself_through_another_vendor(user):
    public_fight(user, "openai/gpt-5", "pooled/openai/gpt-5", votes=[0])

    assert shown() == {}


@pytest.mark.parametrize(("statuses", "rated"), [(["failed"], False), (["failed", "done"], True)])
def test_a_failed_turn_is_not_rated_unless_it_was_made_good(user, statuses, rated):
    fight = public_fight(user, votes=[0])
    turn = Turn.objects.create(fight=fight, round=2, fighter=fight.fighters.get(seat=1))
    for status in statuses:
        attempt(turn, status)

    assert bool(shown()) == rated


@pytest.mark.parametrize("change", [{"substituted": True}, {"left_in_round": 2}, None])
def test_a_fighter_that_was_replaced_left_or_never_spoke_is_not_rated(user, change):
    fight = public_fight(user, votes=[0])
    if change:
        fight.fighters.filter(seat=1).update(**change)
    else:
        fight.turns.filter(fighter__seat=1).delete()

    assert shown() == {}


@pytest.mark.parametrize("gone", ["voter", "owner", "fight"])
def test_what_is_deleted_leaves_the_leaderboard_and_it_still_loads(client, user, owner, gone):
    fight = public_fight(user)
    cast = vote(fight, 0)
    assert shown()

    if gone == "fight":
        owner.post(f"{fight.get_absolute_url()}delete/")
    else:
        delete_account({"voter": cast.voter, "owner": user}[gone].pk)

    assert shown() == {}
    assert "No model is rated yet" in client.get("/leaderboard/").text


def test_a_request_never_fits(client, user, monkeypatch):
    public_fight(user, votes=[0])
    monkeypatch.delattr(public, "standings")

    assert [client.get(f"/leaderboard/{page}").status_code for page in ["", "export.csv"]] == [200, 200]
    assert client.post("/leaderboard/").status_code == 405


def test_a_waiting_page_is_replaced_only_when_there_is_a_new_fit(client, user):
    public_fight(user, votes=[0])
    assert 'hx-get="/leaderboard/?fit=0"' in client.get("/leaderboard/").text
    assert client.get("/leaderboard/?fit=0", headers={"HX-Request": "true"}).status_code == 204

    run_jobs()

    page = client.get("/leaderboard/?fit=0", headers={"HX-Request": "true"}).text
    assert "alpha" in page
    assert "?fit=" not in page


def test_a_vote_cast_during_a_fit_gets_another(user, monkeypatch):
    fight, standings = public_fight(user, votes=[0]), public.standings
    with monkeypatch.context() as patch:
        patch.setattr(public, "standings", lambda: (standings(), vote(fight, 1))[0])
        run_jobs()

    assert shown()["alpha"].rating == 1000


def test_a_turn_that_fails_after_the_votes_takes_its_fighter_out(user):
    fight = public_fight(user, votes=[0])
    assert shown()
    attempt(Turn.objects.create(fight=fight, round=2, fighter=fight.fighters.get(seat=1)), "failed")

    with transaction.atomic():
        endings.halt(fight.run, drivers.STOPPED)

    assert shown() == {}


def test_an_idle_site_asks_one_question_and_writes_nothing(user):
    public_fight(user, votes=[0])
    run_jobs()

    with CaptureQueriesContext(connection) as queries:
        jobs.sweep()

    assert [query["sql"].split()[0] for query in queries] == ["SELECT"]


@pytest.mark.slow
@pytest.mark.once
def test_a_site_starts_without_numpy():
    start = "import sys, django; django.setup(); import config.urls; sys.exit('numpy' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", start], cwd=ROOT, check=False).returncode == 0


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@sum(a1)", " =1", "＝1", "a;=1"])
def test_the_export_holds_no_formula(client, user, name):
    public_fight(user, f"pooled/{name}", "openai/beta", votes=[0])
    run_jobs()

    first, second = csv.DictReader(client.get("/leaderboard/export.csv").text.splitlines())

    assert first["model"].rpartition(";")[2].startswith("'")
    assert (second["model"], second["fights"], second["provisional"]) == ("beta", "1", "yes")
    assert float(second["low"]) < float(second["rating"]) < 1000 < float(second["high"])


def test_a_vote_posted_changed_and_withdrawn_shows_each_time(user, stranger):
    address = f"{public_fight(user).get_absolute_url()}vote/"

    for fighter, order in [("F0", ["alpha", "beta"]), ("F1", ["beta", "alpha"]), ("", [])]:
        stranger.post(address, {"fighter": fighter})
        assert list(shown()) == order


@pytest.mark.parametrize(
    ("remove", "restore"),
    [
        (publishing.unpublish, publishing.publish),
        (partial(publishing.hide, reason="Spam."), publishing.restore),
    ],
)
def test_a_private_or_hidden_fight_is_not_rated(user, remove, restore):
    fight = public_fight(user, votes=[0])
    assert shown()

    remove(fight)
    assert shown() == {}

    restore(fight)
    assert shown()


def test_a_suspended_voter_is_not_rated(user):
    voter = vote(public_fight(user), 0).voter
    assert shown()

    moderation.suspend(voter, user, "Sock puppet.")
    assert shown() == {}

    moderation.reinstate(voter, user, "A mistake.")
    assert shown()
