"""Carries one run from its claim to its release."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from uuid import UUID

from common.database import DATABASE_AWAY, disk_is_full
from streams import drivers
from streams.backlog import key_of
from streams.drivers import Outcome, driver_for
from streams.engine import calls, results, steps, typesetting, unsaved_stops
from streams.engine.admission import Admission, Deferred
from streams.engine.calls import Call
from streams.engine.database import in_database
from streams.engine.leases import LeaseLost, RunLease
from streams.engine.throttle import Throttle
from streams.live.frames import Publisher, QuietPublisher

logger = logging.getLogger(__name__)

T = TypeVar("T")

WISH_SECONDS = 0.5
UNSAVED_STOP_SECONDS = 5  # In case its nudge is lost.
CHECKPOINT_SECONDS = 1


class Engine:
    def __init__(self, lease: RunLease, on_started: Callable[[], None]) -> None:
        self.lease = lease
        self.on_started = on_started
        self.driver = driver_for(lease.run)
        self.admission = Admission(lease, self.driver)
        self.throttle = Throttle()
        self.awake = asyncio.Event()
        self.publisher = (QuietPublisher if lease.run.alongside else Publisher)(
            lease.run.room_id, on_nudge=self.nudge
        )
        self.calls: dict[UUID, Call] = {}
        self.finishing: dict[Call, asyncio.Task[None]] = {}  # Each is done once its call can be saved.
        self.nudged = asyncio.Event()
        self.unsaved_stops: set[UUID] = set()
        self.has_queued = self.has_untold_ending = False
        self.halt: Outcome | None = None
        self.leaving = False
        self.checkpointed_at = time.monotonic()
        self.wishes_due_at = 0.0

    async def run(self) -> None:
        async with self.publisher:
            watcher = asyncio.create_task(self._watch_for_stops())
            try:
                await self._supervise_or_give_up()
            except LeaseLost:
                logger.warning("The run was taken from this worker")
            except DATABASE_AWAY:
                logger.exception("The database kept refusing; another claim will recover the run")
            finally:
                watcher.cancel()
                await self._cut_all(calls.HANDED_OVER)
                await asyncio.wait([watcher])

    def nudge(self) -> None:
        """A command has changed a wish, or added a reply."""
        self.has_queued, self.wishes_due_at = True, 0
        self.awake.set()
        self.nudged.set()

    def leave(self) -> None:
        """Save what there is and hand the run over."""
        self.leaving = True
        self.awake.set()

    async def _supervise_or_give_up(self) -> None:
        try:
            await self._supervise()
        except (LeaseLost, *DATABASE_AWAY):
            raise
        except Exception:
            await self._cut_all(calls.FAULT)
            await in_database(self.lease.renew)  # It is no fault if the run was deleted under its driver.
            logger.exception("The run failed")
            with suppress(Exception):
                await self._save_ended()
            await in_database(steps.give_up, self.lease)

    async def _supervise(self) -> None:
        await self._obey_unsaved_stops()
        while not self.leaving:
            self.awake.clear()
            await self._save_ended()
            if self.calls:
                if time.monotonic() >= self.wishes_due_at:
                    await self._obey_wishes()
                await self._checkpoint()
            if (self.has_queued or not self.calls) and not await self._start_next():
                logger.info("The run is %s (%s)", self.lease.run.status, self.lease.run.reason)
                return
            self.on_started()
            with suppress(TimeoutError):
                async with asyncio.timeout(WISH_SECONDS):
                    await self.awake.wait()
        await self._cut_all(calls.HANDED_OVER)
        await self._save_ended()
        await in_database(steps.hand_over, self.lease)
        logger.info("The run was handed over")

    async def _start_next(self) -> bool:
        """False once the run has paused or finished."""
        self.has_queued = False
        if self.unsaved_stops:
            await in_database(steps.save_stops, self.lease, self.unsaved_stops)
        in_flight = {reply_id: key_of(call.reply) for reply_id, call in self.calls.items()}
        allowed = self.throttle.allowed(self.calls.values())
        queued = await self._decide(
            lambda: steps.next_replies(self.lease, self.driver, in_flight, allowed, self.halt)
        )
        if queued is None:
            return False
        admitted = await self._decide(lambda: self.admission.admit(queued)) if queued else []
        for reply, result in zip(queued, admitted, strict=True):
            if isinstance(result, Call):
                self._begin(result)
            if not isinstance(result, Deferred) or result.waiting_for not in (None, reply.waiting_for):
                self.publisher.rows_changed()
        if self.has_untold_ending:
            self.has_untold_ending = False
            self.publisher.rows_changed()
        deferrals = [result for result in admitted if isinstance(result, Deferred)]
        self.has_queued |= bool(deferrals) or self.driver.is_holding_back
        self.has_queued |= self.driver.tops_up and (None in admitted or 0 in allowed.values())
        if not self.calls and all(deferred.outcome for deferred in deferrals):
            # Nothing is in flight and nothing that waits can start, so there is no reason to sleep.
            self.halt = deferrals[0].outcome if deferrals else None
            self.awake.set()
        return True

    async def _decide(self, step: Callable[[], T]) -> T:
        """The driver and the admission remember what they wrote, so neither outlives a failed attempt."""

        def attempt() -> T:
            try:
                return step()
            except DATABASE_AWAY:
                self.driver = self.driver.afresh()
                self.admission = Admission(self.lease, self.driver)
                raise

        return await in_database(attempt)

    def _begin(self, call: Call) -> None:
        self.calls[call.reply.pk] = call
        if self.driver.is_followed(call.reply):
            self.publisher.follow(call)
        call.stops_early = self.driver.stops_early(call.reply)
        call.start(self.lease.seconds_left, self.publisher.news)
        call.task.add_done_callback(lambda _: self.publisher.news(urgent=True))  # The last frame.
        self.finishing[call] = asyncio.create_task(self._finish(call))
        self.finishing[call].add_done_callback(lambda _: self.awake.set())
        self._cut_if_stopped(call)

    async def _finish(self, call: Call) -> None:
        await asyncio.wait([call.task])
        try:
            text, coloured = call.reasoning_and_text()[1], self.publisher.coloured(call)
            call.html = await typesetting.render(call.charge.user_id, text, coloured)
        except Exception:
            logger.exception("Reply %s is saved without its HTML", call.reply.pk)

    async def _obey_wishes(self) -> None:
        self.wishes_due_at = time.monotonic() + WISH_SECONDS
        keyed = [call for call in self.calls.values() if call.choice.connection.needs_vault]
        wishes = await in_database(steps.read_wishes, self.lease, list(self.calls), uses_vault=bool(keyed))
        for reply_id, call in self.calls.items():
            if wishes.stop_all or reply_id in wishes.stop_replies:
                call.cut(calls.STOPPED)
            elif wishes.vault_locked and call in keyed:
                call.cut(calls.LOCKED if self.driver.pausable else calls.STOPPED_BY_LOCK)
            elif wishes.pause and not call.meter.billable:  # It is waiting to try again.
                call.cut(calls.WITHDRAWN)

    async def _watch_for_stops(self) -> None:
        """A task of its own, since on a full disk the supervisor is waiting to write."""
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(UNSAVED_STOP_SECONDS):
                    await self.nudged.wait()
            self.nudged.clear()
            await self._obey_unsaved_stops()
            if disk_is_full():  # There may have been just enough room for a wish.
                with suppress(LeaseLost, *DATABASE_AWAY):
                    await self._obey_wishes()

    async def _obey_unsaved_stops(self) -> None:
        found = await asyncio.to_thread(unsaved_stops.read, self.lease.run.pk)
        self.unsaved_stops = self.unsaved_stops | found
        for call in self.calls.values():
            self._cut_if_stopped(call)

    def _cut_if_stopped(self, call: Call) -> None:
        if self.unsaved_stops & {self.lease.run.pk, call.reply.pk}:
            call.cut(calls.STOPPED)

    async def _checkpoint(self) -> None:
        if time.monotonic() - self.checkpointed_at >= CHECKPOINT_SECONDS:
            self.checkpointed_at = time.monotonic()
            await in_database(results.checkpoint, self.lease, list(self.calls.values()))

    async def _save_ended(self) -> None:
        ended = [call for call in self.calls.values() if self.finishing[call].done()]
        if not ended:
            return
        await in_database(results.save, self.lease, self.driver, ended)
        for call in ended:
            self.throttle.note_ended(call, self.calls.values())
            del self.calls[call.reply.pk], self.finishing[call]
            self.has_queued |= self.driver.tops_up or call.ending is calls.WITHDRAWN
            self.publisher.forget(call)
            if call.ending is calls.LOCKED and self.driver.pausable:
                self.halt = drivers.VAULT_LOCKED  # Even if it is unlocked by now: spending waits for Resume.
        if self.calls:  # Otherwise the next step tells of it, together with what comes next.
            self.publisher.rows_changed()
        self.has_untold_ending = not self.calls

    async def _cut_all(self, ending: calls.Ending) -> None:
        for call in self.calls.values():
            call.cut(ending)
            self.finishing[call].cancel()  # Its first reader renders it instead.
        tasks = [*(call.task for call in self.calls.values()), *self.finishing.values()]
        await asyncio.gather(*tasks, return_exceptions=True)
