"""What `check --deploy` adds to Django's own checks. Redis's also runs at every start."""

from collections.abc import Iterator
from typing import Any

import redis
from django.conf import settings
from django.core import checks
from django.db import DatabaseError, connection

from vault import rotation
from vault.models import Vault

FEWEST_DIFFERENT_CHARACTERS = 10
REDIS_AWAY = "sparring.E005"
NO_PERSISTENCE = 'Run Redis with `--save "" --appendonly no`, and with no replica.'


def vault_key(**kwargs: Any) -> list[checks.CheckMessage]:
    return list(_vault_key_faults())


def redis_persistence(**kwargs: Any) -> list[checks.CheckMessage]:
    if not settings.SERVICE:
        return []
    try:
        with redis.Redis.from_url(
            settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2, decode_responses=True
        ) as client:
            saving: Any = client.config_get("save", "appendonly")
            replication: Any = client.info("replication")
    except redis.ResponseError:
        return [
            checks.Warning("Redis will not say if it writes to disk.", NO_PERSISTENCE, id="sparring.W001")
        ]
    except redis.RedisError as error:
        return [checks.Error(f"Redis cannot be reached: {error}", "Check REDIS_URL.", id=REDIS_AWAY)]
    if saving.get("save") or saving.get("appendonly") == "yes" or replication.get("connected_slaves"):
        message = "Redis keeps copies of its data, and so of the leases of open vaults."
        return [checks.Error(message, NO_PERSISTENCE, id="sparring.E006")]
    return []


def _vault_key_faults() -> Iterator[checks.Error]:
    make_one = "Make one with `openssl rand -base64 48`, and move to it with `sparring rotate_key`."
    if settings.VAULT_KEY == settings.SECRET_KEY:
        yield checks.Error("SPARRING_VAULT_KEY is the same as SECRET_KEY.", make_one, id="sparring.E001")
    if len(set(settings.VAULT_KEY)) < FEWEST_DIFFERENT_CHARACTERS:
        yield checks.Error("SPARRING_VAULT_KEY is not random.", make_one, id="sparring.E002")
    try:
        migrated = Vault._meta.db_table in connection.introspection.table_names()
        unopened = rotation.count_unopened(settings.VAULT_KEY) if migrated else 0
    except DatabaseError as error:
        yield checks.Error(f"The vaults cannot be read: {error}", "Check DATABASE_URL.", id="sparring.E004")
        return
    if unopened:
        yield checks.Error(
            f"SPARRING_VAULT_KEY does not open {unopened} of the vaults.",
            "Put the earlier key back, or give it to `sparring rotate_key` as SPARRING_OLD_VAULT_KEY.",
            id="sparring.E003",
        )
