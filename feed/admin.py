"""The moderators' pages. Nothing can be edited: things change only by actions, which ask for a reason."""

import re
from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import truncatechars
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from accounts.http import UserRequest
from accounts.models import User
from common.admin import ReadOnlyAdmin
from feed import moderation
from feed.forms import ReasonForm
from feed.models import Account, Decision, PublishedFight, Report, SharedLink
from fights.display.history import History
from streams.viewers import SPECTATOR

SHOWN_FOR_CONFIRMING = 30
FOUND_LINKS, MOST_FOUND = "found_links", 50  # In a moderator's session.


def decision(act: Callable[[Any, User, str], bool], label: str, right: str, effect: str) -> Any:
    """An admin action that asks why, and then acts on each row."""

    def action(
        model_admin: admin.ModelAdmin, request: UserRequest, chosen: QuerySet[Any]
    ) -> HttpResponse | None:
        form = ReasonForm(request.POST if "reason" in request.POST else None)
        if not form.is_valid():
            context = model_admin.admin_site.each_context(request) | {
                "title": label,
                "opts": model_admin.opts,
                "effect": effect,
                "form": form,
                "count": chosen.count(),
                "shown": chosen[:SHOWN_FOR_CONFIRMING],
                "choice": [
                    (name, value)
                    for name in ["action", "select_across", "_selected_action"]
                    for value in request.POST.getlist(name)[: None if name == "_selected_action" else 1]
                ],
            }
            return render(request, "admin/feed/reason.html", context, status=400 if form.is_bound else 200)
        # Not the admin's proxies, whose saves neither the vault nor the rankings would hear of.
        rows = chosen.model._meta.concrete_model.objects.filter(pk__in=chosen.values("pk"))
        done = [act(row, request.user, form.cleaned_data["reason"]) for row in rows]
        message = f"{label}: done for {sum(done)} of {len(done)}."
        if not all(done):
            message += " For the rest there was nothing to change, or it is not yours to change."
        model_admin.message_user(request, message, messages.SUCCESS if all(done) else messages.WARNING)
        return None

    action.__name__ = act.__name__
    return admin.action(description=label, permissions=[right])(action)


class ModerationAdmin(ReadOnlyAdmin):
    show_full_result_count = False

    def has_moderate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("feed.moderate_fight")

    def has_suspend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("feed.suspend_account")

    def has_appoint_permission(self, request: UserRequest) -> bool:
        return request.user.is_superuser

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Django lets a query string filter by any column, which would spell out an email address or a hash.
        filters = {"state", "is_active__exact", "is_staff__exact", "action__exact"}
        return lookup in filters and "\0" not in value

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        return super().get_search_results(request, queryset, search_term.replace("\0", "")[:200])


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("reported", "Reported"), ("public", "Public"), ("hidden", "Hidden")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        conditions = {
            "reported": Q(pk__in=Report.objects.filter(closed_at=None, link=None).values("fight")),
            "public": Q(hidden_at=None),
            "hidden": ~Q(hidden_at=None),
        }
        return queryset.filter(conditions.get(self.value() or "", Q()))


@admin.register(PublishedFight)
class PublishedFightAdmin(ModerationAdmin):
    list_display = ["question", "open_reports", "reported_for", "staged_by", "state"]
    list_filter = [StateFilter]
    search_fields = ["topic", "owner__username"]
    actions = [
        decision(
            moderation.hide,
            "Hide",
            "moderate",
            "A hidden fight leaves the feed, the rankings and every public address, and its reports are "
            "closed. Its owner will read your reason, and cannot publish it again.",
        ),
        decision(
            moderation.restore, "Restore", "moderate", "A restored fight is public again, with its votes."
        ),
        decision(
            moderation.dismiss, "Dismiss reports", "moderate", "The fights stay public, and leave the queue."
        ),
        decision(
            moderation.suspend_owner,
            "Suspend the owner",
            "suspend",
            "The owner is signed out, their vault locks and their runs stop. Their fights stay public until "
            "you hide them.",
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[PublishedFight]:
        count = _open_reports_of("fight")
        fights = PublishedFight.objects.exclude(published_at=None).annotate(report_count=count)
        fights = fights.select_related("owner").prefetch_related("reports")
        return fights.order_by("-report_count", "-published_at")  # type: ignore[return-value]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        found = self.get_object(request, object_id)
        fight = get_object_or_404(self.get_queryset(request), pk=found and found.pk)
        context = self.admin_site.each_context(request) | {
            "title": truncatechars(fight.topic, 120),
            "opts": self.opts,
            "fight": fight,
            "reports": fight.reports.select_related("reporter").order_by("-pk"),
            "history": History(fight, SPECTATOR),
            "actions": self.get_action_choices(request, default_choices=[]),
        }
        return render(request, "admin/feed/fight.html", context)

    def question(self, fight: PublishedFight) -> str:
        return truncatechars(fight.topic, 100)

    @admin.display(ordering="report_count")
    def open_reports(self, fight: Any) -> int:
        return fight.report_count

    def reported_for(self, fight: PublishedFight) -> str:
        return "; ".join(sorted({str(report) for report in fight.reports.all() if not report.closed_at}))

    @admin.display(ordering="owner__username")
    def staged_by(self, fight: PublishedFight) -> str:
        return fight.owner.username + ("" if fight.owner.is_active else " (suspended)")

    def state(self, fight: PublishedFight) -> str:
        return "Hidden" if fight.hidden_at else "Public"


@admin.register(SharedLink)
class SharedLinkAdmin(ModerationAdmin):
    """It never shows a token, and lists no link that nobody has brought to the moderators."""

    change_list_template = "admin/feed/links.html"
    list_display = ["title", "open_reports", "shared_by", "state"]
    actions = [
        decision(
            moderation.disable_link,
            "Disable",
            "moderate",
            "The link closes, on open pages too, and its reports are closed. Its owner will read your "
            "reason, and cannot share the same thing again.",
        ),
        decision(
            moderation.enable_link, "Enable", "moderate", "The link opens again, unless it was revoked."
        ),
        decision(moderation.dismiss_link_reports, "Dismiss reports", "moderate", "The links stay open."),
        decision(
            moderation.suspend_sharer,
            "Suspend the owner",
            "suspend",
            "The owner is signed out, their vault locks, their runs stop and all their links close.",
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        found = SharedLink.objects.filter(pk__in=request.session.get(FOUND_LINKS, []))
        count = _open_reports_of("link")
        links = (SharedLink.brought_to_moderators() | found).annotate(report_count=count).defer("snapshot")
        links = links.select_related("room__owner", "room__fight", "room__chat", "room__prompt_set")
        return links.order_by("-report_count", "-shared_at")

    def get_urls(self) -> list[URLPattern]:
        find = self.admin_site.admin_view(require_POST(self.find))
        return [path("find/", find, name="feed_sharedlink_find"), *super().get_urls()]

    def find(self, request: HttpRequest) -> HttpResponse:
        """A POST, since a search would put the token in this page's address, and so in logs."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        words = re.findall(r"[\w-]+", request.POST.get("address", "")[:500])
        link = SharedLink.objects.filter(token__in=words).first()
        if link is None:
            self.message_user(request, "No link has that address. It may be revoked.", messages.WARNING)
            return redirect("admin:feed_sharedlink_changelist")
        request.session[FOUND_LINKS] = [*request.session.get(FOUND_LINKS, []), str(link.pk)][-MOST_FOUND:]
        return redirect("admin:feed_sharedlink_change", link.pk)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (link := self.get_object(request, object_id)) is None:
            raise Http404
        context = self.admin_site.each_context(request) | {
            "title": self.title(link),
            "opts": self.opts,
            "link": link,
            "can_be_read": link.report_count or link.disabled_at,
            "reports": link.reports.order_by("-pk"),
            "actions": self.get_action_choices(request, default_choices=[]),
        }
        return render(request, "admin/feed/link.html", context)

    def title(self, link: SharedLink) -> str:
        return truncatechars(str(link), 100)

    def open_reports(self, link: Any) -> int:
        return link.report_count

    def shared_by(self, link: SharedLink) -> str:
        return link.room.owner.username

    def state(self, link: SharedLink) -> str:
        return "Disabled" if link.disabled_at else "Shared" if link.token else "Revoked"


@admin.register(Account)
class AccountAdmin(ModerationAdmin):
    list_display = ("username", "is_active", "is_staff", "date_joined")
    fields = list_display
    list_filter = ["is_active", "is_staff"]
    search_fields = ["username"]
    ordering = ["-date_joined"]
    actions = [
        decision(
            moderation.suspend,
            "Suspend",
            "suspend",
            "They are signed out, their vault locks and their runs stop. Only a superuser can suspend staff.",
        ),
        decision(moderation.reinstate, "Reinstate", "suspend", "They can sign in again. Nothing restarts."),
        decision(
            moderation.appoint, "Make moderator", "appoint", "They join the Moderators group, as staff."
        ),
        decision(moderation.retire, "Remove as moderator", "appoint", "They leave the Moderators group."),
    ]


@admin.register(Decision)
class DecisionAdmin(ModerationAdmin):
    list_display = ("created_at", "moderator", "action", "about", "whose", "reason")
    fields = list_display
    list_filter = ["action"]
    list_select_related = ["fight", "account"]
    search_fields = ["moderator", "account__username", "reason"]

    @admin.display(description="about")
    def about(self, entry: Decision) -> str | None:
        if entry.link_id:
            return "A private link"
        if entry.fight is None:
            return None
        if entry.fight.published_at is None:
            return "Now private"
        url = reverse("admin:feed_publishedfight_change", args=[entry.fight_id])
        return format_html('<a href="{}">{}</a>', url, truncatechars(entry.fight.topic, 60))

    @admin.display(description="account")
    def whose(self, entry: Decision) -> str:
        return entry.account.username if entry.account else "Deleted"


def _open_reports_of(field: str) -> Coalesce:
    reports = Report.objects.filter(closed_at=None, **{field: OuterRef("pk")}).values(field)
    return Coalesce(Subquery(reports.annotate(count=Count("pk")).values("count")), 0)
