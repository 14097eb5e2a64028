import signal

import pytest
from playwright.sync_api import expect

from tests.support.forms import VAULT_PASSWORD
from tests.support.provider import hangs
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once]


def start_keyed_fight(scene):
    scene.user.create_vault()
    scene.provider.models = [{"id": "gamma", "pricing": {"prompt": "0.000001", "completion": "0.000001"}}]
    scene.user.connect(scene.provider, "keyed", api_key="sk-1")
    scene.provider.script("gamma", hangs("Keyed words"))
    fight = scene.user.start_fight("keyed/gamma", "keyed/gamma", max_rounds=1)
    wait_until(lambda: [turn["text"] for turn in scene.user.export(fight)["turns"]] == ["Keyed words"])
    return fight


def forget_keyed_calls(scene):
    scene.provider.requests[:] = [call for call in scene.provider.requests if call.body["model"] != "gamma"]


def test_a_killed_workers_runs_are_taken_over(service):
    service.site.spawn("worker")

    service.site.worker.kill()

    service.expect_redone()


def test_a_stopping_worker_hands_its_runs_over(service):
    service.site.worker.terminate()

    assert service.site.worker.wait() == 0
    # It let go itself: nobody had to wait for its leases to lapse.
    assert service.user.export(service.fight)["status"] == "queued"
    service.site.spawn("worker")
    service.expect_redone()


def test_a_worker_frozen_past_its_lease_writes_nothing_more(service):
    frozen = service.site.worker
    service.site.spawn("worker")
    frozen.send_signal(signal.SIGSTOP)
    service.expect_redone()

    service.gate.set()
    frozen.send_signal(signal.SIGCONT)

    wait_until(lambda: service.site.log.read_text().count("taken from this worker") == 2)
    service.expect_redone()


def test_a_restarted_web_process_loses_nothing(service):
    service.site.web.terminate()
    service.site.web.wait()
    service.gate.set()

    service.site.start_web()

    service.expect_untouched()


def test_a_restarted_redis_loses_nothing_but_locks_vaults_and_says_so(service):
    keyed = start_keyed_fight(service)
    page = service.fight_page.context.new_page()
    page.goto(service.site.url + keyed)
    redis = service.site.services.redis
    redis.stop()
    service.gate.set()
    service.user.wait_for(service.fight, "finished")
    assert service.user.export(keyed)["status"] == "running"  # Silence from Redis is not a lock.

    redis.start()

    assert service.user.wait_for(keyed, "paused")["pause_reason"] == "vault_locked"
    forget_keyed_calls(service)
    service.expect_untouched()
    expect(page.get_by_role("link", name="Vault locked")).to_be_visible()
    expect(page.locator("main")).to_contain_text("vault is locked")
    # The queue, the frames and the vault all work again.
    service.user.post("/vault/unlock/", {"password": VAULT_PASSWORD})
    service.user.post(f"{keyed}resume/")
    expect(page.locator(".turn .prose")).to_have_text(["Keyed words", "Later."])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_restarted_laptop_resumes_keyless_fights_and_holds_the_others(laptop, how):
    keyed = start_keyed_fight(laptop)
    laptop.site.web.send_signal(how)
    laptop.site.web.wait()

    laptop.site.start_web()

    assert laptop.user.wait_for(keyed, "paused")["pause_reason"] == "vault_locked"
    assert len(laptop.provider.requests_to("gamma")) == 1
    forget_keyed_calls(laptop)
    laptop.expect_redone()
