import pytest
from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.test.utils import CaptureQueriesContext

from streams.engine import worker
from streams.engine.calls import Call
from streams.live import messaging
from streams.models import Run
from tests.arena.support import picture


@pytest.mark.parametrize(
    "page", ["/chats/", "/comparisons/", "{chat}", "{chat}export.json", "{chat}export.md"]
)
def test_a_page_makes_no_more_queries_as_it_grows(owner, chat, page):
    def queries_after_another_promote():
        chat.arena("alpha", "beta")
        chat.say("Which?", images=picture())
        chat.on_column("promote", 0)
        with CaptureQueriesContext(connection) as queries:
            assert owner.get(page.format(chat=chat.address)).status_code == 200
        return len(queries)

    assert queries_after_another_promote() >= queries_after_another_promote()


def queries_to_start(chat, monkeypatch):
    """Of the web process, and of the worker until it calls. A transaction's own statements do not count."""
    counts, execute, start = [0], CursorWrapper._execute, Call.start

    def counted(cursor, sql, *rest):
        counts[-1] += sql.startswith(("SELECT", "INSERT", "UPDATE", "DELETE"))
        return execute(cursor, sql, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(CursorWrapper, "_execute", counted)
        patch.setattr(Call, "start", lambda *arguments: counts.append(0) or start(*arguments))
        chat.post("send", prompt="Go on.")
        counts.append(0)
        worker.drive(Run.objects.live().values_list("pk", flat=True).get())
    return counts[0], counts[1] - 1


@pytest.mark.parametrize("columns", [[], ["alpha", "beta", "gamma", "delta"]], ids=["chat", "arena"])
def test_a_send_makes_few_queries_however_long_the_chat(chat, monkeypatch, columns):
    if columns:
        chat.arena(*columns)
    for number in range(6):
        chat.say(f"Question {number}")
    early = queries_to_start(chat, monkeypatch)
    for number in range(12):
        chat.say(f"Another {number}")

    assert queries_to_start(chat, monkeypatch) == early
    assert max(early) <= 30


def test_a_send_is_announced_once(chat, monkeypatch):
    sent = []

    async def send(group, message):
        sent.append(message["type"])

    monkeypatch.setattr(messaging, "send", send)
    chat.post("send", prompt="Hello.")

    assert sent == ["nudge", "changed"]
