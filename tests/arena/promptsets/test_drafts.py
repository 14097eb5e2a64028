import gzip

from django.core.files.uploadedfile import SimpleUploadedFile

from arena.models import Answer
from tests.arena.promptsets.support import assert_tally_is_a_fresh_count, exported, last_asked, numbered
from tests.support.provider import Says
from tests.support.runs import drive_all


def run(owner, address, command="start"):
    response = owner.post(f"{address}{command}/")
    drive_all()
    return response


def test_the_draft_shows_the_first_request_as_it_goes(owner, draft, provider):
    address = draft("Question,A,B,Answer\nNearest <b>?,Moon,Mercury,B", ["alpha"], system_prompt="Be brief.")
    page = owner.get(address)

    run(owner, address)

    _, shown = page.context["first_request"]
    [sent] = provider.requests
    assert [each["content"] for each in sent.body["messages"]] == [shown.system, shown.messages[0].text]
    assert "Nearest &lt;b&gt;?\n\nA. Moon\nB. Mercury" in page.text


def test_start_waits_for_the_owners_word_on_a_column_that_is_not_sent(owner, draft, provider):
    address = draft("Question,Body\nWhy?,It crashes.", ["alpha"])

    for command in "start", "trial":
        refused = run(owner, address, command)
        assert (refused.status_code, "“Body”" in refused.text) == (409, True)
    owner.post(f"{address}columns/", {"role-1": "prompt", "role-2": ""})
    assert run(owner, address).status_code == 409
    owner.post(f"{address}columns/", {"role-2": "input"})
    run(owner, address)

    assert list(map(last_asked, provider.requests)) == ["Why?\n\nIt crashes."]
    assert owner.post(f"{address}columns/", {"role-2": "unused"}).status_code == 409


def test_start_waits_to_be_told_where_an_index_starts(owner, draft, provider):
    address = draft("question,choices,answer\nNearest?,\"['Moon', 'Mercury']\",1", ["alpha"])
    provider.default = lambda request: Says("Answer: B")
    assert "0 is the first option" in run(owner, address).text

    owner.post(f"{address}columns/", {"numbering": "0"})
    run(owner, address)

    assert exported(owner, address)["entries"][0]["correct"] == 1


def test_columns_that_would_lose_rows_are_refused_and_the_draft_stays(owner, draft):
    address = draft("prompt,notes\nOne,\nTwo,Too", ["alpha"])
    swapped = {"role-1": "unused", "role-2": "prompt"}

    refused = owner.post(f"{address}columns/", swapped)
    assert refused.status_code == 400
    assert refused.context["columns_form"].errors == {"__all__": ["Line 2 has no “prompt”."]}
    assert "Leave out the rows" in refused.text
    assert exported(owner, address)["prompts"] == 2

    owner.post(f"{address}columns/", swapped | {"skip_unreadable": "on"})
    assert "1 row is left out" in owner.get(address).text


def test_a_trials_real_cost_replaces_the_guess_and_its_answers_are_kept(owner, user, draft, provider):
    provider.default = lambda request: Says("Yes.", usage=(4, 3))  # One cent.
    address = draft(numbered(30), ["paid"], max_tokens=500, budget_usd=50)
    guessed = owner.get(address).context["estimate"]

    run(owner, address, "trial")

    measured = owner.get(address).context["estimate"]
    assert (guessed.likely > 24 * 10**9, measured.calls, round(measured.likely / 10**7)) == (True, 20, 20)
    assert (exported(owner, address)["status"], len(provider.requests)) == ("draft", 10)
    assert sorted(map(last_asked, provider.requests)) != numbered(10).split("\n")
    run(owner, address)
    assert sorted(map(last_asked, provider.requests)) == sorted(numbered(30).split("\n"))
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_another_system_prompt_drops_a_trials_answers_and_not_their_cost(owner, user, draft):
    address = draft(numbered(12), ["paid"], max_tokens=5)
    run(owner, address, "trial")

    owner.post(f"{address}settings/", {"max_tokens": 5, "margin": 3})
    assert Answer.objects.count() == 10
    owner.post(f"{address}settings/", {"max_tokens": 5, "system_prompt": "Be brief."})

    assert (Answer.objects.count(), owner.get(address).context["estimate"].calls) == (0, 12)
    assert user.prompt_sets.get().spent_nanos() > 0
    assert_tally_is_a_fresh_count(user.prompt_sets.get())


def test_a_packed_file_names_the_set_and_a_refused_one_is_asked_for_again(owner, local):
    def post(text):
        file = SimpleUploadedFile("Sums.csv.gz", gzip.compress(text.encode()))
        return owner.post("/prompt-sets/new/", {"file": file, "model": "local/alpha"})

    assert exported(owner, post("prompt,expected\n1+1?,2").url)["title"] == "Sums"
    assert "Choose it again" in post("prompt,expected\n,2").text


def test_the_draft_says_when_its_judge_will_not_be_called(owner, draft):
    checked = draft("prompt,expected\nHow many?,18", judge_model="local/gamma")
    partly_open = draft("prompt,expected\nHow many?,18\nWhy?,", judge_model="local/gamma")

    assert "The judge will not be called" in owner.get(checked).text
    assert "The judge will not be called" not in owner.get(partly_open).text


def test_a_rubric_in_the_file_asks_for_a_judge(owner, local):
    refused = owner.post(
        "/prompt-sets/new/", {"prompts": "prompt,__expected\nHi,llm-rubric: Polite", "model": "local/alpha"}
    )

    assert "llm-rubric" in refused.context["form"].errors["judge_model"][0]
