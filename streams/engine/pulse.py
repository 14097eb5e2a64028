"""Every process writes to the database every two seconds, so that an outage leaves a gap.

A lease that lapsed in such a gap says nothing about its holder; see `RunQuerySet.unheld`.
"""

import logging
import threading
import time

from django.db.models import Case, F, When
from django.db.models.functions import Now

from common.database import DATABASE_AWAY, note_full_disk, run_and_release
from streams.models import Pulse
from streams.models.runs import LEASE, PULSE_GAP

logger = logging.getLogger(__name__)

PULSE_SECONDS = 2


def start() -> None:
    threading.Thread(target=_beat_forever, name="pulse", daemon=True).start()


def beat() -> None:
    after_gap = When(seen_at__lt=Now() - PULSE_GAP, then=Now() + LEASE)
    if not Pulse.objects.update(seen_at=Now(), grace_until=Case(after_gap, default=F("grace_until"))):
        Pulse.objects.bulk_create([Pulse(pk=1, seen_at=Now(), grace_until=Now())], ignore_conflicts=True)


def forget() -> None:
    """For a process that knows that it is the only one, so that no holder can come back."""
    Pulse.objects.all().delete()


def _beat_forever() -> None:
    while True:
        try:
            run_and_release(beat)
        except DATABASE_AWAY as error:
            if note_full_disk(error):
                logger.error("The database's disk is full")
        except Exception:
            logger.exception("The pulse failed")
        time.sleep(PULSE_SECONDS)
