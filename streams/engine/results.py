"""Writes what calls have produced. Every write is fenced, and is safe to repeat."""

import time
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from providers.dialects.think_tags import part_unopened
from providers.errors import Failure
from providers.pool import failures
from streams.engine.calls import COMPLETE, Call, Ending
from streams.engine.leases import RunLease
from streams.markdown import rendering
from streams.models import Reply
from streams.money import charges
from streams.reasons import Fault

RENEW_SECONDS = 1
NO_TEXT = {
    "length": "The model spent all its tokens before it answered. Raise max tokens or lower the effort.",
    "refusal": "The model or its provider declined to answer. Reword the prompt or try another model.",
}
NO_TEXT_AT_ALL = "The model sent an empty answer. Try again, or try another model."
OVERRUN = "The provider billed more than the worst case that was held for this call."
ABSORBED = " The site paid the difference."


@transaction.atomic
def checkpoint(lease: RunLease, calls: list[Call]) -> None:
    lease.renew()
    for call in calls:
        reply, meter = call.reply, call.meter
        if (meter.text.length, meter.reasoning.length) != (len(reply.text), len(reply.reasoning)):
            reply.text, reply.reasoning = str(meter.text), str(meter.reasoning)
            reply.save(update_fields=["text", "reasoning"])


def save(lease: RunLease, calls: list[Call]) -> None:
    """Save calls that have ended, and settle their charges."""
    fields, renewed_at = [], time.monotonic()
    for call in calls:  # Rendering is slow, so it comes before the lock, and several could outlast the lease.
        if time.monotonic() - renewed_at >= RENEW_SECONDS:
            lease.renew()
            renewed_at = time.monotonic()
        fields.append(_final_fields(call))
    with lease.locked() as run:
        for call, final in zip(calls, fields, strict=True):
            Reply.objects.filter(pk=call.reply.pk, status=Reply.Status.STREAMING).update(**final)
            charges.settle(run, call.charge, call.bill.cost, final["error_kind"])
        if run.claims_without_progress:
            run.claims_without_progress = 0
            run.save(update_fields=["claims_without_progress"])


def _final_fields(call: Call) -> dict[str, Any]:
    meter, ending = call.meter, call.ending
    assert ending
    reasoning, text = str(meter.reasoning), str(meter.text)
    if not reasoning:
        reasoning, text = part_unopened(text)
    bill = call.bill
    notices = list(call.reply.notices)
    if ending is COMPLETE and not text.strip() and not call.tool_calls:
        ending = Ending(Reply.Status.FAILED, NO_TEXT.get(call.finish, NO_TEXT_AT_ALL), Fault.EMPTY)
    if call.reply.is_pooled and isinstance(kind := ending.error_kind, Failure):
        ending = replace(ending, error=failures.divert_failure(call.choice.connection, kind, ending.error))
    if call.charge.held_nanos is not None and (bill.cost_nanos or 0) > call.charge.held_nanos:
        notices.append(OVERRUN + (ABSORBED if call.reply.is_pooled else ""))
    first_token_at = meter.first_token_at
    return {
        "status": ending.status,
        "error": ending.error,
        "error_kind": ending.error_kind or "",
        "text": text,
        "html": rendering.render(text),
        "reasoning": reasoning,
        "tool_calls": [asdict(tool_call) for tool_call in call.tool_calls],
        "finish": call.finish,
        "prompt_was_cut": call.reply.prompt_was_cut,
        "notices": notices,
        "input_tokens": bill.usage.input_tokens,
        "cached_tokens": bill.usage.cached_tokens,
        "output_tokens": bill.usage.output_tokens,
        "cost_nanos": bill.cost_nanos,
        "estimated": bill.estimated,
        "first_token_ms": None if first_token_at is None else _ms(first_token_at - meter.started_at),
        "duration_ms": _ms(call.ended_at - meter.started_at),
    }


def _ms(seconds: float) -> int:
    return max(0, round(seconds * 1000))
