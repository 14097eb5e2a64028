from django.apps import AppConfig


class HomeConfig(AppConfig):
    name = "home"

    def ready(self) -> None:
        from home import departure
        from streams.engine import sweeper

        sweeper.every(3600, departure.forget_expired)
