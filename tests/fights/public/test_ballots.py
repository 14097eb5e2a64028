"""Which votes are rated, what the voter is told, and a visitor's vote."""

import re

import pytest
from django.core import mail
from django.test import Client

from fights.models import Fight, HeldVote, Vote
from fights.public import held_votes, publishing
from tests.rankings.support import public_fight, shown
from tests.support.forms import PASSWORD

NOT_RATED = "not count on the leaderboard"


@pytest.fixture
def blind(user):
    publishing.publish(fight := public_fight(user), blind=True)
    return fight


def post(client, fight, command, **fields):
    return client.post(f"{fight.get_absolute_url()}{command}/", fields)


def notes(client, fight):
    return re.findall(r'rating-note">(.*?)</p>', client.get(fight.get_absolute_url()).text)


def sign_in(client, name="bob"):
    return client.post("/accounts/login/", {"login": name, "password": PASSWORD}, follow=True)


def sign_up(client, **fields):
    return client.post(
        "/accounts/signup/", {"username": "cy", "password1": PASSWORD, "password2": PASSWORD, **fields}
    )


def test_a_blind_vote_reveals_the_fight_and_is_rated_until_it_is_changed(blind, stranger):
    assert notes(stranger, blind) == []
    post(stranger, blind, "vote", fighter="F0")
    post(stranger, blind, "vote", fighter="F0")

    assert "openai/alpha" in stranger.get(blind.get_absolute_url()).text
    assert shown().keys() == {"alpha", "beta"}
    assert "If you change your vote now" in notes(stranger, blind)[0]

    post(stranger, blind, "vote", fighter="F1")
    assert (shown(), Vote.objects.count()) == ({}, 1)


@pytest.mark.parametrize("looking", [["reveal"], ["vote", "withdraw"]])
def test_a_vote_after_looking_is_in_the_tally_and_not_rated_and_the_reader_is_told_first(
    blind, stranger, looking
):
    for step in looking:
        post(stranger, blind, step.replace("withdraw", "vote"), fighter="F1" if step == "vote" else "")
    assert NOT_RATED in notes(stranger, blind)[0]

    post(stranger, blind, "vote", fighter="F0")

    assert stranger.get(f"{blind.get_absolute_url()}export.json").json()["votes"]["F0"] == 1
    assert shown() == {}


@pytest.mark.parametrize(
    ("models", "change", "told"),
    [
        (["openai/a", "openai/b"], {}, None),
        (["custom/a", "openai/b"], {}, "own server can claim any name"),
        (["openai/a", "openai/a"], {}, "two different models"),
        (["openai/ft:gpt-4o:acme::9x", "openai/b"], {}, "a private model"),
        (["openai/a", "openai/b"], {"substituted": True}, "a model was changed"),
        (["openai/a", "openai/b"], {"left_in_round": 2}, "a fighter left"),
        (["human/me", "openai/b", "openai/c"], {}, "a person took part"),
        (["custom/a", "openai/b", "openai/c"], {}, "A vote for F0 does not count"),
    ],
)
def test_the_ballot_says_so_exactly_when_the_leaderboard_drops_the_vote(user, stranger, models, change, told):
    fight = public_fight(user, *models)
    fight.fighters.filter(seat=0).update(**change)

    before, in_feed = notes(stranger, fight), stranger.get("/feed/").text
    post(stranger, fight, "vote", fighter="F0")

    assert bool(shown()) == (told is None) == (before == [])
    assert told is None or (told in before[0] and told in in_feed)


def test_the_owner_is_told_and_a_blind_reader_is_told_without_the_reason(user, owner, stranger, blind):
    assert "Your own vote" in notes(owner, blind)[0]
    blind.fighters.update(vendor="custom")
    assert notes(stranger, blind) == ["Votes on this fight do not count on the leaderboard."]


def test_a_visitors_vote_is_cast_at_sign_in_and_shows_nothing_before(blind, stranger, client):
    post(client, blind, "vote", fighter="F1")
    post(client, blind, "vote", fighter="f0")
    assert "alpha" not in client.get(blind.get_absolute_url()).text
    assert not Vote.objects.exists()

    assert "Your vote for F0 is cast." in sign_in(client).text

    assert [(each.voter, each.fighter.name) for each in Vote.objects.all()] == [(stranger.user, "F0")]
    assert shown()


@pytest.mark.parametrize(
    ("steps", "is_rated"), [(["reveal", "vote"], False), (["vote", "reveal"], True), (["vote"], True)]
)
def test_signing_up_keeps_what_a_visitor_had_seen_when_voting(blind, client, steps, is_rated):
    for step in steps:
        post(client, blind, step, fighter="draw")

    sign_up(client)

    assert (Vote.objects.get().voter.username, bool(shown())) == ("cy", is_rated)
    assert not HeldVote.objects.exists()


def test_signing_out_or_in_does_not_make_a_reader_blind_again(blind, stranger, client):
    post(client, blind, "reveal")
    sign_in(client)
    assert "alpha" in stranger.get(blind.get_absolute_url()).text

    post(other := Client(), blind, "vote", fighter="F0")
    sign_in(other)
    assert Vote.objects.get().after_reveal


@pytest.mark.parametrize("in_another_browser", [False, True])
def test_the_vote_waits_until_the_address_is_confirmed(blind, client, settings, in_another_browser):
    settings.MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    back = f"{blind.get_absolute_url()}#ending"
    post(client, blind, "vote", fighter="F0")
    sign_up(client, email="cy@example.com", next=back)
    assert not Vote.objects.exists()

    browser = Client() if in_another_browser else client
    page = browser.post(re.search(r"/accounts/\S+", mail.outbox[-1].body)[0], follow=True)
    if in_another_browser:
        assert f'<a href="{back}">See the fight</a>' in sign_in(browser, "cy").text
    else:
        assert "Who was who" in page.text

    assert (Vote.objects.get().fighter.name, Vote.objects.get().after_reveal) == ("F0", False)


def test_a_held_vote_that_cannot_be_cast_does_not_stop_the_sign_in(user, stranger, client):
    private, deleted = public_fight(user), public_fight(user)
    for fight in (private, deleted):
        post(client, fight, "vote", fighter="F0")
    publishing.unpublish(private)
    publishing.delete(deleted)

    assert "that fight is no longer public" in sign_in(client).text
    assert (Vote.objects.count(), Fight.objects.count()) == (0, 1)


def test_an_old_or_invalid_vote_is_not_held(blind, stranger, client, monkeypatch):
    assert post(client, blind, "vote", fighter="Nobody").status_code == 400
    post(client, blind, "vote", fighter="F0")
    monkeypatch.setattr(held_votes, "HELD_SECONDS", 0)

    sign_in(client)

    assert not Vote.objects.exists()
