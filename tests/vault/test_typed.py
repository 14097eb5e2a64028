"""What a form posted is there again after the vault has been unlocked."""

import pytest

from tests.fights.support import stage
from tests.support.forms import VAULT_PASSWORD

MODELS = ["keyed/paid", "keyed/paid"]


@pytest.fixture
def comes_back(owner, keyed):
    """Posts while the vault is locked, unlocks it, and returns the page that this leads to."""

    def post(address, **fields):
        owner.post("/vault/lock/")
        unlock = owner.post(address, fields).url
        assert unlock.startswith("/vault/unlock/")
        return owner.post(unlock, {"password": VAULT_PASSWORD}, follow=True)

    return post


def test_a_sets_budget(owner, comes_back):
    page = owner.post("/prompt-sets/new/", {"prompts": "One?", "model": ["keyed/paid", "keyed/alpha"]}).url

    assert 'value="0.37"' in comes_back(f"{page}start/", budget_usd="0.37").text


def test_a_changed_model(owner, comes_back):
    fight = stage(owner, *MODELS)
    fight.post("start")
    fight.post("pause")
    owner.post("/providers/model/?model=keyed/beta", {"input_price": 1, "output_price": 1})

    page = comes_back(f"{fight.url}fighters/0/model/", model="keyed/beta", max_tokens=321).text

    assert 'value="keyed/beta"' in page
    assert 'value="321"' in page


def test_more_rounds_and_their_question(owner, comes_back):
    fight = stage(owner, *MODELS, max_rounds=1)
    fight.run()

    page = comes_back(f"{fight.url}more/", rounds=7, question="And <milk>?").text

    assert 'value="7"' in page
    assert "For 7 more rounds" in page
    assert "And &lt;milk&gt;?</textarea>" in page
    assert "milk" not in owner.get(f"{fight.url}more/").text


def test_a_ledgers_model(owner, comes_back):
    fight = stage(owner, *MODELS, max_rounds=1)
    fight.run()
    owner.post("/providers/model/?model=keyed/beta", {"input_price": 1, "output_price": 1})

    assert 'value="keyed/beta"' in comes_back(f"{fight.url}ledger/", model="keyed/beta").text
