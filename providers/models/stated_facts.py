from decimal import Decimal
from typing import Any

from django.db import models
from django.utils import timezone

from providers.allowances import Allowance, Bound
from providers.facts import ModelFacts, Price, PriceSource
from providers.models.connections import MAX_MODEL_ID_LENGTH, Connection


def _price_field() -> "models.DecimalField[Decimal | None, Decimal | None]":
    return models.DecimalField(max_digits=18, decimal_places=9, null=True)  # Dollars for a million tokens.


class StatedFacts(models.Model):
    """What someone says of one model on one connection. Null leaves it to the next source."""

    model_id = models.CharField(max_length=MAX_MODEL_ID_LENGTH)
    context_length = models.PositiveIntegerField(null=True)
    max_output = models.PositiveIntegerField(null=True)
    vision = models.BooleanField(null=True)
    tools = models.BooleanField(null=True)
    reasoning = models.BooleanField(null=True)
    schema = models.BooleanField(null=True)
    input_price = _price_field()
    output_price = _price_field()
    cached_price = _price_field()
    cache_write_price = _price_field()

    FACTS = ["context_length", "max_output", "vision", "tools", "reasoning", "schema"]

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.model_id

    @property
    def price(self) -> Price | None:
        if self.input_price is None or self.output_price is None:
            return None
        return Price(self.input_price, self.output_price, self.cached_price, self.cache_write_price)

    def _facts(self, source: PriceSource, **more: Any) -> ModelFacts:
        stated = {name: getattr(self, name) for name in self.FACTS}
        if price := self.price:
            stated |= {"price": price, "price_source": source}
        return ModelFacts(self.model_id, **stated | more)


class ListedModel(StatedFacts):
    """A model as its connection last listed it."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="listed_models")
    adaptive_thinking = models.BooleanField(null=True)
    price_varies = models.BooleanField(default=False)  # It lists one that is no price, such as -1.

    class Meta:
        ordering = ["model_id"]
        constraints = [models.UniqueConstraint(fields=["connection", "model_id"], name="model_listed_once")]

    @classmethod
    def of(cls, connection: Connection, facts: ModelFacts) -> "ListedModel":
        row = cls(
            connection=connection,
            model_id=facts.id,
            adaptive_thinking=facts.adaptive_thinking,
            price_varies=facts.price_source == PriceSource.VARIES,
            **{name: getattr(facts, name) for name in cls.FACTS},
        )
        if price := facts.price:
            row.input_price, row.output_price = price.input, price.output
            row.cached_price, row.cache_write_price = price.cached, price.cache_write
        return row

    @property
    def facts(self) -> ModelFacts:
        varies = {"price_source": PriceSource.VARIES} if self.price_varies else {}
        return self._facts(PriceSource.LIST, adaptive_thinking=self.adaptive_thinking, **varies)


class Correction(StatedFacts):
    """What the user says of a model. It also puts one that is not listed into the picker."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="corrections")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["connection", "model_id"], name="model_corrected_once")
        ]

    @property
    def facts(self) -> ModelFacts:
        return self._facts(PriceSource.USER)


class Observation(models.Model):
    """What a model's own answers and refusals have shown of it on one connection."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="observations")
    model_id = models.CharField(max_length=MAX_MODEL_ID_LENGTH)
    vision = models.BooleanField(null=True)
    tools = models.BooleanField(null=True)
    reasoning = models.BooleanField(null=True)
    schema = models.BooleanField(null=True)
    # An Allowance, and when it is forgotten.
    bound = models.CharField(max_length=20, blank=True)
    allowed_tokens = models.PositiveBigIntegerField(default=0)
    bound_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "model_id"], name="model_observed_once")]

    def __str__(self) -> str:
        return self.model_id

    @property
    def facts(self) -> ModelFacts:
        is_bound = self.bound_until is not None and self.bound_until > timezone.now()
        return ModelFacts(
            self.model_id,
            vision=self.vision,
            tools=self.tools,
            reasoning=self.reasoning,
            schema=self.schema,
            allowance=Allowance(Bound(self.bound), self.allowed_tokens) if is_bound else None,
        )
