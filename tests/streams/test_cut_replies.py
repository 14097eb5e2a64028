from importlib import import_module

import pytest
from django.apps import apps

from streams.models import Reply
from tests.fights.support import stage
from tests.support.provider import Says

pytestmark = pytest.mark.usefixtures("local")
LONG_TOPIC = "Tea is better. " * 200


@pytest.mark.parametrize(
    ("answer", "prompt_was_cut", "was_cut"),
    [
        (Says("Yes."), False, False),
        (Says("Yes.", usage=(100, 1)), True, True),
        (Says("Yes, and", finish="length"), False, True),
    ],
)
def test_a_reply_records_that_it_was_cut(owner, provider, answer, prompt_was_cut, was_cut):
    provider.script("alpha", answer)

    stage(owner, topic=LONG_TOPIC, max_rounds=1).run()

    reply = Reply.objects.get()
    assert (reply.prompt_was_cut, reply.was_cut) == (prompt_was_cut, was_cut)


def test_older_replies_are_marked_from_their_notices(owner, provider):
    provider.script("alpha", Says("Yes.", usage=(100, 1)))
    stage(owner, topic=LONG_TOPIC, max_rounds=2).run()
    Reply.objects.update(prompt_was_cut=False)

    import_module("streams.migrations.0004_reply_prompt_was_cut").read_the_notices(apps, None)

    assert dict(Reply.objects.values_list("model_id", "prompt_was_cut")) == {"alpha": True, "beta": False}
