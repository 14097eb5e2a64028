"""An account that cannot sign in until its address is confirmed, which a mistyped address never will be."""

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import transaction

from accounts.models import User


def waiting_account(username: str) -> User | None:
    if settings.ACCOUNT_EMAIL_VERIFICATION != "mandatory":
        return None
    waiting = User.objects.filter(is_active=True).exclude(email="").exclude(emailaddress__verified=True)
    return waiting.filter(username__iexact=username).first()


@transaction.atomic
def correct_address(user: User, email: str) -> None:
    """The link that went to the old address stops working."""
    EmailAddress.objects.filter(user=user).delete()
    EmailAddress.objects.create(user=user, email=email, primary=True)
    user.email = email
    user.save(update_fields=["email"])
