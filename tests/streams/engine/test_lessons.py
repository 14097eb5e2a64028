"""A model that nobody knew to reason."""

import pytest

from arena.models import Answer
from fights.models import Fight
from providers.catalogue import choices
from tests.providers.reading import delta, sse
from tests.support.forms import fight_form
from tests.support.provider import Raw, Says
from tests.support.runs import drive_all

COUNTED = {"prompt_tokens": 5, "completion_tokens": 90, "completion_tokens_details": {"reasoning_tokens": 88}}


def thinker(request):
    """Alpha needs 2,000 tokens to think in."""
    if request.body["model"] == "alpha" and request.body["max_tokens"] < 2000:
        return Says(reasoning="Let me see.", finish="length")
    return Says("Tea.")


def limits(provider, model):
    return [request.body["max_tokens"] for request in provider.requests_to(model)]


def fight(owner, alpha="local/alpha", **fields):
    page = owner.post("/fights/new/", fight_form(alpha, "local/beta", max_rounds=4, **fields)).url
    owner.post(f"{page}start/")
    drive_all()
    return Fight.objects.get().run


@pytest.mark.parametrize(
    ("answer", "reasons"),
    [
        (Says("Tea.", reasoning="Hm."), True),
        (Says("<think>Hm.</think>Tea."), True),
        (Says(finish="length", usage=(5, 100)), True),
        (Raw(200, sse(delta("stop", content="Tea.") | {"usage": COUNTED})), True),
        (Says("Tea."), None),
        (Says("Tea and", finish="length"), None),
        (Says("<think>\n</think>Tea."), None),
        (Says(), None),
    ],
)
def test_its_first_answer_shows_it(local, user, start, provider, answer, reasons):
    provider.script("alpha", answer)
    start("local/alpha")
    drive_all()

    assert choices.resolve(user, "local/alpha").facts.reasoning is reasons
    assert [each.facts.reasoning for each in choices.choices_on([local])][:2] == [reasons, None]


def test_a_tag_does_not_overturn_a_list_that_says_no(local, user, start, provider):
    local.listed_models.update(reasoning=False)
    provider.script("alpha", Says("<think>Hm.</think>Tea."))
    start("local/alpha")
    drive_all()

    assert choices.resolve(user, "local/alpha").facts.reasoning is False


def test_a_fight_asks_again_with_room_and_goes_on(local, owner, provider):
    provider.default = thinker

    run = fight(owner)

    assert run.status == "finished"
    assert (limits(provider, "alpha"), limits(provider, "beta")) == ([1024, 4096, 4096], [1024, 1024])


@pytest.mark.parametrize("by", ["max_tokens", "correction", "never enough"])
def test_a_fight_pauses_where_there_is_no_more_room_to_give(local, owner, provider, by):
    provider.default = lambda request: Says(reasoning="Hm.", finish="length")
    if by == "correction":
        local.corrections.create(model_id="alpha", reasoning=False)

    run = fight(owner, {"model": "local/alpha", "max_tokens": 1024 if by == "max_tokens" else ""})

    assert run.status == "paused"
    assert limits(provider, "alpha") == ([1024, 4096] if by == "never enough" else [1024])


def test_the_room_must_fit_the_budget(local, owner, provider):
    local.corrections.create(model_id="alpha", input_price=0, output_price=100)
    provider.default = thinker

    run = fight(owner, budget_usd="0.3")

    assert (run.reason, limits(provider, "alpha")) == ("budget", [1024])


def test_a_prompt_set_asks_again_rather_than_count_a_loss(local, owner, provider):
    provider.default = thinker
    page = owner.post(
        "/prompt-sets/new/", {"prompts": "One?\nTwo?", "model": ["local/alpha", "local/beta"]}
    ).url
    owner.post(f"{page}start/")
    drive_all()

    assert [answer.reply.text for answer in Answer.objects.all()] == ["Tea."] * 4
    assert limits(provider, "alpha") == [1024, 1024, 4096, 4096]


def test_what_was_learned_goes_when_the_connection_leads_elsewhere(local, owner, provider):
    local.observations.create(model_id="alpha", reasoning=True)

    owner.post(f"{local.get_absolute_url()}edit/", {"base_url": f"{provider.url}/other"})

    assert not local.observations.exists()


def test_a_chat_gives_it_more_room_next_time_or_the_max_tokens_that_are_set(local, owner, provider):
    provider.default = lambda request: Says(reasoning="Hm.", finish="length")
    chat = owner.post("/chats/new/", {"model": "local/alpha", "prompt": "Why?"}).url
    drive_all()
    assert "turns out to reason" in owner.get(chat).text

    for settings in [{}, {"max_tokens": 30_000}, {"title": "Why"}, {"max_tokens": ""}]:
        owner.post(f"{chat}settings/", settings)
        owner.post(f"{chat}regenerate/")
        drive_all()

    assert limits(provider, "alpha") == [4096, 16_384, 30_000, 30_000, 16_384]
    for bad in ["0", "-1", "200001", "many"]:
        assert list(owner.post(f"{chat}settings/", {"max_tokens": bad}).context["form"].errors) == [
            "max_tokens"
        ]
