"""How many labelled fates a model's ledger gets right.

    python -m bench.ledger --relay FOLDER      any model, which answers in files: see bench/relay.py
    python -m bench.ledger smollm2-360m        a built-in model

Each debate goes through the product's own worker. Its result is added to a file as soon as it is known, and
debates that are in the file are not read again, so the command can be stopped and repeated.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bench.relay import MODELS, relaying
from bench.scratch import scratch_site

DATA = Path(__file__).parent / "data"
FATES = ["dodged", "dropped", "conceded", "challenged", "defended", "untested"]
COLUMNS = ["labelled", "listed", "right", "wrongly"]
PATIENCE_SECONDS = 3600


@dataclass(frozen=True)
class Debate:
    topic: str
    turns: list[str]
    labels: list[list[Any]]

    @property
    def claims(self) -> Iterator[tuple[int, str, str]]:
        """The round, paragraph and fate of each."""
        for number, opening, fate, *_ in self.labels:
            (paragraph,) = (each for each in self.turns[number - 1].split("\n\n") if each.startswith(opening))
            yield number, paragraph, fate


def debates() -> list[Debate]:
    labels = yaml.safe_load((DATA / "ledger-labels.yaml").read_text())
    blocks = [block.partition("\n") for block in (DATA / "ledger.md").read_text().split("\n# ")[1:]]
    return [
        Debate(topic, [turn.strip() for turn in text.split("\n---\n")], labels[topic])
        for topic, _, text in blocks
    ]


def score(debate: Debate, claims: list[dict[str, Any]]) -> Counter[tuple[str, str]]:
    """A labelled claim is listed if a quote is from its paragraph. The first such quote gives its fate."""
    counts: Counter[tuple[str, str]] = Counter()
    unlabelled = list(claims)
    for number, paragraph, fate in debate.claims:
        counts[fate, "labelled"] += 1
        listed = [each for each in claims if each["round"] == number and each["quote"] in paragraph]
        unlabelled = [each for each in unlabelled if each not in listed]
        if listed:
            counts[fate, "listed"] += 1
            counts[listed[0]["fate"], "right" if listed[0]["fate"] == fate else "wrongly"] += 1
    counts.update((each["fate"], "unlabelled") for each in unlabelled)
    return counts


def read(unread: list[Debate], model: str, relay_url: str) -> Iterator[dict[str, Any]]:
    """Through a relay they are read side by side, so that a model can answer several requests at a time."""
    from django.test import Client

    from accounts.models import User
    from fights.ledger import actions, store
    from providers.catalogue import choices
    from streams.engine import worker
    from tests.support.transcripts import finished_fight

    owner, client = User.objects.create_user("bench"), Client(SERVER_NAME="localhost")
    if relay_url:
        client.force_login(owner)
        client.post("/providers/new/", {"vendor": "custom", "name": "relay", "base_url": relay_url})
        owner.connections.update(total_seconds=PATIENCE_SECONDS)
    choice = choices.resolve(owner, model)
    ledgers = [actions.begin(finished_fight(owner, each.turns, topic=each.topic), choice) for each in unread]
    with ThreadPoolExecutor(len(ledgers) if relay_url else 1) as pool:
        driven = {pool.submit(worker.drive, ledger.run_id): ledger for ledger in ledgers}
        for ledger in map(driven.__getitem__, as_completed(driven)):
            ledger.refresh_from_db()
            if ledger.run.reason != "done":
                print(f"A ledger did not finish ({ledger.run.reason}). {ledger.run.detail}")
                continue
            yield {
                "topic": ledger.fight.topic,
                "answers": list(ledger.readings.order_by("pk").values_list("reply__text", flat=True)),
                "garbled": ledger.readings.filter(result="garbled").count(),
                "discarded": sum(ledger.readings.values_list("discarded", flat=True)),
                "claims": [
                    {"round": claim.made.round, "quote": claim.made.quote.text, "fate": claim.fate}
                    for claim in store.histories(ledger.claims.all(), through=ledger.rounds_read)
                ],
            }


def report(results: dict[str, dict[str, Any]]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for debate in debates():
        if debate.topic in results:
            counts.update(score(debate, results[debate.topic]["claims"]))
    print("| Fate | Labelled | Listed | With this fate | Given it wrongly | Other claims given it |")
    print("|---|---|---|---|---|---|")
    for label, fates in [*((fate, [fate]) for fate in FATES), ("all", [*FATES, "unclear"])]:
        cells = [sum(counts[fate, column] for fate in fates) for column in [*COLUMNS, "unlabelled"]]
        print(f"| {label} | {' | '.join(map(str, cells))} |")
    totals = [f"{key}: {sum(each[key] for each in results.values())}" for key in ["discarded", "garbled"]]
    print(f"\n{len(results)} of {len(debates())} debates. {', '.join(totals)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    reader = parser.add_mutually_exclusive_group(required=True)
    reader.add_argument("model", nargs="?", help="a built-in model, such as smollm2-360m")
    reader.add_argument("--relay", type=Path, metavar="FOLDER", help="for the requests and their answers")
    parser.add_argument("--results", type=Path, help="by default a file in the temporary folder")
    parser.add_argument("--report", action="store_true", help="read nothing more; report what there is")
    options = parser.parse_args()
    name = options.model or options.relay.name
    path = options.results or Path(tempfile.gettempdir()) / f"ledger-fates-{name}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    results = {result["topic"]: result for result in map(json.loads, lines)}
    unread = [debate for debate in debates() if debate.topic not in results]
    if unread and not options.report:
        with scratch_site(), ExitStack() as stack:
            url = stack.enter_context(relaying(options.relay)) if options.relay else ""
            for result in read(unread, f"relay/{MODELS[0]}" if url else f"built-in/{name}", url):
                results[result["topic"]] = result
                with path.open("a") as file:
                    print(json.dumps(result), file=file)
    report(results)


if __name__ == "__main__":
    main()
