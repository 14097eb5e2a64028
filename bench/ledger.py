"""How many planted fates a built-in model's ledger finds, and how many it makes up.

    python -m bench.ledger smollm2-360m

Each debate goes through the product's own worker. Its result is added to a file as soon as it is known, and
debates that are in the file are not read again, so the command can be stopped and repeated.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.scratch import scratch_site

DEBATES = Path(__file__).parent / "data" / "ledger.md"
PLANTED = re.compile(r"\[(\w+)\|(.+?)\]")
FATES = ["dodged", "conceded", "dropped", "answered", "held"]


@dataclass(frozen=True)
class Debate:
    topic: str
    marked_turns: list[str]

    @property
    def turns(self) -> list[str]:
        return [PLANTED.sub(r"\2", turn) for turn in self.marked_turns]

    @property
    def planted(self) -> list[tuple[int, str, str]]:
        """The round, fate and words of each claim."""
        turns = enumerate(self.marked_turns, 1)
        return [(number, fate, words) for number, turn in turns for fate, words in PLANTED.findall(turn)]


def debates() -> list[Debate]:
    blocks = [block.strip().splitlines() for block in DEBATES.read_text().split("\n# ")[1:]]
    return [Debate(topic, turns) for topic, *turns in blocks]


def score(debate: Debate, claims: list[dict[str, Any]]) -> Counter[tuple[str, str]]:
    """A claim is right if it quotes a planted claim, in its round, and gives it the planted fate."""
    counts = Counter((fate, "planted") for _, fate, _ in debate.planted)
    counts.update((claim["fate"], "reported") for claim in claims)
    for number, fate, words in debate.planted:
        quotes = [claim["quote"] for claim in claims if (claim["round"], claim["fate"]) == (number, fate)]
        counts[fate, "right"] += any(quote in words or words in quote for quote in quotes)
    return counts


def read(debate: Debate, model: str) -> dict[str, Any]:
    from accounts.models import User
    from fights.ledger import actions, store
    from providers.catalogue import choices
    from streams.engine import worker
    from tests.support.transcripts import finished_fight

    owner, _ = User.objects.get_or_create(username="bench")
    fight = finished_fight(owner, debate.turns, topic=debate.topic)
    began = time.monotonic()
    ledger = actions.begin(fight, choices.resolve(owner, f"built-in/{model}"))
    worker.drive(ledger.run_id)
    ledger.run.refresh_from_db()
    if ledger.run.reason != "done":
        raise SystemExit(f"The ledger did not finish ({ledger.run.reason}). {ledger.run.detail}")
    return {
        "topic": debate.topic,
        "seconds": round(time.monotonic() - began),
        "answers": list(ledger.readings.order_by("pk").values_list("reply__text", flat=True)),
        "garbled": ledger.readings.filter(result="garbled").count(),
        "discarded": sum(ledger.readings.values_list("discarded", flat=True)),
        "claims": [
            {"round": claim.made.round, "quote": claim.made.quote.text, "fate": claim.fate}
            for claim in store.claims_of(ledger, through=ledger.last_round)
        ],
    }


def report(results: dict[str, dict[str, Any]]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for debate in debates():
        if debate.topic in results:
            counts.update(score(debate, results[debate.topic]["claims"]))
    print("| Fate | Planted | Reported | Right | Precision | Recall |\n|---|---|---|---|---|---|")
    for label, fates in [*((fate, [fate]) for fate in FATES), ("all", FATES)]:
        planted, reported, right = (
            sum(counts[fate, column] for fate in fates) for column in ["planted", "reported", "right"]
        )
        precision, recall = (f"{right / whole:.0%}" if whole else "–" for whole in [reported, planted])
        print(f"| {label} | {planted} | {reported} | {right} | {precision} | {recall} |")
    totals = [
        f"{key}: {sum(each[key] for each in results.values())}" for key in ["discarded", "garbled", "seconds"]
    ]
    print(f"\n{len(results)} of {len(debates())} debates. {', '.join(totals)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", help="a built-in model, such as smollm2-360m")
    parser.add_argument("--results", type=Path, help="by default ledger-MODEL.jsonl in the temporary folder")
    parser.add_argument("--report", action="store_true", help="read nothing more; report what there is")
    options = parser.parse_args()
    path = options.results or Path(tempfile.gettempdir()) / f"ledger-{options.model}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    results = {result["topic"]: result for result in map(json.loads, lines)}
    if not options.report:
        with scratch_site():
            for debate in debates():
                if debate.topic not in results:
                    results[debate.topic] = read(debate, options.model)
                    with path.open("a") as file:
                        print(json.dumps(results[debate.topic]), file=file)
    report(results)


if __name__ == "__main__":
    main()
