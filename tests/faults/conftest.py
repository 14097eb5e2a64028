import threading
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser  # noqa: F401
from tests.support.provider import Says
from tests.support.site import Site
from tests.support.waiting import wait_until

PRICED = {"model": "local/paid", "max_tokens": 100}


class Scene:
    """A fight and a comparison, each held mid-stream and open in a browser."""

    def __init__(self, site, provider, context):
        self.site, self.provider, self.gate = site, provider, threading.Event()
        self.user = user = site.sign_up()
        user.connect(provider)
        provider.script("paid", Says("First."), Says("Second, cut", gate=self.gate, rest=" and whole."))
        provider.script("alpha", Says("Quick."))
        provider.script("beta", Says("Slow, cut", gate=self.gate, rest=" and whole."))
        provider.default = lambda request: Says("Later.")
        self.fight = user.start_fight(PRICED, PRICED, max_rounds=3, budget_usd=10)
        self.chat = user.post("/chats/new/", {"model": "local/alpha"})
        user.post(f"{self.chat}arena/", {"model": ["local/alpha", "local/beta"]})
        user.post(f"{self.chat}send/", {"prompt": "Go."})
        context.add_cookies(
            [{"name": name, "value": value, "url": site.url} for name, value in user.http.cookies.items()]
        )
        self.fight_page, self.chat_page = context.new_page(), context.new_page()
        self.fight_page.goto(site.url + self.fight)
        self.chat_page.goto(site.url + self.chat)
        wait_until(lambda: self.turns() == [(1, "done", "First."), (2, "streaming", "Second, cut")])
        wait_until(lambda: self.columns() == [("done", "Quick."), ("streaming", "Slow, cut")])

    def turns(self):
        return [
            (turn["round"], turn["status"], turn["text"]) for turn in self.user.export(self.fight)["turns"]
        ]

    def columns(self):
        return [(column["status"], column["text"]) for column in self.user.export(self.chat)["columns"]]

    def expect_redone(self):
        """The cut turn is kept, counted and redone; the cut column is kept and offers Retry."""
        self._expect(
            [
                (1, "done", "First."),
                (2, "interrupted", "Second, cut"),
                (2, "done", "Later."),
                (3, "done", "Later."),
            ],
            [("done", "Quick."), ("interrupted", "Slow, cut")],
        )
        expect(self.chat_page.get_by_role("button", name="Retry")).to_have_count(2)

    def expect_untouched(self):
        self._expect(
            [(1, "done", "First."), (2, "done", "Second, cut and whole."), (3, "done", "Later.")],
            [("done", "Quick."), ("done", "Slow, cut and whole.")],
        )

    def _expect(self, turns, columns):
        fight = self.user.wait_for(self.fight, "finished")
        wait_until(lambda: self.columns() == columns)
        assert self.turns() == turns
        assert len(self.provider.requests) == len(turns) + len(columns)
        costs = [Decimal(turn["cost_usd"]) for turn in fight["turns"]]
        assert min(costs) > 0
        assert sum(costs) == Decimal(fight["cost_usd"]) <= Decimal(fight["budget_usd"])
        expect(self.fight_page.locator(".turn .prose")).to_have_text([text for _, _, text in turns])
        expect(self.chat_page.locator(".column .prose")).to_have_text([text for _, text in columns])


@pytest.fixture
def context(browser):  # noqa: F811
    # These pages mostly wait, and drawing their animations would keep a core busy.
    with browser.new_context(reduced_motion="reduce") as opened:
        yield opened


@pytest.fixture
def service(tmp_path, services, provider, context):
    with Site(tmp_path, services) as site:
        yield Scene(site, provider, context)


@pytest.fixture
def laptop(tmp_path, provider, context):
    with Site(tmp_path) as site:
        yield Scene(site, provider, context)
