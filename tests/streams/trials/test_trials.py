import json

import pytest

from providers.catalogue import choices
from providers.catalogue.suggestions import recent_choices
from streams.models import FullTest, Reply, Request
from streams.trials import findings, full_test
from tests.providers.reading import delta, sse
from tests.support.forms import API_KEY
from tests.support.provider import Raw, Says, hangs, refuses
from tests.support.runs import drive_all, driving, fresh
from tests.support.waiting import wait_until
from vault import unlock_lease

TITLES = ["Text", "Usage", "Stop", "Schema", "Tool", "Image", "Reasoning"]


def calls(name="look_up_code", arguments='{"locker": "B"}'):
    call = {"index": 0, "id": "call_1", "function": {"name": name, "arguments": arguments}}
    return Raw(200, sse(delta("tool_calls", tool_calls=[call])))


def step_of(request):
    last = request.body["messages"][-1]
    marks = {
        "result": last["role"] == "tool",
        "tool": "tools" in request.body,
        "image": "image_url" in request.text,
        "schema": "clear sky" in request.text,
        "reasoning": "primes" in request.text,
        "stop": "Count" in request.text,
        "text": True,
    }
    return next(step for step, is_it in marks.items() if is_it)


ABLE = {
    "text": Says("Hello."),
    "stop": hangs("1, 2,"),
    "schema": Says(json.dumps({"hue": "blue", "is_sure": True})),
    "tool": calls(),
    "result": Says("It is 7319."),
    "image": Says("Green and yellow."),
    "reasoning": Says("442", reasoning="41 and 43 and so on."),
}


@pytest.fixture
def begin(owner, provider):
    def begin(connection, model="alpha", **answers):
        def answer(request):
            found = (ABLE | answers)[step_of(request)]
            return found(request) if callable(found) else found

        provider.default = answer
        return owner.post(f"{connection.get_absolute_url()}test/full/", {"model": model})

    return begin


@pytest.fixture
def run_test(begin):
    def run_test(*args, **answers):
        begin(*args, **answers)
        drive_all()
        test = FullTest.objects.latest("run__created_at")
        return test, {line.title: line.finding for line in findings.lines(test.replies())}

    return run_test


def test_an_able_model_passes_every_line_and_its_wrong_pills_are_corrected(
    local, run_test, user, owner, provider
):
    local.listed_models.update(vision=False, tools=False, reasoning=False, schema=False)

    test, found = run_test(local)

    assert {title: each.state for title, each in found.items()} == dict.fromkeys(TITLES, "passed")
    facts = choices.resolve(user, "local/alpha").facts
    assert (facts.vision, facts.tools, facts.reasoning, facts.schema) == (True, True, True, True)
    sent = {step_of(request): request for request in provider.requests}
    assert sent["stop"].hung_up.wait(5)
    assert "hue" not in json.dumps(sent["schema"].body["messages"])
    assert sent["reasoning"].body["reasoning_effort"] == "medium"
    assert "Sees images: yes." in owner.get(test.get_absolute_url()).text


def refused_once(field, then):
    return lambda request: refuses(400, f"{field} is not supported") if field in request.body else then


@pytest.mark.parametrize(
    ("answers", "title", "words", "learned"),
    [
        ({"text": Says("Hello.", usage=False)}, "Usage", "estimates", {}),
        ({"stop": Raw(200, sse(delta("stop", content="1, 59, 60")))}, "Stop", "one piece", {}),
        ({"schema": Says("Blue.")}, "Schema", "ignored", {"schema": False}),
        ({"schema": refused_once("response_format", ABLE["schema"])}, "Schema", "refused", {"schema": False}),
        ({"tool": refuses(400, "m does not support tools")}, "Tool", "not support tools", {"tools": False}),
        ({"tool": Says("I cannot.")}, "Tool", "without calling", {"tools": None}),
        ({"tool": calls(arguments="{")}, "Tool", "wrong arguments", {"tools": None}),
        ({"result": refuses(400, "Missing signature")}, "Tool", "Missing signature", {"tools": None}),
        ({"image": refuses(404, "No endpoints support image input")}, "Image", "refused", {"vision": False}),
        ({"image": refuses(503, "The image servers are busy")}, "Image", "overloaded", {"vision": None}),
        ({"image": Says("Red.")}, "Image", "did not name", {"vision": None}),
        ({"reasoning": Says("442")}, "Reasoning", "No reasoning", {"reasoning": None}),
        (
            {"reasoning": refused_once("reasoning_effort", Says("442"))},
            "Reasoning",
            "refused",
            {"reasoning": False},
        ),
    ],
)
def test_a_line_says_what_differed_and_only_proof_changes_a_pill(
    local, run_test, user, answers, title, words, learned
):
    _, found = run_test(local, **answers)

    assert [name for name, each in found.items() if each.state != "passed"] == [title]
    assert (found[title].state, words in found[title].detail) == ("differs", True)
    facts = choices.resolve(user, "local/alpha").facts
    assert {name: getattr(facts, name) for name in learned} == learned


def test_a_model_that_thinks_past_the_first_limit_is_asked_again(local, run_test):
    def thinker(request):
        return Says("Hello.") if request.body["max_tokens"] > 1000 else Says(finish="length", usage=(9, 200))

    _, found = run_test(local, text=thinker, reasoning=Says("442", usage=(20, 300)))

    assert {each.state for each in found.values()} == {"passed"}


def test_the_owners_correction_stays_and_the_test_says_so(local, run_test, user):
    local.corrections.create(model_id="alpha", vision=False)

    test, _ = run_test(local)

    assert choices.resolve(user, "local/alpha").facts.vision is False
    assert "Sees images: yes. Your own correction says otherwise, and stays." in test.corrected


def test_its_cost_is_shown_first_is_its_budget_and_counts_in_spend_alone(
    local, run_test, user, owner, provider
):
    local.corrections.create(model_id="alpha", input_price=1, output_price=2)
    page = owner.get(f"{local.get_absolute_url()}test/full/?model=alpha")
    estimate = full_test.estimate(choices.resolve(user, "local/alpha"))
    assert (provider.requests, page.context["estimate"]) == ([], estimate)
    assert "will probably cost <strong>$0.00" in page.text

    test, _ = run_test(local)

    assert 0 < test.run.spent_nanos == sum(user.charges.values_list("cost_nanos", flat=True))
    assert estimate.likely_nanos < test.run.budget_nanos == estimate.most_nanos
    assert "local/alpha" in owner.get("/settings/spend/").text
    assert set(Reply.objects.values_list("purpose", flat=True)) == {"test"}
    assert (Request.objects.count(), Request.objects.named().count(), recent_choices(user)) == (
        7,
        0,
        [],
    )


def test_the_monthly_cap_stops_both_kinds_of_test(local, run_test, begin, owner, provider):
    local.listed_models.exclude(model_id="paid").delete()
    provider.models = provider.models[-1:]
    owner.post("/settings/spend/", {"monthly_cap_usd": "0.01"})

    test, found = run_test(local, "paid")
    tiny = owner.post(f"{local.get_absolute_url()}test/", {"call": "1"}, follow=True)

    assert (test.run.reason, {each.state for each in found.values()}) == ("monthly_cap", {"not tried"})
    assert "No call was made. The next call could take you past your monthly cap" in tiny.text
    assert begin(local, "unpriced").status_code == 409
    assert (provider.requests, fresh(local).call_error) == ([], "")


def test_a_refused_call_ends_it_and_its_report_holds_nothing_private(keyed, run_test, owner, provider):
    model = "/home/ada/models/tiny.gguf"
    said = f"{API_KEY} of org_01hw8f0aa0 (ada@example.com) may not use {model} at {provider.url}"

    test, found = run_test(keyed, model, text=refuses(403, said))

    report = owner.get(f"{test.get_absolute_url()}report.txt").text
    assert [each.state for each in found.values()] == ["differs", *["not tried"] * 6]
    assert "[key] of [hidden] ([hidden]) may not use tiny.gguf at [hidden]" in report
    assert not any(word in report for word in [API_KEY, "ada", "127.0.0.1", "keyed"])
    assert "does not allow this" in owner.get("/providers/").text


def test_a_report_hides_hosts_that_are_named_without_a_scheme(keyed, run_test, owner):
    said = "reasoning.effort: Acme.example has no route to gpu.acme.lan:8000 or [fd00::7]:8000"
    test, _ = run_test(keyed, "alpha", text=refuses(403, said))
    keyed.base_url = "https://acme.example/v1"
    keyed.save()

    report = owner.get(f"{test.get_absolute_url()}report.txt").text

    assert "reasoning.effort: [hidden] has no route to [hidden] or [hidden]" in report


@pytest.mark.parametrize("mended_by", ["a tiny call", "a chat", "a new key"])
def test_a_refused_test_call_marks_the_connection_until_it_is_mended(
    keyed, owner, provider, start, mended_by
):
    provider.script("alpha", refuses(402, "Pay up."))
    owner.post(f"{keyed.get_absolute_url()}test/", {"call": "1"})
    owner.post(f"{keyed.get_absolute_url()}refresh/")
    listed = owner.get("/providers/").text
    assert all(words in listed for words in ["needs attention", "out of credit", "Pay up."])

    if mended_by == "a tiny call":
        owner.post(f"{keyed.get_absolute_url()}test/", {"call": "1"})
    elif mended_by == "a chat":
        start("keyed/alpha")
        drive_all()
    else:
        owner.post(f"{keyed.get_absolute_url()}edit/", {"api_key": "sk-another"})

    assert "needs attention" not in owner.get("/providers/").text


def test_it_starts_once_shows_its_progress_and_can_be_stopped(local, begin, owner, provider):
    page = begin(local, schema=hangs()).url
    assert begin(local, schema=hangs()).url == page

    with driving():
        wait_until(lambda: len(provider.requests) == 3)
        progress = owner.get(page, headers={"HX-Request": "true"}).text
        owner.post(f"{page}stop/")

    assert [progress.count(f">{state}<") for state in ["passed", "running", "waiting"]] == [3, 1, 3]
    assert "You stopped the test" in owner.get(page).text
    assert (len(provider.requests), local.observations.exists()) == (3, False)


def test_it_outlives_a_connection_that_is_removed_under_it(local, begin, owner):
    page = begin(local).url
    owner.post(f"{local.get_absolute_url()}remove/")
    drive_all()

    assert "removed or changed" in owner.get(page).text


def test_it_needs_a_model_and_an_open_vault(keyed, begin, user):
    assert [begin(keyed, model).status_code for model in ["", "x" * 300, "a\0"]] == [400, 400, 400]
    unlock_lease.lock(user.pk)

    assert begin(keyed).url.startswith("/vault/unlock/")
    assert not user.runs.exists()
