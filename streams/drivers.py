"""How an app tells the engine who is asked what."""

from dataclasses import dataclass
from typing import ClassVar, Self

from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams.backlog import Backlog
from streams.models import Reply, Run
from streams.reasons import Reason


@dataclass(frozen=True)
class Outcome:
    """Why a run goes no further. `detail` is for the owner alone."""

    reason: Reason
    detail: str = ""
    resumable: bool = False  # Pauses a run that can pause, and finishes any other.


DONE = Outcome(Reason.DONE)
STOPPED = Outcome(Reason.STOPPED)
PAUSED = Outcome(Reason.OWNER, resumable=True)
WAITING = Outcome(Reason.WAITING, resumable=True)
OUT_OF_TIME = Outcome(Reason.TIME, "The time limit was reached.")
OVER_BUDGET = Outcome(Reason.BUDGET, "The next call could cost more than is left of the budget.")
VAULT_LOCKED = Outcome(Reason.VAULT_LOCKED, "Your vault is locked. Unlock it to go on.", resumable=True)
STALLED = Outcome(Reason.STALLED, "Workers stopped three times without getting further.", resumable=True)
CRASHED = Outcome(Reason.FAILED, "Sparring hit a fault of its own. What was said is kept.", resumable=True)


class Unsendable(Exception):
    """Fails one reply without a call. Its text says why, in words for the owner."""


class Driver:
    """One instance serves one claim of one run. It must be able to start from the rows alone.

    It may keep what it has read or written: when a transaction fails, the engine goes on with a new one.
    """

    kind: ClassVar[str]
    pausable: ClassVar[bool] = False
    needs_price: ClassVar[bool] = False
    shows_text: ClassVar[bool] = True  # False keeps what its replies write out of the frames.
    tops_up: ClassVar[bool] = False  # Whether it is asked for more while its calls are in flight.

    def __init__(self, run: Run) -> None:
        self.run = run
        # What `advance` last queued in this claim. A failure before it has been seen by the owner.
        self.asked: list[Reply] = []
        self.is_holding_back = False  # Whether `due` last left some out.

    def afresh(self) -> Self:
        """A new driver, without what this one read or wrote in a transaction that failed."""
        driver = type(self)(self.run)
        driver.asked = self.asked
        return driver

    def advance(self) -> Outcome | None:
        """Queue more replies, or say why not. Called under the run's lock when no reply is live."""
        return DONE

    def top_up(self, backlog: Backlog) -> None:
        """Queue a reply for each model that `backlog.take` gives, until it gives none.

        Called under the run's lock at the start, and whenever calls have ended. If no reply is live after it,
        `advance` gives the outcome, or None to be topped up again.
        """

    def due(self, queued: list[Reply]) -> list[Reply]:
        """Those that may ask for a slot now: one at least, if none is in flight. Called under the lock."""
        return queued

    def is_followed(self, reply: Reply) -> bool:
        """Whether its text goes out in frames. Asked on the event loop, after `prompt`."""
        return self.shows_text

    def facts(self, reply: Reply, known: ModelFacts) -> ModelFacts:
        """What the reply's model is taken to be able to do."""
        return known

    def stops_early(self, reply: Reply) -> bool:
        """Whether its call is stopped at the first token. Asked on the event loop, after `prompt`."""
        return False

    def read_ahead(self, replies: list[Reply]) -> None:
        """Their prompts are asked for next, so what those need can be read for all of them at once."""

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        """Called outside any transaction, just before the call. It may add to `reply.notices`."""
        raise NotImplementedError

    def sources_version(self) -> object:
        """When this changes, the prompts of the replies that wait for a slot or for money are built again."""
        return None

    def on_replies_saved(self) -> None:
        """Called under the run's lock, in the transaction that saves calls that have ended."""

    def on_halt(self) -> None:
        """Called under the run's lock as it pauses or finishes."""


_drivers: dict[str, type[Driver]] = {}


def register(driver: type[Driver]) -> None:
    _drivers[driver.kind] = driver


def driver_for(run: Run) -> Driver:
    return _drivers[run.kind](run)
