from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.signals import user_logged_out
from django.db.models.signals import pre_save


class VaultConfig(AppConfig):
    name = "vault"

    def ready(self) -> None:
        # Signals, because allauth, the admin and changepassword each do these things in their own way.
        user_logged_out.connect(lock_on_sign_out)
        pre_save.connect(lock_on_account_change, sender=settings.AUTH_USER_MODEL)


def lock_on_sign_out(user: Any, **kwargs: Any) -> None:
    from vault import unlock_lease

    if user is not None:
        unlock_lease.lock(user.pk)


def lock_on_account_change(sender: Any, instance: Any, **kwargs: Any) -> None:
    from vault import unlock_lease

    password_changed = sender.objects.filter(pk=instance.pk).exclude(password=instance.password).exists()
    if password_changed or not instance.is_active:
        unlock_lease.lock(instance.pk)
