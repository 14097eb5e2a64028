"""Writes what calls have produced. Every write is fenced, and is safe to repeat."""

from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from providers.errors import Failure
from providers.pool import failures
from streams.drivers import Driver
from streams.engine import lessons
from streams.engine.calls import COMPLETE, WITHDRAWN, Call, Ending
from streams.engine.leases import RunLease
from streams.markdown import rendering
from streams.models import Charge, Reply, Request
from streams.money import charges
from streams.reasons import Fault

NO_TEXT = {
    "length": "The model spent all its tokens before it answered. Raise max tokens or lower the effort.",
    "refusal": "The model or its provider declined to answer. Reword the prompt or try another model.",
}
NO_TEXT_AT_ALL = "The model sent an empty answer. Try again, or try another model."
PROVIDERS_FAULTS = (*Failure, Fault.EMPTY, Fault.TOO_LARGE)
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
        _save_requests([request for call in calls for request in call.refused])
        for reply, (text, reasoning) in grown.items():
            Reply.objects.filter(pk=reply.pk).update(text=text, reasoning=reasoning)
    for reply, saved in grown.items():
        reply.text, reply.reasoning = saved


def save(lease: RunLease, driver: Driver, calls: list[Call]) -> None:
    """Save calls that have ended, and settle their charges."""
    for call in calls:
        lessons.learn_from(call)
    fields = [_final_fields(call) for call in calls]
    with lease.locked() as run:
        requests = []
        for call, final in zip(calls, fields, strict=True):
            if Reply.objects.filter(pk=call.reply.pk, status=Reply.Status.STREAMING).update(**final):
                requests += call.refused + _last_request(call, final)
            charges.settle(run, call.charge, call.bill.cost, final["error_kind"])
            if call.ending is WITHDRAWN:  # It cost nothing, and gets a new hold if it is sent.
                Charge.objects.filter(pk=call.charge.pk).delete()
        _save_requests(requests)
        driver.on_replies_saved()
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
    return {
        "status": ending.status,
        "error": ending.error,
        "error_kind": ending.error_kind or "",
        "text": text,
        "html": call.html,
        "html_version": rendering.VERSION,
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
        **asdict(meter.timing(call.ended_at)),
    }


def _last_request(call: Call, final: dict[str, Any]) -> list[Request]:
    """Nothing, if the call ended between two requests."""
    if call.sent_at is None:
        return []
    if final["status"] == Reply.Status.DONE:
        outcome = Request.Outcome.ANSWERED
    else:
        failed = final["error_kind"] in PROVIDERS_FAULTS
        outcome = Request.Outcome.FAILED if failed else Request.Outcome.STOPPED
    request = call.request(outcome, final["error_kind"], call.ended_at)
    request.output_tokens = final["output_tokens"]
    return [request]


def _save_requests(requests: list[Request]) -> None:
    Request.objects.bulk_create(requests, ignore_conflicts=True)  # A checkpoint may have saved some.
