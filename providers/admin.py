"""The operator's own connections. Users' connections are never in the admin."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from common.admin import EditorAdmin
from providers.connections import actions, pooled_keys
from providers.models import OfferedModel, PooledConnection
from providers.pool import prices
from providers.pool.forms import PooledConnectionForm
from vault.errors import UnreadableKey


class OfferedModelInline(admin.StackedInline):
    model = OfferedModel
    extra = 0
    fields = [
        "model_id",
        "is_offered",
        "known_price",
        ("input_price", "output_price"),
        ("site_input_price", "site_output_price"),
        ("context_length", "max_output"),
        ("vision", "tools", "reasoning"),
    ]
    readonly_fields = ["known_price"]

    def known_price(self, model: OfferedModel) -> str:
        return prices.known_price_in_words(model) if model.pk else "It is looked up when you save."


@admin.register(PooledConnection)
@method_decorator(sensitive_post_parameters("api_key", "headers"), name="changeform_view")
class PooledConnectionAdmin(EditorAdmin):
    form = PooledConnectionForm
    inlines = [OfferedModelInline]
    list_display = ["name", "vendor", "offers", "last_failed_at"]
    readonly_fields = ["stored_key", "stored_headers", "last_failed_at", "last_failure"]
    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[PooledConnection]:
        return super().get_queryset(request).prefetch_related("offered_models")

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        # After the commit, so that no lock waits for the provider.
        transaction.on_commit(lambda: self.check_with_provider(request, form.instance))
        transaction.on_commit(lambda: self.check_prices(request, form.instance))

    def check_with_provider(self, request: Any, connection: PooledConnection) -> None:
        if failure := actions.refresh_models(connection, request.user.pk):
            messages.warning(request, f"It is saved, but its models could not be listed. {failure}")
            return
        unlisted = connection.offered_models.exclude(model_id__in=connection.listed_models.values("model_id"))
        if names := ", ".join(unlisted.values_list("model_id", flat=True)):
            messages.warning(request, f"The provider does not list {names}. Check the spelling.")

    def check_prices(self, request: Any, connection: PooledConnection) -> None:
        prices.fill_in(connection)
        for model in connection.offered_models.filter(is_offered=True):
            if warning := prices.warning_for(model):
                messages.warning(request, warning)

    def offers(self, connection: PooledConnection) -> str:
        return ", ".join(model.model_id for model in connection.offered_models.all() if model.is_offered)

    def stored_key(self, connection: PooledConnection) -> str:
        if not connection.uses_key:
            return "None"
        try:
            pooled_keys.read_key(connection)
        except UnreadableKey:
            return "It does not open under this server's key. Enter it again."
        return "Sealed, and never shown. Leave the API key empty to keep it."

    def stored_headers(self, connection: PooledConnection) -> str:
        return "Sealed. Leave Extra headers empty to keep them." if connection.uses_headers else "None"
