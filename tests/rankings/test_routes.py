import csv
import re

import pytest
from django.utils import timezone

from providers.calling import retries
from rankings.routes import rival_routes
from streams.models import Reply, Request
from tests.arena.promptsets.support import checked, rows
from tests.common.support import run_jobs
from tests.rankings.support import named, pick
from tests.support.provider import Provider, Says, refuses
from tests.support.runs import drive_all

# The order in which a person with a stopwatch would put them.
ROUTES = ["limited/alpha", "stalls/alpha", "fails/alpha"]
WAIT, STALL = 0.3, 0.9


class Stalls(Says):
    """Begins at once, and then keeps its reader waiting."""

    def play(self, handler, request):
        handler.begin(200, "text/event-stream")
        handler.event({"choices": [{"delta": {"content": "Lima"}}]})
        handler.pause(STALL)
        handler.event({"choices": [{"delta": {"content": "."}, "finish_reason": "stop"}]})
        handler.wfile.write(b"data: [DONE]\n\n")


@pytest.fixture
def hosts(owner, monkeypatch):
    monkeypatch.setattr(retries, "SECOND", WAIT / 2)
    monkeypatch.setattr(retries.random, "uniform", lambda low, high: 0)
    started = {name: Provider() for name in ["limited", "stalls", "fails", "steady"]}
    for name, host in started.items():
        host.default = lambda request, name=name: Stalls() if name == "stalls" else Says("Lima.")
        owner.post("/providers/new/", {"vendor": "custom", "name": name, "base_url": host.url})
    yield started
    for host in started.values():
        host.close()


def test_one_model_on_three_providers_has_the_same_true_figures_on_every_page(user, owner, hosts):
    hosts["limited"].script("alpha", refuses(429, retry_after="2"))
    hosts["fails"].script("alpha", refuses(400), Says("Li", finish=None))
    address = owner.post("/prompt-sets/new/", {"prompts": checked(3), "model": ROUTES[::-1]}).url
    for command in "start", "resume":
        owner.post(f"{address}{command}/")
        drive_all()
    run_jobs()

    report, mine = owner.get(address), owner.get("/leaderboard/mine/")
    speeds = {str(each.entrant): each.speed for each in report.context["report"].standings}
    limited, stalls, fails = map(speeds.get, ROUTES)
    assert (limited.requests, limited.failed, limited.rate_limited, limited.lost) == (4, 1, 1, 0)
    assert (fails.requests, fails.failed, fails.lost) == (5, 2, 2)
    assert limited.first_token_ms >= 1000 * WAIT / 3
    assert stalls.duration_ms >= 1000 * STALL
    assert {each.tokens_per_second for each in speeds.values()} == {None}

    [(_, routes)] = mine.context["routes"]
    assert [(route.written, route.speed) for route in routes] == [(name, speeds[name]) for name in ROUTES]
    assert {row.model: row.speed for row in mine.context["standings"].rows} == speeds
    note = owner.get(owner.post(f"{address}note/").url).context["note"].text
    for text in report.text, mine.text, note:
        assert all(figure in text for figure in ["1 of 4", "2 of 5", f"{stalls.duration_ms / 1000:.1f} s"])
    exported = csv.DictReader(owner.get("/leaderboard/mine/export.csv").text.splitlines())
    assert {row["route"]: int(row["duration_ms"]) for row in exported} == {
        name: round(speed.duration_ms) for name, speed in speeds.items()
    }
    waits = [int(row["first_token_ms"]) for row in rows(owner, address) if row["model"] == ROUTES[0]]
    assert sum(waits) / 3 == pytest.approx(limited.first_token_ms)


def test_the_fastest_column_is_the_one_that_a_stopwatch_would_name(owner, hosts):
    hosts["limited"].script("alpha", refuses(429, retry_after="6"))
    hosts["fails"].script("alpha", refuses(400))
    hosts["steady"].script("alpha", Says("Lima, I think.", delay=0.03))
    chat = owner.post("/chats/new/", {"model": "steady/alpha"}).url
    owner.post(f"{chat}arena/", {"model": [*ROUTES, "steady/alpha"]})
    owner.post(f"{chat}send/", {"prompt": "Capital of Peru?"})
    drive_all()

    columns = owner.get(chat).text.split('<article id="column-')[1:]

    assert ["Fastest" in column for column in columns] == [False, False, False, True]
    assert float(re.search(r"([\d.]+) s to start", columns[0])[1]) >= 0.9
    assert float(re.search(r"([\d.]+) s to finish", columns[1])[1]) >= STALL


def answered(user, written, duration_ms=1000, **fields):
    fields = {"outcome": "answered", "duration_ms": duration_ms, "sent_at": timezone.now()} | fields
    Request.objects.create(user=user, **named(written), **fields)


def order(user):
    return [[route.written.partition("/")[0] for route in routes] for _, routes in rival_routes(user)]


def test_a_route_is_not_called_slow_for_having_written_longer_answers(user, stranger):
    answered(
        user, "groq/openai/gpt-oss-120b", 4200, first_token_ms=200, output_tokens=2000, tokens_per_second=500
    )
    answered(user, "cerebras/gpt-oss-120b", 2200, first_token_ms=200, output_tokens=100, tokens_per_second=50)
    answered(user, "custom/alone")

    assert order(user) == [["my-groq", "my-cerebras"]]
    assert order(stranger.user) == []


def test_a_blind_column_is_on_no_route_until_it_is_named(user):
    answered(user, "groq/alpha")
    hidden = pick(user, ("cerebras/alpha", {"concealed": True, "purpose": "column"}), "custom/beta").winner
    answered(user, "cerebras/alpha", 2000, reply=hidden.reply)
    assert order(user) == []

    Reply.objects.update(concealed=False)

    assert order(user) == [["my-groq", "my-cerebras"]]
