from django.apps import AppConfig


class RankingsConfig(AppConfig):
    name = "rankings"

    def ready(self) -> None:
        from rankings import changes, refits  # noqa: F401 (changes connects its receivers)
        from streams.engine import sweeper

        sweeper.every(refits.LOOK_SECONDS, refits.refit_stale)
