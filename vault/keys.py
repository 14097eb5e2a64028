"""Storing and reading API keys."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from vault import crypto, unlock_lease
from vault.errors import UnreadableKey, VaultLocked
from vault.models import Credential, Vault
from vault.secret import Secret

# The end of a short key would give away too much of it.
SHORTEST_KEY_WITH_HINT = 12


@transaction.atomic
def store_key(user_id: UUID, key: Secret, destination: Sequence[str], *, hint: bool = True) -> Credential:
    # A password change takes the same lock, so no key is sealed under a data key that is on its way out.
    vault = Vault.objects.select_for_update().filter(user=user_id).first()
    if vault is None:
        raise VaultLocked
    plaintext = key.reveal()
    credential = Credential(
        vault=vault,
        destination=list(destination),
        last_four=plaintext[-4:] if hint and len(plaintext) >= SHORTEST_KEY_WITH_HINT else "",
    )
    credential.ciphertext = crypto.seal(
        unlock_lease.use(vault), plaintext.encode(), _context(credential, destination)
    )
    credential.save()
    return credential


def read_key(user_id: UUID, credential_id: UUID, destination: Sequence[str]) -> Secret:
    """Open one key for one call. It opens only for its owner and for the destination it was saved with."""
    credentials = Credential.objects.select_related("vault")
    credential = credentials.filter(
        pk=credential_id, vault__user=user_id, vault__user__is_active=True
    ).first()
    if credential is None:
        raise UnreadableKey
    data_key = unlock_lease.use(credential.vault)
    try:
        return Secret(
            crypto.unseal(data_key, credential.ciphertext, _context(credential, destination)).decode()
        )
    except crypto.BrokenSeal:
        raise UnreadableKey from None


def reseal_keys(vault: Vault, old_data_key: bytes, new_data_key: bytes) -> None:
    for credential in vault.credentials.all():
        context = _context(credential, credential.destination)
        try:
            plaintext = crypto.unseal(old_data_key, credential.ciphertext, context)
        except crypto.BrokenSeal:
            continue  # It was unreadable before, and says so when it is used.
        credential.ciphertext = crypto.seal(new_data_key, plaintext, context)
        credential.save(update_fields=["ciphertext"])


def _context(credential: Credential, destination: Sequence[str]) -> list[object]:
    return ["api key", credential.vault.user_id, credential.vault_id, credential.pk, *destination]
