"""The unlock lease: a user's data key, sealed and kept for a limited time. There is one for each user."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from vault import crypto
from vault.errors import StoreUnavailable, VaultLocked
from vault.models import Vault
from vault.store import store

IDLE_LIMIT = timedelta(hours=1)
TOTAL_LIMIT = timedelta(hours=12)

_renews = ContextVar("renews", default=True)


def grant(vault: Vault, data_key: bytes) -> None:
    """The caller holds the vault's row lock."""
    if vault.lease_salt:
        transaction.on_commit(partial(store().delete, _name(vault)))
    vault.lease_salt = os.urandom(16)
    vault.locks_at = (timezone.now() + TOTAL_LIMIT).replace(microsecond=0)
    sealed = crypto.seal(_lease_key(vault), data_key, _context(vault))
    store().put(_name(vault), sealed, IDLE_LIMIT.total_seconds())
    vault.save(update_fields=["lease_salt", "locks_at"])


def use(vault: Vault | None) -> bytes:
    """Return the data key. This is the only thing that extends a lease."""
    if vault is None or (left := _time_left(vault)) is None:
        raise VaultLocked
    renewal = min(IDLE_LIMIT, left).total_seconds() if _renews.get() else None
    sealed = store().get(_name(vault), renew_for=renewal)
    if sealed is None:
        raise VaultLocked
    try:
        return crypto.unseal(_lease_key(vault), sealed, _context(vault))
    except crypto.BrokenSeal:
        raise VaultLocked from None


@contextmanager
def without_renewal() -> Iterator[None]:
    """For what a token does. A script must not keep the vault open after its owner has left."""
    earlier = _renews.set(False)
    try:
        yield
    finally:
        _renews.reset(earlier)


def is_open(vault: Vault | None) -> bool:
    """While the store does not answer, this goes by the vault's row, where a deliberate lock shows too."""
    if vault is None or _time_left(vault) is None:
        return False
    try:
        return store().get(_name(vault)) is not None
    except StoreUnavailable:
        return True


def is_unlocked(user_id: UUID) -> bool:
    return is_open(vault_of(user_id))


def vault_of(user_id: UUID) -> Vault | None:
    """A deactivated user's vault is as good as absent."""
    return Vault.objects.filter(user=user_id, user__is_active=True).first()


@transaction.atomic
def lock(user_id: UUID) -> None:
    vault = Vault.objects.select_for_update().filter(user=user_id).exclude(lease_salt=None).first()
    if vault:
        transaction.on_commit(partial(store().delete, _name(vault)))
        Vault.objects.filter(pk=vault.pk).update(lease_salt=None, locks_at=None)


def forget_expired() -> None:
    """Clear the salts of leases that have ended, so that an old copy of one opens nothing."""
    for vault in Vault.objects.exclude(locks_at=None):
        if not is_open(vault):
            Vault.objects.filter(pk=vault.pk, lease_salt=vault.lease_salt).update(
                lease_salt=None, locks_at=None
            )


def _time_left(vault: Vault) -> timedelta | None:
    if not vault.lease_salt or vault.locks_at is None:
        return None
    left = vault.locks_at - timezone.now()
    return left if left > timedelta(0) else None


def _name(vault: Vault) -> str:
    # Each unlock has a name of its own, so a slow lock cannot delete the lease of a later unlock.
    tag = crypto.server_key("lease name", bytes(vault.lease_salt or b"")).hex()[:16]
    return f"vault-lease:{vault.user_id}:{tag}"


def _lease_key(vault: Vault) -> bytes:
    return crypto.server_key("lease", bytes(vault.lease_salt or b""))


def _context(vault: Vault) -> list[object]:
    return ["lease", vault.user_id, vault.pk, int(vault.locks_at.timestamp()) if vault.locks_at else 0]
