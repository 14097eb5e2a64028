"""For the sites that tests start, where every visitor comes from one address."""

import gc

from config.settings import *  # noqa: F403

ACCOUNT_RATE_LIMITS = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
gc.set_threshold(50_000)  # Collecting is a fifth of the time that starting and migrating take.
