import asyncio
import gc
import weakref

import uvloop
from django.conf import settings

from streams.engine import calls, worker
from streams.live import messaging
from streams.models import Charge
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import driving
from tests.support.waiting import wait_until

LAYER_POLL_SECONDS = 0.1  # The Redis layer's one receiver always has a timer this short.


def on_the_loop():
    """The tasks and the pending timers of the worker's event loop."""

    async def look():
        loop = asyncio.get_running_loop()
        soon = loop.time() + LAYER_POLL_SECONDS
        made = [each for each in gc.get_objects() if type(each) is uvloop.loop.TimerHandle]
        timers = [timer for timer in made if not timer.cancelled() and timer.when() > soon]
        return {*asyncio.all_tasks() - {asyncio.current_task()}, *timers}

    return asyncio.run_coroutine_threadsafe(look(), worker.event_loop()).result()


def subscribers(room_id):
    layer, group = messaging.get_channel_layer(), messaging.holder_of(room_id)
    if not settings.SERVICE:
        return layer._groups.get(group, set())
    on_redis = layer._layers[worker.event_loop()]
    return on_redis.groups.get(on_redis._get_group_channel_name(group), set())


def test_no_task_cancel_handle_or_subscription_outlives_a_done_stopped_or_failed_column(
    chat, provider, monkeypatch
):
    made, start = weakref.WeakValueDictionary(), calls.Call.start

    def remember(call, *arguments):
        start(call, *arguments)
        made[call.reply.model_id] = call.task

    def tasks_alive():
        gc.collect()
        return set(made)

    chat.say("This starts whatever the worker keeps for its whole life.")
    before = on_the_loop()
    monkeypatch.setattr(calls.Call, "start", remember)
    provider.script("alpha", Says("Done."))
    provider.script("beta", hangs("Stopped"))
    provider.script("gamma", refuses(400))
    provider.script("delta", hangs("Going"))
    chat.arena("alpha", "beta", "gamma", "delta")
    chat.post("send", prompt="Hi")
    room_id = chat.row.room_id
    with driving():
        chat.wait_for_columns("text", "Done.", "Stopped", "", "Going")
        chat.on_column("stop", 1)
        chat.wait_for_columns("status", "done", "stopped", "failed", "streaming")
        try:
            # A task that anything could still cancel would not have been collected.
            wait_until(lambda: tasks_alive() == {"delta"}, 30)
            assert len(subscribers(room_id)) == 1
            assert any(isinstance(each, uvloop.loop.TimerHandle) for each in on_the_loop() - before)
        finally:
            chat.post("stop")

    wait_until(lambda: not tasks_alive() and on_the_loop() <= before, 30)
    assert not subscribers(room_id)
    assert not worker._engines
    assert not Charge.objects.filter(settled_at=None).exists()
    assert all(provider.requests_to(model)[0].hung_up.wait(30) for model in ("beta", "delta"))
