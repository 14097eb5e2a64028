from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_save


class ApiConfig(AppConfig):
    name = "api"

    def ready(self) -> None:
        # A signal, because allauth, the admin and changepassword each set a password in their own way.
        pre_save.connect(end_tokens_on_account_change, sender=settings.AUTH_USER_MODEL)


def end_tokens_on_account_change(instance: Any, **kwargs: Any) -> None:
    # Django leaves `_password` unset when it only hashes the same password more strongly.
    if not instance._state.adding and (instance._password is not None or not instance.is_active):
        instance.tokens.all().delete()
