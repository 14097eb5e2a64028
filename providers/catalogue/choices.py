"""The models that a user can call, and what is known about each."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from accounts.models import User
from common.refusals import Invalid
from providers.builtin import lineup as builtin
from providers.builtin import offer
from providers.catalogue import sources
from providers.catalogue.sources import offered, pooled_facts
from providers.facts import ModelFacts
from providers.models import MAX_MODEL_ID_LENGTH, Connection, OfferedModel, UsesModel
from providers.vendors import BUILTIN, POOLED, VENDORS

NOT_OFFERED = "This site does not offer that pooled model. Pick another from the list."


class ModelUnavailable(Invalid):
    def __init__(self, message: str) -> None:
        super().__init__("model_unavailable", message)


@dataclass(frozen=True)
class Choice:
    """One model on one connection."""

    connection: Connection
    facts: ModelFacts

    @property
    def connection_id(self) -> UUID:
        return self.connection.pk

    @property
    def connection_name(self) -> str:
        return POOLED if self.connection.is_pooled else self.connection.name

    @property
    def vendor(self) -> str:
        return POOLED if self.connection.is_pooled else self.connection.vendor

    @property
    def model_id(self) -> str:
        return self.facts.id

    @property
    def download_bytes(self) -> int:
        """What its first use will fetch."""
        model = builtin.MODELS[self.model_id] if self.vendor == BUILTIN else None
        return model.download_bytes if model and not offer.is_downloaded(model) else 0

    @property
    def is_correctable(self) -> bool:
        return self.connection.owner_id is not None

    def __str__(self) -> str:
        return f"{self.connection_name}/{self.model_id}"


def resolve(user: User, written: str) -> Choice:
    """Find the model written as `<connection name>/<model id>`. It need not be listed."""
    name, _, model_id = written.strip().partition("/")
    if not model_id or len(model_id) > MAX_MODEL_ID_LENGTH or not written.strip().isprintable():
        raise ModelUnavailable("Pick a model from the list, or write it as connection/model.")
    if name.lower() == BUILTIN:
        return _choice(_builtin_connection(), model_id)
    if name.lower() == POOLED:
        return _pooled(model_id)
    connection = user.connections.filter(name=name.lower()).first()
    if connection is None:
        raise ModelUnavailable(f"You have no connection called “{name[:40]}”.")
    return _choice(connection, model_id)


def resolve_or_none(user: User, written: str) -> Choice | None:
    try:
        return resolve(user, written)
    except ModelUnavailable:
        return None


class Catalogue:
    """The models that these rows name, as they stand now, read in a few queries however many they are."""

    def __init__(self, rows: Iterable[UsesModel], user_id: UUID) -> None:
        own = [row for row in rows if row.connection_id and not row.is_pooled]
        self._user_id = user_id
        self._connections = Connection.objects.in_bulk({row.connection_id for row in own})
        self._records = sources.Records(self._connections.values(), {row.model_id for row in own})
        self._pooled = cache(_pooled)

    def choice_for(self, row: UsesModel) -> Choice:
        """Provided that the user may call it."""
        if row.is_pooled:
            return self._pooled(row.model_id)
        connection = self._connections.get(row.connection_id)
        if connection is None or connection.owner_id not in (self._user_id, None) or connection.is_pooled:
            raise ModelUnavailable("This model's connection has been removed. Pick another model.")
        if connection.vendor != row.vendor:
            raise ModelUnavailable(
                "This model's connection now leads to another vendor. Pick the model again."
            )
        return _choice(connection, row.model_id, self._records)


def choice_for(row: UsesModel, user_id: UUID) -> Choice:
    return Catalogue([row], user_id).choice_for(row)


def available_choices(rows: Iterable[UsesModel], user_id: UUID) -> list[Choice]:
    """Without those that the user can no longer call."""
    rows, found = list(rows), []
    catalogue = Catalogue(rows, user_id)
    for row in rows:
        with suppress(ModelUnavailable):
            found.append(catalogue.choice_for(row))
    return found


def choices(user: User) -> list[Choice]:
    return choices_on(user.connections.all()) + site_choices()


def site_choices() -> list[Choice]:
    """Those that need no setting up."""
    found = _pooled_choices(offered())
    if offer.is_offered():
        connection = _builtin_connection()
        found += [Choice(connection, offer.facts(model)) for model in builtin.MODELS.values()]
    return found


def choices_on(connections: Iterable[Connection]) -> list[Choice]:
    return [Choice(connection, facts) for connection, facts in sources.all_facts(list(connections))]


def _choice(connection: Connection, model_id: str, records: sources.Records | None = None) -> Choice:
    if connection.vendor == BUILTIN:
        if not offer.is_offered():
            raise ModelUnavailable("This site does not offer built-in models.")
        if model_id not in builtin.MODELS:
            raise ModelUnavailable(f"The built-in models are {', '.join(builtin.MODELS)}.")
        return Choice(connection, offer.facts(builtin.MODELS[model_id]))
    records = records or sources.Records([connection], [model_id])
    return Choice(connection, records.facts(connection, records.spelling(connection, model_id)))


def _pooled(model_id: str) -> Choice:
    found = _pooled_choices(offered().filter(model_id=model_id))
    if not found:
        raise ModelUnavailable(NOT_OFFERED)
    return found[0]


def _pooled_choices(models: Iterable[OfferedModel]) -> list[Choice]:
    """Without the site's price, the daily cap could not be kept."""
    found = [Choice(model.connection, pooled_facts(model)) for model in models]
    return [choice for choice in found if choice.facts.site_price]


def _builtin_connection() -> Connection:
    vendor = VENDORS[BUILTIN]
    defaults = {"vendor": vendor.slug, "dialect": vendor.dialect, "max_parallel": vendor.max_parallel}
    return Connection.objects.get_or_create(owner=None, name=BUILTIN, defaults=defaults)[0]
