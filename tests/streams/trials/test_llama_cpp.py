"""The full test against a real llama.cpp, at SPARRING_TEST_LLAMA_CPP. -s shows the reports."""

import pytest

from providers.catalogue import choices
from providers.dialects import DIALECTS
from streams.models import FullTest
from streams.trials import findings, report
from tests.providers.test_llama_cpp import URL, pytestmark  # noqa: F401 (skips without the address)
from tests.support.runs import drive_all


@pytest.mark.parametrize("dialect", [each for each in DIALECTS if each != "gemini"])
def test_the_full_test_tells_what_a_small_text_model_can_do(owner, user, dialect):
    page = owner.post("/providers/new/", {"vendor": "custom", "base_url": URL, "dialect": dialect}).url
    [model] = choices.choices_on(user.connections.all())

    owner.post(f"{page}test/full/", {"model": model.model_id})
    drive_all()

    test = FullTest.objects.get()
    print(report.report(test))
    states = {line.title: line.finding.state for line in findings.lines(test.replies())}
    assert [states[title] for title in ["Text", "Usage", "Stop"]] == ["passed"] * 3
    facts = choices.resolve(user, str(model)).facts
    # It ignores a schema in every dialect but OpenAI's chat completions.
    assert (facts.vision, facts.schema, bool(facts.reasoning)) == (False, dialect == "openai", False)
