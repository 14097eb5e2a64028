import pytest

from tests.arena.support import turns
from tests.support.provider import Says, refuses

TOO_LONG = refuses(400, "This model's maximum context length is 4096 tokens.")


@pytest.mark.parametrize(
    "ending",
    [TOO_LONG, refuses(401), Says(""), Says("I will n", finish="content_filter")],
    ids=["too long", "failed", "empty", "declined"],
)
def test_a_prompt_that_was_refused_goes_with_no_later_one(chat, provider, ending):
    provider.script("alpha", Says("Hello."), ending)
    for prompt in ["Hi", "A whole book", "Short"]:
        chat.say(prompt)

    assert turns(provider.requests[-1]) == [("user", "Hi"), ("assistant", "Hello."), ("user", "Short")]
    assert chat.html.count("Later prompts go without this one.") == 1


@pytest.mark.parametrize(
    "ending", [refuses(401), Says("It breaks", finish=None), None], ids=["failed", "broken", "stopped"]
)
def test_a_prompt_that_is_typed_again_is_sent_once(chat, provider, ending):
    if ending:
        provider.script("alpha", ending)
        chat.say("Why is it?")
    else:
        chat.post("send", prompt="Why is it?")
        chat.post("stop")
    chat.say("Why  is it?")
    chat.say("Thanks")

    assert [request.text.count("is it?") for request in provider.requests[-2:]] == [1, 1]


def test_a_prompt_that_was_answered_can_be_asked_twice(chat, provider):
    chat.say("Another")
    chat.say("Another")

    assert provider.requests[-1].text.count("Another") == 2


def test_a_prompt_that_was_stopped_before_its_first_word_goes_with_no_later_one(chat, provider):
    chat.post("send", prompt="Who is Ana?")
    assert "Later prompts go without this one." not in chat.html
    chat.post("stop")
    chat.say("Who is Anna?")

    assert turns(provider.requests[-1]) == [("user", "Who is Anna?")]
    assert chat.html.count("Later prompts go without this one.") == 1
