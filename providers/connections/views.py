from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import IntegrityError
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from accounts.http import UserRequest
from accounts.storage import Full
from common.forms import as_error
from common.http import next_url, posted, render_form
from common.versions import Changed
from providers.catalogue import choices, corrections, search, sources
from providers.catalogue.forms import CorrectionForm, PriceForm
from providers.connections import actions
from providers.connections.forms import ConnectionForm
from providers.connections.kept_keys import KeptSecrets
from providers.models import Connection
from providers.vendors import BUILTIN, CONNECTABLE, POOLED
from vault.errors import VaultLocked


@require_safe
@login_required
def index(request: UserRequest) -> HttpResponse:
    own = request.user.connections.select_related("credential").annotate(model_count=Count("listed_models"))
    offered = choices.site_choices()
    context = {
        "connections": own.order_by("name"),
        "vendors": CONNECTABLE,
        "builtin": [choice for choice in offered if choice.vendor == BUILTIN],
        "pooled": [choice for choice in offered if choice.vendor == POOLED],
    }
    return render(request, "providers/index.html", context)


@sensitive_post_parameters()
@never_cache
@login_required
def new(request: UserRequest) -> HttpResponse:
    return _connection_form(request, None)


@sensitive_post_parameters()
@never_cache
@login_required
def edit(request: UserRequest, connection_id: UUID) -> HttpResponse:
    return _connection_form(request, get_object_or_404(request.user.connections, pk=connection_id))


def _connection_form(request: UserRequest, saved: Connection | None) -> HttpResponse:
    kept = KeptSecrets(request)
    suggested = {} if saved else {"vendor": request.GET.get("vendor")}
    form = ConnectionForm(kept.data(), user=request.user, saved=saved, initial=suggested | kept.typed)
    kept.check(form)
    if form.is_valid():
        connection = form.connection()
        key, headers = form.cleaned_data["api_key"], form.cleaned_data["headers"]
        try:
            actions.save(connection, request.user.pk, key, headers, form.opened)
        except Changed as change:
            form.show_change(change)
        except VaultLocked:
            kept.keep(form)
            raise VaultLocked(back=f"{request.path}?kept={kept.token}") from None
        except Full as full:
            form.add_error(None, as_error(full))
        except IntegrityError:
            form.add_error("name", "That name has just been taken. Choose another.")
        else:
            kept.discard()
            # With its saved key, its address is unchanged, so the vault need not be unlocked.
            if key or headers or not connection.has_secrets:
                actions.refresh_models(connection, request.user.pk)
            return redirect(connection)
    kept.keep(form)
    context = {"form": form, "connection": saved, "kept": kept.token, "held": kept.held}
    return render_form(request, "providers/form.html", context)


@require_safe
@login_required
def detail(request: UserRequest, connection_id: UUID) -> HttpResponse:
    connection = get_object_or_404(request.user.connections, pk=connection_id)
    tested = request.session.pop(f"tested:{connection.pk}", None)
    context = {"connection": connection, "choices": choices.choices_on([connection]), "tested": tested}
    return render(request, "providers/detail.html", context)


@require_POST
@login_required
def refresh(request: UserRequest, connection_id: UUID) -> HttpResponse:
    connection = get_object_or_404(request.user.connections, pk=connection_id)
    if actions.refresh_models(connection, request.user.pk) is None:
        messages.success(request, "The list of models is up to date.")
    return redirect(connection)


@require_POST
@login_required
def remove(request: UserRequest, connection_id: UUID) -> HttpResponse:
    actions.remove(get_object_or_404(request.user.connections, pk=connection_id))
    messages.success(request, "The connection and its key are removed. Its transcripts are kept.")
    return redirect("providers:index")


@login_required
def edit_model(request: UserRequest) -> HttpResponse:
    written = request.GET.get("model", "")
    if name := request.GET.get("on"):  # From the form that adds a model which is not listed.
        written = f"{name}/{written.strip()}"
    choice = choices.resolve_or_none(request.user, written)
    if choice is None:
        raise Http404
    corrections.require_correctable(choice)
    known = sources.uncorrected(choice.connection, choice.model_id)
    form = CorrectionForm(posted(request), choice.connection, known)
    back = next_url(request, choice.connection.get_absolute_url())
    is_reset = "reset" in request.POST
    if form.is_valid() or is_reset:
        with form.showing_faults():
            facts = None if is_reset else form.cleaned_data
            corrections.correct(choice.connection, known.id, facts, form.opened)
            done = "Your corrections are removed." if is_reset else "Saved. It applies from the next call."
            messages.success(request, done)
            return redirect(back)
    context = {"form": form, "choice": choice, "known": known, "back": back}
    return render_form(request, "providers/edit_model.html", context)


@require_POST
@login_required
def price(request: UserRequest) -> HttpResponse:
    """Answers the price box, which saves without leaving its page."""
    choice = choices.resolve_or_none(request.user, request.GET.get("model", ""))
    if choice is None:
        raise Http404
    corrections.require_correctable(choice)
    form = PriceForm(request.POST)
    if not form.is_valid():
        return render_form(request, "providers/price.html#errors", {"price_form": form})
    corrections.correct(choice.connection, choice.model_id, form.cleaned_data)
    return HttpResponse(status=204) if request.htmx else redirect(choice.connection)


@require_safe
@login_required
def picker(request: UserRequest) -> HttpResponse:
    options = search.options(request.user, request.GET.get("q", ""))
    return render(request, "providers/picker_options.html", {"options": options})


@require_safe
@login_required
def chosen(request: UserRequest) -> HttpResponse:
    choice = choices.resolve_or_none(request.user, request.GET.get("model", ""))
    context = {"choice": choice, "needs_price": "needs_price" in request.GET}
    return render(request, "providers/picker.html#chosen", context)
