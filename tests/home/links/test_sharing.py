"""Making, listing, reporting and ending links."""

import logging
import re

import pytest
from django.conf import settings as site_settings
from django.test import Client
from django.utils.module_loading import import_string

from feed import moderation
from feed.models import Decision, Report
from streams.models import ShareLink
from tests.home.links.support import share
from tests.home.test_own_data import downloaded, rows
from tests.support.transcripts import finished_fight

DESK = "/admin/feed/sharedlink/"


@pytest.fixture
def fight(user):
    return finished_fight(user).get_absolute_url()


def decide(moderator, action):
    fields = {"action": action, "_selected_action": ShareLink.objects.exclude(token=None).get().pk}
    assert moderator.post(DESK, fields | {"reason": "It is spam."}).status_code == 302


def test_sharing_after_a_revocation_makes_a_new_link(fight, owner, client):
    first = share(owner, fight)
    assert re.fullmatch(r"/s/[\w-]{43}/", first)
    assert share(owner, fight) == first

    owner.post(f"{fight}unshare/")
    second = share(owner, fight)

    assert [client.get(each).status_code for each in (first, second)] == [404, 200]


@pytest.mark.parametrize("token", ["None", "%00", "é" * 43, "a" * 5000])
def test_an_odd_token_opens_nothing(fight, owner, client, token):
    share(owner, fight)
    owner.post(f"{fight}unshare/")

    assert client.get(f"/s/{token}/").status_code == 404


def test_the_owner_sees_what_is_shared_and_can_revoke_it_all(fight, owner, local, stranger):
    chat = owner.post("/chats/new/", {"model": "local/alpha"}).url
    prompts = owner.post("/prompt-sets/new/", {"prompts": "One?", "model": ["local/alpha", "local/beta"]}).url
    pages = [fight, chat, prompts, "/", "/fights/", "/chats/", "/prompt-sets/"]
    others = share(stranger, finished_fight(stranger.user).get_absolute_url())
    links = [share(owner, each) for each in (fight, chat, prompts)]

    assert [each for each in pages if " Shared" not in owner.get(each).text] == []
    assert re.findall(r'formaction="(\S+)unshare/"', owner.get("/settings/").text) == [prompts, chat, fight]

    owner.post("/settings/links/revoke/")

    assert [each for each in pages if " Shared" in owner.get(each).text] == []
    assert [Client().get(each).status_code for each in [*links, others]] == [404, 404, 404, 200]
    assert not ShareLink.objects.exclude(snapshot__isnull=True).exists()


def test_the_download_lists_a_link_without_its_token(fight, owner):
    token = share(owner, fight).split("/")[2]

    files = downloaded(owner)

    assert len(rows(files, "streams.ShareLink")) == 1
    assert token.encode() not in b"".join(files.values())


def test_a_log_line_holds_no_token(fight, owner):
    link = share(owner, fight)
    formatter = import_string(site_settings.LOGGING["formatters"]["line"]["class"])()
    fault = {
        "msg": "Failed: %s",
        "args": (f"{link}ledger/",),
        "exc_info": (OSError, OSError(f"/ws{link}"), None),
    }

    assert (
        formatter.format(logging.makeLogRecord(fault))
        == "Failed: /s/[token]/ledger/\nOSError: /ws/s/[token]/"
    )


def test_a_visitor_reports_a_link_and_only_then_can_moderators_read_it(fight, owner, client, moderator):
    link = share(owner, fight)
    row = ShareLink.objects.get()
    review = f"/reported-links/{row.pk}/"
    assert "Tea beats" not in moderator.get(DESK).text
    assert moderator.get(review).status_code == 404

    assert client.post(f"{link}report/", {"reason": "other"}).status_code == 400
    assert client.post(f"{link}report/", {"reason": "other", "note": "My address is in it."}).url == link

    shown = [moderator.get(each).text for each in (DESK, f"{DESK}{row.pk}/change/", review)]
    assert all(
        words in text for words, text in zip(["Tea beats", "My address", "Tea is calm"], shown, strict=True)
    )
    assert row.token not in "".join(shown)
    decide(moderator, "dismiss_link_reports")
    assert moderator.get(review).status_code == 404


def test_reports_are_limited(fight, owner, client, settings):
    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | {"report_link": "1/h/ip"}
    link = share(owner, fight)

    answers = [client.post(f"{link}report/", {"reason": "spam", "note": "Look here."}) for _ in range(2)]

    assert [each.status_code for each in answers] == [302, 429]
    assert "Look here." in answers[1].text
    assert Report.objects.count() == 1


def test_a_link_that_staff_found_and_disabled_cannot_be_shared_again(fight, owner, client, moderator):
    link = share(owner, fight)
    found = moderator.post(
        f"{DESK}find/", {"address": f" https://example.org{link}ledger/?page=2"}, follow=True
    )
    assert "Tea beats coffee." in found.text
    assert "No link has" in moderator.post(f"{DESK}find/", {"address": "x\0"}, follow=True).text

    decide(moderator, "disable_link")

    assert client.get(link).status_code == 404
    assert Decision.objects.values_list("action", "moderator", "account__username").get() == (
        "disable",
        "mod",
        "ada",
    )
    assert "Disabled the link" in moderator.get("/admin/feed/decision/").text
    assert "It is spam." in owner.get(f"{fight}share/").text
    rematch = owner.post(f"{fight}rematch/").url
    for command in [f"{fight}share/", f"{fight}publish/", f"{rematch}share/"]:
        assert owner.post(command).status_code == 409

    decide(moderator, "enable_link")
    assert client.get(link).status_code == 200

    moderator.post(f"{DESK}find/", {"address": link})
    decide(moderator, "disable_link")
    owner.post(f"{fight}unshare/")
    assert owner.post(f"{fight}share/").status_code == 409


def test_a_hidden_fight_cannot_be_shared(user, owner, moderator):
    moderation.hide(fight := finished_fight(user), moderator.user, "It is spam.")

    response = owner.post(f"{fight.get_absolute_url()}share/")

    assert (response.status_code, "It is spam." in response.text) == (409, True)
    assert not ShareLink.objects.exists()
