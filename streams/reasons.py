"""Why a run goes no further, and why a reply waits or falls short. Exports show the values."""

from django.db import models

from providers.errors import Failure

NO_VISION = "This model cannot see images, so it was not asked. Pick one that is marked “vision”."


class Reason(models.TextChoices):
    """Why a run paused or finished."""

    DONE = "done"
    MAX_ROUNDS = "max_rounds"
    DECIDED = "decided"
    STEPS = "steps"
    STOPPED = "stopped"
    OWNER = "owner"
    YOUR_TURN = "your_turn"
    TIME = "time"
    BUDGET = "budget"
    CREDITS = "credits"
    DAILY_CAP = "daily_cap"
    MONTHLY_CAP = "monthly_cap"
    SUSPENDED = "suspended"
    VAULT_LOCKED = "vault_locked"
    WAITING = "waiting"  # For more from the run that it goes alongside.
    STALLED = "stalled"
    RESTORED = "restored"
    FAILED = "failed"


class Fault(models.TextChoices):
    """What went wrong with a reply, where neither its provider nor the end of its run was the cause."""

    EMPTY = "empty"
    PAST_HOLD = "past_hold"
    TOO_LARGE = "too_large"
    UNSENDABLE = "unsendable"
    SHUTDOWN = "shutdown"
    OURS = "fault"


class Wait(models.TextChoices):
    SLOT = "slot", "Waiting for a free slot on its connection"
    OTHER_CALLS = "other_calls", "Waiting for the calls in flight to settle"


ErrorKind = Failure | Fault | Reason
ERROR_KINDS = [(kind.value, kind.value) for kind in (*Failure, *Fault, *Reason)]
