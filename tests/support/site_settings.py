"""For the sites that tests start, where every visitor comes from one address."""

import gc

from config.settings import *  # noqa: F403
from config.settings import CELERY_BROKER_TRANSPORT_OPTIONS, SERVICE

ACCOUNT_RATE_LIMITS = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not SERVICE:
    CELERY_BROKER_TRANSPORT_OPTIONS["polling_interval"] = 0.1  # Several sites stand idle for most of a run.
gc.set_threshold(50_000)  # Collecting is a fifth of the time that starting and migrating take.
