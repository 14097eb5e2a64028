"""Submits every form twice. The second must get the first one's answer, and touch nothing."""

import json
import re
import secrets
from collections import defaultdict
from uuid import uuid4

from django.conf import settings
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from accounts.models import User
from api.models import Token
from arena.models import Chat, ColumnVersion, Comparison, Entrant, HeldFile, LineUp, Proposal
from common import jobs
from config import urls
from fights.models import Claim, Ledger, MemoNote, MemoPoint
from providers.models import Connection
from streams.models import Grant, Pool
from tests.arena.support import ChatPage, picture
from tests.config.test_access import GENERATED_BY_ADMIN, THE_API, routes
from tests.fights.ledger.debate import IGNORES, says
from tests.fights.memos.support import point
from tests.support.forms import PASSWORD, VAULT_PASSWORD, fight_form
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

MODELS = ["local/alpha", "local/beta"]
# These answer a POST, but it changes nothing.
CHANGE_NOTHING = {
    "",
    "healthz",
    "how-it-works/",
    "settings/",
    "chats/passages/",
    "chats/<chat_id>/price/",
    "comparisons/<comparison_id>/rerun/price/",
    "fights/prefill/",
    "settings/download/",
    "vault/badge/",
    "accounts/confirm-email/",
    "accounts/inactive/",
    "accounts/password/set/",
}
LOOKING_UP = re.compile(r'common_usedkey|^(BEGIN|COMMIT)|^SELECT "(django_session|accounts_user)"')


class Impatient:
    def __init__(self, client):
        self.client, self.views = client, set()

    def __call__(self, address, *, htmx=False, **fields):
        fields["once"] = secrets.token_hex()
        first = self.post(address, fields, htmx)
        assert first.status_code in ((200, 204) if htmx else (302,)), (address, first.text)
        with CaptureQueriesContext(connection) as queries:
            second = self.post(address, fields, htmx)

        assert [query["sql"] for query in queries if not LOOKING_UP.search(query["sql"])] == []
        assert (second.status_code, second.get("Location"), second.text) == (
            first.status_code,
            first.get("Location"),
            first.text,
        )
        self.views.add(resolve(address.partition("?")[0]).route)
        return first.get("Location")

    def post(self, address, fields, htmx):
        for value in fields.values():
            if isinstance(value, SimpleUploadedFile):
                value.seek(0)
        return self.client.post(address, fields, headers={"HX-Request": "true"} if htmx else {})

    def each(self, page, commands, **fields):
        for command in commands.split():
            self(f"{page}{command}/", **fields)


def use_providers(twice, provider):
    twice("/vault/create/", password1=VAULT_PASSWORD, password2=VAULT_PASSWORD)
    twice("/vault/lock/")
    twice("/vault/unlock/", password=VAULT_PASSWORD)
    twice("/vault/password/", password=VAULT_PASSWORD, password1=PASSWORD, password2=PASSWORD)
    twice("/vault/reset/", password=PASSWORD)
    twice(twice("/providers/new/", vendor="custom", name="spare", base_url=provider.url) + "remove/")
    twice.each(
        twice("/providers/new/", vendor="custom", name="local", base_url=provider.url), "edit test refresh"
    )
    twice(twice(f"/providers/{Connection.objects.get(name='local').pk}/test/full/", model="alpha") + "stop/")
    twice("/providers/model/?model=local/alpha", input_price=0, output_price=0, vision="true")
    twice("/providers/model/price/?model=local/alpha", input_price=0, output_price=0)
    twice("/settings/spend/", monthly_cap_usd=5)
    twice("/settings/tokens/", name="CI", htmx=True)
    twice(f"/settings/tokens/{Token.objects.get().pk}/revoke/")


def use_fights(twice, provider):
    form = fight_form(*MODELS, mode="refereed", max_rounds=2, referee_model="local/delta")
    fight = twice("/fights/new/", **form)
    twice(f"{fight}edit/", **form)
    twice.each(fight, "sides sides/stop", htmx=True)
    twice.each(fight, "start pause", htmx=True)
    twice(f"{fight}ask/", question="Why?", htmx=True)
    twice(f"{fight}fighters/0/model/", model="local/gamma")
    twice(f"{fight}pause/")
    twice(f"{fight}referee/model/", model="local/delta")
    provider.script("delta", refuses(401, "No."))
    twice.each(fight, "pause resume")
    drive_all()
    twice(f"{fight}referee/drop/")
    drive_all()
    twice(f"{fight}more/", rounds=2)
    provider.script("beta", refuses(401, "No."))
    drive_all()
    twice(f"{fight}fighters/1/drop/")
    drive_all()
    provider.script("alpha", refuses(401, "No."))
    twice(f"{fight}ledger/", model="local/alpha")
    drive_all()
    twice.each(fight, "ledger/resume ledger/stop publish unpublish publish")
    twice.client.post(f"{fight}ledger/", {"model": "local/alpha"})
    drive_all()
    twice(f"{fight}ledger/{Ledger.objects.last().pk}/")
    twice(f"{fight}verdict/", model="local/delta")
    twice.each(fight, "verdict/stop verdict/resume")
    drive_all()
    twice(f"{fight}memo/", model="local/delta")
    twice.each(fight, "memo/resume memo/stop")
    provider.script("delta", Says(json.dumps({"reasons": [point("A reason.", "Answer number", "A")]})))
    twice.client.post(f"{fight}memo/", {"model": "local/delta"})
    drive_all()
    twice.each(f"{fight}memo/lines/{MemoPoint.objects.get().pk}/", "strike restore")
    twice(f"{fight}memo/notes/", text="A note.")
    twice.each(f"{fight}memo/", f"notes/{MemoNote.objects.get().pk}/remove save")
    twice(f"{fight}reveal/")
    twice.each(fight, "share unshare")
    twice(f"{fight}vote/", fighter="draw", htmx=True)
    twice(twice(f"{fight}branch/", round=1) + "delete/")
    provider.script("gamma", says(new=[("A claim", "Answer number")]), says(IGNORES))
    marked = twice("/fights/new/", **fight_form(ledger_model="local/gamma", max_rounds=2))
    twice(f"{marked}start/")
    drive_all()
    twice(f"{marked}ledger/claims/{Claim.objects.get().pk}/press/", rounds=2)
    drive_all()
    twice(twice(f"{marked}branch/", round=1) + "orders/1/model/", model="local/delta")
    seated = twice("/fights/new/", **fight_form("me", MODELS[0]))
    twice(f"{seated}start/")
    drive_all()
    twice.each(seated, "speak/unsent speak stop", text="Tea is calmer.", htmx=True)
    twice.each(twice(f"{fight}rematch/"), "start stop delete")
    return fight


def use_chats(twice, provider):
    twice("/memory/", text="Likes tea.")
    twice("/chats/defaults/", system_prompt="Be brief.")
    twice(twice("/chats/new/arena/", model=MODELS) + "delete/")
    chat = twice("/chats/new/", model=MODELS[0], prompt="Look.", images=picture())
    twice(f"{chat}stop/")
    twice(f"{chat}regenerate/")
    drive_all()
    twice(f"{chat}edit/", prompt="Look again.")
    drive_all()
    exchange = Chat.objects.get().exchanges.first()
    twice(f"{chat}versions/{exchange.pk}/")
    proposal = Proposal.objects.create(exchange=exchange, kind="memory", text="Likes coffee.")
    twice(f"{chat}proposals/{proposal.pk}/", decision="accept", htmx=True)
    twice(f"{chat}settings/", title="Looking")
    twice(twice(f"{chat}branch/", number=1) + "delete/")
    twice(f"{chat}arena/", model=MODELS, blind="on")
    twice(f"{chat}send/", prompt="Compare.", files=SimpleUploadedFile("b.txt", b"Sent."), htmx=True)
    twice.client.post(f"{chat}stop/")
    for column in ChatPage(twice.client, chat).columns:
        twice(f"{chat}retry/", column=column["id"])
        drive_all()
    twice(f"{chat}replies/{ColumnVersion.objects.last().reply_id}/versions/")
    twice(f"{chat}discard/")
    twice.each(chat, "share unshare")
    twice(twice("/files/new/", file=SimpleUploadedFile("a.txt", b"Unsent.")) + "discard/", htmx=True)
    twice(f"{chat}files/{HeldFile.objects.get().file_id}/remove/")
    comparison = Comparison.objects.get().get_absolute_url()
    twice.client.post(f"{chat}send/", {"prompt": "Again."})
    twice(f"{chat}follow-up/")
    drive_all()
    twice(f"{chat}threads/", threads="off")
    twice(f"{chat}merge/", model=MODELS[0])
    drive_all()
    twice(f"{comparison}check/", check="json")
    twice(f"{comparison}rerun/", samples=2)
    twice(f"{comparison}reopen/")
    twice.client.post("/chats/new/arena/", {"model": MODELS, "save_as": "Pair"})
    twice(f"/line-ups/{LineUp.objects.get().pk}/delete/")
    twice(f"{comparison}judge/", verdict="tie")
    twice(f"{chat}promote/", column=column["id"])
    twice.each(comparison, "reveal unrank rank note")


def use_sets(twice):
    page = twice("/prompt-sets/new/", file=SimpleUploadedFile("set.txt", b"One?"), model=MODELS)
    twice(f"{page}add/", model="local/gamma")
    twice(f"{page}columns/", **{"role-1": "prompt"})
    twice(f"{page}settings/", margin=3)
    twice(f"{page}grade/", judge_model="local/gamma")
    twice.each(page, "ungrade trial stop")
    twice.each(page, f"remove-{Entrant.objects.latest('pk').pk} start stop resume")
    drive_all()
    shown = re.findall(r'name="shown" value="([^"]+)"', twice.client.get(f"{page}1/judge/").text)
    twice(f"{page}1/judge/", shown=shown, best="tie")
    twice(f"{page}rerun/")
    keyed = twice("/prompt-sets/new/", prompts="prompt,expected\nOne?,1", model=MODELS)
    twice(f"{keyed}start/")
    drive_all()
    twice(f"{keyed}mark/", answer=Entrant.objects.latest("pk").answers.get().pk, mark="right")
    twice(twice(f"{page}share/") + "report/", reason="spam")
    twice(f"{page}unshare/")
    twice("/settings/links/revoke/")
    twice.each(page, "reveal unrank rank note delete")


def use_notes(twice):
    note = twice("/notes/new/", title="Plan", text="Dig.")
    twice(f"{note}edit/", title="Plan", text="Sow.")
    twice(f"{note}delete/")
    upload = twice("/notes/import/", files=SimpleUploadedFile("a.md", b"A note."))
    twice(f"{upload}stop/")
    jobs.run_due()
    twice(f"{upload}undo/")


def use_admin(twice, fight):
    twice(f"{fight}report/", reason="spam")
    twice("/admin/streams/grant/add/", user="ada", nanos=5, note="Welcome")
    assert Grant.objects.filter(note="Welcome").count() == 1
    twice(f"/admin/streams/pool/{Pool.current().pk}/change/", signup_grant_nanos=0, daily_cap_nanos=1)
    twice("/admin/feed/publishedfight/", action="hide", _selected_action=fight.split("/")[2], reason="Spam.")
    twice("/admin/password_change/", old_password=PASSWORD, new_password1=PASSWORD, new_password2=PASSWORD)


def use_account(twice):
    def link():
        return re.search(r"/accounts/\S+", mail.outbox[-1].body)[0]

    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    twice("/accounts/logout/", confirmed=1)
    twice("/accounts/signup/", username="cy", **passwords)
    twice("/accounts/reauthenticate/", password=PASSWORD)
    twice("/accounts/email/", email="cy@example.com", action_add="")
    twice(link())
    twice("/accounts/password/change/", oldpassword=PASSWORD, **passwords)
    twice("/accounts/logout/", confirmed=1)
    twice("/accounts/password/reset/", email="cy@example.com")
    twice(twice.client.get(link()).url, **passwords)
    twice("/accounts/login/", login="cy", password=PASSWORD)
    twice("/settings/delete/", password=PASSWORD)


def routes_that_take_a_post():
    samples = defaultdict(
        uuid4,
        dict.fromkeys(
            [
                "seat",
                "number",
                "exchange_id",
                "question_id",
                "entrant_id",
                "ledger_id",
                "claim_id",
                "uidb36",
                "point_id",
                "memo_note_id",
            ],
            1,
        ),
    )
    for route in routes(urls.urlpatterns):
        if (
            not GENERATED_BY_ADMIN.match(route)
            and not route.startswith("admin/")
            and route != THE_API  # It has an Idempotency-Key instead.
            and route not in CHANGE_NOTHING
        ):
            address = "/" + re.sub(r"<(\w+)>", lambda match: str(samples[match[1]]), route)
            if Client().post(address).status_code != 405:
                yield resolve(address).route


def test_no_form_acts_twice(owner, stranger, provider, cheap_derivation, settings):
    settings.MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "optional"
    User.objects.filter(pk=stranger.user.pk).update(is_staff=True, is_superuser=True)
    twice = Impatient(owner)

    use_providers(twice, provider)
    fight = use_fights(twice, provider)
    use_chats(twice, provider)
    use_sets(twice)
    use_notes(twice)
    twice.client = stranger
    use_admin(twice, fight)
    use_account(twice)

    assert set(routes_that_take_a_post()) - twice.views == set(), (
        "Submit these above, or have them refuse a POST"
    )


def test_every_form_that_posts_carries_a_key(owner, user):
    for template in (settings.BASE_DIR / "templates").rglob("*.html"):
        for form in re.findall(r"<form\b.*?</form>", template.read_text(), re.DOTALL):
            if re.search(r'method="post"|hx-post|form_attributes', form):
                assert "{% csrf_token %}" in form, template

    User.objects.filter(pk=user.pk).update(is_staff=True, is_superuser=True)
    pages = ["/notes/new/", "/notes/new/", "/accounts/password/change/", "/admin/streams/grant/add/"]
    keys = [re.findall(r'name="once" value="(\w+)"', owner.get(page).text)[-1] for page in pages]
    assert len(set(keys)) == len(pages)
