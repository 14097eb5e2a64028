"""Puts together what is known of a model: the user's word, its answers, its provider's list, the tables."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet

from providers.catalogue import published_prices, table
from providers.facts import FREE, ModelFacts, Price, PriceSource
from providers.models import Connection, Correction, ListedModel, Observation, OfferedModel


def spelling(connection: Connection, typed: str) -> str:
    """The id as the connection knows it. Some gateways take any letter case, and bill for it all the same."""
    for rows in (connection.listed_models, connection.corrections):
        if known := list(rows.filter(model_id__iexact=typed).values_list("model_id", flat=True)):
            return _nearest(typed, known)
    return typed


def _nearest(typed: str, known: Collection[str]) -> str:
    """A provider may list two ids that differ only in case."""
    return (
        typed
        if typed in known
        else min((each for each in known if each.lower() == typed.lower()), default=typed)
    )


def facts_of(connection: Connection, model_id: str) -> ModelFacts:
    correction = connection.corrections.filter(model_id=model_id).first()
    facts = uncorrected(connection, model_id)
    return correction.facts.over(facts) if correction else facts


def uncorrected(connection: Connection, model_id: str) -> ModelFacts:
    observed = connection.observations.filter(model_id=model_id).first()
    facts = _published(connection, model_id)
    return observed.facts.over(facts) if observed else facts


def _published(connection: Connection, model_id: str) -> ModelFacts:
    table.catch_up()
    listed = connection.listed_models.filter(model_id=model_id).first()
    if listed:
        return _filled(connection, listed.facts, is_free=connection.is_own_server)
    priced = connection.listed_models.exclude(input_price=None, price_varies=False)
    # A server that lists any price is a gateway, and may bill for an id that it does not list.
    is_free = connection.is_own_server and not priced.exists()
    return _filled(connection, ModelFacts(model_id), is_free=is_free)


def respell_corrections(connection: Connection) -> None:
    """A correction made before its model was listed follows the listed spelling."""
    listed = set(connection.listed_models.values_list("model_id", flat=True))
    for correction in connection.corrections.exclude(model_id__in=listed):
        correction.model_id = _nearest(correction.model_id, listed)
        if not connection.corrections.filter(model_id=correction.model_id).exists():
            correction.save(update_fields=["model_id"])


def all_facts(connections: list[Connection]) -> Iterator[tuple[Connection, ModelFacts]]:
    """Every model that these connections list or that the user has added, in a few queries."""
    table.catch_up()
    observations = Observation.objects.filter(connection__in=connections)
    observed = {(each.connection_id, each.model_id): each.facts for each in observations}
    listed: dict[UUID, dict[str, ModelFacts]] = defaultdict(dict)
    corrected: dict[UUID, dict[str, ModelFacts]] = defaultdict(dict)
    for model in ListedModel.objects.filter(connection__in=connections):
        listed[model.connection_id][model.model_id] = model.facts
    for correction in Correction.objects.filter(connection__in=connections):
        corrected[correction.connection_id][correction.model_id] = correction.facts
    for connection in connections:
        own, corrections = listed[connection.pk], corrected[connection.pk]
        lists_prices = any(facts.price_source for facts in own.values())
        for model_id in sorted(own.keys() | corrections.keys(), key=str.lower):
            is_free = connection.is_own_server and (model_id in own or not lists_prices)
            facts = _filled(connection, own.get(model_id) or ModelFacts(model_id), is_free=is_free)
            if seen := observed.get((connection.pk, model_id)):
                facts = seen.over(facts)
            yield connection, corrections[model_id].over(facts) if model_id in corrections else facts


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
    """The users' price. But that they pay nothing says nothing of what a key is billed."""
    is_gift = model.price and model.price.is_free and not model.connection.is_own_server
    return None if is_gift else model.price


def known_facts(model: OfferedModel) -> ModelFacts:
    """What others say of it. That a keyless server is free is a guess, too weak to lift the daily cap."""
    known = uncorrected(model.connection, spelling(model.connection, model.model_id))
    return replace(known, price=None) if known.price_source == PriceSource.OWN_SERVER else known
