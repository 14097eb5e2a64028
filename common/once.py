"""One-use keys: whoever claims a key first acts, and whoever comes with it later gets that result.

A key is any text, so it must include whatever tells one caller from another. Only its digest is stored, and
the result is sealed with it, so the table tells nothing to someone who does not have the key.
"""

import base64
import time
from datetime import timedelta
from uuid import UUID

from cryptography.fernet import Fernet
from django.db import connection, transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.crypto import salted_hmac

from common.database import run_and_release
from common.models import UsedKey
from common.refusals import Conflict

CLAIM_SECONDS = 300  # After this, the first is taken to have died with its process.
WAIT_SECONDS = 45
POLL_SECONDS = 0.1


def claim(key: str) -> bytes | None:
    """The result that the key led to, waiting for it if need be.

    None means that the caller is the first. It acts, and then calls `record` or `release`.
    """
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        row, is_first = _take(key) if connection.in_atomic_block else run_and_release(lambda: _take(key))
        if is_first:
            return None
        if row.result is not None:
            return _cipher(key).decrypt(bytes(row.result))
        if time.monotonic() > deadline:
            raise Conflict("in_progress", "This was sent already, and is still being worked on.")
        time.sleep(POLL_SECONDS)


@transaction.atomic
def record(
    key: str, result: bytes, *, seconds: float, series: str | None = None, owner_id: UUID | None = None
) -> UsedKey:
    """Use the key up for so many seconds, or until another key of the same `series` is used."""
    digest = "" if series is None else _digest(series)
    if digest:
        UsedKey.objects.filter(series=digest).delete()
    row = UsedKey(_digest(key), owner_id=owner_id, series=digest, result=_cipher(key).encrypt(result))
    row.expires_at = Now() + timedelta(seconds=seconds)
    row.save()
    return row


def release(key: str) -> None:
    """Nothing was done, so the key can be used again."""
    UsedKey.objects.filter(pk=_digest(key), result=None).delete()


def forget_expired(*only: Q) -> None:
    UsedKey.objects.filter(*only, expires_at__lte=Now()).delete()


def _take(key: str) -> tuple[UsedKey, bool]:
    fresh = {"expires_at": Now() + timedelta(seconds=CLAIM_SECONDS)}
    row, is_first = UsedKey.objects.get_or_create(pk=_digest(key), defaults=fresh)
    if is_first:
        return row, True
    forget_expired(Q(pk=row.pk))
    return UsedKey.objects.get_or_create(pk=row.pk, defaults=fresh)


def _digest(text: str) -> str:
    return salted_hmac("once.digest", text, algorithm="sha256").hexdigest()


def _cipher(key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("once.seal", key, algorithm="sha256").digest()))
