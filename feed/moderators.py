from typing import Any

from django.apps import AppConfig
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

GROUP = "Moderators"
RIGHTS = [
    "view_publishedfight",
    "moderate_fight",
    "view_account",
    "suspend_account",
    "view_decision",
    "view_sharedlink",
]


def create_group(app_config: AppConfig, using: str, **kwargs: Any) -> None:
    """After every migration, so that the group holds these rights and no others."""
    create_permissions(app_config, using=using, verbosity=0)
    rights = Permission.objects.using(using).filter(content_type__app_label="feed", codename__in=RIGHTS)
    Group.objects.using(using).get_or_create(name=GROUP)[0].permissions.set(rights)
