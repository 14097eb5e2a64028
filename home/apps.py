from django.apps import AppConfig


class HomeConfig(AppConfig):
    name = "home"

    def ready(self) -> None:
        from home import account_deletion
        from streams.engine import sweeper

        sweeper.every(3600, account_deletion.forget_expired)
