"""One of every kind of thing, made through the site's own forms."""

import io
import json
import re
import threading

from PIL import Image

from tests.fights.ledger import debate
from tests.support.forms import API_KEY, fight_form
from tests.support.provider import Says
from tests.support.waiting import wait_until

FIGHTERS = {"duel": 2, "refereed": 2, "free-for-all": 3, "relay": 3, "tournament": 3, "hot-seat": 3}
CARD = {"speaker_a": {"reason": "Gave evidence.", "score": 7}, "speaker_b": {"reason": "Thin.", "score": 4}}
PAIR = ["local/alpha", "local/beta"]
FILE = ("kettle.md", b"# Kettle\n\nIt boils in 90 seconds.\n")
LINE_UP = "Two tasters"


def fill(user, provider):
    """Returns the addresses of all that has an export, and whatever else a test needs to find, by name."""
    provider.default = lambda request: Says(
        json.dumps(CARD)
        if request.body["model"] == "delta"
        else f"Point {len(provider.requests)}: café, 茶, 🍵."
    )
    user.create_vault()
    user.connect(provider, "keyed", api_key=API_KEY)
    user.post("/memory/", {"text": "Drinks tea."})
    user.post("/notes/import/", files={"files": ("Brewing.md", "Steep oolong for three minutes.")})
    named = {
        "connection": user.connect(provider),
        "token": user.make_token("read"),
        "file": user.post("/files/new/", files={"file": FILE}),
    }
    exported = [*fight_in_every_mode(user), chat_with_a_picture(user)]
    threads = merged_threads(user, named["file"])
    named |= {"samples": sampled_line_up(user), "paused fight": paused_fight(user, provider)}
    exported += [threads, named["samples"], named["paused fight"], fight_with_a_ledger(user, provider)]
    decision = fight_with_a_memo(user, provider)
    named["half-judged set"] = half_judged_set(user, provider)
    shared = [decision, threads, named["half-judged set"]]
    exported += [decision, named["half-judged set"], *(user.post(f"{each}share/") for each in shared)]
    exported += [
        user.post(f"{decision}branch/", {"round": 1}),
        user.post(f"{exported[len(FIGHTERS)]}branch/", {"number": 2}),
    ]
    return exported, named


def fight_in_every_mode(user):
    fights = []
    for mode, count in FIGHTERS.items():
        fighters = [{"model": "keyed/paid", "max_tokens": 50}, "keyed/alpha", "keyed/beta"][:count]
        fights.append(
            user.start_fight(*fighters, mode=mode, max_rounds=2, budget_usd=50, referee_model="keyed/delta")
        )
        user.wait_for(fights[-1], "finished")
    user.post(f"{fights[0]}publish/")
    user.post(f"{fights[0]}vote/", {"fighter": "draw"})
    return fights


def paused_fight(user, provider):
    gate = threading.Event()
    provider.script("alpha", Says("Said before the pause.", gate=gate))
    fight = user.start_fight(max_rounds=2)
    wait_until(lambda: "before the" in str(user.export(fight)))
    user.post(f"{fight}pause/")
    gate.set()
    user.wait_for(fight, "paused")
    return fight


def fight_with_a_ledger(user, provider):
    provider.script("alpha", *map(Says, debate.TURNS[::2]))
    provider.script("beta", *map(Says, debate.TURNS[1::2]))
    provider.script("gamma", *debate.ANSWERS)
    fight = user.start_fight(topic="Ban cars from the centre.", max_rounds=4)
    user.wait_for(fight, "finished")
    user.post(f"{fight}ledger/", {"model": "local/gamma"})
    wait_until(lambda: (user.export(fight)["ledger"] or {}).get("rounds_read") == 4)
    return fight


def fight_with_a_memo(user, provider):
    """It has exhibits and a panel too."""
    provider.script("alpha", Says("Tea is quick. It “boils in 90 seconds” [1]."))
    provider.script("beta", Says("Coffee wakes the whole team."))
    provider.script("delta", *(Says(json.dumps(CARD | {"winner": "A"})) for _ in range(2)))
    point = {"speaker": "A", "source": "Exhibit 1", "quote": "boils in 90 seconds", "point": "It is quick."}
    empty = {section: [] for section in ["conceded", "unanswered", "would_change", "check_next"]}
    provider.script("gamma", Says(json.dumps({"reasons": [point]} | empty)))
    form = fight_form(max_rounds=2, judge_model="local/delta", memo_model="local/gamma")
    fight = user.post("/fights/new/", form, files={"files": FILE})
    user.post(f"{fight}start/")
    wait_until(lambda: user.export(fight)["memo"])
    user.post(f"{fight}memo/notes/", {"text": "Ask the team."})
    return fight


def chat_with_a_picture(user):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(picture, "PNG")
    chat = user.post("/chats/new/", {"model": "keyed/alpha"})
    user.post(
        f"{chat}send/", {"prompt": "How long for oolong?"}, files={"images": ("cup.png", picture.getvalue())}
    )
    user.post(f"{chat}arena/", {"model": ["keyed/alpha", "keyed/beta"]})
    user.post(f"{chat}send/", {"prompt": "And green?"})
    user.post(f"{chat}promote/", {"column": answered_columns(user, chat, 2)[1]["id"]})
    return chat


def merged_threads(user, file):
    chat = user.post("/chats/new/arena/", {"model": PAIR, "threads": "on"})
    user.post(f"{chat}send/", {"prompt": "Is this kettle quick?", "stored": file.split("/")[2]})
    answered_columns(user, chat, 2)
    user.post(f"{chat}send/", {"prompt": "And quiet?"})
    answered_columns(user, chat, 2)
    user.post(f"{chat}merge/", {"model": "local/gamma"})
    answered_columns(user, chat, 3)
    return chat


def sampled_line_up(user):
    chat = user.post("/chats/new/arena/", {"model": PAIR, "temperature": [0.2, 0.9], "save_as": LINE_UP})
    user.post(f"{chat}send/", {"prompt": "Name a tea.", "samples": 2, "check": "json"})
    answered_columns(user, chat, 2)
    return chat


def answered_columns(user, chat, count):
    def answered():
        columns = user.export(chat)["columns"]
        replies = [reply for column in columns for reply in [column, *column["samples"]]]
        return len(columns) == count and all(reply["status"] == "done" for reply in replies) and columns

    return wait_until(answered)


def half_judged_set(user, provider):
    """A model has graded all of it, and its owner half."""

    def respond(request):
        mark = {"reason": "So it is.", "score": 5}
        winner = "A" if request.text.find("Lima") < request.text.find("Quito") else "B"
        verdict = json.dumps({"answer_a": mark, "answer_b": mark, "winner": winner})
        return Says({"alpha": "Lima.", "beta": "Quito.", "delta": verdict}[request.body["model"]])

    provider.default = respond
    fields = {"prompts": "One?\nTwo?\nThree?\nFour?", "model": PAIR, "judge_model": "local/delta"}
    address = user.post("/prompt-sets/new/", fields)
    user.post(f"{address}start/")
    wait_until(lambda: user.wait_for(address, "finished")["judge"]["judged"] == 4)
    judge_next(user, address)
    judge_next(user, address)
    return address


def judge_next(user, address):
    page = user.get(f"{address}judge/").headers["location"]
    shown = re.findall(r'name="shown" value="([^"]+)"', user.get(page).text)
    user.post(page, {"shown": shown, "best": shown[0]})
