"""How long a million votes take to refit, and how often the 95% intervals hold the truth."""

import math
import random
import time
import uuid

from bench.measuring import report
from bench.scratch import scratch_site

FIGHTS, VOTES_EACH, TURNS_EACH, MODELS, VOTERS = 50_000, 20, 4, 200, 20_000
SPEECH = "An argument of about the usual length. " * 25


def insert(template, rows):
    """Each row is the template with some fields changed. bulk_create would take minutes over a million."""
    from django.db import connection

    fields = template._meta.concrete_fields
    usual = {
        each.attname: each.get_db_prep_save(each.pre_save(template, True), connection) for each in fields
    }
    columns = ", ".join(connection.ops.quote_name(each.column) for each in fields)
    statement = (
        f"INSERT INTO {template._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    with connection.cursor() as cursor:
        cursor.executemany(statement, (tuple((usual | row).values()) for row in rows))


def fill(dice):
    from django.db import connection, transaction
    from django.utils import timezone

    from accounts.models import User
    from fights.models import Attempt, Fight, Fighter, Turn, Vote
    from streams.models import Reply, Room, Run

    def keys(count):
        return [uuid.UUID(int=dice.getrandbits(128)).hex for _ in range(count)]

    users, fights, replies = keys(VOTERS), keys(FIGHTS), keys(FIGHTS * TURNS_EACH)
    owners = {fight: dice.choice(users) for fight in fights}
    strengths = [dice.gauss(0, 0.7) for _ in range(MODELS)]
    models = [model for _ in fights for model in dice.sample(range(MODELS), 2)]
    turns = [(turn, *divmod(turn, TURNS_EACH)) for turn in range(len(replies))]

    def votes():
        for number, fight in enumerate(fights):
            chance = 1 / (1 + math.exp(strengths[models[2 * number + 1]] - strengths[models[2 * number]]))
            for voter in dice.sample(users, VOTES_EACH):
                fighter = None if dice.random() < 0.1 else 2 * number + (dice.random() > chance)
                yield {"fight_id": fight, "voter_id": voter, "fighter_id": fighter}

    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size = -600000")
    with transaction.atomic():
        insert(
            User(), ({"id": key, "username": key, "is_active": n % 100 > 0} for n, key in enumerate(users))
        )
        insert(Room(), ({"id": key, "owner_id": owners[key]} for key in fights))
        insert(
            Run(kind="fight", status="finished"),
            ({"id": key, "room_id": key, "owner_id": owners[key]} for key in fights),
        )
        insert(
            Fight(mode="duel", max_rounds=TURNS_EACH, published_at=timezone.now()),
            ({"id": key, "room_id": key, "run_id": key, "owner_id": owners[key]} for key in fights),
        )
        insert(
            Fighter(vendor="openai", max_tokens=1),
            (
                {"id": n, "fight_id": fights[n // 2], "seat": n % 2, "name": f"F{n}", "model_id": f"m{model}"}
                for n, model in enumerate(models)
            ),
        )
        insert(
            Reply(status="done", text=SPEECH),
            ({"id": replies[turn], "run_id": fights[n]} for turn, n, _ in turns),
        )
        insert(
            Turn(),
            (
                {"id": turn, "fight_id": fights[n], "round": place + 1, "fighter_id": 2 * n + place % 2}
                for turn, n, place in turns
            ),
        )
        insert(
            Attempt(), ({"id": turn, "turn_id": turn, "reply_id": key} for turn, key in enumerate(replies))
        )
        insert(Vote(), (vote | {"id": n} for n, vote in enumerate(votes())))
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have, over the site's life.
    connection.close()  # And with it the large cache, which was only for filling.


def refit():
    from django.db import connection
    from django.test import Client

    from rankings import refits
    from rankings.models import Leaderboard

    fill(random.Random(1))
    print(
        f"{FIGHTS * VOTES_EACH:,} votes on {FIGHTS:,} fights between {MODELS} models, on {connection.vendor}"
    )
    began, cpu = time.perf_counter(), time.process_time()
    refits.refit_public("")
    seconds = time.perf_counter() - began
    report("refit, from rows to stored board, s", f"{seconds:.1f}", "under 10", seconds < 10)
    report("of which this process's CPU, s", f"{time.process_time() - cpu:.1f}")
    report("votes rated", f"{Leaderboard.objects.get().standings().votes:,}")
    times = []
    for _ in range(5):
        began = time.perf_counter()
        assert "m199" in Client(SERVER_NAME="localhost").get("/leaderboard/").text
        times.append(time.perf_counter() - began)
    report("the page, median ms", round(1000 * sorted(times)[2]))


def coverage(picks, columns, boards=200, models=8):
    """The share of intervals that hold the true rating, over simulated leaderboards."""
    from rankings.contests import Contests
    from rankings.standings import CENTRE, POINTS, rate

    dice, held = random.Random(1), []
    for _ in range(boards):
        truth, tally = {f"m{number}": dice.gauss(0, 0.7) for number in range(models)}, Contests()
        for _ in range(picks):
            names = dice.sample(list(truth), columns)
            (winner,) = dice.choices(names, [math.exp(truth[name]) for name in names])
            tally.add([(name, int(name == winner)) for name in names])
        weights = {name: sum(won for pair, won in tally.wins.items() if name in pair) for name in truth}
        centre = sum(truth[name] * weights[name] for name in truth) / sum(weights.values())
        held += [
            row.low <= CENTRE + POINTS * (truth[row.model] - centre) <= row.high for row in rate(tally).rows
        ]
    report(f"{picks} picks among {columns}", f"{sum(held) / len(held):.1%}")


if __name__ == "__main__":
    with scratch_site():
        print("Intervals that hold the true rating")
        for picks, columns in [(20, 2), (500, 2), (20, 4), (500, 4)]:
            coverage(picks, columns)
        refit()
