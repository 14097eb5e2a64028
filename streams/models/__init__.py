from streams.models.charges import PAID, STILL_HELD, Charge
from streams.models.credits import Balance, Grant, Pool, SiteDay
from streams.models.full_tests import FullTest
from streams.models.links import ShareLink
from streams.models.replies import PromptPart, Reply
from streams.models.requests import Request
from streams.models.runs import Pulse, Room, Run, WorkerBeat

__all__ = [
    "PAID",
    "STILL_HELD",
    "Balance",
    "Charge",
    "FullTest",
    "Grant",
    "Pool",
    "PromptPart",
    "Pulse",
    "Reply",
    "Request",
    "Room",
    "Run",
    "ShareLink",
    "SiteDay",
    "WorkerBeat",
]
