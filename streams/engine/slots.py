"""A connection's slots are its streaming replies under live leases, counted with its row locked."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Now

from providers.models import Connection
from streams.models import Reply, Run
from streams.reasons import Wait


class Slots:
    """Good until the end of the transaction that made it."""

    def __init__(self, connection_ids: Collection[UUID]) -> None:
        # In one order everywhere, or two runs could each hold the row that the other wants.
        rows = Connection.objects.select_for_update(no_key=True).filter(pk__in=connection_ids).order_by("pk")
        self.connections = {connection.pk: connection for connection in rows}
        # An order that goes alongside its run keeps no place in the line, so that it cannot hold the run up.
        waiting = Q(waiting_for=Wait.SLOT, run__wanted=Run.Wanted.RUN, run__alongside=False)
        live = Reply.objects.filter(
            connection__in=connection_ids, status__in=Reply.LIVE, run__lease_until__gt=Now()
        )
        claims = live.filter(Q(status=Reply.Status.STREAMING) | waiting)
        self._claims = {reply.pk: reply for reply in claims.only("connection", "status", "created_at")}

    def is_free_for(self, reply: Reply) -> bool:
        # Those that have waited longer count too, or a busy fight would take back every slot that it frees.
        ahead = sum(
            other.connection_id == reply.connection_id
            and (other.status == Reply.Status.STREAMING or other.created_at < reply.created_at)
            for other in self._claims.values()
        )
        return reply.connection is not None and ahead < reply.connection.max_parallel

    def take(self, reply: Reply) -> None:
        self._claims[reply.pk] = reply
