import base64

import pytest

from arena.models import Attachment
from notes.store import create_note
from tests.arena.support import ChatPage, picture, stream
from tests.support.provider import Says

ANSWERS = {
    "openai": Says("Yes."),
    "responses": Says("Yes."),
    "anthropic": stream(
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Yes."}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    ),
    "gemini": stream({"candidates": [{"content": {"parts": [{"text": "Yes."}]}, "finishReason": "STOP"}]}),
}
SYSTEM_FIELDS = {
    "openai": "messages",
    "responses": "input",
    "anthropic": "system",
    "gemini": "systemInstruction",
}


@pytest.mark.parametrize("dialect", ANSWERS)
def test_a_columns_request_equals_a_normal_first_sends(user, owner, provider, dialect):
    provider.default = lambda request: ANSWERS[dialect]
    owner.post(
        "/providers/new/", {"vendor": "custom", "name": "any", "base_url": provider.url, "dialect": dialect}
    )
    owner.post("/memory/", {"text": "I keep bees."})
    owner.post("/chats/defaults/", {"system_prompt": "Be terse."})
    create_note(user, "Boiler", "The boiler is serviced in March.")
    mentioned = create_note(user, "Budget", "There is 300 left.")
    normal, compared = ChatPage.start(owner, "any/alpha"), ChatPage.start(owner, "any/alpha")
    compared.say("An earlier message")
    compared.post("settings", use_agent="on")
    compared.arena("any/alpha", "any/alpha")

    for chat in (normal, compared):
        chat.say("When is the boiler serviced?", notes=mentioned.pk, images=picture(), use_notes="on")

    first_send, *columns = provider.requests[1:]
    assert [(column.path, column.body) for column in columns] == [(first_send.path, first_send.body)] * 2
    assert [column["text"] for column in compared.columns] == ["Yes.", "Yes."]
    assert "Be terse." in str(first_send.body[SYSTEM_FIELDS[dialect]])
    image = base64.b64encode(Attachment.objects.first().data).decode()
    for part in ["I keep bees.", "serviced in March.", "There is 300 left.", image]:
        assert part in first_send.text
