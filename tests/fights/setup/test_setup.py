from decimal import Decimal

import pytest

from fights.debate.estimate import estimate
from fights.models import Fight
from providers.builtin import offer
from tests.fights.support import MODELS, card, said_in, stage
from tests.support.forms import fight_form
from tests.support.provider import Says

pytestmark = pytest.mark.usefixtures("local")
A, B = MODELS[:2]


@pytest.mark.parametrize(
    ("fighters", "fields", "message"),
    [
        ([], {"topic": " "}, "required"),
        ([], {"topic": "x" * 100_000}, "at most 20000 characters"),
        ([], {"topic": "a\0b"}, "Null characters"),
        ([], {"max_rounds": 101}, "hard limit is 100 rounds"),
        ([], {"max_rounds": "9" * 5000}, "whole number"),
        ([], {"budget_usd": "50.01"}, "hard limit is $50"),
        ([], {"budget_usd": "NaN"}, "Enter a number"),
        ([], {"max_minutes": 61}, "hard limit is 60 minutes"),
        ([], {"mode": "brawl"}, "valid choice"),
        ([], {"mode": "tournament"}, "takes 3 to 12 fighters"),
        ([], {"mode": "refereed", "referee_model": "gone/x"}, "no connection called"),
        ([], {"fighters-TOTAL_FORMS": "many"}, "at least 2 fighters"),
        ([], {"fighters-TOTAL_FORMS": -1}, "at least 2"),
        ([A], {}, "at least 2"),
        (MODELS, {"mode": "duel"}, "takes exactly 2 fighters"),
        ([A] * 13, {"mode": "relay"}, "hard limit is 12 fighters"),
        ([A] * 9, {"mode": "tournament", "max_rounds": 26}, "4 stages of 26 rounds make 104"),
        ([A, {"model": B, "name": "Draw"}], {}, "name of its own"),
        ([A, {"model": B, "name": "\u200bdraw"}], {}, "name of its own"),
        ([{"model": A, "name": "é"}, {"model": B, "name": "É"}], {}, "name of its own"),
        ([A, {"model": B, "temperature": 3}], {}, "less than or equal to 2"),
        ([A, {"name": "Nobody"}], {}, "required"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_nothing_is_saved(owner, fighters, fields, message):
    response = owner.post("/fights/new/", fight_form(*fighters, **fields))

    assert response.status_code == 400
    assert message in response.text
    assert not Fight.objects.exists()


def test_a_model_of_unknown_price_is_asked_for_its_price(owner, provider):
    provider.models = [{"id": "auto", "pricing": {"prompt": "-1", "completion": "-1"}}]
    owner.post("/providers/new/", {"vendor": "custom", "name": "router", "base_url": provider.url})
    draft = stage(owner)
    router = draft.row.owner.connections.get(name="router")
    draft.row.fighters.update(connection=router, connection_name="router", model_id="auto")

    response = owner.post("/fights/new/", fight_form("router/auto", A))

    assert response.status_code == 400
    for refusal in [response, draft.post("start", expect=409)]:
        assert "/providers/model/price/?model=router%2Fauto" in refusal.text


def test_default_names_step_around_chosen_ones_and_blank_rows_are_ignored(owner):
    export = stage(owner, A, {"model": B, "name": "red"}, {}, A).export()

    assert [each["name"] for each in export["fighters"]] == ["Blue", "red", "Green"]
    assert (export["mode"], export["max_rounds"]) == ("free-for-all", 3)


def test_the_form_remembers_the_last_models(owner):
    stage(owner, "local/gamma", "local/delta")

    fighters = owner.get("/fights/new/").context["fighters"]

    assert [form["model"].value() for form in fighters] == ["local/gamma", "local/delta"]


def test_prefill_shows_whole_answers_and_saves_nothing(owner):
    answers = [{"model": model, "position": f"{model} 答\n" + "x" * 19_000} for model in MODELS]

    response = owner.post("/fights/prefill/", fight_form(*answers))

    assert (response.status_code, response.context["mode"].slug) == (200, "free-for-all")
    assert all(answer["position"] in response.text for answer in answers)
    assert 'action="/fights/new/"' in response.text
    assert not Fight.objects.exists()
    assert owner.post("/fights/prefill/", {"fighters-TOTAL_FORMS": 10**30}).status_code == 200
    assert owner.get("/fights/prefill/").status_code == 405


def test_the_form_changes_shape_without_losing_what_was_typed(owner):
    def reshaped(action, *fighters, **fields):
        return owner.post("/fights/new/", fight_form(*fighters, reshape=action, **fields)).context

    named = [{"model": model, "name": model[-5:]} for model in MODELS]

    assert len(reshaped("add", *named, mode="relay")["fighters"]) == 4
    assert reshaped("remove-1", *named, mode="relay", max_rounds=3)["turns"] == [("alpha", 2), ("gamma", 1)]
    assert len(reshaped("mode", *MODELS, mode="duel")["fighters"]) == 2
    assert "exactly 2" in reshaped("mode", *named, mode="duel")["problem"]
    assert reshaped("mode", mode="refereed")["form"]["referee_model"].value() == "local/delta"
    assert reshaped("", mode="refereed", referee_model=A)["form"]["referee_model"].value() == A
    assert not Fight.objects.exists()


def test_a_draft_can_be_edited_until_it_starts_and_any_fight_copied(owner):
    fight = stage(owner, mode="refereed")

    fight.post("edit", **fight_form(*MODELS, mode="relay", topic="Changed.", budget_usd="0,50", max_rounds=1))

    export = fight.run()
    assert (export["topic"], export["budget_usd"], len(export["fighters"])) == ("Changed.", "0.5", 3)
    fight.post("edit", expect=409, **fight_form())
    form = owner.get(f"{fight.url}copy/").context["form"]
    assert [form[name].value() for name in ["topic", "budget_usd", "max_minutes"]] == [
        "Changed.",
        "0.5",
        "60",
    ]


def at_its_limit(request):
    """A referee gives its card only when asked again."""
    filler = "word " * (request.body["max_tokens"] - 20)
    return Says(filler + (card(5, 5).text if "was not JSON" in said_in(request) else "word " * 20))


@pytest.mark.parametrize("mode", ["refereed", "tournament", "free-for-all"])
def test_the_worst_case_covers_a_fight_in_which_every_reply_reaches_its_limit(owner, provider, mode):
    provider.models[-1]["pricing"] = {"prompt": "0.00001", "completion": "0.00002"}
    owner.post("/providers/new/", {"vendor": "custom", "name": "cheap", "base_url": provider.url})
    provider.default = at_its_limit
    fighters = [{"model": "cheap/paid", "max_tokens": 60}] * (2 if mode == "refereed" else 3)
    fight = stage(owner, *fighters, mode=mode, max_rounds=2, referee_model="cheap/paid")
    expected = estimate(fight.row, 2).forecast
    assert "Likely cost" in fight.page()

    spent = Decimal(fight.run()["cost_usd"]) * 10**9

    assert 0 < expected.likely_nanos < expected.worst_nanos
    assert spent <= expected.worst_nanos < spent * 4


def test_a_draft_says_what_will_be_downloaded(owner, monkeypatch):
    monkeypatch.setattr(offer, "is_offered", lambda: True)
    monkeypatch.setattr(offer, "is_downloaded", lambda model: model.id == "smollm2-135m")

    page = stage(owner, "built-in/smollm2-135m", "built-in/smollm2-360m").page()

    assert page.count("is downloaded before its first use") == 1
    assert "692.2\xa0MB" in page


def test_my_fights_has_search_and_pages(owner, stranger, monkeypatch):
    monkeypatch.setattr("fights.views.reading.PAGE_SIZE", 2)
    for topic in ["100% tea", "Green tea", "Cats"]:
        stage(owner, topic=topic)

    def found(client=owner, **query):
        return [fight.topic for fight in client.get("/fights/", query).context["fights"]]

    assert (found(), found(page=2), found(page="x")) == (
        ["Cats", "Green tea"],
        ["100% tea"],
        ["Cats", "Green tea"],
    )
    assert (found(q="%"), found(q="TEA green alpha\0"), found(stranger)) == (["100% tea"], ["Green tea"], [])
