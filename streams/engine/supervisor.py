"""Carries one run from its claim to its release."""

import asyncio
import logging
import time
from contextlib import suppress
from uuid import UUID

from common.database import DATABASE_AWAY
from streams import drivers
from streams.drivers import Outcome, driver_for
from streams.engine import calls, results, steps
from streams.engine.admission import Admission, Deferred
from streams.engine.calls import Call
from streams.engine.database import in_database
from streams.engine.leases import LeaseLost, RunLease
from streams.live.frames import Publisher

logger = logging.getLogger(__name__)

WISH_SECONDS = 0.5
CHECKPOINT_SECONDS = 1


class Engine:
    def __init__(self, lease: RunLease) -> None:
        self.lease = lease
        self.driver = driver_for(lease.run)
        self.admission = Admission(lease, self.driver)
        self.awake = asyncio.Event()
        self.publisher = Publisher(lease.run.room_id, on_nudge=self.nudge)
        self.calls: dict[UUID, Call] = {}
        self.has_queued = False
        self.halt: Outcome | None = None
        self.leaving = False
        self.checkpointed_at = time.monotonic()

    async def run(self) -> None:
        async with self.publisher:
            try:
                await self._supervise()
            except LeaseLost:
                logger.warning("The run was taken from this worker")
            except DATABASE_AWAY:
                logger.error("The database stayed away; another claim will recover the run")
            except Exception:
                logger.exception("The run failed")
                await self._cut_all(calls.FAULT)
                with suppress(Exception):
                    await self._save_ended()
                await in_database(steps.give_up, self.lease)
            finally:
                await self._cut_all(calls.HANDED_OVER)

    def nudge(self) -> None:
        """A command has changed a wish, or added a reply."""
        self.has_queued = True
        self.awake.set()

    def leave(self) -> None:
        """Save what there is and hand the run over."""
        self.leaving = True
        self.awake.set()

    async def _supervise(self) -> None:
        while not self.leaving:
            self.awake.clear()
            await self._save_ended()
            if self.calls:
                await self._obey_wishes()
                await self._checkpoint()
            if (self.has_queued or not self.calls) and not await self._start_next():
                logger.info("The run is %s (%s)", self.lease.run.status, self.lease.run.reason)
                return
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
        queued = await in_database(steps.next_replies, self.lease, self.driver, list(self.calls), self.halt)
        if queued is None:
            return False
        admitted = await in_database(self.admission.admit, queued) if queued else []
        for reply, result in zip(queued, admitted, strict=True):
            if isinstance(result, Call):
                self._begin(result)
            if not isinstance(result, Deferred) or result.waiting_for not in (None, reply.waiting_for):
                self.publisher.rows_changed()
        deferrals = [result for result in admitted if isinstance(result, Deferred)]
        self.has_queued |= bool(deferrals)
        if not self.calls and all(deferred.outcome for deferred in deferrals):
            # Nothing is in flight and nothing that waits can start, so there is no reason to sleep.
            self.halt = deferrals[0].outcome if deferrals else None
            self.awake.set()
        return True

    def _begin(self, call: Call) -> None:
        self.calls[call.reply.pk] = call
        if self.driver.shows_text:
            self.publisher.follow(call)
        call.start(self.lease.seconds_left, self.publisher.news)
        call.task.add_done_callback(lambda _: self.publisher.news(urgent=True))  # Its last words.
        call.task.add_done_callback(lambda _: self.awake.set())

    async def _obey_wishes(self) -> None:
        keyed = [call for call in self.calls.values() if call.choice.connection.needs_vault]
        wishes = await in_database(steps.read_wishes, self.lease, list(self.calls), uses_vault=bool(keyed))
        for reply_id, call in self.calls.items():
            if wishes.stop_all or reply_id in wishes.stop_replies:
                call.cut(calls.STOPPED)
            elif wishes.vault_locked and call in keyed:
                call.cut(calls.LOCKED if self.driver.pausable else calls.STOPPED_BY_LOCK)

    async def _checkpoint(self) -> None:
        if time.monotonic() - self.checkpointed_at >= CHECKPOINT_SECONDS:
            self.checkpointed_at = time.monotonic()
            await in_database(results.checkpoint, self.lease, list(self.calls.values()))

    async def _save_ended(self) -> None:
        ended = [call for call in self.calls.values() if call.task.done()]
        if not ended:
            return
        await in_database(results.save, self.lease, ended)
        for call in ended:
            del self.calls[call.reply.pk]
            self.publisher.forget(call)
            if call.ending is calls.LOCKED and self.driver.pausable:
                self.halt = drivers.VAULT_LOCKED  # Even if it is unlocked by now: spending waits for Resume.
        self.publisher.rows_changed()

    async def _cut_all(self, ending: calls.Ending) -> None:
        for call in self.calls.values():
            call.cut(ending)
        await asyncio.gather(*(call.task for call in self.calls.values()), return_exceptions=True)
