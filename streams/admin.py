"""Credits in the admin: the terms, grants, balances and each day's total. No user's calls are shown."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from common.admin import EditorAdmin, ReadOnlyAdmin
from streams.figures import dollars
from streams.models import Balance, Grant, Pool, SiteDay
from streams.money import credits
from streams.money.forms import GrantForm, PoolForm


class RecordAdmin(ReadOnlyAdmin):
    """Records of money, which are never edited by hand."""

    list_display_links = None


@admin.register(Pool)
class PoolAdmin(EditorAdmin):
    form = PoolForm

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        return redirect("admin:streams_pool_change", Pool.current().pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Grant)
class GrantAdmin(RecordAdmin):
    form = GrantForm
    list_display = ["created_at", "user", "amount", "note", "given_by"]
    list_select_related = ["user", "given_by"]
    ordering = ["-created_at"]
    search_fields = ["user__username", "note"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return admin.ModelAdmin.has_add_permission(self, request)

    def save_model(self, request: Any, obj: Grant, form: Any, change: bool) -> None:
        obj.given_by = request.user
        credits.give(obj)

    @admin.display(ordering="nanos")
    def amount(self, grant: Grant) -> str:
        return dollars(grant.nanos)


@admin.register(Balance)
class BalanceAdmin(RecordAdmin):
    fields = ["user", "credit"]
    list_display = ["user", "credit", "give"]
    list_select_related = ["user"]
    ordering = ["user__username"]
    search_fields = ["user__username"]

    @admin.display(ordering="credit_nanos")
    def credit(self, balance: Balance) -> str:
        return dollars(balance.credit_nanos)

    @admin.display(description="")
    def give(self, balance: Balance) -> str:
        url = reverse("admin:streams_grant_add", query={"user": balance.user.username})
        return format_html('<a href="{}">Give credits</a>', url)


@admin.register(SiteDay)
class SiteDayAdmin(RecordAdmin):
    fields = ["date", "spent", "absorbed"]
    list_display = ["date", "spent", "absorbed"]

    @admin.display(ordering="spent_nanos")
    def spent(self, day: SiteDay) -> str:
        return dollars(day.spent_nanos)

    @admin.display(description="Of which no user paid", ordering="absorbed_nanos")
    def absorbed(self, day: SiteDay) -> str:
        return dollars(day.absorbed_nanos)
