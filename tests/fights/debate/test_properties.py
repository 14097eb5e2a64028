"""Any mode, any failures and any order of commands, through the real engine and a real socket.

Each mode gets 20 generated cases, or 200 with `--hypothesis-profile=thorough`.
"""

import itertools
import threading

import pytest
from django.db import connection
from django.db.models import F, Sum
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from fights.debate.failures import failures_of
from fights.models import SPOKEN, Attempt
from fights.modes import MODES
from fights.record.progress import progress_of
from streams.engine import supervisor
from streams.models import Charge, Reply, Run
from streams.money.holds import Holds
from tests.fights.support import card, stage
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

USAGE = (100, 20)
ANSWERS = {
    "speech": Says("A point.", usage=USAGE),
    "card": Says(card(7, 4).text),  # USAGE would look as if the server had cut the prompt.
    "refusal": refuses(400),
    "empty": Says("", usage=USAGE),
    "unmetered": Says("No usage.", usage=False),
}
COMMANDS = ["", "", "", "pause", "pause", "resume", "start", "ask", "stop", "crash", "clock"]
MAX_SECONDS = 600


@st.composite
def shapes(draw, mode):
    counts = MODES[mode].fighter_counts
    count = draw(st.sampled_from([*counts[:3], counts[-1]]))
    rounds = draw(st.integers(2 if MODES[mode].has_referee else 1, 3))
    return count, rounds, draw(st.sampled_from(["50", "50", "8", "4", "1.5", "0.2"]))


# Each step is what the provider answers to one call, and what happens while that call is in flight.
STEPS = st.lists(st.tuples(st.sampled_from(list(ANSWERS)), st.sampled_from(COMMANDS)), min_size=2, max_size=8)
REMEDIES = st.lists(st.sampled_from(["resume", "drop", "model", "more"]), max_size=4)


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_no_call_starts_past_a_cap_and_no_turn_is_saved_twice(owner, local, provider, monkeypatch, mode):
    breaches, endings, usual = [], set(), MODES[mode].fighter_counts[0]
    save = Holds.save

    def watched_save(holds):
        """Every call begins with a hold. This adds up the charges rather than trust the run's own totals."""
        save(holds)
        if not holds.charges:
            return
        run = holds.run
        rows = Charge.objects.filter(reply__run=run)
        committed = sum(each.cost_nanos if each.settled_at else each.held_nanos for each in rows)
        if committed > run.budget_nanos or run.elapsed_ms >= MAX_SECONDS * 1000 or run.wanted != "run":
            breaches.append((committed, run.budget_nanos, run.elapsed_ms, run.wanted))

    monkeypatch.setattr(Holds, "save", watched_save)
    monkeypatch.setattr(supervisor, "WISH_SECONDS", 0.05)

    # Threads make a failure too changeable to shrink.
    @settings(
        max_examples=settings().max_examples // 5,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(shapes(mode), STEPS, REMEDIES)
    @example((usual, 2, "50"), [("refusal", "pause"), ("speech", "crash")], ["model"])
    @example((usual, 3, "1.5"), [("speech", "ask")], [])
    @example((usual, 2, "50"), [("speech", "clock")], [])
    @example((usual, 3, "0.6"), [("speech", "")], [])
    @example((usual, 10, "4"), [("speech", "crash")] * 8, [])  # A lost call costs its whole hold.
    @example((usual, 2, "0.2"), [("speech", "")], ["more"])
    def check(shape, steps, remedies):
        count, rounds, budget = shape
        fighters = [{"model": "local/paid", "max_tokens": 50}] * count
        limits = {"max_rounds": rounds, "budget_usd": budget, "max_minutes": 10}
        fight = stage(owner, *fighters, mode=mode, referee_model="local/paid", **limits)
        script, turn = itertools.chain(steps, itertools.repeat(("card", ""))), threading.Lock()

        def respond(request):
            answer, command = next(script)
            with turn:
                interfere(fight, command)
                connection.close()
            return ANSWERS[answer]

        provider.default = respond
        if owner.post(f"{fight.url}start/").status_code == 409:
            assert (fight.row.run.status, budget != "50") == ("draft", True)
            return
        drive_all()
        while remedies or fight.row.run.status == "paused":
            with turn:
                mend(fight, remedies[0] if remedies else "resume")
            remedies = remedies[1:]
            drive_all()

        assert breaches == []
        assert_sound(fight.row)
        endings.add(fight.row.run.reason)

    check()
    assert endings >= {MODES[mode].end_reason, "budget", "time"}


def interfere(fight, command):
    live = Run.objects.live().filter(fight=fight.row)
    if command in ("crash", "clock"):
        # As if the worker had frozen until its lease lapsed; with "clock", at the very end of its time.
        clock = {"elapsed_ms": MAX_SECONDS * 1000} if command == "clock" else {}
        live.update(fence=F("fence") + 1, lease_until=None, **clock)
    elif command:
        assert fight.client.post(f"{fight.url}{command}/", {"question": "Why?"}).status_code in (302, 409)


def mend(fight, remedy):
    row = fight.row
    failure = next(iter(failures_of(row)), None) if row.run.status == "paused" else None
    if remedy == "more":
        fight.client.post(f"{fight.url}more/", {"rounds": 1})
    elif failure and remedy != "resume":
        url = failure.drop_url if remedy == "drop" else failure.change_url
        assert fight.client.post(url, {"model": "local/alpha"}).status_code == 302
    elif row.run.status == "paused":
        fight.post("resume")


def assert_sound(fight):
    run, mode = fight.run, fight.rules
    charged = Charge.objects.filter(reply__run=run)
    assert (run.status, run.held_nanos) == ("finished", 0)
    assert run.spent_nanos == (charged.aggregate(cost=Sum("cost_nanos"))["cost"] or 0) <= run.budget_nanos
    assert not run.replies.filter(status__in=Reply.LIVE).exists()

    progress = progress_of(fight, list(fight.fighters.all()))
    spoken = Attempt.objects.filter(turn__fight=fight, reply__status__in=SPOKEN)
    slots = sorted(spoken.values_list("turn__round", "turn__fighter__seat"))
    assert len(slots) == len(set(slots))
    assert fight.latest_round() <= mode.total_rounds(progress)
    if run.reason in ("max_rounds", "decided"):
        numbers = range(1, mode.total_rounds(progress) + 1)
        owed = {(number, seat) for number in numbers for seat in mode.speakers(progress, number)}
        assert owed <= set(slots) if progress.left else owed == set(slots)
        assert not fight.cards.filter(settled=False).exists()
