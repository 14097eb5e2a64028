"""`python -m tests.releases.make 0.2` saves a data folder made by this checkout, for later releases to open.

Its passwords and server keys are test values, and guard nothing.
"""

import io
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image

from tests.support.forms import API_KEY
from tests.support.provider import Provider, Says
from tests.support.site import Script, Site
from tests.support.waiting import wait_until

HERE = Path(__file__).parent
USERNAME = "keeper"
REAL_SETTINGS = {"DJANGO_SETTINGS_MODULE": "config.settings"}
FIGHTERS = {"duel": 2, "refereed": 2, "free-for-all": 3, "relay": 3, "tournament": 3, "hot-seat": 3}
CARD = {"speaker_a": {"reason": "Gave evidence.", "score": 7}, "speaker_b": {"reason": "Thin.", "score": 4}}


def fill(user, provider):
    """Returns the addresses whose content is to be kept."""
    provider.default = lambda request: Says(
        json.dumps(CARD)
        if request.body["model"] == "delta"
        else f"Point {len(provider.requests)}: café, 茶, 🍵."
    )
    user.create_vault()
    user.connect(provider, "keyed", api_key=API_KEY)
    fights = []
    for mode, count in FIGHTERS.items():
        fighters = [{"model": "keyed/paid", "max_tokens": 50}, "keyed/alpha", "keyed/beta"][:count]
        fights.append(
            user.start_fight(*fighters, mode=mode, max_rounds=2, budget_usd=50, referee_model="keyed/delta")
        )
        user.wait_for(fights[-1], "finished")
    user.post(f"{fights[0]}publish/")
    user.post(f"{fights[0]}vote/", {"fighter": "draw"})

    user.post("/memory/", {"text": "Drinks tea."})
    user.post("/notes/import/", files={"files": ("Brewing.md", "Steep oolong for three minutes.")})
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(picture, "PNG")
    chat = user.post("/chats/new/", {"model": "keyed/alpha"})
    user.post(
        f"{chat}send/", {"prompt": "How long for oolong?"}, files={"images": ("cup.png", picture.getvalue())}
    )
    user.post(f"{chat}arena/", {"model": ["keyed/alpha", "keyed/beta"]})
    user.post(f"{chat}send/", {"prompt": "And green?"})
    wait_until(lambda: [column["status"] for column in user.export(chat)["columns"]] == ["done", "done"])
    user.post(f"{chat}promote/", {"column": user.export(chat)["columns"][1]["id"]})
    return [*fights, chat]


def main(version):
    provider = Provider()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Site(Path(scratch), first_start=True, **REAL_SETTINGS) as site,
    ):
        user = Script(site.url).sign_up(USERNAME)
        exports = {address: user.export(address) for address in fill(user, provider)}
        site.web.terminate()
        site.web.wait()
        source, folder = Path(scratch) / "data", HERE / version / "data"
        folder.mkdir(parents=True)
        with closing(sqlite3.connect(source / "sparring.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(folder / "sparring.sqlite3")])
        for name in ["secret_key", "sparring_vault_key"]:
            shutil.copy(source / name, folder)
    (HERE / version / "exports.json").write_text(json.dumps(exports, ensure_ascii=False, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
