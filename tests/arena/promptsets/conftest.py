import pytest

from tests.arena.promptsets.support import shown_at
from tests.support.provider import Says
from tests.support.runs import drive_all

# What each stand-in model says, without naming itself.
SAYINGS = {"alpha": "Lima, I think.", "beta": "Quito.", "gamma": "Surely Lima.", "paid": "Bogotá."}


@pytest.fixture
def draft(user, owner, local, provider):
    provider.default = lambda request: Says(SAYINGS[request.body["model"]])

    def create(prompts="One?\nTwo?", models=("alpha", "beta"), **fields):
        data = {"prompts": prompts, "model": [f"local/{model}" for model in models], **fields}
        response = owner.post("/prompt-sets/new/", data)
        assert response.status_code == 302, response.context["form"].errors.as_text()
        return response.url

    return create


@pytest.fixture
def finished(owner, draft):
    def run(*args, **fields):
        address = draft(*args, **fields)
        owner.post(f"{address}start/")
        drive_all()
        return address

    return run


@pytest.fixture
def judge(owner):
    def give(address, number, best):
        """`best` is the model whose saying is preferred, `tie` or `all_bad`."""
        page = f"{address}{number}/judge/"
        shown = shown_at(owner, page)
        return owner.post(page, {"shown": list(shown.values()), "best": shown.get(best, best)})

    return give
