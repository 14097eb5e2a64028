from collections.abc import Callable
from functools import wraps

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts.forms import ConfirmPasswordForm
from accounts.http import UserRequest
from common.http import next_url, posted, render_form
from common.refusals import Conflict
from vault import crypto, lifecycle, unlock_lease
from vault.errors import ServerKeyMismatch, StoreUnavailable, TooManyAttempts, WrongPassword
from vault.forms import ChangePasswordForm, CreateForm, StretchingForm, UnlockForm

View = Callable[[UserRequest], HttpResponse]


def password_page(view: View) -> View:
    @wraps(view)
    def limited(request: UserRequest) -> HttpResponse:
        return ratelimit.consume_or_429(request, action="vault_password") or view(request)

    return sensitive_post_parameters()(never_cache(login_required(limited)))


@password_page
def create(request: UserRequest) -> HttpResponse:
    destination = next_url(request, reverse("home"))
    if unlock_lease.vault_of(request.user.pk):
        if request.method == "POST":
            raise Conflict(
                "vault_exists",
                "You already have a vault.",
                link=reverse("vault:unlock"),
                link_text="Unlock it",
            )
        return redirect(reverse("vault:unlock", query={"next": destination}))
    form = CreateForm(posted(request), request.user.pk)

    def act() -> HttpResponse:
        lifecycle.create(request.user.pk, form.secret("new_secret"))
        return _opened(request, "Your vault is ready, and open.", destination)

    return _submit(request, form, "vault/create.html", act)


@password_page
def unlock(request: UserRequest) -> HttpResponse:
    destination = next_url(request, reverse("home"))
    vault = unlock_lease.vault_of(request.user.pk)
    if vault is None:
        return redirect(reverse("vault:create", query={"next": destination}))
    form = UnlockForm(posted(request), request.user.pk)

    def act() -> HttpResponse:
        lifecycle.unlock(vault, form.secret("secret"))
        return _opened(request, "Your vault is open.", destination)

    return _submit(request, form, "vault/unlock.html", act)


@password_page
def change_password(request: UserRequest) -> HttpResponse:
    vault = unlock_lease.vault_of(request.user.pk)
    if vault is None:
        return redirect("vault:create")
    form = ChangePasswordForm(posted(request), request.user.pk)

    def act() -> HttpResponse:
        lifecycle.change_password(vault, form.secret("secret"), form.secret("new_secret"))
        messages.success(request, "The vault has its new password.")
        return redirect("settings")

    return _submit(request, form, "vault/change_password.html", act)


@login_required
def badge(request: UserRequest) -> HttpResponse:
    """Pages poll this, since a vault can lock while one is open. Looking does not extend the lease."""
    return render(request, "vault/badge.html", {"page": request.htmx.current_url_abs_path})


@require_POST
@login_required
def lock(request: UserRequest) -> HttpResponse:
    unlock_lease.lock(request.user.pk)
    messages.success(request, "Your vault is locked.")
    return redirect(next_url(request, reverse("settings")))


@password_page
def reset(request: UserRequest) -> HttpResponse:
    form = ConfirmPasswordForm(posted(request), request.user)
    if form.is_valid():
        lifecycle.reset(request.user.pk)
        get_adapter(request).send_notification_mail("vault/email/reset", request.user)
        messages.success(request, "The vault and its keys are gone. Your fights and chats are kept.")
        return redirect("vault:create")
    return render_form(request, "vault/reset.html", {"form": form})


def _opened(request: UserRequest, message: str, destination: str) -> HttpResponse:
    if request.htmx:
        return HttpResponse(status=204)  # From the badge, over a page that stays.
    messages.success(request, message)
    return redirect(destination)


def _submit(
    request: UserRequest, form: StretchingForm, template: str, act: Callable[[], HttpResponse]
) -> HttpResponse:
    context = {"form": form, "next": next_url(request, "")}
    if not form.is_valid():
        return render_form(request, template, context)
    retry_after = 5
    try:
        return act()
    except WrongPassword as error:
        form.add_error("password", str(error))
        return render_form(request, template, context)
    except TooManyAttempts as error:
        problem, status, retry_after = str(error), 429, error.seconds
    except (ServerKeyMismatch, StoreUnavailable) as error:
        problem, status = str(error), 503
    except crypto.Busy:
        problem, status = "The server is busy checking passwords. Try again in a few seconds.", 503
    form.add_error(None, problem)
    response = render(request, template, context, status=status)
    response["Retry-After"] = retry_after
    return response
