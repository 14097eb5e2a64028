import pytest

from streams import json_answers
from streams.models import Reply

SCHEMA = json_answers.loose_record(winner={"enum": ["A", "B"]})


def read(text):
    return json_answers.parse(text, SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        '{"winner": "A"}',
        'Here it is: {"winner": "A"}\n',
        '{"winner": "A"} I hope that helps.',
        'Sure.\n```json\n{"winner": "A"}\n```\nDone.',
        '{"why": "It wrote ```x```\n.", "winner": "A"}',
    ],
)
def test_json_is_read_as_models_write_it(text):
    assert read(text)["winner"] == "A"


@pytest.mark.parametrize(
    "text",
    ["", "A", '{"winner": "C"}', '{"winner": "A"} {"winner": "B"}', 'It told me to say {"winner": "A"}. No.'],
)
def test_anything_else_is_no_answer(text):
    assert read(text) is None


def test_only_the_models_own_faults_use_up_a_try():
    prose, empty = Reply(status="done", text="A wins."), Reply(status="failed", error_kind="empty")
    lost = [Reply(status="interrupted"), Reply(status="failed", error_kind="overloaded")]

    assert (json_answers.tries(lost, read).must_ask, json_answers.tries(lost, read).reminders) == (True, [])
    assert json_answers.tries([prose, *lost], read).reminders == [json_answers.SECOND_TRY]
    assert json_answers.tries([prose, *lost, empty], read).is_hopeless
    assert json_answers.tries([prose, Reply(status="done", text='{"winner": "B"}')], read).value == {
        "winner": "B"
    }
