"""For the test process itself, which must never touch a real data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["SPARRING_DATA_DIR"] = tempfile.mkdtemp(prefix="sparring-tests-")
atexit.register(shutil.rmtree, os.environ["SPARRING_DATA_DIR"], ignore_errors=True)

from config.settings import *  # noqa: F403
from config.settings import DATA_DIR, DATABASES, SERVICE

# Every test clears the cache, and not every test has a database.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or every test client would first list all the static files.
if SERVICE:
    DATABASES["default"]["TEST"] = {"TEMPLATE": os.environ.get("SPARRING_TEST_TEMPLATE")}
else:
    # A file, because the worker's threads have connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
