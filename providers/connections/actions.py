"""Saving, opening and removing connections."""

from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet

from accounts.storage import check_quota
from common.database import call_outside
from common.versions import require_version
from providers.calling import client, outbound
from providers.catalogue import sources, table
from providers.catalogue.discovery import list_models
from providers.connections import base_urls, headers, key_check, pooled_keys
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError
from providers.facts import ModelFacts
from providers.models import MAX_MODEL_ID_LENGTH, Connection, ListedModel, UsesModel
from vault import keys
from vault.errors import UnreadableKey
from vault.models import Credential
from vault.secret import Secret


@transaction.atomic
def save(
    connection: Connection, user_id: UUID, key: Secret | None, extra: Secret | None = None, opened: str = ""
) -> None:
    """With no key, the stored one stays, unless `uses_key` has been cleared. So do the extra headers."""
    _lock_runs(connection)
    before = Connection.objects.select_for_update(no_key=True).filter(pk=connection.pk).first()
    if before and opened:
        require_version(opened, before.version, "This connection", before.get_absolute_url())
    if key is not None:
        connection.credential = keys.store_key(user_id, key, connection.key_destination)
        connection.uses_key = True
    elif not connection.uses_key:
        connection.credential = None
    if extra is not None:
        connection.headers_credential = keys.store_key(
            user_id, extra, connection.headers_destination, hint=False
        )
        connection.uses_headers = True
    elif not connection.uses_headers:
        connection.headers_credential = None
    if before and before.key_destination != connection.key_destination:
        connection.is_private = connection.uses_other_path = False
        before.listed_models.all().delete()
        before.observations.all().delete()
    if before:
        connection.call_error = before.call_error if before.account == connection.account else ""
    connection.save()
    if before is None:
        if connection.owner_id:
            check_quota(connection.owner_id, connection)
        return
    _credentials(before).exclude(pk__in=_credentials(connection)).delete()
    if before.vendor != connection.vendor:
        before.corrections.all().delete()
    if before.name != connection.name:
        # Forms are filled from these copies, and the old name would no longer resolve.
        for model in apps.get_models():
            if issubclass(model, UsesModel):
                model._default_manager.filter(connection=connection).update(connection_name=connection.name)


@transaction.atomic
def remove(connection: Connection) -> None:
    _lock_runs(connection)
    # A worker locks the connection before its replies, and deleting would take them the other way round.
    list(Connection.objects.select_for_update().filter(pk=connection.pk))
    _credentials(connection).delete()
    connection.delete()


def open_endpoint(connection: Connection, user_id: UUID) -> Endpoint:
    """Raises VaultLocked or UnreadableKey when there is a key or a header, and it cannot be had."""
    key = _open_key(connection, user_id) if connection.uses_key else None
    extra = headers.read(_open_headers(connection, user_id)) if connection.uses_headers else {}
    vendor = connection.vendor_details
    url = _candidates(connection)[0] if connection.base_url else vendor.base_url
    return Endpoint(
        vendor, connection.dialect, url, key, connection.silence_seconds, connection.total_seconds, extra
    )


def _open_key(connection: Connection, user_id: UUID) -> Secret:
    if connection.is_pooled:
        return pooled_keys.read_key(connection)
    if connection.credential_id is None:
        raise UnreadableKey
    return keys.read_key(user_id, connection.credential_id, connection.key_destination)


def _open_headers(connection: Connection, user_id: UUID) -> Secret:
    with suppress(UnreadableKey):
        if connection.is_pooled:
            return pooled_keys.read_headers(connection)
        if connection.headers_credential_id:
            return keys.read_key(user_id, connection.headers_credential_id, connection.headers_destination)
    raise UnreadableKey("The saved extra headers no longer open for this address. Enter them again.")


def _credentials(connection: Connection) -> QuerySet[Credential]:
    ids = filter(None, [connection.credential_id, connection.headers_credential_id])
    return Credential.objects.filter(pk__in=list(ids))


def refresh_models(connection: Connection, user_id: UUID) -> ProviderError | UnreadableKey | None:
    """List its models and check its key, at no cost. A failure is noted, and leaves the last list."""
    found, failure = None, None
    table.catch_up()
    try:
        endpoint, found = call_outside(_discover, connection, open_endpoint(connection, user_id))
        call_outside(key_check.check_account, endpoint)
    except (ProviderError, UnreadableKey) as error:
        failure = error
    connection.list_error = str(failure or "")
    findings = {name: getattr(connection, name) for name in ["list_error", "is_private", "uses_other_path"]}
    # It may have been removed, or pointed elsewhere, while its server was being asked.
    unchanged = Connection.objects.filter(
        pk=connection.pk, vendor=connection.vendor, base_url=connection.base_url
    )
    with transaction.atomic():
        if unchanged.update(**findings) and found is not None:
            rows = {
                facts.id: ListedModel.of(connection, facts)
                for facts in found
                if len(facts.id) <= MAX_MODEL_ID_LENGTH and facts.id.isprintable()
            }
            replaced, _ = connection.listed_models.all().delete()
            ListedModel.objects.bulk_create(rows.values())
            if connection.owner_id and len(rows) > replaced:
                check_quota(connection.owner_id, *rows.values())
            sources.respell_corrections(connection)
            connection.observations.update(bound_until=None)  # The plan or the credit may have changed.
    return failure


async def _discover(connection: Connection, endpoint: Endpoint) -> tuple[Endpoint, list[ModelFacts]]:
    """Notes on the connection whether it is private, and which reading of its base URL answers."""
    if connection.base_url:
        with suppress(ProviderError):
            connection.is_private = await outbound.is_private(connection.base_url)
    try:
        return endpoint, await list_models(endpoint)
    except ProviderError as error:
        if error.kind not in client.NOTHING_THERE:
            raise
        detail = error.detail
    if connection.base_url:
        other = replace(endpoint, base_url=_candidates(connection)[1])
        try:
            found = await list_models(other)
        except ProviderError as error:
            if error.kind not in client.NOTHING_THERE:
                raise
        else:
            connection.uses_other_path = not connection.uses_other_path
            return other, found
    raise ProviderError(Failure.WRONG_ADDRESS, detail or "it has no list of models")


def _candidates(connection: Connection) -> list[str]:
    """The one in use comes first."""
    urls = base_urls.candidates(connection.base_url, connection.dialect)
    return urls[::-1] if connection.uses_other_path else urls


def _lock_runs(connection: Connection) -> None:
    """Renaming or removing a connection writes to the replies that a worker may be saving."""
    if connection.owner:
        connection.owner.runs.lock_live()
