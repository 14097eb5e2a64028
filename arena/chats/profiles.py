"""Changes what a user brings to every chat."""

from django.db import transaction
from django.urls import reverse

from accounts.models import User
from arena.models import Profile
from common.versions import require_version, version_of


@transaction.atomic
def write_memory(user: User, text: str, opened: str = "") -> None:
    profile = locked_profile(user)
    require_version(opened, version_of(profile.memory), "Your memory", reverse("arena:memory"))
    profile.memory = text
    profile.save()


@transaction.atomic
def write_default_prompt(user: User, text: str, opened: str = "") -> None:
    profile = locked_profile(user)
    require_version(opened, version_of(profile.system_prompt), "The default", reverse("arena:defaults"))
    profile.system_prompt = text
    profile.save()


def locked_profile(user: User) -> Profile:
    return Profile.objects.select_for_update().get_or_create(user=user)[0]
