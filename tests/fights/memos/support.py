import json

from tests.fights.exhibits.support import documents
from tests.fights.support import said_in, stage
from tests.fights.verdicts.test_panel import ballot
from tests.support.provider import Says

SPEECHES = {
    "Tea": "Tea is calm, and costs little. It holds “at most 40 jobs” [1]. Nobody sleeps after coffee.",
    "Coffee": "Coffee wakes the whole team. I grant that tea is cheaper. See “99.9% of jobs failed” [2].",
}
ONE_MODEL = [{"model": "local/alpha", "position": side} for side in SPEECHES]
TWO_MODELS = [ONE_MODEL[0], ONE_MODEL[1] | {"model": "local/beta"}]
JUDGES = ["local/gamma", "local/delta"]


def point(text, quote, speaker=None, source=""):
    return {"speaker": speaker, "source": source, "quote": quote, "point": text}


WRITTEN = {
    "reasons": [
        point("The queue is small.", "holds at most 40 jobs", "A", "Exhibit 1"),
        point("It helps in the morning.", "Coffee wakes the whole team", "B", "Speaker B, round 2"),
    ],
    "conceded": [point("Tea costs less.", "I grant that tea is cheaper", "B")],
    "unanswered": [point("Coffee spoils sleep.", "Nobody sleeps after coffee", "A")],
    "would_change": [point("If jobs get lost, coffee gains.", "No job was lost in the test")],
    "check_next": [point("Price both for a month.", "calm, and costs little")],
}


def playing(provider, written=WRITTEN, favourite=lambda request: "Tea", speeches=SPEECHES):
    """Any model argues, judges or writes, by what it is asked."""

    def respond(request):
        asked = said_in(request)
        if is_the_writers(request):
            return Says(json.dumps(written))
        if "You are the judge" in asked:
            return ballot(request, favourite(request))
        return Says(next(text for side, text in speeches.items() if f"Your position: {side}" in asked))

    provider.default = respond


def is_the_writers(request):
    return "You write a one-page memo" in said_in(request)


def ordered(owner, fighters=ONE_MODEL, **fields):
    usual = {"max_rounds": 2, "judge_model": JUDGES, "memo_model": "local/alpha", "files": documents()}
    return stage(owner, *fighters, **usual | fields)


def lines(memo):
    return [line for section in WRITTEN for line in memo[section]]
