"""Four columns of long code in Chromium, on a processor that is slowed four times."""

import asyncio
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

from bench import load
from bench.measuring import percentile, report

TOKENS, RATE, SLOWDOWN = 1200, 60, 4
OBSERVE = """() => {
  window.seen = {tasks: [], keys: []};
  new PerformanceObserver((list) => seen.tasks.push(...list.getEntries().map((task) => task.duration)))
    .observe({type: "longtask"});
  addEventListener("keydown", ({timeStamp}) =>
    requestAnimationFrame(() => setTimeout(() => seen.keys.push(performance.now() - timeStamp))));
}"""


@asynccontextmanager
async def signed_in_page(user):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page(base_url=user.url, viewport={"width": 1440, "height": 900})
        await page.context.add_cookies(
            [{"name": name, "value": value, "url": user.url} for name, value in user.http.cookies.items()]
        )
        yield page


async def long_code(site, provider):
    user, chat = load.open_arena(site, provider, [f"{model}-code" for model in load.model_ids(TOKENS, RATE)])
    async with signed_in_page(user) as page:
        await page.goto(chat)
        await page.locator("textarea[name=prompt]").focus()
        await asyncio.sleep(1)
        tools = await page.context.new_cdp_session(page)
        await tools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        await page.evaluate(OBSERVE)
        await asyncio.to_thread(user.post, f"{chat}send/", {"prompt": "Go."})
        await asyncio.sleep(TOKENS / RATE / 2)
        await page.keyboard.type("And now make it shorter, please. " * 2, delay=100)
        await page.wait_for_function(
            "() => !document.querySelector('.prose[data-live]')", polling=500, timeout=30_000
        )
        await asyncio.sleep(4)
        seen = await page.evaluate("seen")
    over = [task for task in seen["tasks"] if task > 100]
    report("tasks over 100 ms", len(over), "none", not over)
    report("longest task, ms", round(max(seen["tasks"], default=0)) or "under 50")
    keys = [round(percentile(seen["keys"], share)) for share in (0.5, 0.95)]
    report("key to paint, median and p95, ms", f"{keys[0]} and {keys[1]}")
