import pytest
from django.db import IntegrityError

from fights.models import Vote
from tests.support.transcripts import finished_fight


def vote(client, fight, name, **options):
    return client.post(f"{fight.get_absolute_url()}vote/", {"fighter": name}, **options)


def counts(client, fight):
    found = client.get(f"{fight.get_absolute_url()}export.json").json()["votes"]
    fight.refresh_from_db()
    assert fight.vote_count == sum(found.values())
    return {name: count for name, count in found.items() if count}


def test_a_vote_can_be_cast_changed_and_withdrawn(fight, owner, stranger):
    assert vote(stranger, fight, "Red").url == fight.get_absolute_url()
    vote(stranger, fight, "Red")
    vote(owner, fight, "Red")
    assert counts(owner, fight) == {"Red": 2}

    vote(stranger, fight, "draw")
    assert counts(owner, fight) == {"Red": 1, "draw": 1}

    vote(stranger, fight, "")
    owner.post(f"{fight.get_absolute_url()}vote/")
    assert counts(owner, fight) == {}


def test_the_database_holds_one_vote_for_a_fight(fight, user):
    Vote.objects.create(fight=fight, voter=user)
    with pytest.raises(IntegrityError):
        Vote.objects.create(fight=fight, voter=user, fighter=fight.fighters.first())


@pytest.mark.parametrize("name", ["Green", "Red\0", "x" * 100_000], ids=len)
def test_a_vote_for_nobody_is_refused_and_the_old_one_kept(fight, stranger, name):
    vote(stranger, fight, "Blue")

    assert vote(stranger, fight, name).status_code == 400
    assert counts(stranger, fight) == {"Blue": 1}


def test_a_stranger_cannot_vote_on_a_private_fight_and_nobody_by_get(user, owner, stranger):
    fight = finished_fight(user)

    assert vote(stranger, fight, "Red").status_code == 404
    assert owner.get(f"{fight.get_absolute_url()}vote/?fighter=Red").status_code == 405


def test_a_visitor_is_sent_to_sign_in_and_back_to_the_page(fight, client):
    address = f"{fight.get_absolute_url()}vote/"

    assert vote(client, fight, "Red").url == f"/accounts/login/?next={fight.get_absolute_url()}"
    assert client.post(address, {"next": "/feed/"}).url == "/accounts/login/?next=/feed/"
    assert "example.com" not in client.post(address, {"next": "//example.com/"}).url


def test_htmx_gets_the_ballot_with_the_choice_pressed(fight, stranger):
    ballot = vote(stranger, fight, "Blue", headers={"HX-Request": "true"}).text

    assert 'class="hue-1" name="fighter" value="" aria-pressed="true"' in ballot
    assert "1 vote<" in ballot
    assert "<html" not in ballot


def test_voting_too_fast_is_refused_in_plain_words(fight, stranger, settings):
    settings.ACCOUNT_RATE_LIMITS = {"vote": "1/m/user"}
    vote(stranger, fight, "Red")

    response = vote(stranger, fight, "Blue")

    assert response.status_code == 429
    assert "was not counted" in response.text
    assert counts(stranger, fight) == {"Red": 1}


def test_a_deleted_account_leaves_the_count(fight, owner, stranger):
    vote(stranger, fight, "Red")
    vote(owner, fight, "Blue")

    stranger.user.delete()

    assert counts(owner, fight) == {"Blue": 1}
