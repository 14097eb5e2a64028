import asyncio

import pytest
from redis import RedisError
from redis.asyncio.client import Pipeline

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


def test_nothing_piles_up_while_redis_is_away():
    async def send():
        layer = BatchingChannelLayer(hosts=[f"redis://127.0.0.1:{free_port()}"])
        await layer.group_send("room", {})
        with pytest.raises(RedisError):
            await layer.new_channel()
        return layer._shards[0]._gathering, layer.channels

    assert asyncio.run(send()) == (None, {})
