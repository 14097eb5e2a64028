"""The arena's rules, called with plain values and no form."""

from decimal import Decimal
from uuid import uuid4

import pytest

from arena.chats import conversation
from arena.chats.specs import MessageSpec, SettingsSpec
from arena.comparisons.specs import ArenaSpec, ColumnSpec
from arena.promptsets import actions
from arena.promptsets.specs import EntrySpec, PromptSetSpec
from common.refusals import Invalid
from providers.catalogue.choices import resolve
from tests.support.runs import drive_all


@pytest.fixture
def models(user, local):
    return [resolve(user, "local/alpha"), resolve(user, "local/beta")]


def test_a_comparison_and_a_set_are_run_without_a_form(user, models):
    chat = conversation.start_arena(user, ArenaSpec([*map(ColumnSpec, models)]), SettingsSpec())
    conversation.send(chat, MessageSpec("Hello?"))
    drive_all()
    actions.start(actions.create(user, PromptSetSpec("One?\nTwo?", [*map(EntrySpec, models)])))
    drive_all()

    made = user.charges.values_list("reply__purpose", "reply__status")
    assert sorted(made) == [("column", "done")] * 2 + [("set_answer", "done")] * 4


def test_each_refusal_has_a_field_and_a_code_and_leaves_nothing(user, models):
    def refusal(action):
        with pytest.raises(Invalid) as refused:
            action()
        return refused.value.field, refused.value.code

    settings, hot = SettingsSpec(model=models[0]), ColumnSpec(models[0], Decimal(3))
    stray_note = MessageSpec("Hi", notes=[uuid4()])

    assert refusal(lambda: conversation.start_chat(user, SettingsSpec())) == ("model", "required")
    assert refusal(lambda: conversation.start_chat(user, settings, stray_note)) == ("notes", "gone")
    assert refusal(lambda: MessageSpec("x" * 200_001)) == ("prompt", "max_length")
    assert refusal(lambda: ArenaSpec([ColumnSpec(models[0])])) == ("columns", "column_count")
    assert refusal(lambda: ArenaSpec([hot, hot])) == ("columns.0.temperature", "max_value")
    assert refusal(lambda: PromptSetSpec('{"prompt": ', [EntrySpec(models[0])])) == ("prompts", "unreadable")
    assert refusal(lambda: PromptSetSpec("One?", [EntrySpec(models[0])] * 2)) == ("models", "repeated")
    assert not user.chats.exists()
