from django.apps import AppConfig


class NotesConfig(AppConfig):
    name = "notes"

    def ready(self) -> None:
        from common import jobs
        from notes import fulltext
        from notes.importing import imports

        jobs.register(imports.JOB, jobs.Kind(imports.take_turn, give_up=imports.refuse_next_file))
        jobs.register(fulltext.PURGE_JOB, jobs.Kind(fulltext.purge_files, rest=20))
        jobs.every(3600, "notes.forget_old_imports", imports.forget_old_imports)
