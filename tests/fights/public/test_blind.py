"""A blind fight, as its readers can fetch it."""

import re
import threading
from html import unescape
from urllib.parse import urldefrag, urljoin

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator
from django.test import Client

from config import urls
from config.asgi import application
from fights.display import poster
from fights.models import Fight
from fights.public import publishing
from streams.models import Reply
from streams.viewers import SPECTATOR
from tests.config.test_access import routes
from tests.fights.support import Staged, card, stage
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all, driving
from tests.support.transcripts import finished_fight

RED, BLUE, STAND_IN, REFEREE, READER = MODELS = ["okapi", "quokka", "tapir", "narwhal", "pangolin"]
REASON, THOUGHT = "Unmistakably the sharper case", "Musing privately"
RESULT = re.compile(
    rf"{REASON}|{THOUGHT}|</bdi> wins|Winner|won both|advances|Scores by round|of 10\b"
    r'|\b1 vote|Self-judged|Most votes|Votes for who|"(winner|scores|votes)": (?!null)|"self_judged": true'
    r'|Cost: |"cost_usd": (?!null)'
)


def leaks(text):
    return [name for name in MODELS if name in text.casefold()] + [each[0] for each in RESULT.finditer(text)]


@pytest.fixture
def cast(provider, user, owner):
    provider.models = [{"id": name} for name in MODELS]
    provider.default = lambda request: (
        card(8, 3, REASON) if request.body["model"] == REFEREE else Says("I hold my side.", reasoning=THOUGHT)
    )
    owner.post("/providers/new/", {"vendor": "custom", "name": "local", "base_url": provider.url})
    for name in MODELS:
        owner.post(f"/providers/model/price/?model=local/{name}", {"input_price": 1, "output_price": 1})
    return [f"local/{RED}", f"local/{BLUE}"]


@pytest.fixture
def blind(cast, owner, provider):
    """Refereed, with a model that was replaced, a ledger, a panel, a vote, a rematch and a branch."""
    fight = stage(owner, *cast, mode="refereed", max_rounds=4, referee_model=f"local/{REFEREE}")
    provider.script(BLUE, Says("No."), refuses(401, f"{BLUE} is away."))
    fight.run()
    fight.run("fighters/1/model", model=f"local/{STAND_IN}")
    fight.run("ledger", model=f"local/{READER}")
    fight.run("verdict", model=f"local/{REFEREE}")
    fight.post("publish", blind="on")
    fight.post("vote", fighter="Red")
    Fight.objects.update(winner=fight.row.fighters.first())
    for command, beginning in [("rematch", "start"), ("branch", "resume")]:
        relative = Staged(owner, fight.post(command, round=2).url.partition("#")[0])
        relative.run(beginning)
        relative.post("publish", blind="on")
    return fight


def crawl(client, starts):
    """Every page that links lead to from these, with the links of feeds and previews."""
    texts, waiting = {}, list(starts)
    while waiting:
        address = urldefrag(waiting.pop()).url.removeprefix("http://testserver")
        if address in texts or not address.startswith("/") or address.startswith(("/static/", "/accounts/")):
            continue
        response = client.get(address)
        texts[address] = f"{response.headers} {response.getvalue().decode(errors='replace')}"
        links = re.findall(r'(?:href|hx-get|src|og:image" content)="([^"]*)"', texts[address])
        waiting += [urljoin(address, unescape(link)) for link in [*links, response.get("Location", "")]]
    return texts


def every_route(fight):
    """Those that nothing links to as well. A new one is tried without being listed here."""
    known = {"fight_id": fight.pk, "seat": 0, "claim_id": 1, "ledger_id": fight.ledgers.first().pk}
    for route in routes(urls.urlpatterns):
        if "<fight_id>" in route:
            for reply in Reply.objects.filter(run__room=fight.room_id) if "<reply_id>" in route else [None]:
                ids = known | {"reply_id": reply and reply.pk}
                yield "/" + re.sub(r"<(\w+)>", lambda match, ids=ids: str(ids.get(match[1], 1)), route)


@pytest.mark.parametrize("who", ["client", "stranger"])
def test_nothing_that_a_blind_reader_can_fetch_names_a_model_or_gives_the_result(
    blind, who, request, monkeypatch
):
    monkeypatch.setattr(poster, "_draw", lambda *words: repr(words).encode())
    reader = request.getfixturevalue(who)

    texts = crawl(reader, ["/", f"{blind.url}?round=all", *every_route(blind.row)])

    expected = ["", "export.json", "export.md", "card.png", "ledger/"]
    assert {*(blind.url + each for each in expected), "/feed/atom.xml", "/feed/?tab=top"} <= texts.keys()
    assert "I hold my side." in texts[blind.url]
    manuals = ["/how-it-works/", "/api/v1/openapi.json"]
    about_fights = {address: text for address, text in texts.items() if address not in manuals}
    assert {address: found for address, text in about_fights.items() if (found := leaks(text))} == {}
    assert all("'Vary': 'Cookie" in texts[blind.url + each] for each in expected)

    reader.post(f"{blind.url}reveal/")
    assert {*MODELS, REASON, THOUGHT, "1 vote", "</bdi> wins"} <= set(leaks(reader.get(blind.url).text))
    for passed_on in [f"{blind.url}card.png", "/feed/atom.xml"]:
        assert leaks(reader.get(passed_on).text) == []
    assert leaks(reader.get(blind.url).text.partition("</head>")[0]) == []


def test_the_feed_finds_a_blind_fight_by_its_words_and_not_by_its_models(published, owner, client):
    fight = published()

    def found():
        queries = [{"q": "tea"}, {"q": "alpha"}, {"q": "custom"}, {"model": "alpha"}, {"model": "cu"}]
        return [len(client.get("/feed/", query).context["cards"]) for query in queries]

    owner.post(f"{fight.get_absolute_url()}publish/", {"blind": "on"})
    assert found() == [1, 0, 0, 0, 0]
    owner.post(f"{fight.get_absolute_url()}publish/", {"blind": "false"})
    assert found() == [1, 1, 1, 1, 1]


def test_a_blind_tournament_has_no_bracket(cast, owner, client):
    models = [*cast, f"local/{STAND_IN}"]
    fight = stage(owner, *models, mode="tournament", max_rounds=2, referee_model=f"local/{REFEREE}")
    fight.run()
    fight.post("publish", blind="on")

    assert 'class="bracket"' in fight.page()
    for address in ["", "export.json", "export.md"]:
        text = client.get(fight.url + address).text
        assert (leaks(text), 'class="bracket"' in text) == ([], False)


def test_an_open_rematch_does_not_tell_of_the_blind_fight(published, client):
    first = published(corners=[("Red", "For", RED), ("Blue", "Against", BLUE)])
    rematch = published(rematch_of=first)
    publishing.publish(first, blind=True)

    assert leaks(client.get(rematch.get_absolute_url()).text) == []
    assert str(rematch.pk) not in client.get(first.get_absolute_url()).text


def test_a_fighter_named_after_a_model_cannot_be_published_blind(user, owner):
    fight = finished_fight(user, corners=[("Claude", "For", "claude-sonnet-4.5"), ("Blue", "No", "gpt-4o")])

    response = owner.post(f"{fight.get_absolute_url()}publish/", {"blind": "on"})

    assert response.status_code == 409
    assert "“Claude” gives a model away" in response.text
    assert not Fight.objects.public().exists()


def test_a_blind_reader_is_shown_no_reply_but_a_contestants():
    for purpose in Reply.Purpose:
        seen = SPECTATOR.blinded().see(Reply(purpose=purpose, text="Red won."))
        assert bool(seen.text) == (purpose in ("speech", "column", "set_answer"))


def test_withdrawing_no_vote_reveals_nothing(published, stranger):
    publishing.publish(fight := published(), blind=True)

    stranger.post(f"{fight.get_absolute_url()}vote/")

    assert "alpha" not in stranger.get(fight.get_absolute_url()).text


def test_one_visitors_look_reveals_nothing_to_another_or_of_another_fight(published, client):
    first, second = published(), published()
    for fight in (first, second):
        publishing.publish(fight, blind=True)

    assert client.post(f"{first.get_absolute_url()}reveal/").url == f"{first.get_absolute_url()}#ending"

    assert "alpha" in client.get(first.get_absolute_url()).text
    assert "alpha" not in client.get(second.get_absolute_url()).text
    assert "alpha" not in Client().get(first.get_absolute_url()).text
    assert [bool(each.corners[0].member.model) for each in client.get("/feed/").context["cards"]] == [
        False,
        True,
    ]


def socket_to(address):
    return WebsocketCommunicator(application, f"/ws{address}", [(b"host", b"localhost")])


@pytest.mark.slow
def test_a_blind_readers_frames_hold_the_speeches_and_nothing_else(cast, owner, provider):
    fight = stage(owner, *cast, mode="refereed", max_rounds=2, referee_model=f"local/{REFEREE}")
    gate = threading.Event()
    provider.script(RED, Says("Tea is", reasoning=THOUGHT, gate=gate, rest=" calming."))
    provider.script(BLUE, Says("Coffee is quicker.", reasoning=THOUGHT, delay=0.03))
    provider.script(REFEREE, *[Says(card(8, 3, REASON).text, delay=0.01)] * 2)
    fight.post("publish", blind="on")
    fight.post("start")

    async def watch():
        socket, heard = socket_to(fight.url), ""
        await socket.connect(60)
        while "Finished" not in heard:
            heard += await socket.receive_from(60)
            if "Tea is" in heard:
                gate.set()
        await socket.disconnect(timeout=60)
        return heard

    with driving():
        heard = async_to_sync(watch)()
    drive_all()

    assert re.search(r'hx-swap-oob="(type|blocks):#t', heard)
    assert "Coffee is quicker." in heard
    assert leaks(heard) == []
    assert [word for word in ["speaker_a", "Unmistakably", "Musing", "tokens"] if word in heard] == []


def test_making_a_fight_blind_closes_its_readers_sockets(fight):
    async def watch():
        socket = socket_to(fight.get_absolute_url())
        await socket.connect(60)
        await socket.receive_from(60)
        await sync_to_async(publishing.publish)(fight, blind=True)
        closing = await socket.receive_output(60)
        await socket.disconnect(timeout=60)
        return closing

    assert async_to_sync(watch)() == {"type": "websocket.close", "code": 4403}
