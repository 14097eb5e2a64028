"""The API's own refusals, and the one shape in which it answers any."""

from django.http import JsonResponse

from common.refusals import RateLimited, Refusal
from home.mishaps import RETRY_AFTER_SECONDS
from providers.catalogue.required_prices import ENTER_IT_HERE

MAX_FAULTS = 20


class Failed(Refusal):
    """For what HTTP has a status of its own."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(code, message)
        self.status = status


def no_token() -> Refusal:
    message = (
        "The token is missing, wrong, expired or revoked. Make one in Settings, and send it as “Bearer”."
    )
    return Failed(401, "invalid_token", message)


def read_only() -> Refusal:
    return Failed(403, "read_only", "This token may only read. Make one with the scope “run” in Settings.")


def not_found() -> Refusal:
    return Failed(404, "not_found", "There is nothing at this address, or it is someone else's.")


def too_large(megabytes: int) -> Refusal:
    return Failed(413, "too_large", f"This address takes at most {megabytes} MB.")


def unavailable() -> Refusal:
    return Failed(503, "unavailable", "The site cannot use its database just now. Try again in a moment.")


def error_response(refusal: Refusal) -> JsonResponse:
    others = [_fault(each) for each in getattr(refusal, "others", ())[:MAX_FAULTS]]
    response = JsonResponse(_fault(refusal) | {"others": others}, status=refusal.status)
    if isinstance(refusal, RateLimited):
        response["Retry-After"] = refusal.retry_after
    elif refusal.status == 503:
        response["Retry-After"] = RETRY_AFTER_SECONDS
    elif refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def _fault(refusal: Refusal) -> dict[str, str | None]:
    # A page shows a box for the price beside that sentence.
    message = str(refusal).replace(ENTER_IT_HERE, "Enter it under Providers.")
    return {"code": refusal.code, "field": getattr(refusal, "field", "") or None, "message": message}
