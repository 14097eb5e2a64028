import asyncio
import json
from importlib.util import find_spec

import psutil
import pytest

from providers.builtin import offer
from providers.calling import client
from providers.prompts import Message, Prompt
from providers.vendors import BUILTIN
from tests.providers.reading import Reading, endpoint
from tests.support.builtin import TEST_MODEL
from tests.support.needs import reference_data, skip_without
from tests.support.provider import refuses
from tests.support.site import Site
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once, pytest.mark.timeout(600)]
FIGHTER = {"model": f"built-in/{TEST_MODEL.id}", "max_tokens": 12}
# Like the real runtime, it keeps Python's lock while it loads.
NEVER_LOADS = """
import ctypes, os, pathlib
pathlib.Path(__file__).with_name(f"{os.getpid()}.loading").touch()
ctypes.PyDLL(None).sleep(300)
"""


@pytest.fixture(autouse=True)
def runtime():
    skip_without(find_spec("mistralrs"), "mistralrs, which has no wheel for this machine")


def test_a_duel_on_a_real_model(site):
    skip_without(offer.is_downloaded(TEST_MODEL), "a model: run `uv run python -m tests.support.builtin`")
    user = site.sign_up()

    fight = user.wait_for(user.start_fight(FIGHTER, FIGHTER, max_rounds=2), "finished", seconds=500)

    assert [turn["status"] for turn in fight["turns"]] == ["done", "done"]
    assert all(turn["text"].strip() and 0 < turn["output_tokens"] <= 12 for turn in fight["turns"])
    assert fight["cost_usd"] == "0"


def test_a_real_set_on_a_real_model(site):
    skip_without(offer.is_downloaded(TEST_MODEL), "a model: run `uv run python -m tests.support.builtin`")
    file, user = reference_data("files/sets") / "inspect_biology_qa.jsonl", site.sign_up()
    fields = {"model": FIGHTER["model"], "max_tokens": 16, "system_prompt": "Answer in a few words."}
    address = user.post("/prompt-sets/new/", fields, files={"file": (file.name, file.read_bytes())})

    user.post(f"{address}start/")

    [entry] = user.wait_for(address, "finished", seconds=500)["entries"]
    assert (entry["answers"] + entry["cut_off"], entry["failed"]) == (12, 0)
    assert (entry["accuracy"] is None) == (entry["answers"] == 0)  # By chance, every answer may be cut.


def test_even_the_smallest_model_is_held_to_a_schema():
    skip_without(offer.is_downloaded(TEST_MODEL), "a model: run `uv run python -m tests.support.builtin`")
    winner = {"winner": {"enum": ["A", "B"]}}
    schema = {"type": "object", "properties": winner, "required": ["winner"], "additionalProperties": False}
    prompt, got = Prompt((Message("user", "Who won?"),), 40, temperature=0, schema=schema), Reading()

    async def ask():
        async for event in client.stream(endpoint(BUILTIN), offer.facts(TEST_MODEL), prompt):
            got.take(event)

    asyncio.run(ask())

    assert json.loads(got.text) in [{"winner": "A"}, {"winner": "B"}]


def test_a_failed_download_says_so_and_is_tried_again_on_resume(tmp_path, provider):
    provider.list_response = refuses(404)
    hub = {"HF_ENDPOINT": provider.url, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
    with Site(tmp_path, **hub) as site:
        user = site.sign_up()
        address = user.start_fight(FIGHTER, FIGHTER)
        assert "could not be downloaded" in user.wait_for(address, "paused", seconds=200)["turns"][0]["error"]
        asked = len(provider.list_requests)

        user.post(f"{address}resume/")
        user.wait_for(address, "paused", seconds=200)

    assert len(provider.list_requests) > asked > 0


def test_a_model_that_is_loading_ends_with_a_killed_site(tmp_path):
    skip_without(offer.is_downloaded(TEST_MODEL), "a model: run `uv run python -m tests.support.builtin`")
    (tmp_path / "mistralrs.py").write_text(NEVER_LOADS)
    with Site(tmp_path, PYTHONPATH=str(tmp_path)) as site:
        site.sign_up().start_fight(FIGHTER, FIGHTER)
        [mark] = wait_until(lambda: list(tmp_path.glob("*.loading")))
        children = psutil.Process(site.web.pid).children()
        assert int(mark.stem) in [child.pid for child in children]

    wait_until(lambda: all(map(has_ended, children)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
