import json

import pytest

from judging import checking
from judging.checking import TOO_SLOW, results_of
from judging.checks import BadCheck, Check, Result

PERSON = json.dumps(
    {
        "type": "object",
        "required": ["name"],
        "properties": {"age": {"$ref": "#/$defs/n"}},
        "$defs": {"n": {"type": "integer"}},
    }
)


@pytest.mark.parametrize(
    ("kind", "text", "answer", "reason"),
    [
        ("json", "", ' {"a": [1, null]}\n', ""),
        ("json", "", "12", ""),
        ("json", "", '```json\n{"a": 1}\n```', "It is in a code fence, which is not part of JSON."),
        ("json", "", "Sure! {}", "It begins with “Sure! {}”, which is not JSON."),
        ("json", "", "{} Done.", "More text follows the JSON: “Done.”."),
        ("json", "", '{"a": NaN}', "NaN is not JSON."),
        ("json", "", '{"a": 1', "Expecting ',' delimiter at line 1, column 8."),
        ("schema", PERSON, '{"name": "A", "age": 3}', ""),
        ("schema", PERSON, '{"age": 3}', "'name' is a required property."),
        ("schema", PERSON, '{"name": "A", "age": "3"}', "At $.age: '3' is not of type 'integer'."),
        ("pattern", r"^\d{4}$", "2024\n", ""),
        ("pattern", r"^\d{4}$", "In 2024", "The pattern is not found in it."),
        ("exact", "Yes", " Yes\n", ""),
        ("exact", "Yes", "yes", "Its capital letters differ."),
        ("exact", "a b", "a\nb", "Its spaces or line breaks differ."),
        ("exact", "Yes", "Yes.", "It goes on with “.”."),
        ("exact", "Yes.", "Yes", "It ends before “.”."),
        ("exact", "cat", "cut", "At character 2 it has “ut”, not “at”."),
    ],
)
def test_an_answer_passes_or_is_told_why_not(kind, text, answer, reason):
    check = Check(kind, text)
    check.validate()

    assert check.unbounded(answer) == Result(not reason, reason)


def test_json_that_is_nested_without_end_is_neither_passed_nor_failed():
    assert Check("json").unbounded("[" * 200_000).passes is None


@pytest.mark.parametrize(
    ("kind", "text", "said"),
    [
        ("yaml", "", "The checks are"),
        ("exact", " ", "Type the text"),
        ("pattern", "(", "not a valid pattern"),
        ("schema", "{'type': 'object'}", "not valid JSON"),
        ("schema", "[]", "A schema is a JSON object"),
        ("schema", '{"type": "text"}', "not a valid JSON Schema"),
        ("schema", '{"$ref": "#/$defs/gone"}', "which is not in it"),
    ],
)
def test_a_check_that_cannot_work_says_why(kind, text, said):
    with pytest.raises(BadCheck, match=said):
        Check(kind, text).validate()


def test_a_schema_fetches_nothing(provider):
    with pytest.raises(BadCheck, match="Nothing is fetched"):
        Check("schema", json.dumps({"$ref": f"{provider.url}/models"})).validate()

    assert provider.list_requests == []


@pytest.mark.slow
@pytest.mark.once
def test_a_pattern_that_would_take_years_costs_only_its_own_answer(monkeypatch):
    monkeypatch.setattr(checking, "SECONDS_AN_ANSWER", 1.0)
    endless = "a" * 60 + "b"

    results = results_of(Check("pattern", "^(a+)+$"), ["aa", endless, "b", "aa"])

    assert results == {
        "aa": Result(True),
        endless: TOO_SLOW,
        "b": Result(False, "The pattern is not found in it."),
    }


@pytest.mark.slow
@pytest.mark.once
def test_many_answers_that_are_each_in_time_do_not_add_up_without_limit(monkeypatch):
    monkeypatch.setattr(checking, "SECONDS_A_PROCESS", 0)

    results = results_of(Check("pattern", "a"), ["a1", "a2", "a3", "a4", "a5"])

    assert (results["a1"], results["a5"]) == (Result(True), TOO_SLOW)


@pytest.mark.parametrize("end", ["\uffff", r"\uffff", r"\U0010ffff"])
def test_a_pattern_that_would_take_long_to_compile_is_refused(end):
    pattern = "(?i)" + f"[a-{end}]" * 101

    for check in [Check("pattern", pattern), Check("schema", json.dumps({"pattern": pattern}))]:
        with pytest.raises(BadCheck, match="100 ranges"):
            check.validate()
    Check("pattern", f"[a-{end}]+").validate()
