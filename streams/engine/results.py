"""Writes what calls have produced. Every write is fenced, and is safe to repeat."""

from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from providers.errors import Failure
from providers.pool import failures
from streams.engine.calls import COMPLETE, WITHDRAWN, Call, Ending
from streams.engine.leases import RunLease
from streams.models import Charge, Reply
from streams.money import charges
from streams.reasons import Fault

NO_TEXT = {
    "length": "The model spent all its tokens before it answered. Raise max tokens or lower the effort.",
    "refusal": "The model or its provider declined to answer. Reword the prompt or try another model.",
}
NO_TEXT_AT_ALL = "The model sent an empty answer. Try again, or try another model."
OVERRUN = "The provider billed more than the worst case that was held for this call."
ABSORBED = " The site paid the difference."


def checkpoint(lease: RunLease, calls: list[Call]) -> None:
    grown = {
        call.reply: (str(call.meter.text), str(call.meter.reasoning))
        for call in calls
        if (call.meter.text.length, call.meter.reasoning.length)
        != (len(call.reply.text), len(call.reply.reasoning))
    }
    with transaction.atomic():
        lease.renew()
        for reply, (text, reasoning) in grown.items():
            Reply.objects.filter(pk=reply.pk).update(text=text, reasoning=reasoning)
    for reply, saved in grown.items():
        reply.text, reply.reasoning = saved


def save(lease: RunLease, calls: list[Call]) -> None:
    """Save calls that have ended, and settle their charges."""
    fields = [_final_fields(call) for call in calls]
    with lease.locked() as run:
        for call, final in zip(calls, fields, strict=True):
            Reply.objects.filter(pk=call.reply.pk, status=Reply.Status.STREAMING).update(**final)
            charges.settle(run, call.charge, call.bill.cost, final["error_kind"])
            if call.ending is WITHDRAWN:  # It cost nothing, and gets a new hold if it is sent.
                Charge.objects.filter(pk=call.charge.pk).delete()
        if run.claims_without_progress:
            run.claims_without_progress = 0
            run.save(update_fields=["claims_without_progress"])


def _final_fields(call: Call) -> dict[str, Any]:
    meter, ending = call.meter, call.ending
    assert ending
    reasoning, text = call.reasoning_and_text()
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
        "html": call.html,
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
