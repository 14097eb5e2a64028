from django.apps import AppConfig


class CommonConfig(AppConfig):
    name = "common"

    def ready(self) -> None:
        from common import jobs, once

        jobs.every(600, "forget_used_keys", once.forget_expired)
