"""`python -m tests.releases.make 0.2` saves a data folder made by this checkout, for later releases to open.

Its passwords, token and server keys are test values, and guard nothing.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.releases.contents import fill
from tests.support.provider import Provider
from tests.support.site import Script, Site

HERE = Path(__file__).parent
USERNAME = "keeper"
REAL_SETTINGS = {"DJANGO_SETTINGS_MODULE": "config.settings"}
# Sentences that the site words anew at each reading, and so are no part of what is stored.
WORDED = {
    *["note", "notes", "headline", "conclusion", "summary", "explanation", "doubts", "dropped_because"],
    *["pause_detail", "check_reason", "url"],
}


def stored_part(export):
    if isinstance(export, dict):
        return {name: stored_part(value) for name, value in export.items() if name not in WORDED}
    return list(map(stored_part, export)) if isinstance(export, list) else export


def write_json(path, content):
    path.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n")


def main(version):
    provider = Provider()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Site(Path(scratch), **REAL_SETTINGS) as site,
    ):
        user = Script(site.url).sign_up(USERNAME)
        addresses, named = fill(user, provider)
        exports = {address: stored_part(user.export(address)) for address in addresses}
        site.web.terminate()
        site.web.wait()
        source, folder = Path(scratch) / "data", HERE / version / "data"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with closing(sqlite3.connect(source / "sparring.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(folder / "sparring.sqlite3")])
        for name in ["secret_key", "sparring_vault_key"]:
            shutil.copy(source / name, folder)
    write_json(HERE / version / "exports.json", exports)
    write_json(HERE / version / "named.json", named)


if __name__ == "__main__":
    main(sys.argv[1])
