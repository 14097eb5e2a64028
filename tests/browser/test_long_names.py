"""The longest names that are allowed, with nowhere to break, do not widen a phone's page."""

import json
import re

import pytest

from tests.browser.conftest import share_session
from tests.fights.ledger.debate import ANSWERS, TURNS
from tests.support.provider import Says, refuses
from tests.support.site import Script
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once]

NAMES = {f"fighters-{seat}-name": "W" * 39 + str(seat) for seat in range(4)}
CARD = json.dumps(
    {"speaker_a": {"reason": "Good.", "score": 8}, "speaker_b": {"reason": "Thin.", "score": 4}}
)
LINKS = r'href="(/providers/[0-9a-f-]{36}/|/fights/[^"]+/(?:prompts/[^"]+|model/))"'
TOO_WIDE = """() => {
    document.querySelectorAll("details").forEach(each => each.open = true);
    const {scrollWidth, clientWidth} = document.documentElement;
    const sticksOut = each => each.getBoundingClientRect().left + each.scrollWidth > clientWidth + 1;
    const innermost = [...document.body.querySelectorAll("*")]
        .filter(each => sticksOut(each) && ![...each.children].some(sticksOut));
    const name = each => `${each.parentElement.classList} > ${each.localName}.${each.classList}`;
    return scrollWidth > clientWidth ? ["page", ...new Set(innermost.map(name))] : [];
}"""


def test_long_names_do_not_scroll_a_page_sideways(site, page, provider):
    user, connection = Script(site.url).sign_up("W" * 150), "w" * 40
    provider.models = [{"id": letter * 200} for letter in "WXYZ"]  # A server that lists no prices is free.
    user.connect(provider, connection)
    models = [f"{connection}/{model['id']}" for model in provider.models]
    provider.default = lambda request: Says(TURNS[0]) if request.body["model"][0] in "WX" else Says(CARD)
    fights = [
        user.start_fight(*models[:2], mode="refereed", referee_model=models[3], max_rounds=4, **NAMES),
        user.start_fight(*models, mode="tournament", referee_model=models[3], max_rounds=2, **NAMES),
    ]
    for fight in fights:
        user.wait_for(fight, "finished")
    user.post(f"{fights[0]}publish/")
    user.post(f"{fights[0]}vote/", {"fighter": NAMES["fighters-0-name"]})
    provider.script("Y" * 200, ANSWERS[0])
    user.post(f"{fights[0]}ledger/", {"model": models[2]})
    wait_until(lambda: (user.export(fights[0])["ledger"] or {}).get("claims"))
    prompts = user.post("/prompt-sets/new/", {"prompts": "Hello", "model": models[1:3]})
    user.post(f"{prompts}start/")
    rematch = user.post(f"{fights[0]}rematch/")
    provider.script("W" * 200, refuses(400))
    failed = user.start_fight(*models[:2], **NAMES)
    user.wait_for(failed, "paused")
    chat, arena = (user.post("/chats/new/", {"model": models[1]}) for _ in range(2))
    user.post(f"{arena}arena/", {"model": models[1:]})
    for each in (chat, arena):
        user.post(f"{each}send/", {"prompt": "Hello"})
        wait_until(lambda each=each: '"done"' in user.get(f"{each}export.json").text)
    user.post(
        f"{arena}promote/", {"column": re.search(r'name="column" value="([^"]+)"', user.get(arena).text)[1]}
    )
    wait_until(lambda: "XXXX" in user.get("/leaderboard/mine/").text)
    user.post(f"{arena}arena/", {"model": models[1:]})
    user.post(f"{arena}send/", {"prompt": "Again"})
    own = [
        *fights,
        rematch,
        failed,
        chat,
        arena,
        prompts,
        "/",
        "/fights/",
        "/fights/new/",
        "/chats/",
        "/chats/new/",
    ]
    own += ["/settings/", "/settings/delete/", "/settings/spend/", "/providers/", "/leaderboard/mine/"]
    own += [fights[0] + each for each in ["ledger/", "report/", "copy/"]]
    page.set_viewport_size({"width": 360, "height": 800})

    def too_wide(addresses):
        measured = {each: page.goto(each).ok and page.evaluate(TOO_WIDE) for each in addresses}
        return {address: found for address, found in measured.items() if found != []}

    faults = too_wide(["/", "/feed/", fights[0]])
    share_session(page, user)
    links = {
        link
        for address in [failed, fights[0], "/providers/"]
        for link in re.findall(LINKS, user.get(address).text)[:2]
    }

    assert (faults, too_wide([*own, *links])) == ({}, {})
