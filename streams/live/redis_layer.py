import asyncio
from contextlib import suppress
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer, RedisSingleShardConnection

from streams.live.messaging import LAYER_ERRORS

# Longer than a sender waits: giving up closes the connection, which an overloaded loop is slow to reopen.
ROUND_TRIP_SECONDS = 10

Batch = list[tuple[str, bytes]]


class BatchingChannelLayer(RedisPubSubChannelLayer):
    """channels-redis publishes one message a round trip, so on a busy loop frames queue for seconds."""

    def _get_layer(self) -> Any:
        layer = super()._get_layer()
        if not isinstance(layer._shards[0], BatchingConnection):  # It has no setting for this class.
            layer._shards = [BatchingConnection(shard.host, layer) for shard in layer._shards]
        return layer


class BatchingConnection(RedisSingleShardConnection):
    """What is published during one round trip goes together in the next, in order."""

    _gathering: tuple[Batch, asyncio.Task[None]] | None = None

    async def publish(self, channel: str, message: bytes) -> None:
        if self._gathering is None or self._gathering[1].done():
            batch: Batch = []
            self._gathering = batch, asyncio.create_task(self._send(batch))
        batch, sending = self._gathering
        batch.append((channel, message))
        await asyncio.shield(sending)

    async def subscribe(self, channel: str) -> None:
        try:
            await super().subscribe(channel)
        except BaseException:
            self.channel_layer.channels.pop(channel, None)  # Nobody has its name, so nobody would free it.
            raise

    async def _send(self, batch: Batch) -> None:
        with suppress(*LAYER_ERRORS):  # A lost message costs only a delay.
            async with asyncio.timeout(ROUND_TRIP_SECONDS), self._lock:
                self._gathering = None
                self._ensure_redis()
                async with self._redis.pipeline(transaction=False) as pipeline:
                    for channel, message in batch:
                        pipeline.publish(channel, message)
                    await pipeline.execute()
