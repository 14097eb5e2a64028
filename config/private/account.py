"""The private site's one account. Its keys are in a vault whose password is only ever in memory."""

import secrets
import threading
import time
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.forms import Form

from accounts.models import User
from api import tokens
from api.models import Token
from common.refusals import Refusal
from config.private.folders import SIGN_IN_FILE
from config.private.vendors import Fields
from providers.catalogue import choices, corrections, published_prices
from providers.catalogue.forms import PriceForm
from providers.catalogue.required_prices import unpriced_among
from providers.connections import actions
from providers.connections.forms import ConnectionForm
from providers.models import Connection
from providers.vendors import CUSTOM, VENDORS
from streams import commands
from streams.engine import worker
from streams.models import Room
from vault import lifecycle, unlock_lease

USERNAME = "me"
TOKEN_NAME = "The command line"
VAULT_FILE = "temporary-vault"  # Holds the id of a vault that a command made, and so may reset.
REOPEN_SECONDS = unlock_lease.IDLE_LIMIT.total_seconds() / 2
STOP_SECONDS = 10


class Account:
    def __init__(self, folder: Path) -> None:
        self.sign_in_file, self.vault_file = folder / SIGN_IN_FILE, folder / VAULT_FILE
        self.user = User.objects.filter(username=USERNAME).first() or self._create()
        self.secret = secrets.token_bytes(32)
        vault = unlock_lease.vault_of(self.user.pk)
        if vault and not (self.vault_file.exists() and self.vault_file.read_text() == str(vault.pk)):
            raise CommandError(
                f"The site in {folder} has a vault of its own now. Serve it, and use it with a token."
            )

    def set_up(self, wanted: list[Fields], prices: dict[str, list[str]]) -> dict[str, Any]:
        self._stop_runs()  # Those of a command that was killed together with its site.
        self._forget_secrets()
        if any(fields["api_key"] for fields in wanted):
            self.vault_file.write_text(str(lifecycle.create(self.user.pk, self.secret).pk))
            threading.Thread(target=self._keep_vault_open, name="vault", daemon=True).start()
        warnings = []
        for connection in map(self._connect, wanted):
            if failure := actions.refresh_models(connection, self.user.pk):
                warnings.append(f"The models of {connection} could not be listed. {failure}")
            self._take_vendors_prices(connection)
        for model, (input_price, output_price) in prices.items():
            self._set_price(model, PriceForm({"input_price": input_price, "output_price": output_price}))
        token = tokens.create(self.user, tokens.TokenSpec(TOKEN_NAME, Token.Scope.RUN))
        return {"token": token, "warnings": warnings, "sign_in_file": str(self.sign_in_file)}

    def put_away(self) -> None:
        """For a folder that is kept: nothing goes on when it is served, and no key or token stays."""
        self._stop_runs()
        deadline = time.monotonic() + STOP_SECONDS
        while self.user.runs.live().exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        worker.shut_down()
        self._forget_secrets()

    def _create(self) -> User:
        """Only the owner of a kept folder ever needs to sign in."""
        password = secrets.token_urlsafe(15) if self.sign_in_file.exists() else None
        if password:
            self.sign_in_file.write_text(f"Username: {USERNAME}\nPassword: {password}\n")
        return User.objects.create_user(USERNAME, password=password)

    def _stop_runs(self) -> None:
        # Twice, because what was ordered with a run is queued if that run finishes meanwhile.
        for _ in range(2):
            for room in Room.objects.filter(pk__in=self.user.runs.live().values("room")):
                commands.stop_all(room)

    def _forget_secrets(self) -> None:
        self.user.tokens.filter(name=TOKEN_NAME).delete()
        lifecycle.reset(self.user.pk)
        self.vault_file.unlink(missing_ok=True)

    def _keep_vault_open(self) -> None:
        """An MCP server may wait for hours. The keys are in its environment for as long."""
        opened_at = time.time()  # Unlike the monotonic clock, it goes on while a laptop sleeps.
        while True:
            time.sleep(2)
            if time.time() > opened_at + REOPEN_SECONDS and (vault := unlock_lease.vault_of(self.user.pk)):
                lifecycle.unlock(vault, self.secret)
                opened_at = time.time()

    def _connect(self, fields: Fields) -> Connection:
        saved = self.user.connections.filter(name=fields["name"]).first()
        form = ConnectionForm(fields | {"remove_key": "on"}, user=self.user, saved=saved)
        _require_valid(form, fields["name"])
        actions.save(connection := form.connection(), self.user.pk, form.cleaned_data["api_key"])
        return connection

    def _take_vendors_prices(self, connection: Connection) -> None:
        """A gateway in a vendor's place often lists that vendor's models, without their prices."""
        if connection.vendor == CUSTOM:
            for model in unpriced_among(choices.choices_on([connection])):
                if price := published_prices.price(VENDORS[connection.name], model.model_id):
                    rates = {"input_price": price.input, "output_price": price.output}
                    corrections.correct(connection, model.model_id, rates)

    def _set_price(self, written: str, form: PriceForm) -> None:
        _require_valid(form, f"The price of {written}")
        try:
            corrections.require_correctable(model := choices.resolve(self.user, written))
        except Refusal as refusal:
            raise CommandError(f"{written}: {refusal}") from None
        corrections.correct(model.connection, model.model_id, form.cleaned_data)


def _require_valid(form: Form, subject: str) -> None:
    if not form.is_valid():
        raise CommandError(f"{subject}: {next(iter(form.errors.values()))[0]}")
