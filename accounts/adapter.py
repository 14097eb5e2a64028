import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.core.mail import EmailMessage
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.urls import reverse

from accounts.models import User
from common.database import release_connection
from common.refusals import Conflict

logger = logging.getLogger(__name__)


def allow_another_link(request: HttpRequest, email: str) -> None:
    """allauth sends an address no second link for three minutes, even if the first is of no use."""
    ratelimit.clear(request, action="confirm_email", key=email.lower())


def mail_failed(request: HttpRequest) -> bool:
    return getattr(request, "mail_failed", False)


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That email address and password do not match an account.",
        "username_password_mismatch": "That username and password do not match an account.",
        "too_many_login_attempts": "Too many wrong passwords. Wait five minutes, then try again.",
        "username_taken": "That username is taken. Capital letters make no difference.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.SIGN_UP

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        super().save_user(request, user, form, commit=False)  # Hashing is too slow for a transaction.
        try:
            with transaction.atomic():
                if settings.PERSONAL and not User.objects.exists():
                    user.is_staff = user.is_superuser = True
                if commit:
                    user.save()
        except IntegrityError:
            raise Conflict(
                "username_taken",
                "That username has just been taken. If you pressed the button twice, it is yours.",
                link=reverse("account_login"),
                link_text="Sign in",
            ) from None
        return user

    def get_login_stages(self) -> list[str]:
        return ["accounts.stages.VerificationStage"]

    def render_mail(self, *args: Any, **kwargs: Any) -> EmailMessage:
        message = super().render_mail(*args, **kwargs)
        release_connection()  # allauth sends it next.
        return message

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not settings.MAIL:
            return
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:  # SMTP's errors are among these.
            logger.error("Mail could not be sent: %s", error)
            self.request.mail_failed = True
            allow_another_link(self.request, email)
            messages.error(
                self.request, "The site could not send you an email just now. Try again in a few minutes."
            )

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if message_template.endswith("_sent.txt"):
            if mail_failed(request):
                return
            level = messages.SUCCESS  # The kind of notice that goes away by itself.
        super().add_message(request, level, message_template, *args, **kwargs)
