import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.api.support import COMPARISON, FIGHT, Api, token_for
from tests.fights.ledger.debate import says
from tests.fights.memos.support import JUDGES, TWO_MODELS, playing
from tests.support.runs import drive_all


@pytest.fixture
def api(user):
    return Api(token_for(user))


@pytest.fixture
def decided(api, local, provider):
    """The address of a finished fight with a verdict, a memo and a ledger."""
    playing(provider)
    fight = FIGHT | {
        "fighters": TWO_MODELS,
        "judge_model": JUDGES,
        "memo_model": "local/alpha",
        "start": True,
    }
    address = f"fights/{api.post('fights', fight)['id']}"
    drive_all()
    provider.default = lambda request: says(new=[("A claim", "Tea is calm")])
    api.post(f"{address}/ledger")
    drive_all()
    return address


@pytest.fixture
def ids(api, owner, decided):
    """One of everything, by the names that the addresses have for them."""
    comparison = api.post("comparisons", COMPARISON)
    drive_all()
    prompt_set = owner.post("/prompt-sets/new/", {"prompts": "One?", "model": JUDGES}).url.split("/")[2]
    return {
        "prompt-sets": prompt_set,
        "fights": decided.removeprefix("fights/"),
        "chats": comparison["chat_id"],
        "comparisons": comparison["id"],
        "column": comparison["columns"][0]["id"],
        "files": api.post("files", {"file": SimpleUploadedFile("secret.txt", b"A secret.")})["id"],
        "notes": api.post("notes", {"title": "A secret", "text": "Dig."})["id"],
    }
