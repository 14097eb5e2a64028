"""Ends a model's process when the site ends, even if the site is killed.

That process cannot see to it: the runtime holds Python's lock for as long as a model loads.
"""

import os
import signal
import sys
from contextlib import suppress

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the site.
    sys.stdin.read()  # The site writes nothing, so this returns when it has gone.
    with suppress(OSError):
        os.kill(int(sys.argv[1]), signal.SIGTERM)
