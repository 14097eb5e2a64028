from django.core.files.uploadedfile import SimpleUploadedFile

from arena.models import Answer
from streams.models import Reply, Run
from tests.arena.promptsets.support import rows
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until


def numbered(count):
    return "\n".join(f"Prompt number {number}?" for number in range(count))


def asked(provider, model):
    return sorted(request.body["messages"][-1]["content"] for request in provider.requests_to(model))


def done():
    return Answer.objects.filter(reply__status="done").count()


def test_the_cost_is_shown_before_anything_is_sent(owner, draft, provider):
    page = owner.get(draft(models=["alpha", "paid"], max_tokens=1000))

    # Two answers at $2 for 1,000 tokens: 400 tokens each is likely, and 1,000 the most.
    estimate = page.context["estimate"]
    assert (estimate.calls, round(estimate.likely / 1e9, 1), round(estimate.worst / 1e9, 1)) == (4, 1.6, 4.0)
    assert "At worst" in page.text
    assert provider.requests == []


def test_every_prompt_goes_once_to_every_model_and_nothing_else_goes_along(owner, draft, provider):
    address = draft(numbered(7), system_prompt="Be brief.")

    owner.post(f"{address}start/")
    owner.post(f"{address}start/")
    drive_all()

    assert asked(provider, "alpha") == asked(provider, "beta") == numbered(7).split("\n")
    assert {(len(r.body["messages"]), r.body["messages"][0]["content"]) for r in provider.requests} == {
        (2, "Be brief.")
    }
    assert owner.post(f"{address}start/").status_code == 409


def test_a_resume_asks_only_for_what_the_stop_left_out(owner, draft, provider):
    address = draft(numbered(5))
    provider.script("beta", hangs("Half"))
    owner.post(f"{address}start/")
    with driving():
        wait_until(lambda: done() == 5)
        assert "5 of 10 answers" in owner.get(f"{address}progress/").text
        assert Reply.objects.count() == 6
        assert "local/" not in owner.get(f"{address}1/").text
        assert owner.post(f"{address}delete/").status_code == 409
        owner.post(f"{address}stop/")
    assert "You stopped it" in owner.get(address).text

    owner.post(f"{address}resume/")
    drive_all()

    assert (done(), len(provider.requests)) == (10, 11)


def test_the_budget_covers_all_of_a_sets_runs(owner, user, finished, provider):
    provider.script("paid", *[Says("Yes.", usage=(0, 100))] * 6)  # $0.20 each.
    address = finished(numbered(6), ["alpha", "paid"], budget_usd="0.50", max_tokens=100)
    prompt_set = user.prompt_sets.get()
    assert (prompt_set.last_run().reason, prompt_set.spent_nanos()) == ("budget", 400_000_000)
    assert "Raise the budget" in owner.get(address).text

    owner.post(f"{address}resume/")
    drive_all()
    assert len(provider.requests_to("paid")) == 2

    assert owner.post(f"{address}resume/", {"budget_usd": "51"}).status_code == 400
    owner.post(f"{address}resume/", {"budget_usd": "$1.50"})
    drive_all()
    assert (done(), prompt_set.spent_nanos()) == (12, 1_200_000_000)


def test_a_model_that_keeps_failing_is_left_out_and_the_others_finish(owner, draft, provider):
    address = draft(numbered(9))
    provider.script("beta", *[refuses(401)] * 6)
    owner.post(f"{address}start/")
    drive_all()
    assert (len(provider.requests_to("alpha")), len(provider.requests_to("beta"))) == (9, 6)
    assert "failed on 6 prompts" in owner.get(address).text

    owner.post(f"{address}resume/")
    drive_all()

    assert done() == 18


def test_answers_cut_for_overrunning_are_reported_with_their_cost_and_not_bought_for_ever(
    owner, user, finished, provider
):
    provider.script("paid", *[hangs("word " * 60)] * 9)

    page = owner.get(finished(numbered(9), ["alpha", "paid"], max_tokens=5, budget_usd=50))

    paid = next(each for each in page.context["report"].standings if each.entrant.model_id == "paid")
    assert (len(provider.requests_to("paid")), len(paid.errors)) == (6, 6)
    assert paid.cost_nanos == user.prompt_sets.get().spent_nanos() > 0


def test_a_new_model_is_added_without_paying_for_the_others_again(owner, finished, provider):
    address = finished()

    owner.post(f"{address}add/", {"model": "local/gamma"})
    assert owner.get(address).context["estimate"].calls == 2
    owner.post(f"{address}start/")
    drive_all()

    assert [len(provider.requests_to(model)) for model in ["alpha", "beta", "gamma"]] == [2, 2, 2]


def test_a_set_and_a_comparison_each_count_as_the_one_arena(owner, draft):
    address, second = draft(), draft()
    chat = owner.post("/chats/new/", {"model": "local/alpha"}).url
    owner.post(f"{chat}arena/", {"model": ["local/alpha", "local/beta"]})
    owner.post(f"{address}start/")

    for refused in owner.post(f"{chat}send/", {"prompt": "Hello"}), owner.post(f"{second}start/"):
        assert refused.status_code == 409
        assert f'href="{address}"' in refused.text
        assert "a prompt set running" in refused.text

    owner.post(f"{address}stop/")
    assert owner.post(f"{chat}send/", {"prompt": "Hello"}).status_code == 302
    refused = owner.post(f"{second}start/")
    assert refused.status_code == 409
    assert f'href="{chat}"' in refused.text


def test_a_locked_vault_is_asked_for_before_the_start(owner, user, keyed, local):
    address = owner.post("/prompt-sets/new/", {"prompts": "One?", "model": ["keyed/paid", "local/alpha"]}).url
    owner.post("/vault/lock/")

    assert owner.post(f"{address}start/").url.startswith("/vault/unlock/")
    assert not Run.objects.exists()


def test_a_refused_form_says_why_and_keeps_the_files_prompts(owner, local, provider):
    provider.models.append({"id": "auto", "pricing": {"prompt": "-1", "completion": "-1"}})
    owner.post("/providers/new/", {"vendor": "custom", "name": "router", "base_url": provider.url})

    def refusal(models):
        file = SimpleUploadedFile("Mine.csv", "prompt\nOù est Lima ?".encode("utf-16"))
        response = owner.post("/prompt-sets/new/", {"file": file, "model": models})
        assert response.status_code == 400
        assert "Où est Lima ?" in response.text
        return response.context["form"].errors["model"][0]

    assert refusal(["local/alpha"]) == "Pick 2 to 4 models."
    assert refusal(["local/alpha", "local/alpha"]) == "Pick each model once."
    assert "price is unknown" in refusal(["local/alpha", "router/auto"])
    assert owner.post("/prompt-sets/new/").status_code == 400


def test_a_set_is_its_owners_alone(owner, stranger, finished):
    address = finished()
    commands = ["start/", "stop/", "add/", "remove-1/", "reveal/", "unrank/", "note/", "delete/"]

    pages = ["", "progress/", "export.csv", "judge/", "1/", "1/judge/"]
    assert {stranger.get(address + page).status_code for page in pages} == {404}
    assert {stranger.post(address + command).status_code for command in [*commands, "1/judge/"]} == {404}
    assert {owner.get(address + command).status_code for command in commands} == {405}
    assert address in owner.get("/prompt-sets/").text
    assert address not in stranger.get("/prompt-sets/").text


def test_deleting_a_set_keeps_its_charges(owner, user, finished):
    owner.post(f"{finished()}delete/")

    assert (user.prompt_sets.count(), Reply.objects.count(), user.charges.count()) == (0, 0, 4)


def test_a_resume_that_gets_less_far_leaves_the_unfinished_answer_in_reach(owner, finished, provider):
    provider.script("beta", Says("Most of an answer", finish=None), Says("Less", finish=None), refuses(400))
    address = finished("One?")

    def resume():
        owner.post(f"{address}resume/")
        drive_all()
        return {row["earlier_answer"] for row in rows(owner, address)} - {""}

    assert resume() == resume() == {"Most of an answer"}
    owner.post(f"{address}reveal/")
    assert "Most of an answer" in owner.get(f"{address}1/").text
    assert resume() == set()
