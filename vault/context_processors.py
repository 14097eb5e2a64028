from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from vault import unlock_lease


def vault_state(request: HttpRequest) -> dict[str, Any]:
    def state() -> str:
        vault = unlock_lease.vault_of(request.user.pk) if request.user.is_authenticated else None
        if vault is None:
            return "none"
        return "open" if unlock_lease.is_open(vault) else "locked"

    return {"vault_state": SimpleLazyObject(state)}
