"""Reads a provider's error into one of our kinds."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from providers.allowances import Allowance, Bound
from providers.dialects.loose_json import count, dig, listed, number
from providers.errors import Failure, ProviderError
from vault.secret import Secret

BY_STATUS = {
    401: Failure.BAD_KEY,
    402: Failure.NO_CREDIT,
    403: Failure.FORBIDDEN,
    404: Failure.NOT_FOUND,
    405: Failure.NOT_FOUND,
    408: Failure.TIMED_OUT,
    410: Failure.NOT_FOUND,
    413: Failure.TOO_LONG,
    429: Failure.RATE_LIMITED,
    501: Failure.BAD_REQUEST,
    # The model may still be at work behind a gateway that gave up, so these are not sent again.
    504: Failure.TIMED_OUT,
    524: Failure.TIMED_OUT,
}
# Vendors disagree on the status for these, so their words and codes decide. The first match wins.
BY_WORDS = {
    Failure.NO_CREDIT: (
        r"insufficient.(quota|balance|credit|funds)|credit.balance|spend.limit|usage.limit|billing_error"
        r"|all available credits|exceeded_current_quota|arrearage|out of credit|no credits|\bcode:1113\b"
        r"|credits? (are |is |have been )?(depleted|exhausted|used up)|spending.(cap|limit)"
        r"|billing.hard.limit|free (allocated quota|tier.{0,30}exhausted)|monthly included credits"
        r"|\blimit: 0\b(?!\.\d)"
    ),
    Failure.BAD_KEY: (
        r"(invalid|incorrect|wrong).(x-)?api.?key|api.?key.(is )?(not valid|invalid|expired)"
        r"|authentication_error|authori[sz]ation failed"
    ),
    Failure.TOO_LONG: (
        r"context.(length|size|window)|prompt (is )?too long|maximum prompt length|too large for model"
        r"|input token count.{0,40}exceeds|reduce the length|too.many.(prompt.)?tokens(?! per)"
        r"|model token limit|max_new_tokens. must be"
    ),
    Failure.NOT_FOUND: (
        r"model_not_found|model.{0,80}not (exist|found)|(invalid|not a valid|unknown) model"
        r"|supported (api )?model names are"
    ),
    Failure.BAD_REQUEST: r"image input is not supported",
}
LONG_PERIOD = r"(per.|/ ?)(day|week|month)\b|\b(daily|weekly|monthly) (\w+ ){0,2}(quota|limit|allowance)"
SHORT_PERIOD = r"per.(min|sec)"
LONGEST_WAIT_SECONDS = 120
FIGURE = r"(\d[\d,]{0,11})"
OVER_PLAN = rf"request too large.{{0,300}}limit:? {FIGURE},? requested:? ~?{FIGURE}"
LIMITS_NAMED = [
    (Bound.PLAN_OUTPUT, rf"request too large.{{0,300}}output tokens per min.{{0,30}}limit:? {FIGURE}"),
    (Bound.PLAN, rf"^(?!.*input tokens per min).*?{OVER_PLAN}"),
    (Bound.CREDIT, rf"can only afford {FIGURE}"),
    (Bound.MODEL, rf"max_\w*tokens.{{0,80}}(?:less than or equal to `?|supports at most |\[1, ?){FIGURE}"),
    (Bound.MODEL, rf"max_tokens: \d+ > {FIGURE}, which is the maximum"),
]
PLAN_ADVICE = (
    "The prompt is more than your plan at the provider takes in a minute. Send less, or change the plan."
)
HEADER_WANTED = (
    r"anthropic-workspace-id"
    r"|(missing|required|requires|must include|invalid) (the |an? )?[\w`'\"-]{0,40} ?headers?\b"
    r"|\bheaders?\b.{0,40}(is|are) (required|missing)"
)
KEY_HEADERS = r"authori[sz]ation|authentication|api.?key.{0,2} header|anthropic-version"
HEADER_ADVICE = (
    "The provider wants a header that is missing or wrong. "
    "Edit the connection under Providers, and enter it in Extra headers."
)
# An error inside a stream has no status of its own.
STATUS_BY_TYPE = {"invalid_request_error": 400, "permission_error": 403, "rate_limit_error": 429}
MAX_MESSAGE_LENGTH = 8000
KEY_FRAGMENT_LENGTH = 8


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> ProviderError:
    if 300 <= status < 400:
        return ProviderError(Failure.WRONG_ADDRESS, "it redirects elsewhere", rejected=True)
    try:
        return _classify(status, json.loads(body), _wait_in(headers))
    except (ValueError, RecursionError):
        return _classify(status, None, _wait_in(headers))  # A page from an unknown host is never echoed.


def from_stream(event: Any) -> ProviderError:
    """It counts as rejected until the caller, who knows what came before it, says otherwise."""
    status = count(event, "error.status_code", "error.code")
    if not 400 <= status < 600:
        status = STATUS_BY_TYPE.get(str(dig(event, "error.type")), 500)
    return _classify(status, event, None)


def _classify(status: int, body: Any, wait: float | None) -> ProviderError:
    body = body[0] if isinstance(body, list) and body else body
    error = body["error"] if isinstance(dig(body, "error"), dict) else body
    message = error_message(body)[:MAX_MESSAGE_LENGTH]
    if (parameter := dig(error, "param")) and str(parameter) not in message:
        message = f"{parameter}: {message}"[:MAX_MESSAGE_LENGTH]
    details = listed(error, "details")
    for detail in details:
        wait = _seconds(str(dig(detail, "retryDelay")).removesuffix("s")) or wait
    clues = f"{message} type:{dig(error, 'type')} code:{dig(error, 'code')}".lower()
    kind = BY_STATUS.get(status, Failure.OVERLOADED if status >= 500 else Failure.BAD_REQUEST)
    worded = next((kind for kind, words in BY_WORDS.items() if re.search(words, clues)), None)
    advice = ""
    if re.search(OVER_PLAN, clues):
        kind, advice = Failure.TOO_LONG, PLAN_ADVICE  # No wait would help, whatever the status says.
    elif status in (400, 401, 403) and re.search(HEADER_WANTED, clues) and not re.search(KEY_HEADERS, clues):
        kind, advice = Failure.FORBIDDEN, HEADER_ADVICE
    elif status == 402 and wait is not None:
        kind = Failure.RATE_LIMITED  # OpenRouter: the credit is only tied up in calls that are in flight.
    elif status == 429:
        # A limit on tokens a minute reads much like a prompt that is too long.
        if worded == Failure.NO_CREDIT or "PerDay" in str(details) or _is_spent(clues, wait):
            kind = Failure.NO_CREDIT
    elif status not in (401, 402):
        kind = worded or kind
    failure = ProviderError(kind, message, rejected=True, retry_after=wait)
    failure.advice = advice or failure.advice
    failure.allowance = None if kind == Failure.RATE_LIMITED else _allowance_in(clues)
    return failure


def _is_spent(clues: str, wait: float | None) -> bool:
    """A day's quota that is counted over a rolling window may come back in seconds."""
    is_back_soon = wait is not None and wait <= LONGEST_WAIT_SECONDS
    return bool(re.search(LONG_PERIOD, clues)) and not (is_back_soon or re.search(SHORT_PERIOD, clues))


def _allowance_in(clues: str) -> Allowance | None:
    for bound, words in LIMITS_NAMED:
        if found := re.search(words, clues):
            return Allowance(bound, *(int(figure.replace(",", "")) for figure in found.groups()))
    return None


def error_message(body: Any) -> str:
    if isinstance(body, list):
        return "; ".join(filter(None, map(error_message, body[:5])))
    if not isinstance(body, dict):
        return body if isinstance(body, str) else ""
    if "msg" in body and (place := listed(body, "loc")):
        return f"{'.'.join(map(str, place))}: {body['msg']}"
    places = ["error", "message", "msg", "detail", "title"]
    message = next(filter(None, (error_message(body.get(place)) for place in places)), "")
    # OpenRouter's own message is often no more than "Provider returned error".
    return ": ".join(filter(None, [message, error_message(dig(body, "metadata.raw"))]))


def _wait_in(headers: Mapping[str, str]) -> float | None:
    if milliseconds := _seconds(headers.get("retry-after-ms")):
        return milliseconds / 1000
    value = headers.get("retry-after", "")
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return _seconds(value)


def _seconds(value: Any) -> float | None:
    seconds = number(value)
    return None if seconds is None or seconds < 0 else float(seconds)


def redact(text: str, *secrets: Secret | None) -> str:
    """Providers echo keys: whole, cut short, or with the middle starred out."""
    values = [each.reveal() for each in secrets if each]
    secret = "\n".join(values)
    # A header's value may be several words, as in "Bearer …", of which only one is echoed.
    for piece in sorted({*values, *secret.split()}, key=len, reverse=True):
        if len(piece) >= 4:
            text = text.replace(piece, "[key]")

    def masked(word: re.Match[str]) -> str:
        starts = range(len(word[0]) - KEY_FRAGMENT_LENGTH + 1)
        leaks = "***" in word[0] or any(word[0][at : at + KEY_FRAGMENT_LENGTH] in secret for at in starts)
        return "[key]" if leaks else word[0]

    return re.sub(r"[\w*-]+", masked, text)
