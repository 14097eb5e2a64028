from typing import Any

from allauth.account.signals import user_signed_up
from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.signals import user_logged_out
from django.db.models.signals import pre_delete


class StreamsConfig(AppConfig):
    name = "streams"
    verbose_name = "Credits"  # The admin shows nothing else of this app.

    def ready(self) -> None:
        from streams import drivers, tasks  # noqa: F401 (registers the Celery task)
        from streams.money import charges, credits
        from streams.trials import full_test, tiny_call

        drivers.register(tiny_call.TinyCallDriver)
        drivers.register(full_test.FullTestDriver)
        user_logged_out.connect(close_sockets)
        user_signed_up.connect(credits.welcome)
        pre_delete.connect(charges.settle_before_deletion, settings.AUTH_USER_MODEL)


def close_sockets(request: Any, user: Any, **kwargs: Any) -> None:
    from streams.live import messaging

    if user is not None:
        request.session.flush()  # Django does so only after this signal, too late for the sockets to see.
        messaging.recheck_sockets(user.pk)
