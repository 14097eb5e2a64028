"""Walks every route and socket as a visitor, a stranger, the owner and a moderator."""

import json
import re

import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver

from accounts.models import User
from arena.models import Attachment, Chat, Column, Comparison, Entrant, Exchange, Proposal
from config import urls
from config.asgi import application
from fights.models import Fight
from notes.models import Import, Note
from tests.fights.ledger.debate import IGNORES, says
from tests.fights.memos.support import point
from tests.support.forms import PASSWORD, fight_form
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

EVERYONE = {"visitor", "stranger", "owner", "moderator"}
SIGNED_IN = EVERYONE - {"visitor"}
OWNER = {"owner"}
STAFF = {"moderator"}
NOBODY = set()  # Of these four.

# Each entry is an address, and the words that may follow it. The empty word is written as ".".
ALWAYS = [
    (EVERYONE, "", ". healthz how-it-works/ feed/ feed/atom.xml leaderboard/ leaderboard/export.csv"),
    (EVERYONE, "accounts/", "login/ logout/ signup/ inactive/ confirm-email/ confirm-email/<key>/"),
    (EVERYONE, "accounts/password/reset/", ". done/ key/done/ key/<uidb36>-<key>/"),
    (EVERYONE, "accounts/email/", "."),  # With no mail set up, it only says so.
    (SIGNED_IN, "accounts/", "reauthenticate/ password/change/ password/set/"),
    (SIGNED_IN, "", "memory/ comparisons/ leaderboard/mine/ leaderboard/mine/export.csv"),
    (SIGNED_IN, "settings/", ". credits/ delete/ download/ spend/"),
    (SIGNED_IN, "settings/tokens/", "."),
    (OWNER, "settings/tokens/<token_id>/", "revoke/"),
    (EVERYONE, "api/v1/", ". docs openapi.json"),
    (SIGNED_IN, "vault/", "badge/ create/ lock/ password/ reset/ unlock/"),
    (SIGNED_IN, "providers/", ". new/ picker/ picker/chosen/"),
    (SIGNED_IN, "providers/reliability/", ". export.csv"),
    (OWNER, "providers/model/", ". price/"),
    (OWNER, "providers/<connection_id>/", ". edit/ refresh/ remove/ test/ test/full/"),
    (OWNER, "providers/tests/<test_id>/", ". report.txt stop/"),
    (SIGNED_IN, "notes/", ". export.zip import/ new/"),
    (OWNER, "notes/<note_id>/", ". delete/ edit/ export.md"),
    (OWNER, "notes/import/<import_id>/", ". stop/ undo/"),
    (SIGNED_IN, "chats/", ". defaults/ mentions/ new/ new/arena/ passages/"),
    (OWNER, "chats/<chat_id>/", ". arena/ delete/ edit/ export.json export.md promote/ regenerate/ retry/"),
    (OWNER, "chats/<chat_id>/", "send/ settings/ stop/ images/<image_id>/ proposals/<proposal_id>/"),
    (OWNER, "chats/<chat_id>/", "replies/<reply_id>/sent/ replies/<reply_id>/text/ versions/<exchange_id>/"),
    (OWNER, "chats/<chat_id>/", "discard/ replies/<reply_id>/versions/ threads/ follow-up/ merge/"),
    (OWNER, "chats/<chat_id>/", "branch/ exchanges/"),
    (OWNER, "chats/<chat_id>/replies/<reply_id>/", "preview/ sandbox/"),
    (OWNER, "comparisons/<comparison_id>/", "diff/ preview/"),
    (OWNER, "chats/<chat_id>/files/", ". <file_id>/remove/ <file_id>/sent/<question_id>/"),
    (SIGNED_IN, "files/", "new/ progress/<ticket>/"),
    (OWNER, "files/<file_id>/", ". chip/ discard/ original/"),
    (OWNER, "comparisons/<comparison_id>/", ". judge/ note/ rank/ reveal/ unrank/"),
    (OWNER, "", "chats/<chat_id>/price/ line-ups/<line_up_id>/delete/"),
    (OWNER, "comparisons/<comparison_id>/", "check/ reopen/ rerun/ rerun/price/"),
    (SIGNED_IN, "prompt-sets/", ". new/"),
    (OWNER, "prompt-sets/<set_id>/", ". add/ cost/ delete/ export.csv judge/ note/ progress/ rank/ resume/"),
    (OWNER, "prompt-sets/<set_id>/", "reveal/ start/ stop/ unrank/ remove-<entrant_id>/ <number>/"),
    (OWNER, "prompt-sets/<set_id>/", "<number>/judge/ columns/ export.json grade/ mark/ rerun/ settings/"),
    (OWNER, "prompt-sets/<set_id>/", "sent/<reply_id>/ trial/ ungrade/"),
    (SIGNED_IN, "fights/", ". new/ notes/ prefill/"),
    (OWNER, "fights/<fight_id>/", "ask/ delete/ edit/ more/ pause/ publish/ rematch/ resume/ start/ stop/"),
    (OWNER, "fights/<fight_id>/", "branch/ orders/<number>/model/ speak/ speak/unsent/"),
    (OWNER, "fights/<fight_id>/", "unpublish/ prompts/<reply_id>/ referee/drop/ referee/model/"),
    (OWNER, "fights/<fight_id>/", "fighters/<seat>/drop/ fighters/<seat>/model/"),
    (OWNER, "fights/<fight_id>/sides/", ". stop/"),
    (OWNER, "fights/<fight_id>/ledger/", "cost/ resume/ stop/ <ledger_id>/ claims/<claim_id>/press/"),
    (OWNER, "fights/<fight_id>/verdict/", "cost/ resume/ stop/"),
    (OWNER, "fights/<fight_id>/exhibits/<number>/", ". sent/"),
    (OWNER, "fights/<fight_id>/memo/", "cost/ progress/ resume/ save/ stop/"),
    (OWNER, "fights/<fight_id>/memo/notes/", ". <memo_note_id>/remove/"),
    (OWNER, "fights/<fight_id>/memo/lines/<point_id>/", "restore/ strike/"),
    (OWNER, "ws/chats/<id>/", "."),
    *[
        (OWNER, f"{kind}/<id>/", "share/ share/<page> unshare/")
        for kind in ("fights", "chats", "prompt-sets")
    ],
    (OWNER, "ws/fights/<id>/share/", "."),
    (SIGNED_IN, "settings/links/", "revoke/"),
    (EVERYONE, "s/<token>/", ". <page> open/ report/"),
    (EVERYONE, "ws/s/<token>/", "."),
    (STAFF, "reported-links/<link_id>/", ". <page>"),
    (STAFF, "ws/reported-links/<link_id>/", "."),
    (EVERYONE, "admin/", "logout/"),
    (STAFF, "admin/", ". jsi18n/ login/ password_change/ password_change/done/"),
]
# Open to these when the fight is public, and otherwise to its owner alone.
WHILE_PUBLIC = [
    (
        EVERYONE,
        "fights/<fight_id>/",
        ". card.png export.json export.md ledger/ ledger/marks/ ledger/progress/",
    ),
    (SIGNED_IN, "fights/<fight_id>/", "copy/ report/ vote/"),
    (EVERYONE, "fights/<fight_id>/", "next/ reveal/ verdict/ verdict/progress/"),
    (EVERYONE, "fights/<fight_id>/memo/", ". export.md lines/<point_id>/"),
    (EVERYONE, "ws/fights/<id>/", "."),
]
# The admin makes the same few routes for every model, so its lists stand for them.
ADMIN_LISTS = [
    (STAFF, "admin/feed/", "account/ decision/ publishedfight/ sharedlink/"),
    (NOBODY, "admin/", "account/emailaddress/ auth/group/ providers/pooledconnection/"),
    (NOBODY, "admin/streams/", "balance/ grant/ pool/ siteday/"),
]
GENERATED_BY_ADMIN = re.compile(r"admin/(\w+/\w+/.+|autocomplete/|r/.*|<app_label>/|<url>)$")
# tests/api/test_access.py walks what lies behind it, with tokens and with cookies.
THE_API = "api/v1/<route>"
PRIVATE_WORDS = [
    "secret-connection",
    "secret provider error",
    "secret exhibit",
    "secret@example.com",
    "127.0.0.1:",
]


def expand(entries):
    return {prefix + word.removeprefix("."): who for who, prefix, words in entries for word in words.split()}


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + re.sub(r"\(\?P(<\w+>)[^)]*\)|<\w+:(\w+)>", _placeholder, str(each.pattern)).strip(
            "^$"
        )
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def _placeholder(match):
    return match[1] or f"<{match[2]}>"


def test_every_route_and_socket_has_an_expectation():
    found = {*routes(urls.urlpatterns), *routes(urls.websocket_urlpatterns)} - {THE_API}

    assert {route for route in found if not GENERATED_BY_ADMIN.match(route)} == set(
        expand(ALWAYS + WHILE_PUBLIC + ADMIN_LISTS)
    )


@pytest.fixture
def people(user, stranger):
    """Each role's cookie."""
    moderator = User.objects.create_user("mod", password=PASSWORD, is_staff=True)
    moderator.groups.add(Group.objects.get(name="Moderators"))
    users = {"stranger": stranger.user, "owner": user, "moderator": moderator}
    return {"visitor": ""} | {role: session_cookie(person) for role, person in users.items()}


@pytest.fixture
def ids(user, owner, provider):
    """One of everything, all the owner's."""
    User.objects.filter(pk=user.pk).update(email="secret@example.com")
    owner.post("/providers/new/", {"vendor": "custom", "name": "secret-connection", "base_url": provider.url})
    models = ["secret-connection/alpha", "secret-connection/beta"]

    def do(address, **fields):
        response = owner.post(address, fields)
        assert response.status_code == 302, address
        drive_all()
        return response.url

    provider.script("beta", refuses(401, "secret provider error"), Says("No."))
    exhibit = SimpleUploadedFile("secret exhibit.txt", b"A secret exhibit.")
    fight = do("/fights/new/", **fight_form(*models, mode="refereed", max_rounds=2, files=exhibit))
    do(f"{fight}start/")
    do(f"{fight}resume/")
    provider.script("alpha", says(new=[("A claim", "Answer number")]), says(IGNORES))
    do(f"{fight}ledger/", model=models[0])
    provider.script("alpha", Says(json.dumps({"reasons": [point("A reason.", "Answer number", "A")]})))
    do(f"{fight}memo/", model=models[0])
    do(f"{fight}memo/notes/", text="A note.")
    chat = do("/chats/new/", model=models[0])
    do(f"{chat}send/", prompt="Hello.", files=SimpleUploadedFile("file.txt", b"A file."))
    do(f"{chat}arena/", model=models, save_as="Pair")
    do(f"{chat}send/", prompt="Compare.")
    do(do("/prompt-sets/new/", prompts="One?", model=models) + "start/")
    do("/notes/import/", files=SimpleUploadedFile("note.md", b"A note."))
    exchange, entrant = Exchange.objects.get(), Entrant.objects.first()
    image = Attachment.objects.create(
        chat=exchange.chat, media_type="image/png", width=1, height=1, data=b"x"
    )
    link = do(f"{fight}share/")
    owner.post("/settings/tokens/", {"name": "CI"})
    do(f"{link}report/", reason="spam")
    fight = Fight.objects.get()
    return {
        "token": link.split("/")[2],
        "token_id": user.tokens.get().pk,
        "link_id": fight.room.link.pk,
        "page": "export.json",
        "prompt-sets": {"id": entrant.prompt_set_id, "reply_id": entrant.answers.get().reply_id},
        "fights": {
            "id": fight.pk,
            "reply_id": fight.turns.first().attempts.first().reply_id,
            "memo_note_id": fight.memo_notes.get().pk,
            "point_id": fight.memos.get().points.get().pk,
        },
        "chats": {"id": exchange.chat_id, "reply_id": Column.objects.first().reply_id},
        "fight_id": fight.pk,
        "ledger_id": fight.ledgers.get().pk,
        "claim_id": fight.ledgers.get().claims.get().pk,
        "seat": 0,
        "chat_id": Chat.objects.get().pk,
        "exchange_id": exchange.pk,
        "question_id": exchange.question_id,
        "file_id": user.files.get(name="file.txt").pk,
        "ticket": user.pk,
        "image_id": image.pk,
        "proposal_id": Proposal.objects.create(exchange=exchange, kind="memory", text="Likes tea.").pk,
        "comparison_id": Comparison.objects.get().pk,
        "line_up_id": user.line_ups.get().pk,
        "set_id": entrant.prompt_set_id,
        "entrant_id": entrant.pk,
        "number": 1,
        "note_id": Note.objects.get().pk,
        "import_id": Import.objects.get().pk,
        "connection_id": user.connections.get().pk,
        "test_id": do(f"/providers/{user.connections.get().pk}/test/full/", model="alpha").split("/")[-2],
        "uidb36": "a",
        "key": "b",
    }


def address_of(route, ids):
    known = ids | ids.get(route.removeprefix("ws/").partition("/")[0], {})
    query = "?model=secret-connection/alpha" if route.startswith("providers/model/") else ""
    return "/" + re.sub(r"<(\w+)>", lambda match: str(known[match[1]]), route) + query


def session_cookie(user):
    client = Client()
    client.force_login(user)
    return f"sessionid={client.session.session_key}"


def try_page(cookie, address):
    """Whether GET or POST lets this person in, and what they were shown. Nothing that they do is kept."""
    is_let_in, shown = False, ""
    for method in ["get", "post"]:
        with transaction.atomic():
            response = getattr(Client(), method)(address, headers={"cookie": cookie})
            shown += response.getvalue().decode(errors="replace")
            transaction.set_rollback(True)
        sent_to_sign_in = re.match(r"/(accounts|admin)/login/\?", response.get("Location", ""))
        is_let_in |= response.status_code not in (403, 404, 405) and not sent_to_sign_in
    return is_let_in, shown


def try_socket(cookie, address):
    async def connect():
        headers = [(b"host", b"localhost"), (b"cookie", cookie.encode())]
        socket = WebsocketCommunicator(application, address, headers)
        is_let_in, _ = await socket.connect(60)
        shown = await socket.receive_from(60) if is_let_in else ""
        await socket.disconnect(timeout=60)
        return is_let_in, shown

    return async_to_sync(connect)()


def walk(expected, people, ids):
    """The routes where something was wrong."""
    wrong = {}
    for route, allowed in expected.items():
        attempt = try_socket if route.startswith("ws/") else try_page
        results = {role: attempt(cookie, address_of(route, ids)) for role, cookie in people.items()}
        let_in = {role for role, (is_let_in, _) in results.items() if is_let_in}
        others_saw = "".join(shown for role, (_, shown) in results.items() if role != "owner")
        leaked = [word for word in PRIVATE_WORDS if word in others_saw]
        if let_in != allowed or leaked:
            wrong[route] = sorted(let_in), leaked
    return wrong


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_each_route_lets_in_exactly_those_it_should(owner, people, ids):
    fight_routes = expand(WHILE_PUBLIC)
    owner_alone = dict.fromkeys(fight_routes, OWNER) | {"fights/<fight_id>/report/": NOBODY}
    assert walk(owner_alone, people, ids) == {}

    owner.post(f"/fights/{ids['fight_id']}/publish/")
    assert walk(expand(ALWAYS + ADMIN_LISTS) | fight_routes, people, ids) == {}

    Fight.objects.update(hidden_at=Fight.objects.get().published_at)
    assert walk(owner_alone, people, ids) == {}
