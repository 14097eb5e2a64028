"""What a set's pages say."""

from tests.support.provider import Says


def test_a_judge_that_gave_no_verdict_is_not_offered_for_checking(owner, finished, provider):
    answer = provider.default
    provider.default = lambda request: Says("A.") if request.body["model"] == "delta" else answer(request)

    page = owner.get(finished("One?", judge_model="local/delta")).text

    assert "The judge gave no verdict that could be used. It failed 2 times." in page
    assert "Choose another judge" in page
    assert "Check the judge" not in page


def test_a_key_that_is_compared_by_value_is_not_said_to_be_contained(owner, finished):
    assert "Expected: <bdi>18</bdi>" in owner.get(finished("prompt,expected\nHow many?,18")).text
