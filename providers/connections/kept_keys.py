"""A key is never written back into a page. When its form must be shown again, the server keeps it instead."""

from typing import Any

from accounts.http import UserRequest
from common.http import posted
from providers.connections.forms import ConnectionForm
from vault import kept

ENTER_AGAIN = "The key that you typed is kept only for a while, and for one address. Enter it again."


class KeptKey:
    def __init__(self, request: UserRequest) -> None:
        self.request = request
        self.token = request.POST.get("kept") or request.GET.get("kept", "")
        self.typed = kept.recall(request.user.pk, self.token)
        if self.typed.get("page") != request.path:
            self.typed = {}
        self._is_used = False

    @property
    def is_held(self) -> bool:
        return bool(self.typed)

    def data(self) -> Any:
        """What was posted, with the kept key where no new one was typed."""
        data = posted(self.request)
        if data is None or not self.token or data.get("api_key", "").strip() or data.get("remove_key"):
            return data
        self._is_used = True
        return data.dict() | {"api_key": self.typed.get("api_key", "")}

    def check(self, form: ConnectionForm) -> None:
        """A kept key goes where it was typed for, or nowhere."""
        if not self._is_used or "base_url" in form.errors:
            return
        if self.typed.get("destination") not in (" ".join(form.destination), form.destination[0]):
            form.errors.pop("api_key", None)
            form.add_error("api_key", ENTER_AGAIN)
            self.token, self.typed = "", {}

    def keep(self, form: ConnectionForm) -> None:
        key = form.cleaned_data.get("api_key") if form.is_bound else None
        if key is None:
            return
        if self._is_used:
            destination = self.typed["destination"]
        else:
            # An address that was refused has yet to be corrected, so then only the vendor is binding.
            destination = " ".join(form.destination[: 1 if "base_url" in form.errors else None])
        fields = {name: str(form.data.get(name, ""))[:500] for name in [*form.SAVED, "version"]}
        self.typed = fields | {"api_key": key.reveal(), "destination": destination, "page": self.request.path}
        self.token = kept.keep(self.request.user.pk, self.typed)

    def discard(self) -> None:
        if self.token:
            kept.discard(self.request.user.pk)
