import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils.crypto import salted_hmac


class User(AbstractUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    suspensions = models.PositiveIntegerField(db_default=0, default=0, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_unique_in_any_case")]

    @property
    def public_name(self) -> str:
        """An email address is cut at its @. A cut name could be someone else's, and so could one in letters
        that look like others, so those get a tag that no username can hold.
        """
        if self.username.isascii() and "@" not in self.username:
            return self.username
        return f"{self.username.lstrip('@').partition('@')[0]}#{self.id.hex[:6]}"

    def get_session_auth_hash(self) -> str:
        """A suspension ends every session for good, as a new password does."""
        usual = super().get_session_auth_hash()
        if not self.suspensions:
            return usual
        return salted_hmac("suspensions", f"{usual}:{self.suspensions}", algorithm="sha256").hexdigest()


class CacheEntry(models.Model):
    """See accounts.cache."""

    key = models.TextField(primary_key=True)
    value = models.JSONField(null=True)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        verbose_name_plural = "cache entries"

    def __str__(self) -> str:
        return self.key
