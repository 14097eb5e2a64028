import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.test import Client

from accounts.models import User
from common import jobs
from feed.models import Decision, Report
from feed.moderators import RIGHTS
from streams.models import Run
from tests.common.support import run_jobs
from tests.support.forms import fight_form
from tests.support.transcripts import finished_fight
from vault import unlock_lease

QUEUE, ACCOUNTS, LOG = "/admin/feed/publishedfight/", "/admin/feed/account/", "/admin/feed/decision/"


def report(client, fight, **fields):
    return client.post(f"{fight.get_absolute_url()}report/", {"reason": "spam"} | fields)


def act(client, action, *rows, at=QUEUE, **fields):
    data = {"action": action, "_selected_action": [row.pk for row in rows], "reason": "Because."}
    return client.post(at, data | fields)


def test_a_reader_has_one_open_report_on_a_fight(fight, stranger):
    report(stranger, fight)
    assert report(stranger, fight, reason="abuse", note="Round 2").url == fight.get_absolute_url()

    assert list(Report.objects.values_list("reason", "note")) == [("abuse", "Round 2")]


@pytest.mark.parametrize(
    "fields", [{"reason": ""}, {"reason": "other"}, {"note": "x" * 1001}, {"note": "\0"}]
)
def test_a_bad_report_is_shown_again(fight, stranger, fields):
    assert report(stranger, fight, **fields).status_code == 400
    assert not Report.objects.exists()


def test_reports_need_an_account_and_a_public_fight(fight, user, stranger, client):
    assert report(client, fight).url.startswith("/accounts/login/")
    assert report(stranger, finished_fight(user)).status_code == 404


def test_too_many_reports_are_refused_and_the_words_kept(published, stranger, settings):
    settings.ACCOUNT_RATE_LIMITS = {"report": "1/h/user"}
    report(stranger, published())

    response = report(stranger, published(), note="My careful note")

    assert response.status_code == 429
    assert "My careful note" in response.text
    assert Report.objects.count() == 1


def test_the_queue_puts_the_most_reported_first(published, owner, stranger, moderator):
    twice, once, never = published(), published(), published()
    for reader, fight in [(owner, twice), (stranger, twice), (stranger, once)]:
        report(reader, fight)

    assert list(moderator.get(QUEUE).context["cl"].result_list) == [twice, once, never]
    act(moderator, "dismiss", twice)
    assert list(moderator.get(QUEUE, {"state": "reported"}).context["cl"].result_list) == [once]


def test_a_moderator_reads_the_transcript_and_the_reports(fight, stranger, moderator):
    report(stranger, fight, note="<i>Look</i>")

    page = moderator.get(f"{QUEUE}{fight.pk}/change/").text

    assert "Coffee is quicker." in page
    assert "&lt;i&gt;Look" in page
    assert "private-box" not in page


def test_hiding_and_restoring_are_logged_with_who_and_why(published, stranger, moderator, client):
    fights = [published(), published()]
    report(stranger, fights[0])

    act(moderator, "hide", *fights, reason="Spam.")
    act(moderator, "hide", *fights, reason="Again.")
    assert [client.get(each.get_absolute_url()).status_code for each in fights] == [404, 404]
    assert not Report.objects.filter(closed_at=None).exists()

    act(moderator, "restore", fights[0], reason="A mistake.")
    assert [client.get(each.get_absolute_url()).status_code for each in fights] == [200, 404]
    assert list(Decision.objects.values_list("action", "moderator", "reason")) == [
        ("restore", "mod", "A mistake."),
        ("hide", "mod", "Spam."),
        ("hide", "mod", "Spam."),
    ]


def test_the_rankings_hear_that_a_fight_is_hidden(fight, stranger, moderator):
    stranger.post(f"{fight.get_absolute_url()}vote/", {"fighter": "Red"})
    run_jobs()

    act(moderator, "hide", fight)

    assert jobs.is_pending("rankings.public")


def test_nothing_is_done_without_a_reason(fight, moderator):
    asked = moderator.post(QUEUE, {"action": "hide", "_selected_action": fight.pk, "index": 0})

    assert f'name="_selected_action" value="{fight.pk}"' in asked.text
    assert act(moderator, "hide", fight, reason=" ").status_code == 400
    fight.refresh_from_db()
    assert fight.is_public


def test_suspension_signs_out_locks_the_vault_and_stops_runs(fight, user, owner, keyed, moderator):
    address = owner.post("/fights/new/", fight_form("keyed/paid", "keyed/paid")).url
    owner.post(f"{address}start/")
    assert Run.objects.live().exists()

    act(moderator, "suspend_owner", fight)

    assert not Run.objects.live().exists()
    assert not unlock_lease.is_unlocked(user.pk)
    assert owner.get("/settings/").status_code == 302
    act(moderator, "reinstate", user, at=ACCOUNTS)
    assert User.objects.get(pk=user.pk).is_active


def test_reinstating_brings_back_no_old_session(user, moderator):
    for _ in range(2):
        asleep = Client()
        asleep.force_login(User.objects.get(pk=user.pk))
        assert asleep.get("/settings/").status_code == 200

        act(moderator, "suspend", user, at=ACCOUNTS)
        act(moderator, "reinstate", user, at=ACCOUNTS)

        assert asleep.get("/settings/").status_code == 302


def test_only_a_superuser_appoints_moderators_or_suspends_staff(stranger, moderator):
    root = Client()
    root.force_login(boss := User.objects.create_superuser("root"))

    act(moderator, "appoint", stranger.user, at=ACCOUNTS)
    act(moderator, "suspend", boss, moderator.user, at=ACCOUNTS)
    assert not Decision.objects.exists()

    act(root, "appoint", stranger.user, at=ACCOUNTS)
    assert stranger.get(QUEUE).status_code == 200
    act(root, "retire", stranger.user, at=ACCOUNTS)
    assert stranger.get(QUEUE).status_code == 302


def test_staff_outside_the_group_can_do_nothing(fight, stranger):
    User.objects.filter(pk=stranger.user.pk).update(is_staff=True)

    assert act(stranger, "hide", fight).status_code == 403
    assert stranger.get(f"{QUEUE}{fight.pk}/change/").status_code == 403


def test_the_group_holds_just_its_rights(moderator):
    rights = Group.objects.get(name="Moderators").permissions.values_list("codename", flat=True)

    assert sorted(rights) == sorted(RIGHTS)
    assert [app["app_label"] for app in moderator.get("/admin/").context["app_list"]] == ["feed"]


def test_the_admin_shows_no_private_fight(fight, owner, moderator):
    act(moderator, "hide", fight)
    assert fight.topic in moderator.get(LOG).text

    owner.post(f"{fight.get_absolute_url()}unpublish/")

    assert moderator.get(f"{QUEUE}{fight.pk}/change/").status_code == 404
    for page in [QUEUE, LOG, f"{LOG}{Decision.objects.get().pk}/change/", f"{QUEUE}{fight.pk}/history/"]:
        assert fight.topic not in moderator.get(page).text


def test_the_admin_has_no_page_for_keys_chats_notes_or_replies():
    labels = {model._meta.label for model in admin.site._registry}

    assert not [label for label in labels if label.startswith(("vault.", "arena.", "notes.", "fights."))]
    assert not labels & {"streams.Reply", "streams.Run", "streams.PromptPart", "providers.Connection"}


@pytest.mark.parametrize("query", ["password__startswith=md5", "email__contains=@"])
def test_accounts_cannot_be_filtered_by_what_is_not_shown(moderator, query):
    assert moderator.get(f"{ACCOUNTS}?{query}").status_code == 400


def test_a_nul_in_a_filter_never_reaches_the_database(moderator):
    assert moderator.get("/admin/feed/decision/", {"action__exact": "hide"}).status_code == 200
    assert moderator.get("/admin/feed/decision/", {"action__exact": "\0"}).status_code == 400
