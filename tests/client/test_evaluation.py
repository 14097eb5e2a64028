import json
import re
from xml.etree import ElementTree

import pytest

from client.evaluation import earlier_runs, gates, junit, summary
from client.failures import Failure
from client.inputs import Upload
from tests.client.support import SUMS, adding
from tests.support.provider import Says, refuses


def run_of(marks, name="local/alpha", status="finished"):
    """An export. Each mark is + for a right answer, - for a wrong one and ? for one that failed."""
    results = {"+": "correct", "-": "wrong", "?": None}
    known = len(marks) - marks.count("?")
    rates = dict.fromkeys(
        ["accuracy", "accuracy_low", "accuracy_high"], marks.count("+") / known if known else None
    )
    entry = {"name": name, "answers": known, "empty": 0, "pass_rate": None, "win_rate": None, "cost_usd": "0"}
    answer = {"entry": name, "repeat": 1, "text": "<b>", "reason": None}
    lines = [
        {
            "number": number,
            "key": str(number),
            "prompt": f"Prompt {number}",
            "expected": "4",
            "open": False,
            "scores": {} if mark == "?" else {name: float(mark == "+")},
            "answers": [answer | {"result": results[mark], "error": "Overloaded." if mark == "?" else None}],
        }
        for number, mark in enumerate(marks, 1)
    ]
    about = {
        "title": "a | <img>",
        "status": status,
        "pause_detail": None,
        "headline": "",
        "conclusion": "",
        "judge": None,
    }
    sizes = {"prompts": len(marks), "open_prompts": 0, "repeats": 1, "cost_usd": "0"}
    return about | sizes | {"entries": [entry | rates], "lines": lines}


def saved(export, encoding="utf-8"):
    return earlier_runs.load(Upload("run.json", json.dumps(export).encode(encoding)))


@pytest.mark.parametrize(
    ("marks", "least", "status"),
    [
        ("+++++++---", 0.7, 0),
        ("+++++++---", 0.71, 1),
        ("++++++++-?", 0.8, 0),
        ("+++++++???", 0.8, 2),
        ("++-----???", 0.8, 1),
        ("??????????", 0, 2),
        ("??????????", None, 2),
        ("-----????+", None, 0),
    ],
)
def test_lost_answers_never_make_a_rate_pass(marks, least, status):
    assert gates.exit_status(gates.check(run_of(marks), least, None)) == status


@pytest.mark.parametrize(
    ("keyed", "judged", "status"),
    [
        ("+???", "+" * 40, 2),
        ("????", "+" * 40, 2),
        ("+" * 40, "+???", 2),
        ("+" * 40, "????", 2),
        ("++++", "+" * 37 + "???", 0),
        ("+" * 37 + "???", "++++", 0),
    ],
)
def test_each_rate_of_a_mixed_set_answers_for_its_own_lost_answers(keyed, judged, status):
    export = run_of(keyed + judged)
    export |= {"open_prompts": len(judged), "judge": {"judged": judged.count("+"), "failed": 0}}
    for line in export["lines"][len(keyed) :]:
        line["open"] = True
    for rate, marks in {"accuracy": keyed, "pass_rate": judged}.items():
        export["entries"][0][rate] = 1.0 if "+" in marks else None

    assert gates.exit_status(gates.check(export, 0.8, None)) == status


@pytest.mark.parametrize(
    ("before", "now", "pairs"),
    [
        ("a/m b/n", "x/m y/n", {"x/m": "a/m", "y/n": "b/n"}),
        ("a/m b/m", "a/m y/m", {"a/m": "a/m", "y/m": "b/m"}),
        ("a/m b/m", "x/m y/m", {}),
        ("a/m b/n", "a/m y/m", {"a/m": "a/m"}),
    ],
)
def test_one_model_on_two_connections_is_paired_only_where_that_is_clear(before, now, pairs):
    earlier = earlier_runs.EarlierRun({name: {} for name in before.split()})

    assert earlier.names_for({"entries": [{"name": name} for name in now.split()]}) == pairs


def test_a_set_that_did_not_finish_does_not_pass():
    assert gates.exit_status(gates.check(run_of("++++", status="paused"), 0.5, None)) == 2


@pytest.mark.parametrize(
    ("before", "now", "status"),
    [
        ("++++++++++", "+++++-----", 0),  # Five coins fall alike one time in 16.
        ("++++++++++", "++++------", 1),
        ("++++++----", "------++++", 0),
        ("----------", "++++++++++", 0),
        ("++++++++++", "++++??????", 2),
        ("++++++++++", "+++++++++?", 0),
    ],
)
def test_only_a_regression_beyond_noise_fails(before, now, status):
    earlier = saved(run_of(before, "openai/older"), "utf-16")  # As PowerShell's > writes it.

    assert gates.exit_status(gates.check(run_of(now), None, earlier)) == status


def test_rows_are_paired_by_their_prompt_in_any_order():
    earlier, now = run_of("++++++------"), run_of("++++++------")
    now["lines"].reverse()

    [check] = gates.check(now, None, saved(earlier))

    assert "Of 12 prompts, 0 got worse and 0 better" in check.sentence


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b'{"entries": [], "lines": 3}', b"\x00\xff\x80" * 9])
def test_a_file_that_is_no_earlier_run_is_refused(content):
    with pytest.raises(Failure, match="is not what"):
        earlier_runs.load(Upload("run.json", content))


@pytest.mark.parametrize(("least", "counts"), [(0.9, ("5", "2", "1", "0")), (0.5, ("5", "0", "0", "2"))])
def test_junit_has_failures_only_if_the_model_fails(least, counts):
    export = run_of("++-?")

    root = ElementTree.fromstring(junit.report(export, gates.check(export, least, None)))

    assert tuple(root.get(name) for name in ["tests", "failures", "errors", "skipped"]) == counts


def test_the_summary_keeps_names_as_text():
    export = run_of("+-", "local/a|[b](c)")

    markdown = summary.markdown(export, gates.check(export, 0.9, None), None)

    assert markdown.startswith("## Failed: a \\| \\<img\\>\n")
    assert "| local/a\\|\\[b\\](c) | 50% " in markdown


def test_the_summarys_headline_does_not_run_into_its_conclusion():
    export = run_of("+-") | {"headline": "It got 50% right", "conclusion": "On 2 prompts."}

    assert "It got 50% right\n\nOn 2 prompts." in summary.markdown(export, [], None)


@pytest.mark.slow
def test_an_evaluation_that_is_refused_leaves_no_draft(shell, account):
    (shell.folder / "sums.csv").write_text(SUMS)

    refused = shell.run("eval", "sums.csv", "-m", "local/paid", "--budget", "0")

    assert (refused.returncode, "budget" in refused.stderr) == (2, True), refused.stderr
    headers = {"Authorization": f"Bearer {shell.environment['SPARRING_TOKEN']}"}
    assert account.http.get("/api/v1/prompt-sets", headers=headers).json()["count"] == 0


@pytest.mark.slow
def test_an_evaluation_passes_regresses_and_cannot_run(shell, provider):
    (shell.folder / "sums.csv").write_text(SUMS)
    (shell.folder / "open.txt").write_text("Write a poem.\nWrite a song.\n")
    (shell.folder / "doubtful.csv").write_text("Question,Body,Answer\nHow many?,Ann has three pears.,3\n")
    model, reports = ["-m", "local/alpha"], ["--junit", "out/junit.xml", "--summary", "out/summary.md"]

    provider.default = adding
    first = shell.run("eval", "sums.csv", *model, "--fail-under", "90%", "--json")
    assert first.returncode == 0, first.stderr
    (shell.folder / "run.json").write_text(first.stdout)

    provider.default = lambda request: Says("\x1b[2J It is 0.")
    worse = shell.run("eval", "sums.csv", *model, "--against", "run.json", *reports)
    assert worse.returncode == 1, worse.stderr
    assert "8 got worse and 0 better. That is more than noise." in worse.stdout
    assert (shell.folder / "out/summary.md").read_text() == worse.stdout
    assert ElementTree.parse(shell.folder / "out/junit.xml").getroot().get("failures") == "9"

    added = shell.run("eval", "sums.csv", *model, "-m", "local/beta", "--against", "run.json")
    assert re.findall(r"(\S+) is not in the earlier run", added.stderr) == ["local/beta"]

    provider.script(
        "gamma", *(Says(json.dumps({"reason": "Read.", "passes": each})) for each in (True, False))
    )
    judged = shell.run("eval", "open.txt", *model, "--judge", "local/gamma", "--fail-under", "0.6", "--json")
    assert (judged.returncode, "pass rate is 50%" in judged.stderr) == (1, True), judged.stderr
    assert sorted(line["scores"]["local/alpha"] for line in json.loads(judged.stdout)["lines"]) == [0, 1]

    asked = len(provider.requests)
    for arguments, cause in [
        (["doubtful.csv"], "“Body”.*\n.*--column"),
        (["open.txt", "--fail-under", "1"], "--judge"),
    ]:
        refused = shell.run("eval", *arguments, *model, *reports)
        assert (refused.returncode, bool(re.search(cause, refused.stderr))) == (2, True), refused.stderr
    assert len(provider.requests) == asked
    assert ElementTree.parse(shell.folder / "out/junit.xml").getroot().get("errors") == "1"

    provider.default = lambda request: refuses(401, "No such key.")
    broken = shell.run("eval", "sums.csv", *model, "--fail-under", "0")
    assert (broken.returncode, "No such key." in broken.stderr) == (2, True), broken.stderr
