"""Refusals that name a limit, a spent quota or a missing header."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from providers.dialects import failures
from providers.errors import Failure
from providers.prompts import Prompt
from streams.models import Charge
from tests.providers.reading import HELLO
from tests.streams.conftest import OnceDriver
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all, fresh

PROMPT_TOKENS = 500


def over_plan(limit, requested, counted="tokens per minute (TPM)"):
    return (
        f"Request too large for model `m` in organization `org_01abcdef` on {counted}: Limit {limit}, "
        f"Requested {requested}, please reduce your message size and try again."
    )


def plan(status=413, limit=8000):
    def answer(request):
        requested = PROMPT_TOKENS + request.body["max_tokens"]
        return refuses(status, over_plan(limit, requested)) if requested > limit else Says("Hi.")

    return answer


def output_only(status, words, limit):
    return lambda request: refuses(status, words) if request.body["max_tokens"] > limit else Says("Hi.")


def credit(tokens):
    words = f"You requested up to 16384 tokens, but can only afford {tokens:,}."
    return output_only(402, words, tokens)


@pytest.fixture
def ask(local, start, provider, monkeypatch):
    """One call for 16,384 tokens. Returns its reply, and the limit of each request."""
    monkeypatch.setattr(OnceDriver, "prompt", lambda *args: Prompt(HELLO, max_tokens=16_384))

    def ask():
        provider.requests.clear()
        _, reply = start("local/alpha")
        drive_all()
        return fresh(reply), [request.body["max_tokens"] for request in provider.requests]

    return ask


@pytest.mark.parametrize(
    ("server", "named"),
    [
        (plan(), "8,000 tokens a minute"),
        (plan(429), "8,000 tokens a minute"),
        (output_only(413, over_plan(1000, 16384, "output tokens per minute (OTPM)"), 1000), "1,000 output"),
        (credit(3919), "covers 3,919"),
        (output_only(400, "`max_tokens` must be less than or equal to `8192`", 8192), "write 8,192"),
        (output_only(400, "max_tokens: 16384 > 8192, which is the maximum allowed", 8192), "write 8,192"),
        (output_only(400, "Range of max_tokens should be [1, 2000]", 2000), "write 2,000"),
    ],
)
def test_a_limit_that_is_named_is_kept_to_remembered_and_told(ask, provider, server, named):
    provider.default = server

    (first, asked), (second, asked_next) = ask(), ask()

    assert (first.text, second.text, len(asked), len(asked_next)) == ("Hi.", "Hi.", 2, 1)
    for reply, sent in [(first, asked[-1]), (second, asked_next[-1])]:
        [notice] = reply.notices
        assert named in notice
        assert f"lowered to {sent:,}" in notice
    assert [each.outcome for each in first.requests.order_by("sent_at")] == ["adjusted", "answered"]
    assert Charge.objects.count() == 2


@pytest.mark.parametrize("how", ["time passes", "list again", "an answer is cut"])
def test_credit_that_was_topped_up_is_used(ask, provider, local, owner, how):
    provider.default = credit(3919)
    ask()
    provider.default = lambda request: Says("More.", finish="length")

    if how == "time passes":
        assert local.observations.get().bound_until < timezone.now() + timedelta(minutes=11)
        local.observations.update(bound_until=timezone.now())
    elif how == "list again":
        owner.post(f"{local.get_absolute_url()}refresh/")
    else:
        ask()

    reply, asked = ask()
    assert (asked, reply.notices) == ([16_384], [])


def test_credit_that_has_shrunk_since_is_named_once(ask, provider):
    provider.default = credit(3919)
    ask()
    provider.default = credit(1000)

    reply, asked = ask()

    assert asked == [3527, 900]
    assert reply.notices == [
        "Your credit at the provider covers 1,000 tokens, so max tokens was lowered to 900."
    ]


@pytest.mark.parametrize(
    ("server", "kind", "words"),
    [
        (plan(limit=400), Failure.TOO_LONG, "your plan"),
        (plan(429, limit=400), Failure.TOO_LONG, "your plan"),
        (credit(12), Failure.NO_CREDIT, "out of credit"),
    ],
)
def test_with_no_room_for_an_answer_it_fails_at_once_and_says_why(ask, provider, server, kind, words):
    provider.default = server

    reply, asked = ask()

    assert (reply.error_kind, reply.cost_nanos, asked) == (kind, 0, [16_384])
    assert words in reply.error


def test_a_provider_that_is_never_satisfied_is_given_up_on(ask, provider):
    provider.default = lambda request: refuses(402, f"can only afford {request.body['max_tokens'] - 1}")

    reply, asked = ask()

    assert (reply.error_kind, len(asked)) == (Failure.NO_CREDIT, 4)


def read(status, message, **headers):
    return failures.from_response(status, headers, json.dumps({"error": {"message": message}}).encode())


@pytest.mark.parametrize(
    "message",
    [
        "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock 1000 free model requests per day",
        "Your prepayment credits are depleted. Please go to AI Studio to manage your project and billing.",
        "Your project has exceeded its monthly spending cap.",
        "Rate limit reached for model `m` on tokens per day (TPD): Limit 100000, Used 99990, Requested 80.",
        "You have exhausted your daily quota on this model.",
        "Free allocated quota exceeded.",
        "You are using a Trial key, which is limited to 1000 API calls / month.",
        "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0, model: pro",
    ],
)
def test_a_spent_quota_is_out_of_credit(message):
    assert read(429, message).kind == Failure.NO_CREDIT


@pytest.mark.parametrize(
    ("message", "headers"),
    [
        ("Rate limit exceeded: free-models-per-min. Upgrade for 1000 requests per day.", {}),
        ("Rate limit reached on tokens per minute (TPM): Limit 8000, Used 5000, Requested 7000.", {}),
        ("Rate limit reached on tokens per day (TPD): Limit 100000, Used 99990.", {"retry-after": "9"}),
        ("You exceeded your current quota. Quota exceeded for metric: requests, limit: 10", {}),
    ],
)
def test_a_limit_that_soon_passes_is_still_waited_out(message, headers):
    error = read(429, message, **headers)

    assert (error.kind, error.allowance) == (Failure.RATE_LIMITED, None)


@pytest.mark.parametrize(
    ("status", "message", "points"),
    [
        (400, "anthropic-workspace-id is required when authenticating with an identity-linked API key", True),
        (400, "anthropic-workspace-id header must be a valid workspace ID.", True),
        (400, "Either x-portkey-config or x-portkey-provider header is required", True),
        (401, "Missing Helicone-Auth header", True),
        (401, "Missing Authorization header", False),
        (401, "Missing Authentication header", False),
        (401, "x-api-key header is required", False),
    ],
)
def test_a_missing_header_points_to_its_field_and_a_missing_key_does_not(status, message, points):
    assert ("Extra headers" in str(read(status, message))) == points
