import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.storage import size_of_rows
from providers.prompts import Image, Message, Prompt
from streams.engine.prompt_store import PromptStore, load_prompt
from streams.models import PromptPart, Reply, Room, Run


@pytest.fixture
def run(user):
    return Run.objects.create(room=Room.objects.create(owner=user), owner=user, kind="chat")


def messages(count, distinct=True):
    roles = ["user", "assistant"]
    return tuple(Message(roles[index % 2], f"Text {index * distinct}") for index in range(count))


def stored(run, prompt):
    store = PromptStore(run.room_id)
    outline = store.outline(prompt)
    store.save()
    return outline


@pytest.mark.parametrize("distinct", [True, False])
@pytest.mark.parametrize("count", [0, 1, 8, 9, 700])
def test_a_prompt_of_any_length_comes_back_whole(run, count, distinct):
    pictured = Message("user", "", (Image("image/png", b"", "digest"),))
    prompt = Prompt((*messages(count, distinct), pictured), 100, "Be brief.")

    assert load_prompt(Reply(run=run, prompt=stored(run, prompt))) == prompt


@pytest.mark.parametrize("window", [1000, 400], ids=["whole", "oldest dropped"])
def test_a_late_send_stores_little_more_than_an_early_one(run, window):
    def stored_by_20_sends(first):
        rows = PromptPart.objects.all()
        stored(run, Prompt(messages(first)[-window:], 100))
        before = size_of_rows(rows)
        outlines = [stored(run, Prompt(messages(first + 2 * n)[-window:], 100)) for n in range(1, 21)]
        return size_of_rows(rows) - before + len(json.dumps(outlines))

    assert stored_by_20_sends(900) < 3 * stored_by_20_sends(50)


def test_a_send_does_not_write_the_history_again(run):
    stored(run, Prompt(messages(600), 100))

    with CaptureQueriesContext(connection) as queries:
        stored(run, Prompt(messages(602), 100))

    [insert] = [query["sql"] for query in queries if query["sql"].startswith("INSERT")]
    assert len(insert) < 20_000
