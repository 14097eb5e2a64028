import uuid
from typing import Protocol

from django.conf import settings
from django.db import models
from django.urls import reverse

from common.versions import version_of
from providers import public_ids
from providers.endpoints import SILENCE_SECONDS, TOTAL_SECONDS
from providers.vendors import BUILTIN, HUMAN, ME, POOLED, VENDORS, Vendor

MAX_MODEL_ID_LENGTH = 200


class Connection(models.Model):
    """A vendor or endpoint as one user has set it up. One with no owner belongs to the site."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="connections")
    name = models.SlugField(max_length=40)
    vendor = models.CharField(max_length=40)
    dialect = models.CharField(max_length=20, default="openai")
    base_url = models.CharField(max_length=500, blank=True)  # Empty when the vendor's own applies.
    # Stays true when a vault reset takes the credential, so that the call is not made without a key.
    uses_key = models.BooleanField(default=False)
    credential = models.OneToOneField("vault.Credential", models.SET_NULL, null=True, related_name="+")
    # The same pair for its extra headers.
    uses_headers = models.BooleanField(default=False)
    headers_credential = models.OneToOneField(
        "vault.Credential", models.SET_NULL, null=True, related_name="+"
    )
    max_parallel = models.PositiveSmallIntegerField(default=12)
    silence_seconds = models.PositiveSmallIntegerField(default=SILENCE_SECONDS)
    total_seconds = models.PositiveSmallIntegerField(default=TOTAL_SECONDS)
    # These three are found out when its models are listed.
    is_private = models.BooleanField(default=False, editable=False)
    uses_other_path = models.BooleanField(default=False, editable=False)  # See base_urls.candidates.
    list_error = models.TextField(blank=True)
    call_error = models.TextField(blank=True)  # Why a test's call was refused, until a call is answered.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["owner", "name"], name="connection_name_unique_for_owner"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(owner=None), name="connection_name_unique_for_site"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("providers:detail", args=[self.pk])

    @property
    def vendor_details(self) -> Vendor:
        return VENDORS[self.vendor]

    def dialect_of(self, model_id: str) -> str:
        route = self.vendor_details.route(model_id)
        return route.dialect if route else self.dialect

    @property
    def has_secrets(self) -> bool:
        return self.uses_key or self.uses_headers

    @property
    def lost_to_reset(self) -> str:
        """What an owner's connection had in a vault that has since been reset."""
        lost = {
            "key": self.uses_key and not self.credential_id,
            "extra headers": self.uses_headers and not self.headers_credential_id,
        }
        return " and ".join(name for name, is_lost in lost.items() if is_lost)

    @property
    def needs_vault(self) -> bool:
        return self.has_secrets and self.owner_id is not None

    @property
    def is_pooled(self) -> bool:
        return self.owner_id is None and self.vendor != BUILTIN

    @property
    def is_own_server(self) -> bool:
        """One that takes a key may be a gateway to a paid service, wherever it stands."""
        return not (self.vendor_details.needs_key or self.has_secrets)

    @property
    def version(self) -> str:
        limits = self.max_parallel, self.silence_seconds, self.total_seconds
        return version_of(self.name, self.account, *limits)

    @property
    def account(self) -> str:
        """Changes when it leads elsewhere, or as someone else. What its calls showed then holds no longer."""
        return version_of(*self.key_destination, self.credential_id, self.headers_credential_id)

    @property
    def headers_destination(self) -> list[str]:
        """Not the key's, so that neither can be opened as the other."""
        return [*self.key_destination, "headers"]

    @property
    def key_destination(self) -> list[str]:
        """What the key is bound to. A vendor's own URL is left out, so that it can move."""
        return [self.vendor, self.dialect, self.base_url]


class NamesModel(Protocol):
    """A row that names a model, or a choice from the catalogue."""

    @property
    def connection_id(self) -> uuid.UUID | None: ...
    @property
    def connection_name(self) -> str: ...
    @property
    def vendor(self) -> str: ...
    @property
    def model_id(self) -> str: ...


class UsesModel(models.Model):
    """A row that names a model. The names are copied so that it outlives the connection."""

    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="+")
    connection_name = models.CharField(max_length=40)
    vendor = models.CharField(max_length=40)
    model_id = models.CharField(max_length=MAX_MODEL_ID_LENGTH)

    MODEL_FIELDS = ["connection", "connection_name", "vendor", "model_id"]

    class Meta:
        abstract = True

    @property
    def model(self) -> str:
        """For the owner's eyes only."""
        return ME if self.is_human else f"{self.connection_name}/{self.model_id}"

    @property
    def public_model(self) -> str:
        return public_ids.public_model(self.vendor, self.model_id)

    @property
    def public_id(self) -> str:
        return public_ids.public_id(self.vendor, self.model_id)

    @property
    def is_pooled(self) -> bool:
        return self.connection_name == POOLED

    @property
    def is_human(self) -> bool:
        return self.vendor == HUMAN

    def use_model(self, source: NamesModel) -> None:
        self.connection_id = source.connection_id
        self.connection_name = source.connection_name
        self.vendor = source.vendor
        self.model_id = source.model_id
