import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    settings_module = os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        # Django would put this error off and then report an unknown command in its place.
        import_module(settings_module)
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:  # Before `serve` has put its own handler in place.
        sys.exit(130)
