from typing import Any

from allauth.account.signals import user_signed_up
from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.signals import user_logged_out
from django.db.models.signals import pre_delete


class StreamsConfig(AppConfig):
    name = "streams"
    verbose_name = "Credits"  # They are all of it that the admin shows.

    def ready(self) -> None:
        from providers.catalogue import recent
        from providers.connections import actions, key_check
        from streams import tasks  # noqa: F401 (tasks registers the Celery task)
        from streams.money import charges, credits

        recent.register(latest_calls)
        actions.changing.connect(charges.lock_runs)
        key_check.trial_made.connect(charges.record_trial)
        user_logged_out.connect(close_sockets)
        user_signed_up.connect(credits.welcome)
        pre_delete.connect(charges.settle_before_deletion, settings.AUTH_USER_MODEL)


def latest_calls(user: Any) -> Any:
    # The order of a blind comparison's calls would give away which column is which.
    return user.charges.exclude(reply__concealed=True).exclude(connection=None).order_by("-created_at")


def close_sockets(request: Any, user: Any, **kwargs: Any) -> None:
    from streams.live import messaging

    if user is not None:
        request.session.flush()  # Django does so only after this signal, too late for the sockets to see.
        messaging.recheck_sockets(user.pk)
