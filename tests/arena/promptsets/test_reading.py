"""From a file to what each row sends, and how it is marked. No database is needed."""

import gzip
import io
import json

import openpyxl
import pytest

from arena.promptsets.reading.choices import ASK_FOR_LETTER, ASK_FOR_LETTERS
from arena.promptsets.reading.layouts import Layout, placeholders
from arena.promptsets.reading.rows import read_rows
from arena.promptsets.reading.uploads import Upload, read_file, read_text
from common.refusals import Invalid
from judging.marking import Attempt, marks_of
from tests.support.needs import reference_data

ROWS = [('Say "hi", twice;\nthen stop', []), ("1.5 + 0?", [("exact", ["1.50"])])]
NEAREST = f"Nearest?\n\nA. Moon\nB. Mercury\nC. Mars\n\n{ASK_FOR_LETTER}"
THREE = ["Moon", "Mercury", "Mars"]


def read(content, format_="", **layout):
    text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    return read_rows(read_text(text, format_, placeholders(layout.get("template", ""))), Layout(**layout))


def only(content, format_="", **layout):
    reading = read(content, format_, **layout)
    assert reading.questions == []
    return reading.rows[0]


def keys(row):
    return [(key.kind, list(key.values)) for key in row.keys]


def texts(reading):
    return [row.text for row in reading.rows]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return Upload("set.xlsx", file.getvalue())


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
        ',prompt,exact\n0,"Say ""hi"", twice;\nthen stop",\n1,1.5 + 0?,1.50',
    ],
)
def test_the_same_prompts_however_they_were_saved(text):
    reading = read(text)

    assert ([(row.text, keys(row)) for row in reading.rows], reading.questions) == (ROWS, [])


@pytest.mark.parametrize(
    "lines",
    [
        ["Summarise this", "Translate that", "input, output, error", "stdin, stdout, stderr"],
        ["Summarise this", "Translate that", "input,output,error", "stdin,stdout,stderr"],
        ["input, output, error", "Summarise this", "Translate that", "stdin, stdout, stderr"],
        [
            "Write a poem",
            "Question, or statement?",
            "Prompt, concise, polite: pick one",
            "Input; output",
            "Go",
        ],
        ['"To be", who said it?', "Apples, pears or plums?", "Question", "{x} + 1, please", "🔥 שלום 你好"],
        ['"Quoted whole"', '"Never closed', 'Is 5" enough?', "[1, 2] sorted"],
        ["Summarise this", "Translate that", "question, answer", "cause, effect"],
        ["Tea, or coffee?", "Rain, or sun?"],
    ],
)
def test_pasted_lines_are_taken_as_they_are(lines):
    reading = read("\n".join(lines))

    assert (texts(reading), reading.questions) == (lines, [])


@pytest.mark.parametrize(
    ("text", "format_", "meant"),
    [
        ('First\n"One,\ntwo ""2""\nthree"\nLast', "", ["First", 'One,\ntwo "2"\nthree', "Last"]),
        ('prompt\texpected\n"Hello" in French?\tBonjour', "", ['"Hello" in French?']),
        ('prompt,expected\n"Hello" in French?,Bonjour', "", ['"Hello" in French?']),
        ('"One, two"\nThree', "csv", ["One, two", "Three"]),
        ("prompt\nOne, two\nThree", "csv", ["One, two", "Three"]),
        ('prompt,\n"One, two",\nThree,', "csv", ["One, two", "Three"]),
        ("| prompt | expected |\n|---|---|\n| One? | 1 |", "", ["One?"]),
        ("prompt,notes\nOne,\nTwo,Too", "", ["One", "Two"]),
        ('{"examples": ["One", "Two"]}', "", ["One", "Two"]),
        ('["One", "Two"]', "", ["One", "Two"]),
    ],
)
def test_cells_are_read_as_they_were_meant(text, format_, meant):
    assert texts(read(text, format_)) == meant


@pytest.mark.parametrize(
    "content",
    [
        "question,choices,answer\nNearest?,\"['Moon', 'Mercury', 'Mars']\",B",
        "question,choices,answer\nNearest?,['Moon', 'Mercury', 'Mars'],Mercury",
        "question,choices,answer\nNearest?,['Moon' 'Mercury' 'Mars'],1\nOther?,['x' 'y'],0",
        "question,options,answer\nNearest?,Moon|Mercury|Mars,2\nOther?,x|y,2",
        "Question,A,B,C,D,Answer\nNearest?,Moon,Mercury,Mars,,b",
        "question,option_1,option_2,option_3,correct\nNearest?,Moon,Mercury,Mars,option_2",
        "Nearest?,Moon,Mercury,Mars,B\nOther?,x,y,z,A",
        [
            {
                "id": "x",
                "question": "Nearest?",
                "choices": {"text": THREE, "label": list("123")},
                "answerKey": "2",
            }
        ],
        [
            {
                "question": {
                    "stem": "Nearest?",
                    "choices": [{"text": t, "label": "ABC"[i]} for i, t in enumerate(THREE)],
                },
                "answerKey": "B",
            }
        ],
        [
            {
                "question": "Nearest?",
                "options": THREE,
                "answer": "B",
                "answer_index": 1,
                "cot_content": "",
                "src": "x",
            }
        ],
        [
            {
                "question": "Nearest?",
                "options": {"A": "Moon", "B": "Mercury", "C": "Mars"},
                "answer": "Mercury",
                "answer_idx": "B",
            }
        ],
        [
            {
                "question": "Nearest?",
                "options": ["A)Moon", "B)Mercury", "C)Mars"],
                "correct": "B",
                "rationale": "It is.",
            }
        ],
        [
            {
                "question": "Nearest?",
                "mc1_targets": {"choices": THREE, "labels": [0, 1, 0]},
                "mc2_targets": {"x": 1},
            }
        ],
        [
            {
                "name": "Task",
                "metrics": ["m"],
                "examples": [{"input": "Nearest?", "target_scores": {"Moon": 0, "Mercury": 1, "Mars": 0}}],
            }
        ],
    ],
)
def test_options_are_sent_with_letters_whatever_names_the_answer(content):
    row = only(content)

    assert (row.text, keys(row)) == (NEAREST, [("choice", ["B"])])


def test_an_index_that_could_start_from_0_or_1_is_asked_about():
    text = "question,choices,answer\nNearest?,\"['Moon', 'Mercury']\",1"

    assert read(text).numberings == ["0", "1"]
    assert "0 is the first option or that 1 is" in read(text).questions[0]
    assert [keys(only(text, numbering=way)) for way in "01"] == [[("choice", ["B"])], [("choice", ["A"])]]


def test_a_number_that_could_be_an_index_or_an_options_text_is_asked_about():
    rows = [{"question": "1 - 1?", "choices": ["2", "1", "0"], "answer": 0}]

    assert read(rows).numberings == ["0", "text"]


def test_an_ending_is_asked_for_as_one():
    parts = {"ctx_a": "A man sits.", "ctx_b": "he", "ctx": "A man sits. he", "activity_label": "Rest"}
    row = only(
        [{"ind": 4, **parts, "endings": ["flies.", "naps."], "label": "0", "source_id": "x", "split": "val"}]
    )

    assert row.text.startswith("A man sits. he\n\nWhich option continues the text best?\n\nA. flies.")
    assert (keys(row), row.categories) == ([("choice", ["A"])], ["Rest"])


@pytest.mark.parametrize(
    "shape",
    [
        lambda right: {"mc1_targets": {right: 1, "No": 0, "Never": 0}},
        lambda right: {"Correct Answer": right, "Incorrect Answer 1": "No", "Incorrect Answer 2": "Never"},
    ],
)
def test_a_right_option_that_always_comes_first_is_shuffled(shape):
    rows = read([{"question": "So?", **shape(f"Yes {number}")} for number in range(30)]).rows

    assert {row.keys[0].values[0] for row in rows} == set("ABC")
    assert all(f"{row.keys[0].values[0]}. Yes" in row.text for row in rows)


EARLIER = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
CHAT = [{"role": "system", "content": "Be brief."}, *EARLIER, {"role": "user", "content": "2+2?"}]


@pytest.mark.parametrize(
    "content",
    [
        [{"input": CHAT, "ideal": "4"}],
        [
            {
                "messages": [*CHAT[:3], {"role": "user", "content": [{"type": "text", "text": "2+2?"}]}],
                "target": 4,
            }
        ],
        [{"system": "Be brief.", "history": [["Hi", "Hello"]], "prompt": "2+2?", "answer": "4"}],
        [{"system_prompt": "Be brief.", "history": EARLIER, "question": "2+2?", "answer": "4"}],
        "messages\texpected\n" + json.dumps(CHAT) + "\t4",
    ],
)
def test_a_conversation_is_sent(content):
    row = only(content)

    assert (row.system, row.history, row.text) == (
        "Be brief.",
        [("user", "Hi"), ("assistant", "Hello")],
        "2+2?",
    )
    assert keys(row) == [("contains", ["4"])]


def test_the_last_answer_of_a_conversation_is_a_reference_and_is_not_sent():
    row = only([{"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]}])

    assert (row.text, row.history, row.reference) == ("Hi", [], "Hello")


def test_turns_follow_one_another():
    row = only([{"question_id": 1, "category": "math", "turns": ["One?", "Two?"], "reference": ["1", "2"]}])

    assert (row.text, row.follow_ups, row.keys, row.reference) == ("One?", ["Two?"], [], "1\n\n2")


PARAGRAPH = "Tides come from the pull of the Moon, and to a lesser degree of the Sun, on the seas."
QA = {"id": "1", "question": "Where?"}


@pytest.mark.parametrize(
    ("content", "sent", "marked", "reference"),
    [
        (
            [{"examples": [{"input": "2+2?", "target": ["4", "four"]}], "task_prefix": "Add."}],
            "Add.\n\n2+2?",
            [("contains", ["4", "four"])],
            "",
        ),
        (
            [{"question": "Eggs?", "answer": f"{PARAGRAPH}\n#### 1,800"}],
            "Eggs?",
            [("contains", ["1,800"])],
            "",
        ),
        ([{"prompt": "Tides?", "reference": PARAGRAPH}], "Tides?", [], PARAGRAPH),
        ([{"prompt": "Tides?", "answer": PARAGRAPH}], "Tides?", [], PARAGRAPH),
        ([{"prompt": "Peru?", "reference": "Lima"}], "Peru?", [("contains", ["Lima"])], ""),
        (
            [{"instruction": "Explain", "input": "Tides", "output": PARAGRAPH}],
            "Explain\n\nTides",
            [],
            PARAGRAPH,
        ),
        (
            [{**QA, "title": "T", "context": "In Lima.", "answers": {"text": ["Lima"], "answer_start": [3]}}],
            "In Lima.\n\nWhere?",
            [("contains", ["Lima"])],
            "",
        ),
        (
            [
                {
                    "version": "1.1",
                    "data": [
                        {
                            "title": "T",
                            "paragraphs": [
                                {
                                    "context": "In Lima.",
                                    "qas": [{**QA, "answers": [{"text": "Lima", "answer_start": 3}]}],
                                }
                            ],
                        }
                    ],
                }
            ],
            "In Lima.\n\nWhere?",
            [("contains", ["Lima"])],
            "",
        ),
        (
            [
                {
                    "problem": "Half?",
                    "level": "Level 1",
                    "type": "Algebra",
                    "solution": "So $\\boxed{\\frac{x}{2}}$.",
                }
            ],
            "Half?",
            [("formula", ["\\frac{x}{2}"])],
            "",
        ),
        (
            [{"question": "is it", "title": "T", "passage": "It is.", "answer": True}],
            "It is.\n\nis it",
            [("contains", ["true"])],
            "",
        ),
        (
            "Type,Category,Question,Best Answer,Incorrect Answers,Source\n"
            "Adv,Myths,Why?,No reason,Luck; Fate,x",
            "Why?",
            [],
            "Best Answer: No reason\n\nIncorrect Answers: Luck; Fate",
        ),
        ("prompt,expected,match\nName?,NAME,strict", "Name?", [("strict", ["NAME"])], ""),
        (
            "prompt,city\nWhere is {{city}}? Not \\frac{city}{2}.,Lima",
            "Where is Lima? Not \\frac{city}{2}.",
            [],
            "",
        ),
    ],
)
def test_published_shapes(content, sent, marked, reference):
    row = only(content)

    assert (row.text, keys(row), row.reference) == (sent, marked, reference)


@pytest.mark.parametrize(
    ("written", "marked", "rubric"),
    [
        ("icontains: Lima", [("any_case", ["Lima"])], ""),
        ("regex:^L", [("pattern", ["^L"])], ""),
        ("is-json", [("json", [""])], ""),
        ("contains-all: a,b", [("substring", ["a"]), ("substring", ["b"])], ""),
        ("Note: Lima", [("strict", ["Note: Lima"])], ""),
        ("llm-rubric: Is polite", [], "Is polite"),
    ],
)
def test_promptfoos_checks(written, marked, rubric):
    row = only(f"question\t__expected\t__description\t__metadata:category\nPeru?\t{written}\tA test\tPlaces")

    assert (keys(row), row.rubric, row.categories) == (marked, rubric, ["Places"])


def test_promptfoos_json_with_its_template():
    checks = [{"type": "not-contains", "value": "Hi"}, {"type": "is-json", "value": {"maxItems": 2}}]
    row = only([{"prompts": ["Say {{word}}"], "tests": [{"vars": {"word": "tea"}, "assert": checks}]}])

    assert (row.text, keys(row)) == ("Say tea", [("substring", ["Hi"]), ("schema", ['{"maxItems": 2}'])])
    assert row.keys[0].negated


def test_a_column_that_may_be_part_of_the_task_needs_the_owners_word():
    text = 'id,Question,Body,Tags,Source\n1,Why?,It crashes.,"c, linux",http://x'

    assert read(text).questions == ["The column “Body” is not being sent, and may be part of the task."]
    assert only(text, roles={"Body": "input"}).text == "Why?\n\nIt crashes."
    assert only(text, roles={"Body": "unused"}).categories == ["c", "linux"]
    assert "“Question”" in read(text, template="{{Body}}").questions[0]


@pytest.mark.parametrize(
    ("text", "format_", "asked"),
    [
        ("Peru?\tLima\nChile?\tSantiago", "", "“Column 2” is not being sent"),
        ("Land,Hauptstadt\nPeru,Lima", "csv", "was taken as the columns' names"),
        ("Why?\nprompt,expected\nOne,1", "", "taken as a title"),
        (
            [{"examples": [{"input": "a"}, {"input": "b"}], "tests": [{"input": "c"}]}],
            "",
            "“tests” is not read",
        ),
    ],
)
def test_a_guess_that_could_lose_something_is_asked_about(text, format_, asked):
    assert asked in " ".join(read(text, format_).questions)


def test_a_template_builds_the_prompt_and_keeps_other_braces():
    row = only(
        "country,capital\nPeru,Lima",
        template='Capital of {{ Country }}? Say {"a": 1}',
        roles={"capital": "expected"},
    )

    assert (row.text, keys(row)) == ('Capital of Peru? Say {"a": 1}', [("contains", ["Lima"])])
    with pytest.raises(Invalid, match="no column “land”"):
        read("country,x\nPeru,1", "csv", template="{{land}}")


@pytest.mark.parametrize(
    ("content", "format_", "cause"),
    [
        ("prompt,expected\nOne,1\nTwo, please,2", "", "Line 3 has more cells"),
        ('prompt,expected\n"One,1\nTwo,2', "", "Line 2 has a double quote"),
        ("prompt,expected\nOne,1\n,1", "", "Line 3 has no “prompt”"),
        ("id,question,answer\n1,,Lima", "", "Line 2 has no “prompt”"),
        ("prompt,expected,match\nOne,1,fuzzy", "", "Line 2 has the match “fuzzy”"),
        ("prompt,expected,match\nOne,(,regex", "", "Line 2 has a check that cannot be used"),
        ("prompt,__expected\nOne,javascript: output.length", "", "“javascript”.*never runs code"),
        ("prompt,__expected\nOne,similar(0.8):Hello", "", "“similar”, which Sparring does not have"),
        ("prompt,__expected\nOne,contains-json", "", "“contains-json”"),
        ("Question,A,B,Answer\nOne,x,y,C", "", "“C”, which is none of its 2 options"),
        ('{"prompt": "One"}\n{"prompt": ', "", "Line 2 is not valid JSON"),
        ('[{"prompt": "One"},', "", "ends before its list is closed"),
        ('{"prompt": "One"}\n\n{"prompt": ["Two"]}', "", "Line 3 has a list"),
        ([{"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}], "", "an image"),
        pytest.param("[" * 100_000, "jsonl", "not valid JSON", id="nested"),
        pytest.param("a\n" * 999_000, "", "over 10,000 rows", id="lines"),
        pytest.param("prompt,expected\n" + "a,b\n" * 10_001 + '"', "", "over 10,000", id="rows"),
        pytest.param("x" * 120_001, "", "longer than", id="long"),
        ("prompt,expected", "", "no prompts"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line_and_cause(content, format_, cause):
    with pytest.raises(Invalid, match=cause):
        read(content, format_)


def test_rows_are_left_out_only_by_leave_and_are_listed():
    reading = read("prompt,expected\nOne,1\n,2", skips_unreadable=True)

    assert (texts(reading), reading.faults) == (["One"], ["Line 3 has no “prompt”."])


def test_gzip_is_unpacked_within_the_limit(monkeypatch):
    upload = Upload("set.csv.gz", gzip.compress("prompt,expected\nOù?,1\n".encode("utf-16") + b" \0" * 500))

    assert read_file(upload).records[0].cells == {"prompt": "Où?", "expected": "1"}
    with pytest.raises(Invalid, match="damaged"):
        read_file(Upload("set.gz", upload.data[:-12]))
    monkeypatch.setattr("arena.promptsets.reading.uploads.MAX_BYTES", 900)
    with pytest.raises(Invalid, match="50 MB"):
        read_file(upload)


def test_a_workbook_keeps_its_line_breaks_and_names_the_sheets_that_are_not_read():
    head = ["Question", "Answer"]
    upload = workbook(
        Notes=[["Read me"]], Sums=[["Sums"], [], head, ["One\n| two", 18]], Places=[head, ["Peru?", "Lima"]]
    )

    reading = read_rows(read_file(upload), Layout())

    assert [(row.text, row.keys[0].values, row.categories) for row in reading.rows] == [
        ("One\n| two", ["18"], ["Sums"]),
        ("Peru?", ["Lima"], ["Places"]),
    ]
    assert reading.questions == ["Not every sheet is read. Read: “Sums”, “Places”. Left out: “Notes”."]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.parquet", b"PAR1\0", "Parquet"),
        ("a.yaml", b"tests:\n  - a: b\n c", "Line 3 is not valid YAML"),
        ("a.xlsx", b"PK\x03\x04x", "workbook"),
    ],
)
def test_another_kind_of_file_is_named(name, data, cause):
    with pytest.raises(Invalid, match=cause):
        read_file(Upload(name, data))


def test_real_sets_are_sent_and_marked_as_their_authors_meant():
    folder = reference_data("files/sets")
    for about in json.loads((folder / "index.json").read_text()):
        reading = read_rows(read_file(Upload(about["file"], (folder / about["file"]).read_bytes())), Layout())
        assert reading.questions == []
        for row, item in zip(reading.rows, about["items"], strict=True):
            assert all(words in row.text for words in [item["needle"], *item["also_sent"]])
            if about["kind"] == "open":
                assert (row.follow_ups, row.keys) == ([item["second_turn"]], [])
            else:
                marks = marks_of(
                    [Attempt(item[name], row.keys, row.text, row.options) for name in ("right", "wrong")]
                )
                assert [mark.verdict for mark in marks] == ["right", "wrong"], item


@pytest.mark.parametrize(
    ("row", "options", "right"),
    [
        ({"options": {"A": 0.5, "B": 1, "C": 0}, "answer": "A"}, ["0.5", "1", "0"], "A"),
        ({"target_scores": {"A": 0, "B": 1}}, ["A", "B"], "B"),
        ({"choices": ["B", "A", "O"], "answer": "A"}, ["B", "A", "O"], "B"),
        ({"options": "a ) 1,000 , b ) 27", "correct": "b"}, ["1,000", "27"], "B"),
        ({"mc_answer1": "x", "mc_answer2": "y", "correct_answer_num": "2"}, ["x", "y"], "B"),
    ],
)
def test_options_that_look_like_scores_or_labels_are_options(row, options, right):
    found = only([{"question": "Which?"} | row])

    assert (found.options, keys(found)) == (options, [("choice", [right])])


@pytest.mark.parametrize(
    "content",
    [
        [{"question": "Why?", "answer": "What my app said", "ground_truth": "18"}],
        [{"question": "Why?", "answer": None, "answer_number": 18}],
        [{"question": "Why?", "answers_spans": {"spans": ["18"], "types": ["number"]}}],
        [{"inputs": {"question": "Why?"}, "outputs": {"answer": "18"}}],
        [{"contents": [{"role": "user", "parts": [{"text": "Why?"}]}], "answer": "18"}],
        "Q\tA\nWhy?\t18",
        "source\ttarget\nWhy?\t18",
    ],
)
def test_the_key_is_found_in_other_published_shapes(content):
    row = read(content, is_confirmed=True).rows[0]

    assert (row.text, keys(row)) == ("Why?", [("contains", ["18"])])


@pytest.mark.parametrize(
    "frame",
    [
        {"question": {"0": "One?", "1": "Two?"}, "answer": {"0": 1, "1": 2}},
        {"q1": {"question": "One?", "answer": 1}, "q2": {"question": "Two?", "answer": 2}},
        {"columns": ["question", "answer"], "index": [0, 1], "data": [["One?", 1], ["Two?", 2]]},
    ],
)
def test_json_as_pandas_writes_it(frame):
    assert [(row.text, row.keys[0].values) for row in read([frame]).rows] == [
        ("One?", ["1"]),
        ("Two?", ["2"]),
    ]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("instruction,source,target\nTranslate,Hello,Bonjour\nTranslate,Cat,Chat", "source"),
        ("question,number,answer\nIs it prime?,7,yes\nIs it prime?,8,no", "number"),
        ("question,image_url,answer\nWhat is this?,a.png,cat", "image_url"),
        ("sentence,label\nA fine film,1\nDull,0", "label"),
    ],
)
def test_start_waits_where_the_task_is_not_all_in_the_prompt(content, column):
    [question] = read(content, "csv").questions

    assert f"“{column}”" in question


def test_a_source_beside_prompts_that_differ_is_only_a_note():
    assert read("question,source\nOne?,a book\nTwo?,a film", "csv").questions == []


def test_a_title_above_questions_with_no_header_is_not_sent():
    reading = read("Geography,,,\nNearest?,Moon,Mars,A\nReddest?,Moon,Mars,B", "csv")

    assert [keys(row) for row in reading.rows] == [[("choice", ["A"])], [("choice", ["B"])]]
    assert reading.questions == ["The line “Geography” was taken as a title, and not as a prompt."]


@pytest.mark.parametrize("answer", ["A,C", "c; a", "A and C", "AC", "0,2"])
def test_an_answer_may_name_several_options_and_then_every_row_asks_for_several(answer):
    one = "1" if answer[0].isdigit() else "B"
    rows = read([{"question": "Which?", "choices": THREE, "answer": each} for each in (answer, one)]).rows

    assert [keys(row) for row in rows] == [[("choices", ["A,C"])], [("choices", ["B"])]]
    assert all(row.text.endswith(ASK_FOR_LETTERS) for row in rows)


def test_an_option_whose_text_is_several_letters_is_one_option():
    assert keys(only([{"question": "Group?", "choices": ["A", "B", "AB"], "answer": "AB"}])) == [
        ("choice", ["C"])
    ]


def test_the_labels_of_a_set_are_each_others_rivals():
    labelled = read("prompt,expected\n" + "One,Spam\nTwo,Ham\n" * 2).rows
    facts = read("prompt,expected\nPeru?,Lima\nChile?,Santiago").rows

    assert [list(row.keys[0].rivals) for row in [*labelled[:2], *facts]] == [["ham"], ["spam"], [], []]


PROMPTFOO = """# yaml-language-server: $schema=config-schema.json
description: Capitals
prompts:
  - "Capital of {{ country }}?"
providers: [openai:gpt-5-mini]
defaultTest:
  assert:
    - {type: not-contains, value: Sorry}
tests:
  - description: Norway
    vars: &norway
      country: NO
    assert:
      - type: equals
        value: 1.50
  - vars: *norway
"""


@pytest.mark.parametrize("format_", ["", "yaml"])
def test_promptfoos_yaml_with_its_default_checks(format_):
    reading = read(PROMPTFOO, format_)

    assert (texts(reading), reading.questions) == (["Capital of NO?"] * 2, [])
    assert [keys(row) for row in reading.rows] == [
        [("substring", ["Sorry"]), ("strict", ["1.50"])],
        [("substring", ["Sorry"])],
    ]


def test_a_list_in_yaml_is_read_as_it_is_in_json():
    upload = Upload("set.yml", b"- question: |\n    One\n    two?\n  answer: no\n- question: Three?\n")

    rows = read_rows(read_file(upload), Layout()).rows

    assert [(row.text, keys(row)) for row in rows] == [("One\ntwo?", [("contains", ["no"])]), ("Three?", [])]


@pytest.mark.parametrize(
    ("prompts", "asked"),
    [("[file://prompt.txt]", "in another file"), ('["A {{x}}", "B {{x}}"]', "2 prompts")],
)
def test_start_waits_where_promptfoos_prompts_are_not_all_sent(prompts, asked):
    assert asked in read(f"prompts: {prompts}\ntests:\n  - vars: {{x: Tea}}").questions[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prompts: [Hi]\ntests: file://tests.csv", "in another file"),
        ("tests:\n  - vars: {x: file://a.txt}", "from another file"),
        ("- vars: {x: a}\n  options: {transform: f()}\n  assert: [{type: is-json}]", "never runs code"),
        ("- !!python/name:os.getcwd", "not valid YAML"),
        ("&a [*a]", "not valid YAML"),
        ("[" * 1000, "nested too deeply"),
        ("- &n0 x\n" + "".join(f"- &n{n + 1} [*n{n}, *n{n}]\n" for n in range(40)), "too large"),
    ],
    ids=range(7),
)
def test_yaml_that_cannot_be_used_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text, "yaml")


@pytest.mark.parametrize(
    "prompts",
    [
        ["Summarise this:\nThe cat sat.\nIt slept.", "Name a river."],
        ["Write to my landlord and\nask for a repair.", "Write a poem."],
        ["Fix it\n```\nx = 1\n\ny = 2\n```", "Explain\n  def f():\n\n    pass"],
    ],
)
def test_pasted_paragraphs_are_one_prompt_each(prompts):
    assert texts(read("\n\n\n".join(prompts) + "\n")) == prompts


@pytest.mark.parametrize("text", ["One?\nTwo?\n\nThree?\nFour?", "One\nTwo\n\nThree\n\nFour"])
def test_empty_lines_may_only_group_the_prompts(text):
    assert texts(read(text)) == text.split()


def test_text_that_could_be_lines_or_paragraphs_is_asked_about():
    text = "Be brief.\nName a river.\n\nBe kind.\nName a hill."

    with pytest.raises(Invalid, match="Is each line a prompt, or each paragraph"):
        read(text)
    assert [len(read(text, format_).rows) for format_ in ("lines", "paragraphs")] == [4, 2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Title 🔥\r\nprompt,expected,🔥\r\nHot 🔥?,🔥,x\r\n"),
        ("a.jsonl", '{"prompt": "Hot 🔥?", "expected": ["🔥"], "🔥": "x"}'),
        ("a.yaml", "- {prompt: 'Hot 🔥?', expected: 🔥, 🔥: x}"),
    ],
)
def test_a_files_emoji_are_whole_wherever_they_stand(name, text):
    reading = read_rows(read_file(Upload(name, text.encode())), Layout())

    assert (texts(reading), keys(reading.rows[0])) == (["Hot 🔥?"], [("contains", ["🔥"])])
    assert "“🔥”" in reading.questions[0]
    assert all(each.encode() for each in reading.remarks)


@pytest.mark.parametrize("name", ["#", "No."])
def test_a_header_below_a_title_may_begin_with_a_column_of_numbers(name):
    row = only(f"My tests\n{name},Question,Answer\n7,Peru?,Lima", "csv")

    assert (row.text, keys(row)) == ("Peru?", [("contains", ["Lima"])])


@pytest.mark.parametrize("prompts", [{"a": "b"}, True])
def test_shared_prompts_that_are_no_list_do_not_stop_the_reading(prompts):
    assert len(read_text(json.dumps({"prompts": prompts, "examples": [{"answer": "1"}]})).records) == 1


@pytest.mark.parametrize(
    "content",
    [
        "Frage;Antwort\nQ?;Lima",
        "Question;Réponse\nQ?;Lima",
        "Вопрос\tОтвет\nQ?\tLima",
        "问题,答案\nQ?,Lima",
        "Input,Expected result\nQ?,Lima",
        [{"input": {"question": "Q?"}, "expected": {"answer": "Lima"}}],
        [{"question": "Q?", "answer": {"number": "", "date": {"day": ""}, "spans": ["Lima"]}}],
        [{"user_input": "Q?", "response": "Quito", "reference": "Lima"}],
    ],
)
def test_a_question_and_its_answer_by_other_names(content):
    row = only(content)

    assert (row.text, keys(row), row.reference) == ("Q?", [("contains", ["Lima"])], "")


@pytest.mark.parametrize(
    "content",
    [
        "Question,Right answer,Wrong 1,Wrong 2\nQ?,Mercury,Moon,Mars",
        [{"question": "Q?", "correct_answer": "Mercury", "incorrect_answers": ["Moon", "Mars"]}],
        [{"question": "Q?", "ans0": "Mercury", "ans1": "Moon", "ans2": "Mars", "label": 0}],
    ],
)
def test_options_by_other_names(content):
    row = only(content)

    assert sorted(row.options) == sorted(THREE)
    assert keys(row) == [("choice", ["ABC"[row.options.index("Mercury")]])]


def test_messages_as_files_for_tuning_hold_them():
    def gemini(role, text):
        return {"role": role, "parts": [{"text": text}]}

    contents = [gemini("user", "Q?"), gemini("model", "Lima")]
    row = only([{"systemInstruction": gemini("system", "Be brief."), "contents": contents}])
    other = only([{"prompt": "Q?", "completion": [{"role": "assistant", "content": "Lima"}]}])

    assert (row.system, row.text, row.reference, other.reference) == ("Be brief.", "Q?", "Lima", "Lima")


@pytest.mark.parametrize(
    ("content", "asked"),
    [
        ([{"question": "Sort 3 1 2", "answer": [1, 2, 3]}], "Any one of these"),
        ("question,answer\nQ?,Lima\nR?,#DIV/0!", "spreadsheet's error"),
        ([{"question": "is it so", "passage": "It is.", "label": 1}], "holds numbers"),
        ([{"story": "S.", "questions": ["Q?", "R?"], "answers": {"input_text": ["x", "y"]}}], "“answers”"),
        ([{"Definition": ["Classify it."], "Instances": [{"input": "Fine", "output": "pos"}]}], "Definition"),
    ],
)
def test_what_could_be_misread_is_asked_about(content, asked):
    (question,) = read(content).questions

    assert asked in question


@pytest.mark.parametrize(("other", "meant"), [("2,5", ["1.125", "1500"]), ("2.5", ["1,125", "1.500"])])
def test_other_answers_show_what_the_decimal_mark_is(other, meant):
    rows = read(f"question;answer\nP?;1,125\nQ?;1.500\nR?;{other}").rows

    assert [row.keys[0].values[0] for row in rows[:2]] == meant
