from typing import Any

from django.contrib.staticfiles.management.commands import runserver

from config import startup


class Command(runserver.Command):
    help = "Django's development server, which has no sockets and no worker. Use `serve`."

    def run(self, **options: Any) -> None:
        startup.require_loopback_if_personal(self.addr)  # type: ignore[attr-defined]
        super().run(**options)
