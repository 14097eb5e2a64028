from django.apps import AppConfig


class HomeConfig(AppConfig):
    name = "home"

    def ready(self) -> None:
        from accounts.storage import register
        from common import jobs
        from home import account_deletion, storage

        register(storage.shares)
        jobs.every(3600, "home.forget_expired", account_deletion.forget_expired)
        # The long rest keeps a string of deletions from occupying the database.
        jobs.register(account_deletion.REWRITE_JOB, jobs.Kind(account_deletion.rewrite_database, rest=500))
