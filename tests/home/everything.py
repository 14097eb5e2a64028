"""Makes one of each kind of thing, with a word of its own in each."""

from dataclasses import dataclass

from tests.api.support import Api, token_for
from tests.arena.promptsets.test_model_judge import verdict
from tests.arena.support import ChatPage
from tests.fights.exhibits.support import documents, upload
from tests.fights.ledger.debate import says
from tests.fights.memos.support import playing
from tests.fights.support import said_in, stage
from tests.home.links.support import share
from tests.support.provider import Says
from tests.support.runs import drive_all

MARK = "qxz"  # Every such word begins with it.
KINDS = "topic exhibit gist remark file prompt followup merged lineup branch row rubric token note"
WORDS = {kind: MARK + kind for kind in KINDS.split()}


@dataclass
class Everything:
    fight: str
    chat: ChatPage  # Blind, with a file, samples and a merge.
    threads: ChatPage
    prompt_set: str


def answer_anything(provider):
    playing(provider)
    debate = provider.default

    def respond(request):
        asked = said_in(request)
        if "You keep the ledger" in asked:
            return says(new=[(WORDS["gist"], "Tea is calm")])
        if "You are the judge of two answers" in asked:
            return verdict("tie")
        if "# Response 1" in asked:
            return Says(WORDS["merged"])
        return debate(request) if "Tea" in asked or "Coffee" in asked else Says("An answer.")

    provider.default = respond


def run_everything(owner, provider, connection="local", finish=lambda page: drive_all()):
    """`finish` is given the address of a page whose runs have just been started."""
    answer_anything(provider)
    alpha, beta, gamma = (f"{connection}/{name}" for name in ("alpha", "beta", "gamma"))

    sides = {"model": alpha, "position": "Tea"}, {"model": beta, "position": "Coffee"}
    extras = {"judge_model": gamma, "memo_model": gamma, "ledger_model": gamma}
    files = [*documents(), upload("more.txt", WORDS["exhibit"])]
    fight = stage(owner, *sides, topic=WORDS["topic"], max_rounds=2, files=files, **extras)
    fight.post("start")
    finish(fight.url)

    chat = ChatPage.start(owner, alpha)
    chat.arena(alpha, beta, blind="on", save_as=WORDS["lineup"])
    chat.post("send", prompt=WORDS["prompt"], samples=2, files=upload("a.txt", WORDS["file"]))
    finish(chat.address)
    chat.post("merge", model=gamma)
    finish(chat.address)

    threads = ChatPage.start(owner, alpha)
    threads.arena(alpha, beta, threads="on")
    for prompt in ["First.", WORDS["followup"]]:
        threads.post("send", prompt=prompt)
        finish(threads.address)

    fields = {
        "prompts": WORDS["row"],
        "model": [alpha, beta],
        "judge_model": gamma,
        "rubric": WORDS["rubric"],
    }
    prompt_set = owner.post("/prompt-sets/new/", fields).url
    assert owner.post(f"{prompt_set}start/").status_code == 302
    finish(prompt_set)
    return Everything(fight.url, chat, threads, prompt_set)


def keep_everything(owner, user, made):
    """What calls no model. Returns the branches' addresses and the links."""
    assert owner.post(f"{made.fight}memo/notes/", {"text": WORDS["remark"]}).status_code == 302
    made.threads.on_column("promote", 0)
    branches = [
        owner.post(f"{made.fight}branch/", {"round": 1}).url,
        made.threads.post("branch", number=2).url,
    ]
    owner.post(f"{branches[1]}settings/", {"title": WORDS["branch"]})
    api = Api(token_for(user))
    user.tokens.update(name=WORDS["token"])
    api.send("POST", "notes", {"title": "Plan", "text": WORDS["note"]}, Idempotency_Key="one")
    links = [share(owner, each) for each in [made.fight, made.chat.address, made.prompt_set, *branches]]
    return branches, links, api


def words_in(content):
    text = content if isinstance(content, str) else content.decode(errors="replace")
    return {kind for kind, word in WORDS.items() if word in text}
