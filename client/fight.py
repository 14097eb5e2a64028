"""`sparring fight`"""

from argparse import Namespace
from collections import Counter
from itertools import zip_longest

from client import inputs, terminal
from client.connecting import connect, sum_up
from client.failures import COULD_NOT_RUN, FELL_SHORT, Failure
from client.inputs import Upload
from client.replies import is_live, tell_omissions, waiting_for
from client.site import Export, Job, Site, Watcher

AT_WORK = {"ledger": "Drawing up the ledger", "panel": "The judges are reading", "memo": "Writing the memo"}
ENDINGS = {
    "stopped": "It was stopped.",
    "owner": "It was paused.",
    "your_turn": "It waits for your own turn.",
}
WHOLE = ("max_rounds", "decided")


def read_inputs(options: Namespace) -> tuple[str, list[Upload]]:
    return inputs.prompt_and_files(options.question, options.file, "question")


async def run(options: Namespace, question: str, files: list[Upload]) -> int:
    transcript, progress, job = terminal.Transcript(), terminal.Progress(), Job()
    body = {
        "topic": question,
        "fighters": fighters(options.model, options.position),
        "mode": options.mode,
        "max_rounds": options.rounds,
        "judge_model": options.judge,
        "memo": options.memo,
        "budget_usd": str(options.budget),
    }

    async def watch(fight: Export) -> None:
        if not options.json:
            transcript.show(_speeches(fight))
        if fight["busy"] and not transcript.open:
            progress.show(f"{stage_of(fight)} · {terminal.dollars(fight['cost_usd'])} so far")

    async with connect(options, [*options.model, *options.judge]) as site:
        exhibits = await site.upload(files)
        tell_omissions(exhibits)
        try:
            fight = await stage(site, job, body | {"files": [each["id"] for each in exhibits]}, watch)
            if options.json:
                terminal.write_json(fight)
            else:
                terminal.write(
                    outcome_of(fight) + (await memo_of(site, fight["id"]) if fight["memo"] else "")
                )
        finally:
            transcript.break_off()
            sum_up(site, job)
    shortfalls = shortfalls_of(fight, wants_memo=options.memo)
    for line in shortfalls:
        terminal.tell(line)
    has_speech = any(each["spoke"] for each in fight["fighters"])
    return COULD_NOT_RUN if not has_speech else FELL_SHORT if shortfalls else 0


def fighters(models: list[str], positions: list[str]) -> list[Export]:
    if len(positions) > len(models):
        raise Failure(f"There are {len(positions)} positions for {len(models)} fighters.")
    return [{"model": model, "position": position} for model, position in zip_longest(models, positions)]


async def stage(site: Site, job: Job, body: Export, watch: Watcher) -> Export:
    async def start() -> str:
        return f"fights/{(await site.post('fights', body | {'start': True}))['id']}"

    return await site.follow(job, start, watch)


async def memo_of(site: Site, fight_id: object) -> str:
    """As Markdown. A private site's links would lead nowhere once it has ended."""
    return (await site.get(f"fights/{fight_id}/memo", links=not site.is_private))["markdown"]


def stage_of(fight: Export) -> str:
    if fight["status"] != "finished":
        number = max((turn["round"] for turn in fight["turns"]), default=1)
        return f"Round {number}. {waiting_for(fight['turns'])}"
    going = [run["kind"] for run in fight["runs"] if run["status"] in ("queued", "running")]
    return next(filter(None, map(AT_WORK.get, going)), "Finishing")


def outcome_of(fight: Export) -> str:
    """What the referee and the panel made of it, in Markdown."""
    lines = []
    if any(card["deciding"] for card in fight["cards"]):
        lines += ["## The referee", f"{fight['winner']} won." if fight["winner"] else "It named no winner."]
    if verdict := fight["verdict"]:
        decision = f"{verdict['winner']} argued better ({verdict['agreement']})."
        votes = [f"- {each['model']}: {each['winner'] or each['vote']}" for each in verdict["judges"]]
        lines += ["## The verdict", decision if verdict["winner"] else "No winner.", "\n".join(votes)]
        lines.append(verdict["note"])
    return "".join(f"{line}\n\n" for line in lines)


def shortfalls_of(fight: Export, *, wants_memo: bool) -> list[str]:
    """Each way in which it did less than was asked."""
    details = {run["kind"]: run["detail"] or ENDINGS.get(run["reason"], "") for run in fight["runs"]}
    found = []
    if fight["stop_reason"] not in WHOLE:
        state = "is paused" if fight["status"] == "paused" else "ended early"
        errors = [turn["error"] for turn in fight["turns"] if turn["status"] == "failed"][-1:]
        causes = [details["fight"], *(each for each in errors if each not in details["fight"])]
        found.append(" ".join(filter(None, [f"The fight {state}.", *causes])))
    if fight["status"] == "finished":
        votes = [judge["vote"] for judge in (fight["verdict"] or {}).get("judges", [])]
        if "panel" in details and all(vote in ("failed", "unread") for vote in votes):
            found.append(f"No judge gave a verdict. {details['panel']}".strip())
        if wants_memo and not fight["memo"]:
            found.append(f"No memo was written. {details.get('memo', '')}".strip())
    return found


def _speeches(fight: Export) -> list[terminal.Passage]:
    attempts: Counter[tuple[int, str]] = Counter()
    speeches = []
    for turn in fight["turns"]:
        attempts[place := (turn["round"], turn["fighter"])] += 1
        heading = f"Round {turn['round']}: {turn['fighter']} ({turn['model']})"
        unfound = [f"Not in the exhibits: “{each['text']}”" for each in turn["quotes"] if not each["found"]]
        key = (*place, attempts[place])
        speeches.append(
            terminal.Passage(key, heading, turn["text"], not is_live(turn), turn["notes"] + unfound)
        )
    return speeches
