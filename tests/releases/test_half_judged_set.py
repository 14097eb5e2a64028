"""A prompt set that release 0.1 left half run and half judged opens whole, and carries on."""

import re
import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest

from tests.releases.make import HERE, REAL_SETTINGS, USERNAME
from tests.support.forms import PASSWORD
from tests.support.site import Script, Site

SET, ROOM, RUN = (uuid.uuid4() for _ in range(3))
NOW = "2026-01-01 12:00:00"
# Each prompt, its key, and what the two models said. The owner preferred the first answer to the first.
STORED = [("One?", "", ["Tea.", "Coffee."]), ("Two?", "", ["Tea.", "Milk."]), ("Half?", "0.5", ["0.50", "5"])]
UNASKED = ("Four?", "", [])


def store_set(database, base_url):
    def add(table, like=None, **fields):
        row = (
            dict(database.execute(f"SELECT * FROM {table} WHERE {like}").fetchone()) if like else {}
        ) | fields
        names = ", ".join(f'"{name}"' for name in row)
        return database.execute(
            f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        ).lastrowid

    database.row_factory = sqlite3.Row
    [owner], connection = database.execute("SELECT owner_id FROM notes_note").fetchone(), uuid.uuid4().hex
    keyless = {"name": "local", "base_url": base_url, "credential_id": None, "uses_key": 0}
    add("providers_connection", "name = 'keyed'", id=connection, **keyless)
    add("streams_room", id=ROOM.hex, owner_id=owner)
    ended = {"status": "finished", "reason": "stopped", "spent_nanos": 0}
    add("streams_run", "kind = 'chat'", id=RUN.hex, room_id=ROOM.hex, kind="prompt_set", exclusive=1, **ended)
    about = {"title": "Drinks", "system_prompt": "", "budget_nanos": 10**9, "is_revealed": 0, "is_ranked": 1}
    add("arena_promptset", id=SET.hex, owner_id=owner, room_id=ROOM.hex, created_at=NOW, **about)
    route = {"connection_id": connection, "connection_name": "local", "vendor": "custom"}
    entrants = {
        model: add("arena_entrant", prompt_set_id=SET.hex, model_id=model, **route)
        for model in ["alpha", "beta"]
    }
    for number, (text, expected, answers) in enumerate([*STORED, UNASKED], 1):
        judged = {"judged_at": NOW if number == 1 else None, "judged_blind": number == 1}
        prompt = add(
            "arena_setprompt",
            prompt_set_id=SET.hex,
            number=number,
            text=text,
            expected=expected,
            match="contains",
            **judged,
        )
        for (model, entrant), said in zip(entrants.items(), answers, strict=False):
            reply, preferred = uuid.uuid4().hex, model == "alpha" if number == 1 else None
            add(
                "streams_reply",
                f"model_id = '{model}'",
                id=reply,
                run_id=RUN.hex,
                text=said,
                html="",
                concealed=number == 2,
                **route,
            )
            add(
                "arena_answer",
                id=uuid.uuid4().hex,
                prompt_id=prompt,
                entrant_id=entrant,
                reply_id=reply,
                preferred=preferred,
            )
    database.commit()


@pytest.mark.slow
@pytest.mark.once
def test_it_opens_whole_and_carries_on(tmp_path, provider):
    data, address = shutil.copytree(HERE / "0.1" / "data", tmp_path / "data"), f"/prompt-sets/{SET}/"
    with closing(sqlite3.connect(data / "sparring.sqlite3")) as database:
        store_set(database, provider.url)

    with Site(tmp_path, **REAL_SETTINGS) as site:
        user = Script(site.url)
        user.post("/accounts/login/", {"login": USERNAME, "password": PASSWORD})

        def results():
            lines = user.export(address)["lines"]
            return [
                {each["text"]: (each["model"], each["result"]) for each in line["answers"]} for line in lines
            ]

        assert "Resume" in user.get(address).text
        assert results() == [
            {"Tea.": ("local/alpha", "won"), "Coffee.": ("local/beta", "lost")},
            {"Tea.": (None, None), "Milk.": (None, None)},
            {"0.50": ("local/alpha", "correct"), "5": ("local/beta", "wrong")},
            {},
        ]
        shown = re.findall(r'name="shown" value="([^"]+)"', user.get(f"{address}2/judge/").text)
        user.post(f"{address}2/judge/", {"shown": shown, "best": "tie"})
        assert results()[1]["Milk."] == ("local/beta", "tie")

        user.post(f"{address}resume/")
        user.wait_for(address, "finished")
        assert [each["answers"] for each in user.export(address)["entries"]] == [4, 4]
        assert [each.body["messages"][-1]["content"] for each in provider.requests] == ["Four?"] * 2

    assert "Traceback" not in site.log.read_text()
