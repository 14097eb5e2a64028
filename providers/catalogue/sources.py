"""Puts together what is known of a model: the user's word, its provider's list, then the tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet

from providers.catalogue import published_prices, sources, table
from providers.facts import FREE, ModelFacts, PriceSource
from providers.models import Connection, Correction, ListedModel, OfferedModel


def facts_of(connection: Connection, model_id: str) -> ModelFacts:
    correction = _stated(connection.corrections.all(), model_id)
    facts = uncorrected(connection, model_id)
    return correction.over(facts) if correction else facts


def uncorrected(connection: Connection, model_id: str) -> ModelFacts:
    return _filled(connection, _stated(connection.listed_models.all(), model_id) or ModelFacts(model_id))


def _stated(rows: QuerySet[ListedModel | Correction], model_id: str) -> ModelFacts | None:
    """In any letter case, since some gateways take any and would bill for it."""
    alike = {row.model_id: row.facts for row in rows.filter(model_id__iexact=model_id)}
    facts = alike.get(model_id) or next(iter(alike.values()), None)
    return facts and replace(facts, id=model_id)


def all_facts(connections: list[Connection]) -> Iterator[tuple[Connection, ModelFacts]]:
    """Every model that these connections list or that the user has added, in two queries."""
    listed: dict[UUID, dict[str, ModelFacts]] = defaultdict(dict)
    corrected: dict[UUID, dict[str, ModelFacts]] = defaultdict(dict)
    for model in ListedModel.objects.filter(connection__in=connections):
        listed[model.connection_id][model.model_id] = model.facts
    for correction in Correction.objects.filter(connection__in=connections):
        corrected[correction.connection_id][correction.model_id] = correction.facts
    for connection in connections:
        own, corrections = listed[connection.pk], corrected[connection.pk]
        for model_id in sorted(own.keys() | corrections.keys(), key=str.lower):
            facts = _filled(connection, own.get(model_id) or ModelFacts(model_id))
            yield connection, corrections[model_id].over(facts) if model_id in corrections else facts


def _filled(connection: Connection, listed: ModelFacts) -> ModelFacts:
    vendor = connection.vendor_details
    facts = listed.over(table.facts(vendor, listed.id))
    if listed.price_source:
        return replace(facts, price=listed.price)
    if connection.is_own_server:
        return replace(facts, price=FREE, price_source=PriceSource.OWN_SERVER)
    if price := published_prices.price(vendor, listed.id):
        return replace(facts, price=price, price_source=PriceSource.GENAI_PRICES)
    return facts


def offered() -> QuerySet[OfferedModel]:
    return OfferedModel.objects.filter(is_offered=True).select_related("connection")


def pooled_facts(model: OfferedModel) -> ModelFacts:
    """The operator's word, with its gaps filled as for any other model."""
    return replace(model.facts.over(sources.uncorrected(model.connection, model.model_id)), price_source=None)
