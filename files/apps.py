from django.apps import AppConfig


class FilesConfig(AppConfig):
    name = "files"

    def ready(self) -> None:
        from common import jobs
        from files import store

        jobs.every(3600, "files.sweep", store.sweep)
