"""What the operator offers to every user, on the operator's own keys."""

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q

from providers.facts import ModelFacts, Price
from providers.models.connections import MAX_MODEL_ID_LENGTH, Connection

MAX_PRICE = 100_000  # Dollars for a million tokens.
PRICE_RANGE = [MinValueValidator(0), MaxValueValidator(MAX_PRICE)]
AT_LEAST_ONE = [MinValueValidator(1), MaxValueValidator(100_000_000)]


class PooledConnection(Connection):
    """A connection of the site's. It has a table of its own, so the admin cannot reach a user's."""

    sealed_key = models.BinaryField(default=b"")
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
    input_price = models.DecimalField(
        max_digits=12, decimal_places=6, validators=PRICE_RANGE, help_text="Dollars for a million tokens."
    )
    output_price = models.DecimalField(
        max_digits=12,
        decimal_places=6,
        validators=PRICE_RANGE,
        help_text="Dollars for a million tokens. The daily cap goes by it, so ask at least what you pay.",
    )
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

    @property
    def facts(self) -> ModelFacts:
        return ModelFacts(
            self.model_id,
            context_length=self.context_length,
            max_output=self.max_output,
            vision=self.vision,
            tools=self.tools,
            reasoning=self.reasoning,
            price=Price(self.input_price, self.output_price),
        )
