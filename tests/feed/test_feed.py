from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from feed import listing
from fights.models import Fight
from fights.public import publishing, votes
from streams.models import Run
from tests.support.forms import fight_form
from tests.support.transcripts import finished_fight


def topics(client, **query):
    response = client.get("/feed/", query)
    assert response.status_code == 200
    return [card.fight.topic for card in response.context["cards"]]


def test_the_feed_holds_public_fights_only_newest_first(published, user, client):
    published(topic="Older")
    published(topic="Newer")
    finished_fight(user, topic="Unshared")
    publishing.hide(published(topic="Banished"), "No.")

    assert topics(client) == topics(client, tab="top") == ["Newer", "Older"]
    assert topics(client, q="banished") == []
    for page in ["/", "/feed/atom.xml"]:
        text = client.get(page).text
        assert [word for word in ["Newer", "Unshared", "Banished"] if word in text] == ["Newer"]


def test_live_holds_only_what_is_running(published, client):
    published(topic="Over")
    Run.objects.filter(fight=published(topic="On")).update(status="running")

    assert topics(client, tab="live") == ["On"]


def test_top_is_by_votes_within_the_period(published, user, stranger, client):
    for topic, days, voters in [("Old", 30, [user, stranger.user]), ("Recent", 3, [user]), ("Fresh", 0, [])]:
        fight = published(topic=topic)
        for voter in voters:
            votes.cast(fight, voter, None)
        Fight.objects.filter(pk=fight.pk).update(published_at=timezone.now() - timedelta(days=days))

    assert topics(client, tab="top", period="all") == ["Old", "Recent", "Fresh"]
    assert topics(client, tab="top", period="week") == ["Recent", "Fresh"]
    assert topics(client, tab="top", period="today") == ["Fresh"]


@pytest.mark.parametrize("few", [0, 1000], ids=["common words", "rare words"])
def test_search_and_filters(published, client, monkeypatch, few):
    monkeypatch.setattr(listing, "FEW", few)
    cars, tea = "Cafés need no cars", "緑茶はコーヒーに勝る"
    published(topic=cars, corners=[("Ada", "Walkers first", "qwen/big"), ("Bo", "", "tiny")])
    published(topic=tea, corners=[("Red", "", "big-mini"), ("Blue", "", "tiny")], mode="relay")

    for query, expected in [
        ({"q": "CAFE car"}, [cars]),
        ({"q": "walkers"}, [cars]),
        ({"q": "cars lorries"}, []),
        ({"q": "コーヒー"}, [tea]),
        ({"q": "茶"}, [tea]),
        ({"q": "%"}, []),
        ({"model": "tiny"}, [tea, cars]),
        ({"model": "big"}, [cars]),
        ({"model": "custom/qwen/big"}, [cars]),
        ({"model": "big-m"}, [tea]),
        ({"model": "private-box"}, []),
        ({"mode": "duel", "model": "tiny"}, [cars]),
    ]:
        assert topics(client, **query) == expected, query


def test_a_published_draft_takes_no_votes_and_is_listed_as_edited_once_it_starts(owner, local, client):
    address = owner.post("/fights/new/", fight_form()).url
    owner.post(f"{address}publish/")

    owner.post(f"{address}edit/", fight_form(topic="Cocoa wins."))

    assert owner.post(f"{address}vote/", {"fighter": "draw"}).status_code == 409
    assert [page for page in ["/", "/feed/", "/feed/atom.xml"] if "Cocoa" in client.get(page).text] == []

    owner.post(f"{address}start/")
    assert (topics(client, q="cocoa"), topics(client, q="coffee")) == (["Cocoa wins."], [])

    owner.post(f"{address}stop/")
    assert topics(client) == []  # Nothing was ever said.


def test_pages_hold_every_fight_once_at_the_same_number_of_queries(published, stranger):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            topics(stranger)
        return len(captured)

    published(topic="0")
    for_one = queries()
    for number in range(1, 23):
        votes.cast(published(topic=str(number)), stranger.user, None)

    assert queries() == for_one
    assert topics(stranger) + topics(stranger, page=2) == [str(number) for number in range(22, -1, -1)]
    assert 'rel="next"' in stranger.get("/feed/").text
    assert 'rel="next"' not in stranger.get("/feed/?page=2").text


def test_a_card_shows_an_excerpt_as_text(published, client):
    published(["**Tea** <script>wins</script>.", "Never, " * 200])

    page = client.get("/feed/").text

    assert "Tea &lt;script&gt;wins&lt;/script&gt;." in page
    assert "Never…" in page


@pytest.mark.parametrize(
    "query",
    [{"page": "9" * 30}, {"page": "-1"}, {"tab": "x"}, {"q": "a\0"}, {"q": "x" * 5000}, {"mode": "x"}],
)
def test_a_bad_query_still_shows_the_feed(fight, client, query):
    response = client.get("/feed/", query)

    assert response.status_code == 400
    assert fight.topic in response.text


def test_the_atom_feed_is_valid_whatever_was_written(published, client):
    fight = published(["A \x08 <b>bold</b> claim"], topic="Tea & \x1b coffee")

    [entry] = ElementTree.fromstring(client.get("/feed/atom.xml").content).findall("{*}entry")

    assert entry.findtext("{*}title").split() == ["Tea", "&", "coffee"]
    assert entry.find("{*}link").get("href") == f"http://testserver/fights/{fight.pk}/"
    assert "&lt;b&gt;bold" in entry.findtext("{*}summary")


def test_a_card_shows_each_side_and_a_line_of_its_argument(published, client):
    corners = [("Red", "Tea is better.", "a"), ("Blue", "Coffee is", "b"), ("Green", "Water is", "c")]
    published(["## Opening\n\nTea is better.\n\nIt calms.", "It wakes.", "It is free."], corners=corners)

    response = client.get("/feed/")

    assert [each.excerpt for each in response.context["cards"][0].corners] == ["It calms.", "It wakes.", ""]
    assert all(side in response.text for _, side, _ in corners)


def test_next_leads_through_the_fights_that_this_browser_has_not_opened(published, user, client):
    oldest, opened, middle, newest = (published().get_absolute_url() for _ in range(4))
    finished_fight(user)
    client.get(opened)

    path = [middle]
    while path[-1] != "/feed/":
        assert f'href="{path[-1]}next/"' in client.get(path[-1]).text
        path.append(client.get(f"{path[-1]}next/").url)

    assert path == [middle, oldest, newest, "/feed/"]


def test_next_passes_over_what_an_account_has_staged_voted_on_or_looked_behind(published, stranger):
    unseen, voted, looked, _, here = [
        published(),
        published(),
        published(),
        published(owner=stranger.user),
        published(),
    ]
    votes.cast(voted, stranger.user, None)
    publishing.publish(looked, blind=True)
    stranger.post(f"{looked.get_absolute_url()}reveal/")

    assert stranger.get(f"{here.get_absolute_url()}next/").url == unseen.get_absolute_url()
