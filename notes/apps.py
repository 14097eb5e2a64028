from django.apps import AppConfig


class NotesConfig(AppConfig):
    name = "notes"

    def ready(self) -> None:
        from notes.importing import jobs
        from streams.engine import sweeper

        sweeper.every(1, jobs.read_waiting_imports)
        sweeper.every(3600, jobs.forget_old_imports)
