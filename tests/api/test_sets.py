import base64
import gzip
import json
import re

from tests.support.provider import Says
from tests.support.runs import drive_all

MODELS = [{"model": "local/alpha"}, {"model": "local/beta"}]
SUMS = "question,answer\n" + "".join(f"What is {number} and 1?,{number + 1}\n" for number in range(3))


def test_a_set_runs_and_reads_as_its_page_does(owner, user, api, local, provider):
    provider.default = lambda request: Says("2")
    file = {"name": "sums.csv.gz", "data": base64.b64encode(gzip.compress(SUMS.encode("utf-16"))).decode()}

    started = api.post("prompt-sets", {"file": file, "models": MODELS, "start": True})
    address = f"prompt-sets/{started['id']}"
    assert (started["busy"], [lane["total"] for lane in started["progress"]]) == (True, [3, 3])
    drive_all()

    page, export = owner.get(f"/{address}/export.json"), api.get(address)
    lines = [*api.get(f"{address}/lines?limit=2")["items"], *api.get(f"{address}/lines?offset=2")["items"]]
    assert json.loads(page.getvalue()).items() <= (export | {"lines": lines}).items()
    assert (export["busy"], export["title"], export["entries"][0]["correct"]) == (False, "sums", 1)
    assert set(user.charges.values_list("token_id", flat=True)) == {user.tokens.get().pk}
    assert api.post(f"{address}/rerun")["rerun_of"] == export["id"]
    assert api.get("prompt-sets")["count"] == 2
    assert api.send("DELETE", address).status_code == 204


def test_open_answers_stay_blind_until_they_are_revealed_and_the_judge_is_the_tokens(
    user, api, local, provider
):
    provider.default = lambda request: Says(
        '{"reasons": "Clear.", "winner": "A"}'
        if request.body["model"] == "gamma"
        else f"Poem {len(provider.requests)}"
    )
    body = {"prompts": "Write a poem.", "models": MODELS, "judge_model": "local/gamma", "start": True}
    address = f"prompt-sets/{api.post('prompt-sets', body)['id']}"
    drive_all()

    assert not re.search("alpha|beta", str(api.get(f"{address}/lines")))
    api.post(f"{address}/reveal")
    assert "alpha" in str(api.get(f"{address}/lines"))
    assert provider.requests_to("gamma")
    assert not user.charges.filter(token_id=None).exists()


def test_a_set_waits_for_a_word_on_a_column_that_is_not_sent(user, api, local, provider):
    body = {
        "prompts": "Question,Body,Answer\nHow many?,Ann has three pears.,3\n",
        "models": MODELS,
        "start": True,
    }

    assert api.refusal("POST", "prompt-sets", body)[:2] == (409, "needs_your_word")
    assert not user.prompt_sets.exists()
    api.post("prompt-sets", body | {"roles": {"Body": "context"}})
    drive_all()

    assert "three pears" in provider.requests[0].text
