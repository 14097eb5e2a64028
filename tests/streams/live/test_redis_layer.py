import asyncio

import pytest
from redis import RedisError
from redis.asyncio.client import Pipeline

from streams.live import messaging
from streams.live.memory_layer import InProcessChannelLayer
from streams.live.redis_layer import BatchingChannelLayer
from tests.support.services import free_port

pytestmark = pytest.mark.slow


def test_messages_sent_together_share_a_round_trip_and_keep_their_order(services, monkeypatch):
    trips, execute = [], Pipeline.execute
    monkeypatch.setattr(Pipeline, "execute", lambda self: trips.append(len(self)) or execute(self))

    async def exchange():
        layer = BatchingChannelLayer(hosts=[services.environment["REDIS_URL"]])
        channel = await layer.new_channel()
        await layer.group_add("room", channel)
        await asyncio.sleep(0.5)  # Subscribing does not wait for Redis to answer.
        await asyncio.gather(*(layer.group_send("room", {"number": number}) for number in range(50)))
        await layer.send(channel, {"number": 50})
        return [(await layer.receive(channel))["number"] for _ in range(51)]

    assert asyncio.run(exchange()) == list(range(51))
    assert trips == [50, 1]


@pytest.mark.parametrize("on_redis", [False, True])
def test_leaving_frees_a_channel_that_has_unread_messages(request, monkeypatch, on_redis):
    """`messaging.leave` relies on how a layer keeps its channels, which Channels does not promise."""
    hosts = on_redis and [request.getfixturevalue("services").environment["REDIS_URL"]]
    layer = BatchingChannelLayer(hosts=hosts) if on_redis else InProcessChannelLayer()
    monkeypatch.setattr(messaging, "get_channel_layer", lambda: layer)

    async def leave():
        channel = await layer.new_channel()
        await layer.group_add("room", channel)
        await asyncio.sleep(0.2)
        await layer.group_send("room", {"type": "unread"})
        await asyncio.sleep(0.2)
        assert list(layer.channels) == [channel]
        await messaging.leave(channel, ["room"])
        return layer.channels

    assert asyncio.run(leave()) == {}


def test_nothing_piles_up_while_redis_is_away():
    async def send():
        layer = BatchingChannelLayer(hosts=[f"redis://127.0.0.1:{free_port()}"])
        await layer.group_send("room", {})
        with pytest.raises(RedisError):
            await layer.new_channel()
        return layer._shards[0]._gathering, layer.channels

    assert asyncio.run(send()) == (None, {})
