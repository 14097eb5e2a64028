"""Apart from the adapter, because allauth's stages cannot be imported as early as its adapter is."""

from typing import Any

from allauth.account.stages import EmailVerificationStage
from allauth.account.utils import get_next_redirect_url

from accounts.adapter import mail_failed

CONFIRMING = "confirming"  # In the session: what the page that follows says.


class VerificationStage(EmailVerificationStage):
    def handle(self) -> Any:
        # An account made before mail was set up, or by a command, may have no address to verify.
        if self.login.user and not self.login.user.email:
            return None, True
        response, goes_on = super().handle()
        if response:
            # There is no user if the address has an account already, and the page must not tell.
            user = self.login.user
            self.request.session[CONFIRMING] = {
                "username": user.username if user else self.request.POST.get("username", "").strip(),
                "email": user.email if user else self.login.email,
                "next": get_next_redirect_url(self.request),
                "failed": mail_failed(self.request),
            }
        return response, goes_on
