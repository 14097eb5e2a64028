"""A fight, as its link's visitors can fetch it."""

import re
import threading

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import Client

from accounts.models import User
from feed import moderation
from fights.models import Fight, Fighter
from fights.public import publishing
from streams.models import Reply, ShareLink
from tests.fights.ledger.debate import IGNORES, says
from tests.fights.public.test_blind import every_route, socket_to
from tests.fights.support import Staged, card, stage
from tests.home.links.support import everything_below, id_of, leaks, share
from tests.support.forms import PASSWORD
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all, driving
from tests.support.transcripts import finished_fight


@pytest.fixture
def staged(owner, models, provider):
    speak = provider.default
    provider.default = lambda asked: card(8, 3) if asked.body["model"] == id_of(models[2]) else speak(asked)
    fight = stage(owner, *models[:2], mode="refereed", max_rounds=2, referee_model=models[2])
    Fighter.objects.update(persona="A secret persona")
    return fight


@pytest.fixture
def fought(staged, owner, models, provider):
    """With a failure, a ledger, a panel, and a public rematch and branch."""
    provider.script(id_of(models[1]), refuses(401, "A secret error"))
    staged.run()
    staged.run("resume")
    provider.script(id_of(models[0]), says(new=[("A claim", "I hold my side.")]), says(IGNORES))
    staged.run("ledger", model=models[0])
    staged.run("verdict", model=models[2])
    for command in ["rematch", "branch"]:
        Staged(owner, staged.post(command, round=1).url.partition("#")[0]).post("publish")
    Reply.objects.update(notices=["A secret notice"])
    speech = Reply.objects.filter(run=staged.row.run, purpose="speech", status="done").latest("created_at")
    Reply.objects.filter(pk=speech.pk).update(text="<think>A secret fold</think>I stand.", html="")
    return staged


@pytest.mark.parametrize(("who", "is_public"), [("client", False), ("stranger", True)])
def test_a_visitor_can_fetch_nothing_private_and_no_way_to_the_fight(fought, owner, who, is_public, request):
    if is_public:
        fought.post("publish")
    link = share(owner, fought.url)
    unlinked = [each.replace(fought.url, link) for each in every_route(fought.row)]
    marks = f"{link}ledger/marks/?round=1&round=2"

    texts, elsewhere = everything_below(link, [*unlinked, marks], request.getfixturevalue(who))

    pages = ["", "transcript/", "export.json", "export.md", "ledger/", "verdict/"]
    assert {link + each for each in pages} <= texts.keys()
    assert all(word in texts[link] for word in ["I hold my side.", "I stand.", "custom/okapi.gguf"])
    ids = [form for each in Fight.objects.all() for form in (each.pk, each.pk.hex)]
    assert leaks(texts, *ids, "/vote/", "formaction") == {}
    assert elsewhere == {"/", "/how-it-works/"}
    for address, text in texts.items():
        assert all(word in text for word in ["no-store", "noindex"]), address
        assert re.search("'Referrer-Policy': '(no-referrer|strict-origin)'", text), address
        assert "<form" not in text or address == f"{link}report/"


def test_the_preview_and_the_link_show_their_owner_what_visitors_get(fought, owner):
    preview = f"{fought.url}share/"
    texts, _ = everything_below(preview, client=owner)

    assert {preview, f"{preview}ledger/", f"{preview}export.json"} <= texts.keys()
    assert all(words in texts[preview] for words in ["I hold my side.", "Speeches may repeat more"])
    assert leaks(texts) == {}
    assert not ShareLink.objects.exists()

    link = share(owner, fought.url)
    assert leaks(everything_below(link, client=owner)[0]) == {}
    assert owner.get(f"{link}export.json").json() == Client().get(f"{link}export.json").json()
    assert owner.get(f"{preview}export.json").json() == Client().get(f"{link}export.json").json()


def test_a_link_takes_no_command_and_opens_nothing_else(user, owner, stranger):
    fight, other = finished_fight(user), finished_fight(user)
    own = fight.get_absolute_url()
    link = share(owner, own)
    stranger.get(link)

    for command in ["vote/", "delete/", "publish/", "unshare/", ""]:
        assert [each.post(link + command).status_code for each in (stranger, owner)] == [405, 405]
    for address in [own, f"{link}copy/", f"{link}next/", f"{link}share/", f"{link}../{other.pk}/"]:
        assert stranger.get(address).status_code == 404
    for address in ["/", "/feed/", "/feed/?q=tea", "/feed/atom.xml", "/leaderboard/"]:
        assert "Tea beats coffee." not in stranger.get(address).text


def test_a_fight_that_is_published_blind_is_blind_by_link_too(user, owner, client):
    publishing.publish(fight := finished_fight(user), blind=True)
    link = share(owner, fight.get_absolute_url())

    assert leaks(everything_below(link)[0], "alpha") == {}
    publishing.unpublish(fight)
    assert "alpha" in client.get(link).text


@pytest.mark.slow
def test_a_live_fight_streams_its_speeches_and_nothing_private(staged, owner, models, provider):
    gate = threading.Event()
    provider.script(id_of(models[0]), Says("Tea is", reasoning="A secret", gate=gate, rest=" calming."))
    provider.script(id_of(models[1]), Says("Coffee is quicker.", reasoning="A secret", delay=0.03))
    link = share(owner, staged.url)
    staged.post("start")
    assert f'ws-connect="/ws{link}?from=0"' in Client().get(link).text

    async def watch():
        socket, heard = socket_to(link), ""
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
    assert f"{link}export.md" in heard
    assert leaks({"socket": heard}, staged.row.pk) == {}


ENDINGS = {
    "revoked": lambda fight, owner, staff: owner.post(f"{fight.get_absolute_url()}unshare/"),
    "all revoked": lambda fight, owner, staff: owner.post("/settings/links/revoke/"),
    "deleted": lambda fight, owner, staff: owner.post(f"{fight.get_absolute_url()}delete/"),
    "account deleted": lambda fight, owner, staff: owner.post("/settings/delete/", {"password": PASSWORD}),
    "disabled": lambda fight, owner, staff: moderation.disable_link(ShareLink.objects.get(), staff, "Spam."),
    "hidden": lambda fight, owner, staff: moderation.hide(fight, staff, "Spam."),
    "suspended": lambda fight, owner, staff: moderation.suspend(fight.owner, staff, "Spam."),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_end_of_a_link_closes_its_sockets_and_its_open_pages(user, owner, client, ending):
    fight, staff = finished_fight(user), User.objects.create_user("mod", is_staff=True)
    link = share(owner, fight.get_absolute_url())
    assert client.get(f"{link}open/").status_code == 204

    async def watch():
        socket = socket_to(link)
        await socket.connect(60)
        await socket.receive_from(60)
        await sync_to_async(ENDINGS[ending])(fight, owner, staff)
        closing = await socket.receive_output(10)
        await socket.disconnect(timeout=60)
        again = socket_to(link)
        is_let_in, _ = await again.connect(60)
        await again.disconnect(timeout=60)
        return closing, is_let_in

    assert async_to_sync(watch)() == ({"type": "websocket.close", "code": 4403}, False)
    assert client.get(f"{link}open/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    closed = client.get(link)
    assert (closed.status_code, client.get(f"{link}export.json").status_code) == (404, 404)
    assert closed.text == client.get("/s/unknown/").text
