import threading

from django.core.files.uploadedfile import SimpleUploadedFile

from arena.models import Answer
from streams.engine import worker
from streams.models import Reply, Run
from tests.arena.promptsets.support import assert_tally_is_a_fresh_count, exported, last_asked, numbered, rows
from tests.support.forms import VAULT_PASSWORD
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until
from vault import crypto, lifecycle, unlock_lease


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
        wait_until(lambda: "9 of 10 answers" in owner.get(f"{address}progress/").text)
        assert "local/" not in owner.get(f"{address}1/", follow=True).text
        assert owner.post(f"{address}delete/").status_code == 409
        owner.post(f"{address}stop/")
    assert "You stopped it" in owner.get(address).text
    assert exported(owner, address)["status"] == "paused"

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
    assert (len(provider.requests_to("paid")), paid.failed) == (6, 6)
    assert paid.cost_nanos == user.prompt_sets.get().spent_nanos() > 0


def test_a_new_model_is_added_without_paying_for_the_others_again(owner, finished, provider):
    address = finished()

    owner.post(f"{address}add/", {"model": "local/gamma"})
    assert owner.get(address).context["estimate"].calls == 2
    owner.post(f"{address}start/")
    drive_all()

    assert [len(provider.requests_to(model)) for model in ["alpha", "beta", "gamma"]] == [2, 2, 2]


def test_sets_and_a_comparison_run_side_by_side(owner, draft):
    chat = owner.post("/chats/new/", {"model": "local/alpha"}).url
    owner.post(f"{chat}arena/", {"model": ["local/alpha", "local/beta"]})

    for address in f"{draft()}start/", f"{chat}send/", f"{draft()}start/":
        assert owner.post(address, {"prompt": "Hello"}).status_code == 302

    assert Run.objects.live().count() == 3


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
        return response.text

    assert "Pick 1 to 8 models." in refusal([f"local/m{number}" for number in range(9)])
    assert "Pick each model once" in refusal(["local/alpha", "local/alpha"])
    assert "price is unknown" in refusal(["local/alpha", "router/auto"])
    assert owner.post("/prompt-sets/new/").status_code == 400


def test_a_set_is_its_owners_alone(owner, stranger, finished):
    address = finished()
    commands = ["start/", "stop/", "add/", "remove-1/", "reveal/", "unrank/", "note/", "delete/"]
    commands += ["trial/", "columns/", "settings/", "rerun/", "ungrade/", "mark/"]

    pages = ["", "progress/", "export.csv", "export.json", "grade/", "judge/", "1/", "1/judge/"]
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


def test_each_model_carries_its_own_conversation(owner, user, finished, provider):
    address = finished('{"turns": ["Name a river.", "Now a longer one."]}', ["alpha", "paid"], max_tokens=10)

    for model, said in [("alpha", "Lima, I think."), ("paid", "Bogotá.")]:
        first, second = provider.requests_to(model)
        assert [each["content"] for each in second.body["messages"]] == [
            last_asked(first),
            said,
            "Now a longer one.",
        ]
    assert "Now a longer one." in owner.get(f"{address}1/judge/").text
    assert Reply.objects.filter(concealed=True).count() == 4
    costs = [entry["cost_usd"] for entry in exported(owner, address)["entries"]]
    assert round(sum(map(float, costs)) * 10**9) == user.prompt_sets.get().spent_nanos() > 0


def test_one_model_is_entered_with_different_settings(owner, finished, provider):
    fields = {"own_system_prompt": ["", "Be kind."], "temperature": ["0", ""], "system_prompt": "Be brief."}
    address = finished("prompt,expected\nPeru?,Lima", ["alpha", "alpha"], **fields)

    sent = {(each.body["messages"][0]["content"], each.body.get("temperature")) for each in provider.requests}
    assert sent == {("Be brief.", 0), ("Be kind.", None)}
    assert [entry["name"] for entry in exported(owner, address)["entries"]] == [
        "local/alpha #1",
        "local/alpha #2",
    ]


def test_a_run_that_nears_its_hour_hands_over_to_another(owner, user, draft, provider):
    address, gate = draft(numbered(20)), threading.Event()
    provider.default = lambda request: Says("Yes.", gate=gate)
    owner.post(f"{address}start/")
    first = Run.objects.get()

    with driving():
        wait_until(lambda: provider.requests)
        Run.objects.update(max_seconds=0)  # The driver sees that its time is nearly up, and no call is cut.
        gate.set()
    assert (exported(owner, address)["status"], done() < 40) == ("running", True)
    drive_all()

    assert [run.reason for run in Run.objects.order_by("created_at")] == ["time", "done"]
    assert (done(), len(provider.requests), first.max_seconds) == (40, 40, 3600)
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_an_hour_without_an_answer_is_not_followed_by_another(owner, draft):
    address = draft()
    owner.post(f"{address}start/")
    Run.objects.update(elapsed_ms=3_600_000)

    drive_all()

    assert (Run.objects.count(), exported(owner, address)["pause_reason"]) == (1, "time")


def test_after_a_restart_only_the_calls_in_flight_are_asked_again(owner, user, draft, provider):
    address = draft(numbered(10))
    provider.script("beta", hangs("Half"), hangs())
    owner.post(f"{address}start/")

    with driving():
        wait_until(lambda: done() == 18)
        for engine in list(worker._engines):
            worker.event_loop().call_soon_threadsafe(engine.leave)
    drive_all()

    assert (done(), len(provider.requests), exported(owner, address)["status"]) == (20, 22, "finished")
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_it_pauses_when_the_vault_locks_and_says_so_beside_resume(owner, user, keyed, draft, provider):
    form = {"prompts": numbered(30), "model": ["keyed/alpha", "local/beta"]}
    address, gate = owner.post("/prompt-sets/new/", form).url, threading.Event()
    provider.default = lambda request: Says("Yes.", gate=gate)
    owner.post(f"{address}start/")

    with driving():
        wait_until(lambda: len(provider.requests) == 12)
        owner.post("/vault/lock/")
        gate.set()

    assert (exported(owner, address)["pause_reason"], len(provider.requests)) == ("vault_locked", 12)
    assert "Resume" in owner.get(address).text.partition("Your vault is locked")[2].partition("</section>")[0]
    lifecycle.unlock(unlock_lease.vault_of(user.pk), crypto.stretch(VAULT_PASSWORD, user.pk))
    assert "Your vault is locked" not in owner.get(address).text
    owner.post(f"{address}resume/")
    drive_all()
    assert done() == 60


def test_progress_says_how_long_is_left_and_why_a_model_waits(owner, draft, provider, monkeypatch):
    monkeypatch.setattr("providers.calling.retries.SECOND", 1)
    address = draft(numbered(5))
    provider.script("beta", refuses(429, retry_after="50"))
    owner.post(f"{address}start/")

    with driving():
        wait_until(lambda: "The provider is limiting the rate" in owner.get(f"{address}progress/").text)
        wait_until(lambda: "less than a minute left" in owner.get(f"{address}progress/").text)
        owner.post(f"{address}stop/")


def test_when_money_is_short_a_quick_model_does_not_run_far_ahead(owner, user, draft, provider):
    address, gate = draft(numbered(60), ["alpha", "paid"], max_tokens=10, budget_usd=1), threading.Event()
    provider.default = lambda request: Says("Yes.", gate=gate if request.body["model"] == "paid" else None)
    owner.post(f"{address}start/")

    with driving():
        wait_until(lambda: "Waiting for the slower models" in owner.get(f"{address}progress/").text)
        assert len(provider.requests_to("alpha")) < 30
        owner.post(f"{address}stop/")


def test_the_list_tells_a_paused_set_and_a_rerun_from_a_finished_one(owner, finished):
    address = finished()
    assert not any(word in owner.get("/prompt-sets/").text for word in ["Paused", "Rerun"])

    again = owner.post(f"{address}rerun/").url
    owner.post(f"{again}start/")
    owner.post(f"{again}stop/")
    drive_all()
    assert [owner.get("/prompt-sets/").text.count(word) for word in ["Paused", "Rerun"]] == [1, 1]

    owner.post(f"{again}start/")
    drive_all()
    assert "Paused" not in owner.get("/prompt-sets/").text
