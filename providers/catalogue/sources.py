"""Puts together what is known of a model: the user's word, its answers, its provider's list, the tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property, reduce
from operator import or_
from uuid import UUID

from django.db.models import Q, QuerySet

from providers.catalogue import published_prices, table
from providers.facts import FREE, ModelFacts, Price, PriceSource
from providers.models import Connection, Correction, ListedModel, Observation, OfferedModel

Facts = dict[UUID, dict[str, ModelFacts]]  # By connection, and then by model.


class Records:
    """What the database holds of these connections' models: of them all, or of those with these ids."""

    def __init__(self, connections: Iterable[Connection], model_ids: Collection[str] | None = None) -> None:
        self._rows = Q(connection__in=list(connections))
        if model_ids is not None:
            self._rows &= reduce(or_, (Q(model_id__iexact=each) for each in model_ids), Q(pk__in=[]))
        self._lists_prices = cache(_lists_prices)

    def spelling(self, connection: Connection, typed: str) -> str:
        """The id as the connection knows it. Some gateways take any letter case, and bill all the same."""
        for facts in (self._listed, self._corrected):
            if (known := _nearest(typed, facts[connection.pk])) in facts[connection.pk]:
                return known
        return typed

    def model_ids(self, connection: Connection) -> list[str]:
        """Those that it lists, or that the user has added."""
        return sorted(
            self._listed[connection.pk].keys() | self._corrected[connection.pk].keys(), key=str.lower
        )

    def facts(self, connection: Connection, model_id: str) -> ModelFacts:
        facts, correction = (
            self.uncorrected(connection, model_id),
            self._corrected[connection.pk].get(model_id),
        )
        return correction.over(facts) if correction else facts

    def uncorrected(self, connection: Connection, model_id: str) -> ModelFacts:
        listed, observed = (
            self._listed[connection.pk].get(model_id),
            self._observed[connection.pk].get(model_id),
        )
        # A server that lists any price is a gateway, and may bill for an id that it does not list.
        is_free = connection.is_own_server and (listed is not None or not self._lists_prices(connection))
        facts = _filled(connection, listed or ModelFacts(model_id), is_free=is_free)
        return observed.over(facts) if observed else facts

    @cached_property
    def _listed(self) -> Facts:
        table.catch_up()
        return _by_model(ListedModel.objects.filter(self._rows))

    @cached_property
    def _corrected(self) -> Facts:
        return _by_model(Correction.objects.filter(self._rows))

    @cached_property
    def _observed(self) -> Facts:
        return _by_model(Observation.objects.filter(self._rows))


def _by_model(rows: Iterable[ListedModel | Correction | Observation]) -> Facts:
    found: Facts = defaultdict(dict)
    for row in rows:
        found[row.connection_id][row.model_id] = row.facts
    return found


def _lists_prices(connection: Connection) -> bool:
    return connection.listed_models.exclude(input_price=None, price_varies=False).exists()


def spelling(connection: Connection, typed: str) -> str:
    return Records([connection], [typed]).spelling(connection, typed)


def _nearest(typed: str, known: Collection[str]) -> str:
    """A provider may list two ids that differ only in case."""
    return (
        typed
        if typed in known
        else min((each for each in known if each.lower() == typed.lower()), default=typed)
    )


def facts_of(connection: Connection, model_id: str) -> ModelFacts:
    return Records([connection], [model_id]).facts(connection, model_id)


def uncorrected(connection: Connection, model_id: str) -> ModelFacts:
    return Records([connection], [model_id]).uncorrected(connection, model_id)


def respell_corrections(connection: Connection) -> None:
    """A correction made before its model was listed follows the listed spelling."""
    listed = set(connection.listed_models.values_list("model_id", flat=True))
    for correction in connection.corrections.exclude(model_id__in=listed):
        correction.model_id = _nearest(correction.model_id, listed)
        if not connection.corrections.filter(model_id=correction.model_id).exists():
            correction.save(update_fields=["model_id"])


def all_facts(connections: list[Connection]) -> Iterator[tuple[Connection, ModelFacts]]:
    """Every model that these connections list or that the user has added, in a few queries."""
    records = Records(connections)
    for connection in connections:
        for model_id in records.model_ids(connection):
            yield connection, records.facts(connection, model_id)


def _filled(connection: Connection, listed: ModelFacts, *, is_free: bool) -> ModelFacts:
    """`is_free` decides only where the list says nothing of a price."""
    vendor = connection.vendor_details
    facts = listed.over(table.facts(vendor, listed.id))
    if listed.price_source:
        return replace(facts, price=listed.price)
    if is_free:
        return replace(facts, price=FREE, price_source=PriceSource.OWN_SERVER)
    if price := published_prices.price(vendor, listed.id):
        return replace(facts, price=price, price_source=PriceSource.GENAI_PRICES)
    return facts


def offered() -> QuerySet[OfferedModel]:
    priced = OfferedModel.objects.filter(input_price__isnull=False, output_price__isnull=False)
    return priced.filter(is_offered=True).select_related("connection")


def pooled_facts(model: OfferedModel) -> ModelFacts:
    """The operator's word, with its gaps filled as for any other model."""
    known = known_facts(model)
    site_price = model.site_price or known.price or _supposed_site_price(model)
    return replace(model.facts.over(known), price_source=None, site_price=site_price)


def _supposed_site_price(model: OfferedModel) -> Price | None:
    """The users' price, unless it is free for them: a key may still be billed."""
    is_gift = model.price and model.price.is_free and not model.connection.is_own_server
    return None if is_gift else model.price


def known_facts(model: OfferedModel) -> ModelFacts:
    """What others say of it. That a keyless server is free is a guess, too weak to lift the daily cap."""
    records = Records([model.connection], [model.model_id])
    known = records.uncorrected(model.connection, records.spelling(model.connection, model.model_id))
    return replace(known, price=None) if known.price_source == PriceSource.OWN_SERVER else known
