"""What the operator offers to every user, on the operator's own keys."""

from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q

from providers.facts import ModelFacts, Price
from providers.models.connections import MAX_MODEL_ID_LENGTH, Connection

MAX_PRICE = 100_000  # Dollars for a million tokens.
PRICE_RANGE = [MinValueValidator(0), MaxValueValidator(MAX_PRICE)]
AT_LEAST_ONE = [MinValueValidator(1), MaxValueValidator(100_000_000)]


def _price_field(help_text: str = "") -> "models.DecimalField[Decimal | None, Decimal | None]":
    return models.DecimalField(
        max_digits=12,
        decimal_places=6,
        null=True,
        blank=True,
        validators=PRICE_RANGE,
        help_text=f"Dollars for a million tokens. {help_text}".strip(),
    )


def _price(input_price: Decimal | None, output_price: Decimal | None) -> Price | None:
    return None if input_price is None or output_price is None else Price(input_price, output_price)


class PooledConnection(Connection):
    """A connection of the site's. It has a table of its own, so the admin cannot reach a user's."""

    sealed_key = models.BinaryField(default=b"")
    sealed_headers = models.BinaryField(default=b"")
    last_failure = models.TextField(blank=True, editable=False)
    last_failed_at = models.DateTimeField(null=True, editable=False)


class OfferedModel(models.Model):
    """Users write it as pooled/<model id>, and pay for it in credits at the operator's price."""

    connection = models.ForeignKey(PooledConnection, models.CASCADE, related_name="offered_models")
    model_id = models.CharField(
        max_length=MAX_MODEL_ID_LENGTH,
        unique=True,
        validators=[RegexValidator(r"^[!-~]+\Z", "A model id has no spaces, and only plain characters.")],
        help_text="As the provider knows it. Users write pooled/ before it.",
    )
    input_price = _price_field("What users pay. Leave both empty to have the known price filled in.")
    output_price = _price_field()
    site_input_price = _price_field(
        "What the site pays, which the daily cap counts. Enter it if the known price is missing or not yours."
    )
    site_output_price = _price_field()
    context_length = models.PositiveIntegerField(null=True, blank=True, validators=AT_LEAST_ONE)
    max_output = models.PositiveIntegerField(null=True, blank=True, validators=AT_LEAST_ONE)
    vision = models.BooleanField(null=True, blank=True)
    tools = models.BooleanField(null=True, blank=True)
    reasoning = models.BooleanField(null=True, blank=True)
    is_offered = models.BooleanField("offered", default=True)

    class Meta:
        ordering = ["model_id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(input_price__gte=0, output_price__gte=0), name="offered_price_not_negative"
            )
        ]

    def __str__(self) -> str:
        return self.model_id

    def clean(self) -> None:
        for pair in (["input_price", "output_price"], ["site_input_price", "site_output_price"]):
            empty = [name for name in pair if getattr(self, name) is None]
            if len(empty) == 1:
                raise ValidationError({empty[0]: "A price needs both input and output. Enter 0 for free."})

    @property
    def price(self) -> Price | None:
        return _price(self.input_price, self.output_price)

    @property
    def site_price(self) -> Price | None:
        return _price(self.site_input_price, self.site_output_price)

    @property
    def facts(self) -> ModelFacts:
        return ModelFacts(
            self.model_id,
            context_length=self.context_length,
            max_output=self.max_output,
            vision=self.vision,
            tools=self.tools,
            reasoning=self.reasoning,
            price=self.price,
        )
