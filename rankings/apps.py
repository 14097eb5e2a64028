from django.apps import AppConfig


class RankingsConfig(AppConfig):
    name = "rankings"

    def ready(self) -> None:
        from common import jobs
        from rankings import refits

        jobs.register(refits.PUBLIC_JOB, jobs.Kind(refits.refit_public, rest=refits.REST))
        jobs.register(refits.PERSONAL_JOB, jobs.Kind(refits.refit_personal, rest=refits.REST))
        jobs.register(refits.LEISURELY_JOB, jobs.Kind(refits.refit_personal, rest=refits.LONG_REST))
