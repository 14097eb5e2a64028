"""What a set's two kinds of run share. Each step reads only the few rows that it needs."""

from collections.abc import Sequence
from functools import cached_property

from arena import ratings
from arena.models import Entrant, PromptSet, SetJudge
from arena.promptsets import chain, marks
from arena.promptsets.counting import counting
from arena.promptsets.counts import Counts
from arena.promptsets.estimate import ANSWERING
from arena.promptsets.lines import Terms
from common import jobs
from providers.models import Connection
from streams.backlog import Backlog
from streams.drivers import DONE, OUT_OF_TIME, VAULT_LOCKED, Driver, Outcome
from streams.engine import endings
from streams.models import Reply
from vault import unlock_lease

FAILURES_IN_A_ROW = 6  # Then the model is asked no more until Resume: its key or address is at fault.
READ_AHEAD = 50
LAST_CALLS_SECONDS = 180  # So late in a run no call starts, since the hour's end would cut it.


class SetDriver(Driver):
    """Asking again after a failure is the owner's decision: Resume."""

    needs_price = True
    shows_text = False
    tops_up = True

    @cached_property
    def terms(self) -> Terms:
        terms = Terms.of(PromptSet.objects.get(room=self.run.room_id))
        marks.tally_of(terms)
        return terms

    @cached_property
    def callers(self) -> Sequence[Entrant | SetJudge]:
        raise NotImplementedError

    def take_in(self) -> None:
        """Count the replies that have ended."""
        raise NotImplementedError

    def has_work(self) -> bool:
        raise NotImplementedError

    def queue(self, backlog: Backlog) -> None:
        raise NotImplementedError

    def top_up(self, backlog: Backlog) -> None:
        self.take_in()
        if not self._obstacle():
            self.queue(backlog)

    def advance(self) -> Outcome | None:
        return self._obstacle() if self.has_work() else self.outcome()

    def outcome(self) -> Outcome:
        return DONE

    def on_halt(self) -> None:
        endings.drop_queued(self.run.replies.all(), Reply.Status.STOPPED)
        self.take_in()
        with counting(self.terms) as counter:
            if self.kind == ANSWERING:
                counter.note_speeds()
            counts = Counts(counter.counts)
            counter.tally.at_start = chain.progress_marks(self.terms, counts)
        if counts.of("marking"):
            jobs.request(marks.JOB, self.terms.prompt_set.pk)
        if self.kind == ANSWERING:
            ratings.refit(self.run.owner_id)
        chain.follow(self.run, self.terms, counts)

    def _obstacle(self) -> Outcome | None:
        if self._needs_vault and not unlock_lease.is_unlocked(self.run.owner_id):
            return VAULT_LOCKED
        spare = min(LAST_CALLS_SECONDS, self.run.max_seconds // 10)
        return OUT_OF_TIME if self.run.elapsed_seconds >= self.run.max_seconds - spare else None

    @cached_property
    def _needs_vault(self) -> bool:
        connections = Connection.objects.filter(
            pk__in=[each.connection_id for each in self.callers if each.connection_id]
        )
        return any(connection.needs_vault for connection in connections)

    @cached_property
    def proven(self) -> set[int]:
        """Those whose last call went well. Of any other, only as many go at once as may still fail."""
        return set()

    def note(self, caller: Entrant | SetJudge, outcomes: list[bool]) -> None:
        before = caller.failures
        for went_well in outcomes:
            caller.failures = 0 if went_well else caller.failures + 1
            (self.proven.add if went_well else self.proven.discard)(caller.pk)
        if caller.failures != before:
            caller.save(update_fields=["failures"])

    def has_room(self, caller: Entrant | SetJudge, live: int) -> bool:
        return caller.pk in self.proven or caller.failures + live < FAILURES_IN_A_ROW
