"""The one path for every model call."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import aclosing, nullcontext
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils import timezone

from common.text import storable
from providers.allowances import LOWERED, Allowance
from providers.calling import client, retries
from providers.calling.tokens import likely_prompt_tokens
from providers.calling.truncation import truncation_warning
from providers.catalogue.choices import Choice
from providers.connections.actions import open_endpoint
from providers.dialects.parameters import PARAMETERS, as_called
from providers.dialects.think_tags import part_unopened
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError
from providers.events import Event, Finish, Notice, Reasoning, Text, Usage, Waiting
from providers.prompts import Prompt, ToolCall
from streams.engine.database import in_database
from streams.models import Charge, Reply, Request
from streams.money.meter import MAX_COUNT, Bill, Meter
from streams.reasons import ErrorKind, Fault, Reason
from vault import unlock_lease
from vault.errors import StoreUnavailable, UnreadableKey, VaultLocked

logger = logging.getLogger(__name__)

MAX_REPLY_CHARACTERS = 2_000_000
MAX_NOTICE_CHARACTERS = 1000
MAX_NOTICES = 20
CANCEL_AGAIN_SECONDS = 0.5
STORE_WAIT_SECONDS = 2


@dataclass(frozen=True)
class Ending:
    status: Reply.Status
    error: str = ""
    error_kind: ErrorKind | None = None


COMPLETE = Ending(Reply.Status.DONE)
STOPPED = Ending(Reply.Status.STOPPED)
WITHDRAWN = Ending(Reply.Status.QUEUED)  # No provider has taken it up, so it can wait for Resume.
OUT_OF_TIME = Ending(Reply.Status.STOPPED, "The time limit was reached.", Reason.TIME)
LOCKED = Ending(
    Reply.Status.INTERRUPTED, "Your vault was locked, so this was cut short.", Reason.VAULT_LOCKED
)
STOPPED_BY_LOCK = replace(LOCKED, status=Reply.Status.STOPPED)
HANDED_OVER = Ending(
    Reply.Status.INTERRUPTED, "The server stopped while this was being written.", Fault.SHUTDOWN
)
PAST_HOLD = Ending(
    Reply.Status.STOPPED, "The model ran past the money held for it, so it was cut.", Fault.PAST_HOLD
)
TOO_LARGE = Ending(
    Reply.Status.FAILED, "The answer passed 2 million characters, so it was cut.", Fault.TOO_LARGE
)
FAULT = Ending(Reply.Status.FAILED, "Sparring hit a fault of its own. What arrived is kept.", Fault.OURS)


class Call:
    """A reply that has its slot and its money, from then until it is saved."""

    def __init__(self, reply: Reply, choice: Choice, prompt: Prompt, charge: Charge) -> None:
        self.reply = reply
        self.choice = choice
        self.prompt = prompt
        self.charge = charge
        model = as_called(choice.connection.dialect_of(choice.facts.id), choice.facts, prompt)
        self.meter = Meter(model, likely_prompt_tokens(prompt), charge.held_nanos, charge.site_held_nanos)
        self.tool_calls: list[ToolCall] = []
        self.finish = ""
        self.waiting: Waiting | None = None
        self.ending: Ending | None = None
        self.ended_at = 0.0
        self.sent_at: datetime | None = None  # Of the request that is out, if one is.
        self.refused: list[Request] = []  # Those that were to be made again.
        self.allowance: Allowance | None = None  # Named by a refusal of this call.
        self.stops_early = False
        self.html = ""
        self.task: asyncio.Task[None]

    def start(self, seconds_left: float, on_news: Callable[[bool], None]) -> None:
        """`on_news` is told of every event, and whether it is urgent."""
        self._on_news = on_news
        self.task = asyncio.create_task(self._run())
        # A timer of its own, so that the time limit holds even while the database is away.
        deadline = asyncio.get_running_loop().call_later(seconds_left, self.cut, OUT_OF_TIME)
        self.task.add_done_callback(lambda _: deadline.cancel())

    @cached_property
    def bill(self) -> Bill:
        """Read once the call has ended."""
        return self.meter.bill(complete=self.ending is COMPLETE, ended_at=self.ended_at)

    def reasoning_and_text(self) -> tuple[str, str]:
        reasoning, text = str(self.meter.reasoning), str(self.meter.text)
        return (reasoning, text) if reasoning else part_unopened(text, reasons=self.choice.facts.reasoning)

    def request(self, outcome: Request.Outcome, error_kind: str, ended_at: float) -> Request:
        """The row for the request that is out."""
        assert self.sent_at
        row = Request(user_id=self.charge.user_id, reply_id=self.reply.pk, sent_at=self.sent_at)
        row.outcome, row.error_kind = outcome, error_kind
        row.first_token_ms, row.duration_ms, row.tokens_per_second = astuple(self.meter.timing(ended_at))
        row.was_delayed = any(each.outcome == Request.Outcome.FAILED for each in self.refused)
        row.use_model(self.reply)
        return row

    def cut(self, ending: Ending) -> None:
        """Close the provider's connection, and keep what has arrived."""
        if self.ending is None:
            self._end(ending)
            self._cancel()

    def _cancel(self) -> None:
        # Again until it takes: a library that swallowed one cancellation would go on spending.
        if self.task.cancel():
            self.task.get_loop().call_later(CANCEL_AGAIN_SECONDS, self._cancel)

    def _end(self, ending: Ending) -> None:
        if self.ending is None:
            self.ending, self.ended_at = ending, time.monotonic()

    async def _run(self) -> None:
        try:
            self._end(await self._attempts())
        except ProviderError as error:
            self._end(Ending(Reply.Status.FAILED, storable(str(error)), error.kind))
        except VaultLocked:
            self._end(LOCKED)
        except UnreadableKey as error:
            self._end(Ending(Reply.Status.FAILED, str(error), Failure.BAD_KEY))
        except Exception:
            logger.exception("Reply %s failed", self.reply.pk)
            self._end(FAULT)

    async def _attempts(self) -> Ending:
        """Only rejected attempts are repeated. They cost nothing, so the one hold covers them all."""
        history, reads = retries.Retries(), self.meter.input_tokens
        known = self.choice.facts.allowance
        if known and (lower := known.lowered(self.prompt.max_tokens, reads)):
            self._lower_limit(known, lower)
        while True:
            try:
                return await self._attempt(history.without)
            except StoreUnavailable:
                await self._back_off("The key cannot be fetched just now", STORE_WAIT_SECONDS)
            except ProviderError as error:
                if (lower := history.lower_limit(error, self.prompt.max_tokens, reads)) and error.allowance:
                    self._note_refusal(Request.Outcome.ADJUSTED, error)
                    self.allowance = error.allowance
                    self._lower_limit(error.allowance, lower)
                elif history.drop_parameter(error):
                    self._note_refusal(Request.Outcome.ADJUSTED, error)
                    self._take(Notice(PARAMETERS[error.parameter].notice))
                elif (seconds := history.wait_after(error)) is not None:
                    self._note_refusal(Request.Outcome.FAILED, error)
                    await self._back_off(retries.REASONS[error.kind], seconds)
                else:
                    raise
            self.meter.usage, self.finish = None, ""

    def _lower_limit(self, allowance: Allowance, max_tokens: int) -> None:
        self.prompt = replace(self.prompt, max_tokens=max_tokens)
        self.reply.notices = [each for each in self.reply.notices if LOWERED not in each]
        self._take(Notice(allowance.notice(max_tokens, is_pooled=self.reply.is_pooled)))

    def _note_refusal(self, outcome: Request.Outcome, error: ProviderError) -> None:
        request = self.request(outcome, error.kind, time.monotonic())
        request.is_last, self.sent_at = False, None
        self.refused.append(request)

    async def _back_off(self, reason: str, seconds: float) -> None:
        whole, spread = divmod(seconds, 1)
        for left in range(int(whole), 0, -1):
            self._take(Waiting(f"{reason}. Trying again in {left} s"))
            await asyncio.sleep(retries.SECOND)
        self._take(Waiting("Trying again"))
        await asyncio.sleep(spread * retries.SECOND)

    async def _attempt(self, without: set[str]) -> Ending:
        # The key is fetched for each attempt, so that a lock takes effect and nothing keeps a copy.
        if self.choice.connection.has_secrets:
            endpoint = await in_database(self._open_endpoint)
        else:
            endpoint = self._open_endpoint()
        self.meter.start()
        self.sent_at = timezone.now()
        try:
            async with aclosing(client.stream(endpoint, self.choice.facts, self.prompt, without)) as events:
                async for event in events:
                    self._take(event)
                    if isinstance(event, Waiting):  # Downloading and loading are not the model's slowness.
                        self.meter.restart_clock()
                    if self.meter.text.length + self.meter.reasoning.length > MAX_REPLY_CHARACTERS:
                        return TOO_LARGE
                    if not self.finish and isinstance(event, Text | Reasoning) and self.meter.past_hold:
                        return PAST_HOLD
                    if self.stops_early and self.meter.first_token_at:
                        return STOPPED
        except ProviderError as error:
            self.meter.billable = not error.rejected
            raise
        usage = self.meter.usage
        if (
            usage
            and self.choice.connection.base_url
            and (cut := truncation_warning(self.prompt, usage.input_tokens))
        ):
            self.reply.prompt_was_cut = True
            self._take(Notice(cut))
        return COMPLETE

    def _open_endpoint(self) -> Endpoint:
        with unlock_lease.without_renewal() if self.charge.token_id else nullcontext():
            return open_endpoint(self.choice.connection, self.charge.user_id)

    def _take(self, event: Event) -> None:
        meter, urgent = self.meter, False
        match event:
            case Text(text) | Reasoning(text):
                (meter.text if isinstance(event, Text) else meter.reasoning).add(text)
                if meter.first_token_at is None:
                    self.waiting, urgent = None, True
                meter.time_piece(text, time.monotonic())
            case ToolCall():
                self.tool_calls.append(ToolCall(*map(storable, vars(event).values())))
                meter.tool_arguments.add(event.name + event.arguments)
            case Usage():
                counts: dict[str, Any] = {
                    name: min(max(n, 0), MAX_COUNT) for name, n in vars(event).items() if "tokens" in name
                }
                counts["cached_tokens"] = min(counts["cached_tokens"], counts["input_tokens"])
                meter.usage = replace(event, **counts)
            case Finish(reason):
                self.finish = reason
            case Waiting():
                self.waiting = event
            case Notice(message):
                notice = storable(message[:MAX_NOTICE_CHARACTERS])
                if notice not in self.reply.notices and len(self.reply.notices) < MAX_NOTICES:
                    self.reply.notices.append(notice)
        self._on_news(urgent)
