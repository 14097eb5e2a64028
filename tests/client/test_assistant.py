"""The MCP SDK's own client, talking to `sparring mcp` over its standard input and output."""

import asyncio
import json
from decimal import Decimal

import pytest

from tests.client.examples import blocks
from tests.client.support import QUEUE, Shell, arguing, assistant_of
from tests.support.provider import Says, hangs
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

FIGHT = {"question": "Tea or coffee?", "models": ["local/alpha", "local/beta"], "rounds": 2}


def test_an_assistant_lists_compares_fights_and_cancels(shell, provider):
    arguing(provider)
    secret = shell.folder / "secret.txt"
    secret.write_text("Never read.")
    reports = []

    async def on_progress(progress, total, message):
        reports.append(progress)

    async def use():
        async with assistant_of(shell) as client:
            tools = {each.name: each for each in (await client.list_tools()).tools}
            assert set(tools) == {"list_models", "compare", "fight", "get_memo"}
            assert not [
                name
                for each in tools.values()
                for name in each.input_schema["properties"]
                if "budget" in name
            ]

            listed = await client.call_tool("list_models", {"query": "paid"})
            assert [each["model"] for each in listed.structured_content["models"]] == ["local/paid"]

            asked = {"prompt": "Read it.", "models": FIGHT["models"], "text": str(secret)}
            answers = (await client.call_tool("compare", asked)).structured_content["answers"]
            assert [each["status"] for each in answers] == ["done", "done"]
            assert not any("Never read" in each.text for each in provider.requests)

            staged = FIGHT | {"text": QUEUE, "positions": ["Tea", "Coffee"], "judges": ["local/gamma"]}
            fought = (
                await client.call_tool("fight", staged, progress_callback=on_progress)
            ).structured_content
            assert (fought["problems"], len(fought["speeches"])) == ([], 2)
            assert "The queue is small." in fought["memo"]
            assert reports == sorted(set(reports)) != []
            memo = await client.call_tool("get_memo", {"fight_id": fought["fight_id"]})
            assert memo.content[0].text == fought["memo"]

            refused = await client.call_tool("fight", FIGHT | {"models": ["far/away"] * 2})
            assert (refused.is_error, "no connection called “far”" in refused.content[0].text) == (True, True)

            provider.script("delta", hangs("Words"))
            call = asyncio.create_task(
                client.call_tool("fight", FIGHT | {"models": ["local/delta"] * 2, "memo": False})
            )
            earlier = len(provider.requests_to("delta"))
            await asyncio.to_thread(wait_until, lambda: len(provider.requests_to("delta")) > earlier)
            call.cancel()
            await asyncio.to_thread(wait_until, provider.requests_to("delta")[-1].hung_up.is_set)
            after = await client.call_tool("compare", asked)
            assert after.structured_content["budget_left_usd"] == "5"

    asyncio.run(use())


def test_all_calls_together_keep_to_the_servers_budget(shell, account, provider):
    account.post("/providers/model/?model=local/paid", {"max_output": 1000})
    provider.default = lambda request: Says("Yes.", usage=(0, 1000))  # $2, and its hold is a little more.
    asked = {"prompt": "Hi.", "models": ["local/paid", "local/alpha"], "budget_usd": 50}

    async def use():
        async with assistant_of(shell, "--budget", "5") as client:
            return await asyncio.gather(*(client.call_tool("compare", asked) for _ in range(3)))

    results = [each.structured_content for each in asyncio.run(use())]

    assert sorted(Decimal(each["cost_usd"]) for each in results) == [0, 2, 2]
    assert len(provider.requests_to("paid")) == 2
    assert min(Decimal(each["budget_left_usd"]) for each in results) == 1


@pytest.mark.once
def test_the_documented_settings_serve_without_a_site_and_leave_nothing(tmp_path, provider):
    [settings] = json.loads(blocks("command-line.md", "json")[0])["mcpServers"].values()
    shell = Shell(tmp_path, OPENAI_BASE_URL=provider.url, **settings["env"])

    async def use():
        async with assistant_of(shell, *settings["args"][1:], "--price", "openai/alpha=0,0") as client:
            return await client.call_tool("fight", FIGHT | {"models": ["openai/alpha"] * 2, "memo": False})

    fought = asyncio.run(use()).structured_content

    assert (fought["problems"], len(fought["speeches"]), fought["budget_left_usd"]) == ([], 2, "3")
    wait_until(lambda: not list(shell.temporary.iterdir()))
