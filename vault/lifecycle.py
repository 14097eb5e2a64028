"""Create, unlock, change the password, reset. A `secret` is a stretched password (see crypto.stretch)."""

import math
import os
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from common.refusals import Conflict
from vault import crypto, keys, unlock_lease
from vault.errors import ServerKeyMismatch, TooManyAttempts, WrongPassword
from vault.models import Vault

FREE_ATTEMPTS = 5
FIRST_DELAY = timedelta(seconds=30)
LONGEST_DELAY = timedelta(minutes=15)
WRAPPING_FIELDS = ["salt", "memory_kib", "iterations", "lanes", "wrapped_key"]


def create(user_id: UUID, secret: bytes) -> Vault:
    data_key = os.urandom(crypto.KEY_BYTES)
    draft = Vault(user_id=user_id)
    _wrap(draft, data_key, secret)
    with transaction.atomic():
        fields = {name: getattr(draft, name) for name in ["id", *WRAPPING_FIELDS]}
        vault, created = Vault.objects.get_or_create(user_id=user_id, defaults=fields)
        if not created:
            raise Conflict("vault_exists", "You already have a vault.")
        unlock_lease.grant(vault, data_key)
    return vault


def unlock(vault: Vault, secret: bytes) -> None:
    checked_salt = bytes(vault.salt)
    data_key = _unwrap(vault, secret)
    if _cost(vault) != crypto.CURRENT_COST:
        _wrap(vault, data_key, secret)
    with transaction.atomic():
        _save_if_unchanged(vault, checked_salt)
        unlock_lease.grant(vault, data_key)


def change_password(vault: Vault, old_secret: bytes, new_secret: bytes) -> None:
    """The data key changes too, so an old backup and the old password cannot open keys added later."""
    checked_salt = bytes(vault.salt)
    old_data_key = _unwrap(vault, old_secret)
    new_data_key = os.urandom(crypto.KEY_BYTES)
    _wrap(vault, new_data_key, new_secret)
    with transaction.atomic():
        _save_if_unchanged(vault, checked_salt)
        keys.reseal_keys(vault, old_data_key, new_data_key)
        unlock_lease.grant(vault, new_data_key)


@transaction.atomic
def reset(user_id: UUID) -> None:
    unlock_lease.lock(user_id)
    Vault.objects.filter(user=user_id).delete()


def _wrap(vault: Vault, data_key: bytes, secret: bytes) -> None:
    cost = crypto.CURRENT_COST
    vault.salt = os.urandom(16)
    vault.memory_kib, vault.iterations, vault.lanes = cost.memory_kib, cost.iterations, cost.lanes
    inner = crypto.seal(crypto.wrapping_key(secret, vault.salt, cost), data_key, wrapping_context(vault))
    vault.wrapped_key = crypto.seal(crypto.server_key("vault"), inner, wrapping_context(vault))


def _unwrap(vault: Vault, secret: bytes) -> bytes:
    try:
        inner = crypto.unseal(crypto.server_key("vault"), vault.wrapped_key, wrapping_context(vault))
    except crypto.BrokenSeal:
        raise ServerKeyMismatch from None
    _count_attempt(vault)
    try:
        wrapping_key = crypto.wrapping_key(secret, bytes(vault.salt), _cost(vault))
        return crypto.unseal(wrapping_key, inner, wrapping_context(vault))
    except crypto.BrokenSeal:
        raise WrongPassword from None
    except crypto.Busy:
        _forgive_attempt(vault)
        raise


def _forgive_attempt(vault: Vault) -> None:
    """The password was never tried."""
    Vault.objects.filter(pk=vault.pk, failed_attempts__gt=0).update(failed_attempts=F("failed_attempts") - 1)


@transaction.atomic
def _count_attempt(vault: Vault) -> None:
    """Every attempt is a failure until it succeeds, so guesses sent in parallel are all counted."""
    row = Vault.objects.select_for_update().filter(pk=vault.pk).first()
    if row is None:
        raise WrongPassword
    now = timezone.now()
    if row.next_attempt_at and row.next_attempt_at > now:
        raise TooManyAttempts(math.ceil((row.next_attempt_at - now).total_seconds()))
    row.failed_attempts += 1
    if row.failed_attempts >= FREE_ATTEMPTS:
        doublings = min(row.failed_attempts - FREE_ATTEMPTS, 10)
        row.next_attempt_at = now + min(FIRST_DELAY * 2**doublings, LONGEST_DELAY)
    row.save(update_fields=["failed_attempts", "next_attempt_at"])


def _save_if_unchanged(vault: Vault, checked_salt: bytes) -> None:
    """Takes the row lock. Derivation is slow and ran outside it, so the password may since have changed."""
    fields = {name: getattr(vault, name) for name in WRAPPING_FIELDS}
    unchanged = Vault.objects.filter(pk=vault.pk, salt=checked_salt)
    if not unchanged.update(**fields, failed_attempts=0, next_attempt_at=None):
        raise WrongPassword


def _cost(vault: Vault) -> crypto.Argon2Cost:
    return crypto.Argon2Cost(vault.memory_kib, vault.iterations, vault.lanes)


def wrapping_context(vault: Vault) -> list[object]:
    cost = [vault.memory_kib, vault.iterations, vault.lanes]
    return ["data key", vault.user_id, vault.pk, *cost, bytes(vault.salt).hex()]
