"""The page on which tokens are made and revoked. It takes a session, and never a token."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from accounts.http import UserRequest
from api import tokens
from api.forms import TokenForm
from common import submissions
from common.http import posted, render_form, site_address


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def token_page(request: UserRequest) -> HttpResponse:
    form = TokenForm(posted(request))
    if form.is_valid():
        with form.showing_faults():
            # No redirect, which would have to carry the secret in a cookie or in the session.
            secret = tokens.create(request.user, form.spec())
            submissions.mark_as_done(request)
            site = site_address(request)
            return render(request, "api/new_token.html", {"secret": secret, "site": site} | form.cleaned_data)
    spent = tokens.spent_by(request.user)
    listed = [(token, spent.get(token.pk, 0)) for token in request.user.tokens.all()]
    return render_form(request, "api/tokens.html", {"form": form, "tokens": listed})


@require_POST
@login_required
def revoke(request: UserRequest, token_id: UUID) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=token_id)
    token.delete()
    messages.success(request, f"“{token}” is revoked.")
    return redirect("tokens")
