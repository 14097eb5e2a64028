"""A report gives the `sparring eval` commands that do the same."""

import shlex

from django.core.files.uploadedfile import SimpleUploadedFile

from client.arguments import parser
from tests.arena.promptsets.support import checked
from tests.support.runs import drive_all


def commands_at(owner, address):
    return owner.get(address).context["commands"]


def test_the_gate_holds_the_winner_to_the_low_end_of_its_interval(owner, finished):
    commands = commands_at(owner, finished(checked(10), ["beta", "alpha"]))

    assert commands.gate == "sparring eval prompts.txt -m custom/alpha --fail-under 0.72"
    assert commands.same == "sparring eval prompts.txt -m custom/beta -m custom/alpha"


def test_a_comparison_of_open_answers_has_no_gate(owner, finished):
    assert commands_at(owner, finished()).gate == ""


def test_the_command_line_reads_back_all_that_was_chosen(owner, draft):
    system = "-It's $(brief)\n`ok`"
    file = SimpleUploadedFile("-my set.csv", b"Land,Stadt\nPeru,Lima\n,Quito")
    address = draft("", file=file, system_prompt=system, repeats=2, budget_usd=10, skip_unreadable="on")
    layout = {"role-1": "fills", "role-2": "expected", "template": "In {{Land}}?", "match": "exact"}
    owner.post(f"{address}columns/", layout)
    owner.post(f"{address}start/")
    drive_all()

    options = parser().parse_args(shlex.split(commands_at(owner, address).same)[1:])

    assert (options.file, options.system, options.repeats, options.budget) == ("./-my set.csv", system, 2, 10)
    assert (options.template, options.match) == ("In {{Land}}?", "exact")
    assert options.column == [("Land", "fills"), ("Stadt", "expected")]
    assert (options.skip_unreadable, options.as_read) == (True, True)
