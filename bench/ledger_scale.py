"""What a large fight's ledger costs in processor time, and how large its pages are.

    python -m bench.ledger_scale

The reader is a stand-in that is never wrong. It runs in this process, so its time is counted too.
"""

import argparse
import json
import re
import time
from typing import Any

from bench.scratch import scratch_site

CLAIMS_A_TURN = 3
FILLER = "The rest of this speech is padding, so that it is as long as a real one. " * 16


def crowded_fight(owner: Any, fighters: int, rounds: int) -> Any:
    """Each turn makes three claims, and attacks one that its neighbour made in the round before."""
    from tests.support.transcripts import finished_fight

    def speech(number: int, seat: int) -> str:
        claims = " ".join(f"Claim {number}x{seat}x{each} is true." for each in range(CLAIMS_A_TURN))
        return f"{claims} I deny {number - 1}x{(seat + 1) % fighters}x0 flatly.\n\n{FILLER}"

    corners = [(f"Fighter {seat}", f"Side {seat}", "alpha") for seat in range(fighters)]
    turns = [{seat: speech(number, seat) for seat in range(fighters)} for number in range(1, rounds + 1)]
    return finished_fight(owner, turns, corners=corners, mode="free-for-all")


def flawless(prompt: str) -> str:
    turn = prompt.partition("The turn to read:")[2]
    earlier = {}
    for number, name in re.findall(r"Earlier claim (\d+).*\n> Claim (\w+)", prompt):
        denial = f"I deny {name} flatly."
        earlier[number] = {"quote": denial, "move": "attacks"} if denial in turn else {"move": "ignores"}
    new = [{"quote": each, "gist": each} for each in re.findall(r"Claim \w+ is true\.", turn)]
    return json.dumps({"earlier": earlier, "new": new}, separators=(",", ":"))


def measure(fighters: int, rounds: int) -> str:
    from django.test import Client

    from accounts.models import User
    from fights.ledger import actions
    from fights.public import publishing
    from providers.catalogue import choices
    from streams.engine import worker
    from tests.support.provider import Provider, Says

    provider, owner, client = (
        Provider(),
        User.objects.create_user(f"bench-{fighters}-{rounds}"),
        Client(SERVER_NAME="localhost"),
    )
    provider.default = lambda request: Says(flawless(request.body["messages"][-1]["content"]))
    client.force_login(owner)
    client.post("/providers/new/", {"vendor": "custom", "name": "local", "base_url": provider.url})
    fight = crowded_fight(owner, fighters, rounds)
    publishing.publish(fight)
    began = time.process_time()
    ledger = actions.begin(fight, choices.resolve(owner, "local/gamma"))
    worker.drive(ledger.run_id)
    cells = [fighters, rounds, ledger.claims.count(), ledger.claims.filter(fate="unclear").count()]
    cells.append(f"{time.process_time() - began:.1f} s")
    provider.close()
    visitor = Client(SERVER_NAME="localhost")
    for address in [f"{fight.get_absolute_url()}ledger/", fight.get_absolute_url()]:
        visitor.get(address)  # The first view renders the speeches, which a worker does in a real fight.
        began = time.process_time()
        size = len(visitor.get(address).content)
        cells.append(f"{size / 1e6:.2f} MB, {time.process_time() - began:.2f} s")
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fighters", type=int, default=12)
    parser.add_argument("--rounds", type=int, nargs="+", default=[10, 100])
    options = parser.parse_args()
    print("| Fighters | Rounds | Claims | Unclear | Reading it | The ledger's page | The fight's page |")
    print("|---|---|---|---|---|---|---|")
    with scratch_site():
        for rounds in options.rounds:
            print(measure(options.fighters, rounds), flush=True)


if __name__ == "__main__":
    main()
