import asyncio
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import User
from common.refusals import Conflict
from providers.calling import retries
from streams import commands
from streams.drivers import driver_for
from streams.engine import leases, results, steps, sweeper, worker
from streams.engine.admission import Admission
from streams.engine.prompt_store import load_prompt
from streams.markdown import rendering
from streams.models import Reply, Run
from streams.reasons import Wait
from tests.streams.conftest import OnceDriver
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving, fresh
from tests.support.waiting import wait_until
from vault import unlock_lease

pytestmark = pytest.mark.usefixtures("local")


def lapse(run):
    Run.objects.filter(pk=run.pk).update(lease_until=timezone.now() - timedelta(seconds=1))


def crash_mid_call(run, reply, text="Half"):
    """Leave the rows as a worker does that dies after a checkpoint."""
    lease = leases.claim(run.pk)
    [call] = Admission(lease, driver_for(lease.run)).admit([reply])
    call.meter.text.add(text)
    results.checkpoint(lease, [call])
    lapse(run)
    return lease, call


def test_a_reply_is_saved_with_its_prompt_and_figures(start, provider):
    provider.script("paid", Says("Hello **you**.", reasoning="Hm.", usage=(10, 5)))
    run, reply = start("local/paid")

    drive_all()

    assert (fresh(run).status, run.reason, run.spent_nanos, run.held_nanos) == (
        "finished",
        "done",
        20_000_000,
        0,
    )
    assert (fresh(reply).status, reply.text, reply.reasoning) == ("done", "Hello **you**.", "Hm.")
    assert "<strong>you</strong>" in reply.html
    assert (reply.input_tokens, reply.output_tokens, reply.estimated) == (10, 5, False)
    assert load_prompt(reply) == OnceDriver(run).prompt(reply, None)


def test_a_message_delivered_twice_makes_one_call(start, provider):
    provider.script("alpha", Says("One two three.", delay=0.05))
    run, _ = start("local/alpha")

    with driving(), driving():
        pass
    worker.drive(run.pk)

    assert len(provider.requests) == 1


def test_one_failure_leaves_the_other_replies_alone(start, provider):
    provider.script("alpha", refuses(401))
    provider.script("beta", Says("Cut o", finish=None))
    _, refused, cut, whole = start("local/alpha", "local/beta", "local/gamma")

    drive_all()

    assert [fresh(reply).status for reply in (refused, cut, whole)] == ["failed", "failed", "done"]
    assert (refused.error_kind, cut.text) == ("bad_key", "Cut o")


def test_an_empty_answer_fails_and_says_how_to_mend_it(start, provider):
    provider.script("alpha", Says(reasoning="Thinking and thinking", finish="length"))
    _, reply = start("local/alpha")

    drive_all()

    assert fresh(reply).status == "failed"
    assert "Raise max tokens" in reply.error


def test_text_that_no_database_takes_is_still_saved(start, provider):
    provider.script("alpha", Says("a\0b \ud83d c"))
    _, reply = start("local/alpha")

    drive_all()

    assert (fresh(reply).status, reply.text) == ("done", "ab \ufffd c")


def test_stopping_one_reply_hangs_up_on_it_alone(start, provider):
    gate = threading.Event()
    provider.script("alpha", hangs("So far"))
    provider.script("beta", Says("Still", gate=gate, rest=" going"))
    _, stopped, other = start("local/alpha", "local/beta")

    with driving():
        wait_until(lambda: fresh(stopped).text)
        commands.stop_reply(stopped)
        assert provider.requests_to("alpha")[0].hung_up.wait(30)
        gate.set()

    assert (fresh(stopped).status, stopped.text) == ("stopped", "So far")
    assert (fresh(other).status, other.text) == ("done", "Still going")


def test_a_wish_is_obeyed_even_if_its_nudge_is_lost(start, provider):
    provider.script("alpha", hangs())
    run, reply = start("local/alpha")

    with driving():
        wait_until(lambda: provider.requests)
        Run.objects.update(wanted="stop")

    assert (fresh(run).reason, fresh(reply).status) == ("stopped", "stopped")


def test_the_time_limit_ends_a_silent_stream(start, provider):
    provider.script("alpha", hangs())
    run, reply = start("local/alpha", max_seconds=60, elapsed_ms=59_000)

    drive_all()

    assert (fresh(run).reason, fresh(reply).status) == ("time", "stopped")


def test_calls_queue_behind_the_connections_limit_across_runs(start, provider, local):
    local.max_parallel = 1
    local.save()
    gate = threading.Event()
    provider.script("alpha", Says("First", gate=gate))
    first = start("local/alpha")[1]

    with driving():
        wait_until(lambda: provider.requests)
        second = start("local/beta")[1]
        with driving():
            wait_until(lambda: fresh(second).waiting_for == Wait.SLOT)
            assert len(provider.requests) == 1
            gate.set()

    assert [fresh(first).status, fresh(second).status] == ["done", "done"]


def test_a_run_waits_for_the_earlier_one_in_its_room(start, provider):
    first, _ = start("local/alpha")
    second, _ = start("local/beta", room=first.room)

    worker.drive(second.pk)
    assert provider.requests == []
    drive_all()

    assert [request.body["model"] for request in provider.requests] == ["alpha", "beta"]


@pytest.mark.parametrize(
    ("kind", "run_status", "reply_status"),
    [("pausable", "paused", "interrupted"), ("once", "finished", "stopped")],
)
def test_a_vault_lock_cuts_only_the_streams_that_use_a_key(
    start, provider, user, keyed, kind, run_status, reply_status
):
    gate = threading.Event()
    provider.script("paid", hangs("Paid words"))
    provider.script("beta", Says("Free", gate=gate, rest=" words"))
    run, cut, free = start("keyed/paid", "local/beta", kind=kind)

    with driving():
        wait_until(lambda: fresh(cut).text)
        unlock_lease.lock(user.pk)
        assert provider.requests_to("paid")[0].hung_up.wait(30)
        gate.set()

    assert (fresh(run).status, fresh(cut).status, cut.text) == (run_status, reply_status, "Paid words")
    assert cut.cost_nanos > 0
    assert fresh(free).text == "Free words"


def test_a_locked_vault_pauses_before_any_call(start, provider, user, keyed):
    run, _ = start("keyed/alpha", kind="pausable")
    unlock_lease.lock(user.pk)

    drive_all()

    assert (fresh(run).status, run.reason, provider.requests) == ("paused", "vault_locked", [])


def test_a_worker_never_calls_another_users_connection(start, provider, stranger, local):
    _, reply = start("local/alpha")
    local.owner = stranger.user
    local.save()

    drive_all()

    assert (fresh(reply).status, provider.requests) == ("failed", [])


def test_after_a_crash_the_text_stays_and_the_whole_hold_is_charged(start, provider):
    run, reply = start("local/paid")
    _, call = crash_mid_call(run, reply)

    drive_all()

    assert (fresh(reply).status, reply.text) == ("interrupted", "Half")
    assert (fresh(run).spent_nanos, run.held_nanos) == (call.charge.held_nanos, 0)
    assert provider.requests == []


def test_a_worker_that_lost_its_lease_writes_nothing(start):
    run, reply = start("local/paid")
    lease, call = crash_mid_call(run, reply)
    leases.claim(run.pk)
    call.meter.text.add(" and more")

    for write in [lambda: results.checkpoint(lease, [call]), lambda: steps.hand_over(lease)]:
        with pytest.raises(leases.LeaseLost):
            write()

    assert (fresh(reply).text, fresh(run).status) == ("Half", "running")


def test_with_no_holder_a_command_makes_the_change_itself(start):
    run, reply = start("local/paid")
    crash_mid_call(run, reply)

    commands.stop(run)

    assert (fresh(run).status, run.held_nanos, fresh(reply).status) == ("finished", 0, "interrupted")


def test_three_claims_without_progress_pause_a_run(start, provider):
    run, _ = start("local/alpha", kind="pausable")
    for _ in range(3):
        leases.claim(run.pk)
        lapse(run)

    drive_all()

    assert (fresh(run).status, run.reason, provider.requests) == ("paused", "stalled", [])


def test_a_fault_in_a_driver_ends_its_run_in_plain_words(start, monkeypatch):
    monkeypatch.setattr(OnceDriver, "prompt", lambda *_: 1 / 0)
    run, reply = start("local/alpha")

    drive_all()

    assert (fresh(run).status, run.reason, fresh(reply).status) == ("finished", "failed", "stopped")
    assert "fault of its own" in reply.error


def test_the_sweeper_wakes_only_runs_that_nobody_holds(start, monkeypatch):
    held, lapsed, unclaimed = (start("local/alpha")[0] for _ in range(3))
    leases.claim(held.pk)
    leases.claim(lapsed.pk)
    lapse(lapsed)
    woken = []
    monkeypatch.setattr("streams.live.messaging.wake_worker", woken.append)

    sweeper.wake_unheld_runs()

    assert woken == [lapsed.pk, unclaimed.pk]


def test_commands_are_safe_twice_and_refused_where_the_state_forbids(start):
    run, _ = start("local/alpha", kind="pausable")
    for command, status in [
        (commands.start, "queued"),
        (commands.pause, "paused"),
        (commands.resume, "queued"),
        (commands.stop, "finished"),
    ]:
        command(run)
        command(run)
        assert fresh(run).status == status

    for command in [commands.start, commands.pause, commands.resume]:
        with pytest.raises(Conflict):
            command(run)


def test_no_task_outlives_a_run(start, provider):
    async def tasks():
        running = asyncio.all_tasks() - {asyncio.current_task()}
        # The Redis layer keeps one reader for the process, and a built-in model its own.
        return [
            task for task in running if not {"_do_receiving", "run", "write"} & {task.get_coro().__name__}
        ]

    provider.script("alpha", refuses(401))
    start("local/alpha", "local/beta")

    drive_all()

    assert asyncio.run_coroutine_threadsafe(tasks(), worker.event_loop()).result() == []
    assert worker._engines == {}


def test_replies_that_are_slow_to_render_hold_up_no_lease(start, monkeypatch):
    began, may_end = threading.Semaphore(0), threading.Event()

    def render(text, coloured):
        began.release()
        assert may_end.wait(60)
        return "<p>Rendered</p>"

    monkeypatch.setattr(rendering, "render", render)
    started = [start("local/alpha") for _ in range(4)]

    with driving():
        try:
            assert all(began.acquire(timeout=30) for _ in started)
            Run.objects.update(lease_until=timezone.now())
            wait_until(lambda: not Run.objects.unheld().exists(), seconds=20)
        finally:
            may_end.set()

    assert {(fresh(reply).status, reply.html) for _, reply in started} == {("done", "<p>Rendered</p>")}


def test_one_users_replies_that_are_slow_to_render_hold_up_nobody_else(start, provider, monkeypatch):
    begun, gate = [], threading.Event()

    def render(text, coloured):
        if text == "Costly.":
            begun.append(text)
            gate.wait(60)
        return f"<p>{text}</p>"

    monkeypatch.setattr(rendering, "render", render)
    provider.default = lambda request: Says("Costly." if request.body["model"] == "alpha" else "Cheap.")
    other = User.objects.create_user("other")
    other.connections.create(name="local", vendor="custom", base_url=provider.url)
    start(*["local/alpha"] * 8)

    with driving():
        try:
            wait_until(lambda: len(provider.requests) == 8 and len(begun) >= 3)
            run, reply = start("local/beta", user=other)
            threading.Thread(target=worker.drive, args=[run.pk]).start()
            wait_until(lambda: fresh(run).status == "finished", 20)
        finally:
            gate.set()

    assert (fresh(reply).html, len(begun)) == ("<p>Cheap.</p>", 8)


def test_an_interrupted_reply_is_rendered_once(start, monkeypatch):
    run, reply = start("local/paid")
    crash_mid_call(run, reply, "**Half**")
    assert "<strong>" in fresh(reply).body
    assert fresh(reply).html == ""  # More text may yet come.
    drive_all()
    first = fresh(reply).body

    monkeypatch.setattr(rendering, "render", lambda *_: "again")

    assert fresh(reply).body == first
    assert "<strong>Half</strong>" in first


@pytest.mark.parametrize(
    ("text", "shown"),
    [("1984.", ">1984.</p>"), ("<thinking>a<b</thinking>Yes.", 'a&lt;b</div></details><p dir="auto">Yes.')],
)
def test_a_reply_saved_by_an_earlier_release_is_rendered_again_once(start, monkeypatch, text, shown):
    _, reply = start("local/paid")
    drive_all()
    assert fresh(reply).html_version == rendering.VERSION
    Reply.objects.filter(pk=reply.pk).update(text=text, html="<p>Old</p>", html_version=None)
    assert shown in fresh(reply).body

    monkeypatch.setattr(rendering, "render", lambda *_: "again")

    assert shown in fresh(reply).body
    assert fresh(reply).text == text


def test_pause_does_not_wait_out_a_rate_limit(start, provider, monkeypatch):
    monkeypatch.setattr(retries, "SECOND", 1)
    provider.script("paid", refuses(429, retry_after="100"), Says("At last.", usage=(10, 5)))
    run, reply = start("local/paid", kind="pausable")

    with driving():
        wait_until(lambda: provider.requests)
        commands.pause(run)

    assert (fresh(run).status, run.spent_nanos, run.held_nanos, len(provider.requests)) == ("paused", 0, 0, 1)
    commands.resume(run)
    drive_all()
    assert (fresh(reply).text, fresh(run).spent_nanos) == ("At last.", 20_000_000)


def test_runs_that_wait_in_one_room_do_not_fill_the_sweepers_batch(start, monkeypatch):
    first, _ = start("local/alpha")
    for _ in range(3):
        start("local/alpha", room=first.room)
    other, _ = start("local/alpha")
    woken = []
    monkeypatch.setattr("streams.live.messaging.wake_worker", woken.append)
    monkeypatch.setattr(sweeper, "WAKE_AT_ONCE", 2)

    sweeper.wake_unheld_runs()

    assert woken == [first.pk, other.pk]


def test_the_health_check_notices_a_run_that_nobody_takes(start, client):
    sweeper.beat()
    first, _ = start("local/alpha")
    start("local/alpha", room=first.room)
    long_ago = timezone.now() - timedelta(minutes=1)

    def health():
        response = client.get("/healthz")
        return response.status_code, response.json()["runs"]

    assert health() == (200, True)
    Run.objects.update(due_at=long_ago)
    assert health() == (503, False)
    leases.claim(first.pk)
    assert health() == (200, True)  # The second only waits its turn.
    Run.objects.filter(pk=first.pk).update(lease_until=long_ago)
    assert health() == (503, False)
    commands.stop(first)
    assert health() == (200, True)
