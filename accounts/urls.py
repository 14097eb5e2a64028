"""allauth's addresses, made to answer as the rest of the site does."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.urls import urlpatterns as allauth_patterns
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern

from accounts.adapter import mail_failed
from accounts.stages import CONFIRMING

# Signing in by a one-time code is switched off, but allauth routes these regardless.
UNUSED = {
    "account_confirm_login_code",
    "account_confirm_reauthentication_code",
    "account_request_reauthentication_code",
}
NEED_MAIL = {
    "account_email",
    "account_email_verification_sent",
    "account_reset_password",
    "account_reset_password_done",
}


def adapted(view: Callable[..., HttpResponse], name: str) -> Callable[..., HttpResponse]:
    @wraps(view)
    def answer(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if name in NEED_MAIL and not settings.MAIL:
            return render(request, "account/no_mail.html", status=200 if request.method == "GET" else 409)
        if name == "account_email_verification_sent" and CONFIRMING not in request.session:
            return redirect("account_login")
        response = view(request, **kwargs)
        if name == "account_reset_password" and mail_failed(request):
            return redirect(name)
        if request.method == "POST" and response.status_code == 200:
            response.status_code = 403 if name == "account_signup" and not settings.SIGN_UP else 400
        return response

    return answer


urlpatterns = [
    URLPattern(route.pattern, adapted(route.callback, route.name), name=route.name)
    for route in allauth_patterns
    if route.name not in UNUSED
]
