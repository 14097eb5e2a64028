"""The operator's keys. They are sealed under the server key, so that a call needs no vault."""

from django.db import transaction

from providers.models import Connection, PooledConnection
from vault import crypto
from vault.errors import UnreadableKey
from vault.secret import Secret

PURPOSE = "pooled key"


def seal_key(connection: PooledConnection, key: Secret | None) -> None:
    """Bind the key to the connection's destination as it now stands. The caller saves."""
    connection.uses_key = key is not None
    connection.sealed_key = _seal(connection, "sealed_key", key)


def seal_headers(connection: PooledConnection, headers: Secret | None) -> None:
    connection.uses_headers = headers is not None
    connection.sealed_headers = _seal(connection, "sealed_headers", headers)


def read_key(connection: Connection) -> Secret:
    return _read(connection, "sealed_key")


def read_headers(connection: Connection) -> Secret:
    return _read(connection, "sealed_headers")


@transaction.atomic
def reseal_pooled_keys(old_root: str, new_root: str) -> int:
    """Move keys and headers to a new server key, and count them. What `old_root` does not open is left."""
    old_key, new_key = (crypto.server_key(PURPOSE, root=root) for root in (old_root, new_root))
    moved = 0
    for connection in PooledConnection.objects.select_for_update():
        for field in ["sealed_key", "sealed_headers"]:
            context = _context(connection, field)
            try:
                plaintext = crypto.unseal(old_key, getattr(connection, field), context)
            except crypto.BrokenSeal:
                continue
            setattr(connection, field, crypto.seal(new_key, plaintext, context))
            connection.save(update_fields=[field])
            moved += 1
    return moved


def _seal(connection: Connection, field: str, secret: Secret | None) -> bytes:
    if secret is None:
        return b""
    return crypto.seal(crypto.server_key(PURPOSE), secret.reveal().encode(), _context(connection, field))


def _read(connection: Connection, field: str) -> Secret:
    sealed = PooledConnection.objects.filter(pk=connection.id).values_list(field, flat=True).first() or b""
    try:
        return Secret(crypto.unseal(crypto.server_key(PURPOSE), sealed, _context(connection, field)).decode())
    except crypto.BrokenSeal:
        raise UnreadableKey from None


def _context(connection: Connection, field: str) -> list[object]:
    destination = connection.key_destination if field == "sealed_key" else connection.headers_destination
    return [PURPOSE, connection.id, *destination]
