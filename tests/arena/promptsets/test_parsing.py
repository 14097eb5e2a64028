from dataclasses import astuple

import pytest

from arena.promptsets.checking import is_correct
from arena.promptsets.parsing import parse
from common.refusals import Invalid

ROWS = [('Say "hi", twice;\nthen stop', "", "contains"), ("1.5 + 0?", "1.50", "exact")]


@pytest.mark.parametrize(
    "text",
    [
        'prompt,expected,match\n"Say ""hi"", twice;\nthen stop",,\n1.5 + 0?,1.50,exact\n',
        'sep=;\r\nPrompt;Expected answer;Match\r\n"Say ""hi"", twice;\r\nthen stop";;\r\n1.5 + 0?;1.50;Exact',
        'Tests,,,\n,\nid, Question , exact,\n1, "Say ""hi"", twice;\nthen stop",,\n,,,\n2,1.5 + 0?,1.50,',
        '```csv\nＰrompt,exact\n"Say ""hi"", twice;\nthen stop",\n1.5 + 0?,1.50\n```\n',
        '// Mine\n{"prompt": "Say \\"hi\\", twice;\\nthen stop"},\n{"prompt": "1.5 + 0?", "exact": "1.50"}',
        'match\tprompt\tanswer\n\t"Say ""hi"", twice;\nthen stop"\nexact\t1.5 + 0?\t1.50',
        '{"prompt": "Say \\"hi\\", twice;\\nthen stop", "ideal": null}\n{"input": "1.5 + 0?", "exact": 1.50}',
        '[\n {"Prompt": "Say \\"hi\\", twice;\\nthen stop"},\n {"prompt": "1.5 + 0?", "exact": "1.50"}\n]',
    ],
)
def test_the_same_prompts_however_they_were_saved(text):
    assert [astuple(row) for row in parse(text)] == ROWS


@pytest.mark.parametrize(
    "odd", ["Question, or statement?", "Prompt, concise, polite: pick one", "Input; output"]
)
def test_a_prompt_that_looks_like_a_header_loses_none_above_it(odd):
    lines = ["Write a poem", "Summarise Hamlet", odd, "Another", "Fourth one"]

    assert [row.text for row in parse("\n".join(lines))] == lines


def test_an_instruction_keeps_its_input():
    rows = parse("instruction,input,output\nTranslate to French,Good morning,Bonjour\nTell a joke,,")

    assert [row.text for row in rows] == ["Translate to French\n\nGood morning", "Tell a joke"]


def test_pasted_lines_are_taken_as_they_are():
    lines = [
        '"To be", who said it?',
        "Apples, pears or plums?",
        "Question",
        "{x} + 1, please",
        "🔥 שלום 你好",
    ]

    assert [row.text for row in parse("\n\n".join(lines))] == lines


@pytest.mark.parametrize(
    "text", ['"One, two"\nThree', "prompt\nOne, two\nThree", 'prompt,\n"One, two",\nThree,']
)
def test_a_table_of_one_column(text):
    assert [row.text for row in parse(text, "csv")] == ["One, two", "Three"]


@pytest.mark.parametrize(
    ("text", "format_", "cause"),
    [
        ("Peru?,Lima\nChile?,Santiago", "csv", "no column is called"),
        ("Peru?\tLima\nChile?\tSantiago", "", "no column is called"),
        ("prompt,expected\nOne,1\nTwo, please,2", "", "Line 3 has more cells"),
        ('prompt,expected\n"One,1\nTwo,2', "", "Line 2 has a double quote"),
        ("prompt,expected\n,1", "", "Line 2 has no “prompt”"),
        ("prompt,expected,match\nOne,1,regex", "", "Line 2 has the match “regex”"),
        ('{"prompt": "One"}\n{"prompt": ', "", "Line 2 is not valid JSON"),
        ('{"prompt": "One"}\n\n{"prompt": ["Two"]}', "", "On line 3"),
        pytest.param("[" * 100_000, "jsonl", "not valid JSON", id="nested"),
        pytest.param("Go\n" * 201, "", "201 prompts", id="many"),
        pytest.param("a\n" * 999_000, "", "over 5,000 prompts", id="lines past counting"),
        pytest.param("prompt,expected\n" + "a,b\n" * 6000 + '"', "", "over 5,000", id="rows past counting"),
        pytest.param('{"prompt": "a"}\n' * 6000 + "{", "", "over 5,000", id="objects past counting"),
        pytest.param("x" * 120_001, "", "longer than", id="long"),
        ("prompt,expected", "", "no prompts"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line_and_cause(text, format_, cause):
    with pytest.raises(Invalid, match=cause):
        parse(text, format_)


@pytest.mark.parametrize(
    ("answer", "expected", "match", "correct"),
    [
        ("**lima**.\n", "Lima", "exact", True),
        ("It is Lima.", "Lima", "exact", False),
        ("It is Lima.", "Lima", "contains", True),
        ("It’s  New\nYork", "it's new york", "contains", True),
        ("答案是北京市。", "北京", "contains", True),
        ("2+2=4.", "4", "contains", True),
        ("It costs $4.00", "4", "contains", True),
        ("Use C++ here", "C++", "contains", True),
        ("The climate", "Lima", "contains", False),
        ("42, 4.5, 0.4, 4,000 or -4", "4", "contains", False),
        ("About 1000 of them", "1,000", "contains", True),
        ("5", ".5", "exact", False),
        ("Anything", "...", "contains", False),
    ],
)
def test_checking_forgives_form_but_not_content(answer, expected, match, correct):
    assert is_correct(answer, expected, match) is correct
