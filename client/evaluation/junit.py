"""JUnit XML: a suite for each model, with a case for each check and each marked prompt."""

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from client.evaluation.gates import PASSED, WHOLE_SET, Check
from client.failures import COULD_NOT_RUN, FELL_SHORT
from client.site import Export

TAGS = {PASSED: "", FELL_SHORT: "failure", COULD_NOT_RUN: "error"}
COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
NAME_LENGTH, TEXT_LENGTH = 80, 2000


def unfinished() -> str:
    """What stays if the command gets no further, so that nobody reads an older report as this run's."""
    return _document(
        {WHOLE_SET: [_case(WHOLE_SET, "finishes", "error", "It did not finish. See the job's log.")]}
    )


def report(export: Export, checks: list[Check]) -> str:
    cases = defaultdict(list)
    for each in checks:
        cases[each.entry].append(_case(each.entry, each.name, TAGS[each.status], each.sentence))
    # Many CI systems fail a build on any failed case, and these models are allowed their misses.
    allowed = {each.entry for each in checks} - {each.entry for each in checks if each.status}
    for line in export["lines"]:
        for answer in line["answers"]:
            if entry := answer["entry"]:
                cases[entry].append(_answer(line, answer, export["repeats"], is_allowed=entry in allowed))
    return _document(cases)


def _answer(line: Export, answer: Export, repeats: int, *, is_allowed: bool) -> Element:
    repeat = f" (repeat {answer['repeat']})" if repeats > 1 else ""
    name = f"{line['number']}{repeat}: {' '.join(line['prompt'].split())[:NAME_LENGTH]}"
    if answer["result"] in ("wrong", "all bad"):
        tag, message = (
            "failure",
            f"Expected: {line['expected']}" if line["expected"] else "It was marked wrong.",
        )
    elif answer["error"] and not answer["result"]:
        tag, message = "error", answer["error"]
    elif answer["result"] in (None, "lost"):
        tag, message = "skipped", "Another answer was better." if answer["result"] else "It has no mark."
    else:
        tag = message = ""
    detail = "\n\n".join(
        filter(None, [line["prompt"][:TEXT_LENGTH], answer["text"][:TEXT_LENGTH], answer["reason"]])
    )
    return _case(
        answer["entry"], name, "skipped" if tag and is_allowed else tag, message[:TEXT_LENGTH], detail
    )


def _case(entry: str, name: str, tag: str, message: str, detail: str = "") -> Element:
    case = Element("testcase", classname=entry, name=name)
    if tag:
        SubElement(case, tag, message=message).text = detail or message
    return case


def _document(cases: dict[str, list[Element]]) -> str:
    root = Element("testsuites", name="sparring eval")
    for name, its in cases.items():
        SubElement(root, "testsuite", name=name).extend(its)
    for group in [root, *root]:
        for attribute, tag in {"tests": "testcase", **COUNTS}.items():
            group.set(attribute, str(sum(1 for _ in group.iter(tag))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
