import json
import signal

import pytest

from tests.client.support import QUEUE, SIDES, arguing
from tests.support.forms import API_KEY
from tests.support.provider import Says, hangs, refuses
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

TWO = ["-m", "local/alpha", "-m", "local/beta"]


def test_compare_prints_plain_answers_or_the_export(shell, account, provider):
    (shell.folder / "queue.txt").write_bytes(QUEUE.encode("utf-16"))
    provider.script("alpha", Says("Wipe \x1b[2J it.", finish="length"))
    provider.script("beta", Says("Café."), refuses(401, "No such key."))

    plain = shell.run("compare", *TWO, "--file", "queue.txt", piped="How many jobs?\n")
    export = shell.run("compare", "Again.", *TWO, "--file", "-", "--json", piped="A piped diff.")

    assert plain.returncode == 0, plain.stderr
    assert "## local/alpha\n\nWipe \ufffd[2J it.\n[It reached its token limit here.]" in plain.stdout
    assert "## local/beta\n\nCafé." in plain.stdout
    assert all("How many jobs?" in each.text and QUEUE in each.text for each in provider.requests[:2])
    chat = json.loads(export.stdout)
    assert account.export(f"/chats/{chat['id']}/").items() <= chat.items()
    assert "A piped diff." in provider.requests[-1].text
    assert (export.returncode, "No such key." in export.stderr) == (1, True)


def test_a_fight_ends_in_a_memo(shell, provider):
    arguing(provider)
    (shell.folder / "queue.txt").write_text(QUEUE)
    options = ["--file", "queue.txt", "--rounds", "2", "--judge", "local/gamma", "--memo"]

    done = shell.run("fight", "Tea or coffee?", *TWO, *SIDES, *options)

    assert done.returncode == 0, done.stderr
    headings = [line for line in done.stdout.splitlines() if line.startswith(("# ", "## R", "## The v"))]
    assert headings[:4] == [
        "## Round 1: Red (local/alpha)",
        "## Round 2: Blue (local/beta)",
        "## The verdict",
        "# What survived: Tea or coffee?",
    ]
    assert "[Not in the exhibits: “99.9% of jobs failed”]" in done.stdout
    assert done.stderr.startswith(f"Spent $0.00. {shell.environment['SPARRING_URL']}/fights/")


@pytest.mark.parametrize(("command", "number"), [("fight", signal.SIGINT), ("compare", signal.SIGTERM)])
def test_text_appears_as_it_arrives_and_a_signal_stops_the_spending(shell, provider, command, number):
    provider.default = lambda request: hangs("The first words")

    with shell.in_a_terminal(command, "Why?", *TWO) as screen:
        screen.wait_for("The first words")
        screen.process.send_signal(number)

        assert screen.process.wait(60) == 128 + number
        assert "Spent $0.00" in screen.text
    wait_until(lambda: all(each.hung_up.is_set() for each in provider.requests))


def test_what_cannot_run_exits_with_2_and_says_why(shell, account, provider):
    account.create_vault()
    account.connect(provider, "keyed", api_key=API_KEY)
    account.post("/vault/lock/")
    paid = ["-m", "local/paid"] * 2
    cases = [
        (["compare", "Hi", "-m", "keyed/alpha", "-m", "local/beta"], {}, "/vault/unlock/"),
        (["compare", "Hi", *TWO, "--file", "gone.pdf"], {}, "Cannot read gone.pdf"),
        (["compare", "Hi", *paid, "--budget", "0.01"], {}, "budget"),
        (["fight", "Hi", *paid, "--budget", "0.01"], {}, "budget"),
        (["fight", "Hi", *TWO], {"SPARRING_TOKEN": "spr_wrong"}, "SPARRING_TOKEN"),
        (["fight", "Hi", *TWO], {"SPARRING_TOKEN": ""}, "Set both"),
        (["fight", "Hi", *TWO], {"SPARRING_URL": f"{account.url}/feed"}, "not as Sparring's API does"),
        (["fight", *TWO], {}, "The question is empty"),
    ]

    for arguments, variables, cause in cases:
        done = shell.run(*arguments, **variables)
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (2, True, False), done
    assert provider.requests == []
