import re

import pytest
from django.conf import settings

from tests.streams.money.test_admin import CONNECTIONS, connection_form
from tests.support.provider import Says, hangs
from tests.support.site import Site
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def test_a_killed_worker_costs_the_site_one_hold_and_the_fight_goes_on(request, tmp_path, provider):
    services = request.getfixturevalue("services") if settings.SERVICE else None
    provider.script("gamma", hangs("So far"))
    provider.default = lambda request: Says("One two three.")
    with Site(tmp_path, services) as site:
        operator = site.sign_up()
        operator.post(f"{CONNECTIONS}add/", connection_form(provider))
        operator.post("/admin/streams/grant/add/", {"user": operator.username, "nanos": "1"})
        fight = operator.start_fight(*[{"model": "pooled/gamma", "max_tokens": 10}] * 2, max_rounds=2)
        wait_until(lambda: provider.requests)

        site.worker.kill()
        site.worker.wait()
        site.spawn("worker") if services else site.start_web()

        export = operator.wait_for(fight, "finished")
        statement = operator.get("/settings/credits/").text
        days = operator.get("/admin/streams/siteday/").text

    assert [turn["status"] for turn in export["turns"]] == ["interrupted", "done", "done"]
    assert re.findall(r"−\$(\d\.\d\d)", statement) == ["0.03", "0.03"]
    assert "<strong>$0.94</strong>" in statement
    assert "$0.16" in days
