"""A key or a header is never written back into a page. When its form is shown again, the server keeps it."""

from typing import Any

from accounts.http import UserRequest
from common.http import posted
from providers.connections.forms import ConnectionForm
from vault import kept

REMOVED_BY = {"api_key": "remove_key", "headers": "remove_headers"}
ENTER_AGAIN = {
    "api_key": "The key that you typed is kept only for a while, and for one address. Enter it again.",
    "headers": "The headers that you typed are kept only for a while, and for one address. Enter them again.",
}


class KeptSecrets:
    def __init__(self, request: UserRequest) -> None:
        self.request = request
        self.token = request.POST.get("kept") or request.GET.get("kept", "")
        self.typed = kept.recall(request.user.pk, self.token)
        if self.typed.get("page") != request.path:
            self.typed = {}
        self._used: list[str] = []

    @property
    def held(self) -> list[str]:
        return [name for name in REMOVED_BY if name in self.typed]

    def data(self) -> Any:
        """What was posted, with what is kept where nothing new was typed."""
        data = posted(self.request)
        if data is None or not self.token:
            return data
        # Once they have expired, only the page knows which there were.
        held = self.held or data.getlist("kept_field", ["api_key"])
        self._used = [
            name
            for name, removal in REMOVED_BY.items()
            if name in held and not data.get(name, "").strip() and not data.get(removal)
        ]
        return data.dict() | {name: self.typed.get(name, "") for name in self._used}

    def check(self, form: ConnectionForm) -> None:
        """What is kept goes where it was typed for, or nowhere."""
        if not self._used or ("base_url" in form.errors and self.typed):
            return
        if self.typed.get("destination") not in (" ".join(form.destination), form.destination[0]):
            for name in self._used:
                form.errors.pop(name, None)
                form.add_error(name, ENTER_AGAIN[name])
            self.token, self.typed, self._used = "", {}, []

    def keep(self, form: ConnectionForm) -> None:
        cleaned = form.cleaned_data if form.is_bound else {}
        secrets = {name: cleaned[name].reveal() for name in REMOVED_BY if cleaned.get(name)}
        if not secrets:
            return
        if self._used:
            destination = self.typed["destination"]
        else:
            # An address that was refused has yet to be corrected, so then only the vendor is binding.
            destination = " ".join(form.destination[: 1 if "base_url" in form.errors else None])
        shown = [*form.SAVED, *REMOVED_BY.values(), "version"]
        fields = {name: str(form.data.get(name, ""))[:500] for name in shown}
        self.typed = fields | secrets | {"destination": destination, "page": self.request.path}
        self.token = kept.keep(self.request.user.pk, self.typed)

    def discard(self) -> None:
        if self.token:
            kept.discard(self.request.user.pk)
