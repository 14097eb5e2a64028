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
    connection.sealed_key = (
        crypto.seal(crypto.server_key(PURPOSE), key.reveal().encode(), _context(connection)) if key else b""
    )


def read_key(connection: Connection) -> Secret:
    sealed = PooledConnection.objects.filter(pk=connection.id).values_list("sealed_key", flat=True).first()
    try:
        return Secret(crypto.unseal(crypto.server_key(PURPOSE), sealed or b"", _context(connection)).decode())
    except crypto.BrokenSeal:
        raise UnreadableKey from None


@transaction.atomic
def reseal_pooled_keys(old_root: str, new_root: str) -> int:
    """Move the keys to a new server key, and count them. One that `old_root` does not open is left alone."""
    old_key, new_key = (crypto.server_key(PURPOSE, root=root) for root in (old_root, new_root))
    moved = 0
    for connection in PooledConnection.objects.select_for_update().filter(uses_key=True):
        try:
            plaintext = crypto.unseal(old_key, connection.sealed_key, _context(connection))
        except crypto.BrokenSeal:
            continue
        connection.sealed_key = crypto.seal(new_key, plaintext, _context(connection))
        connection.save(update_fields=["sealed_key"])
        moved += 1
    return moved


def _context(connection: Connection) -> list[object]:
    return [PURPOSE, connection.id, *connection.key_destination]
