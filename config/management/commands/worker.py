import signal
import threading
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from common import usage
from config import database, processes, startup


class Command(BaseCommand):
    help = usage.HELP["worker"]

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.SERVICE:
            raise CommandError("A separate worker needs DATABASE_URL and REDIS_URL. `serve` has its own.")
        processes.set_limits()
        startup.require_forgetful_redis()
        database.migrate()
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        celery = processes.start_worker()
        processes.settle_in()
        self.stdout.write("The worker is ready (Ctrl-C stops it)")
        self.stdout.flush()
        while celery.is_alive() and not stopping.wait(1):
            pass
        processes.hand_over_and_exit(0 if stopping.is_set() else 1)
