"""What config/settings.py makes of an environment."""

import os
import runpy
from unittest import mock

from tests.support.site import ROOT, clean_environment

# The rest would have to be set before Django starts.
CHANGEABLE = ("ACCOUNT_", "ALLAUTH_", "SECURE_", "RUNS_", "MAIL", "SIGN_UP", "PERSONAL", "STORAGE_")


def settings_from(**variables):
    environment = clean_environment(**{"SPARRING_DATA_DIR": os.environ["SPARRING_DATA_DIR"], **variables})
    with mock.patch.dict(os.environ, environment, clear=True):
        return runpy.run_path(str(ROOT / "config" / "settings.py"))


def configure(settings, **variables):
    """Give this process, through pytest-django's `settings`, the accounts and limits of such a site."""
    for name, value in settings_from(**variables).items():
        if name.startswith(CHANGEABLE):
            setattr(settings, name, value)
